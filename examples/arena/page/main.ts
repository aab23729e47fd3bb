// The arena's page. Each tab is a player: it takes a seat, plays until its client ends, and takes one again.
import { type CloseCode, ConnectionError } from "gamewire";
import { showChat } from "./chat.ts";
import { Controls } from "./controls.ts";
import { byId } from "./dom.ts";
import { Driver } from "./driver.ts";
import { Game } from "./game.ts";
import { showGarage } from "./garage.ts";
import { explain } from "./http.ts";
import { showHud } from "./hud.ts";
import { showLab } from "./lab.ts";
import { showLayout, showRoom, showTrouble } from "./layout.ts";
import { showLeave } from "./leave.ts";
import { showLegend } from "./legend.ts";
import { showEquipment, showQuests } from "./locker.ts";
import { showResult } from "./result.ts";
import { showRooms } from "./rooms.ts";
import { showScores } from "./scores.ts";
import { type Seat, takeSeat } from "./seat.ts";
import { Settings } from "./settings.ts";
import { showTuning } from "./tuning.ts";
import { showViews } from "./views.ts";

/** In milliseconds, as is the time between updates of the panels in which nothing moves. */
const retryAfter = 1000;
const slowPeriod = 100;
/** The ends that trying again would not mend: a kick or a ban, another tab in this seat, and a server with another schema. */
const final: readonly CloseCode[] = ["game", "replaced", "violation", "protocol"];

const settings = new Settings();
const controls = new Controls(byId("view", HTMLElement));

/** Shows a game in each frame, and resolves to why it ended. */
function play(seat: Seat): Promise<Error> {
  const game = new Game(seat);
  byId("restarted", HTMLElement).hidden = !seat.forgotten;
  settings.govern(game.client);
  const driver = new Driver(game, controls, settings);
  showLegend(game.world);
  const quick = [showLayout(game), showViews(game, driver), showHud(game), showLeave(game), showLab(game, controls, settings)];
  const slow = [
    showGarage(game),
    showResult(game),
    showScores(game),
    showChat(game),
    showEquipment(game),
    showQuests(game),
    ...(game.world.local ? [showTuning(game), showRooms()] : []),
  ];

  let slowAt = 0;
  let request = requestAnimationFrame(function frame() {
    request = requestAnimationFrame(frame);
    game.update();
    const now = performance.now();
    quick.forEach((panel) => panel(now));
    if (now >= slowAt) {
      slowAt = now + slowPeriod;
      slow.forEach((panel) => panel(now));
    }
  });
  return new Promise((resolve) => {
    game.client.onEnd((cause) => {
      cancelAnimationFrame(request);
      resolve(cause);
    });
  });
}

async function run(): Promise<void> {
  const cause: unknown = await takeSeat(settings.link).then(play).catch((error: unknown) => error);
  showRoom("");
  if (cause instanceof ConnectionError && final.includes(cause.code)) {
    showTrouble(`${explain(cause)} Reload the page to play again.`);
    return;
  }
  // Each run of the server has a key of its own.
  const restarted = cause instanceof ConnectionError && cause.code === "server-key";
  showTrouble(`${restarted ? "The server has restarted." : explain(cause)} Trying again…`);
  setTimeout(run, retryAfter);
}

void run();
