import { byId, make } from "./dom.ts";
import type { Panel } from "./game.ts";
import { ask } from "./http.ts";

/** In milliseconds. */
const askEvery = 2000;

/** A line of GET /rooms. */
interface Room {
  name: string;
  players: number;
  periodMs: number;
  load: number;
  ticks: number;
  late: number;
}

/** Shows how the server's rooms keep up. It asks only while frames are drawn, so a hidden tab costs nothing. */
export function showRooms(): Panel {
  let askAt = 0;

  async function refresh(): Promise<void> {
    askAt = Infinity;
    // The status line says when the server is out of reach.
    const rooms: Room[] = await ask("GET", "/rooms").then((response) => response.json()).catch(() => []);
    byId("rooms", HTMLElement).replaceChildren(...rooms.map(roomRow));
    askAt = performance.now() + askEvery;
  }

  return (now) => {
    if (now >= askAt) {
      void refresh();
    }
  };
}

function roomRow({ name, players, periodMs, load, ticks, late }: Room): HTMLElement {
  const cells = [name, String(players), `${periodMs.toFixed(0)} ms`, `${(100 * load).toFixed(0)} %`, `${late} of ${ticks}`];
  return make("tr", {}, ...cells.map((text) => make("td", {}, text)));
}
