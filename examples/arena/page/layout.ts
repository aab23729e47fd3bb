import { byId, onChange, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";

/** A silence of so many milliseconds in a battle is worth a word, long before the client gives the connection up. */
const longSilence = 2000;

/** Says what is wrong with the connection, or with "" that nothing is. */
export function showTrouble(text: string): void {
  setText("trouble", text);
}

/** Shows the parts of the page for a room. With "" there is none, and what the last server said is no longer offered. */
export function showRoom(room: string): void {
  document.body.dataset.room = room;
  byId("panels", HTMLElement).inert = room === "";
  byId("restarted", HTMLElement).hidden ||= room === "battle";
}

/** Shows the garage or the battle, whichever the player is in, and the line that says who and where it is. */
export function showLayout(game: Game): Panel {
  const { client, world } = game;
  document.body.classList.toggle("local", world.local);
  document.title = `${game.name} · Gamewire arena`;

  const enter = onChange((room: string) => {
    showRoom(room);
    scrollTo(0, 0);
    if (!document.activeElement?.matches("input[type=text], input[type=number]")) {
      byId(game.inBattle ? "view" : "garage-title", HTMLElement).focus({ preventScroll: true });
    }
  });

  return () => {
    if (client.room) {
      enter(client.room);
    }
    const rating = game.inBattle ? game.score?.rating : game.garage?.rating;
    setText("name", game.name);
    setText("rating", rating === undefined ? "" : `rated ${rating}`);
    if (client.state === "away") {
      showTrouble("The connection is lost. Dialling again, while the server holds your seat…");
    } else if (game.inBattle && client.connection.stats().silence > longSilence) {
      showTrouble("The server has gone quiet…");
    } else {
      showTrouble(client.dilation > 1 ? `The server is overloaded, so time runs ${client.dilation.toFixed(1)} times slower.` : "");
    }
  };
}
