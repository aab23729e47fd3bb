import { byId, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { Destroyed, Rewarded } from "./gamewire_gen.ts";
import { reloadTicks } from "./rules.ts";
import { teamNames } from "./world.ts";

/** How long a piece of news is shown, in milliseconds. */
const newsLife = 3500;

/** Shows what surrounds the field: the score and the clock, the player's vehicle, its death, and news. */
export function showHud(game: Game): Panel {
  const { client, world } = game;
  const secondsUntil = (tick: number): number => Math.max(Math.ceil(((tick - client.moment) * world.periodMs * client.dilation) / 1000), 0);
  const whyAlone =
    `No enemy yet. A battle takes nobody in its last ${world.lastCallSeconds} s, so you may have begun a new one. ` +
    "Others come when theirs ends, or you can open a second tab.";
  let death: Destroyed | undefined;
  let news = { text: "", until: 0 };
  const announce = (line: string): void => {
    news = { text: line, until: performance.now() + newsLife };
  };

  client.onRoom(() => (death = undefined));
  client.on(Destroyed, (message) => {
    if (message.victim === game.name) {
      death = message;
    } else {
      announce(`You destroyed ${message.victim}`);
    }
  });
  client.on(Rewarded, ({ quest }) => announce(`Quest done. You have earned ${world.gear[world.quests[quest].reward].name}`));

  return (now) => {
    const { me, board, tuning, locker } = game;
    byId("death", HTMLElement).hidden = me?.health !== 0;
    if (!me || !board || !tuning) {
      return;
    }
    const left = secondsUntil(board.endTick);
    setText("kills0", `${teamNames[0]} ${board.kills[0]}`);
    setText("kills1", `${board.kills[1]} ${teamNames[1]}`);
    setText("clock", `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);

    const figures = tuning.classes[me.class];
    setText("vehicle", `${teamNames[me.team]} ${world.classes[me.class].name} · ${world.gear[me.gear].name}`);
    byId("vehicle", HTMLElement).className = `team${me.team}`;
    setText("health-text", `Health ${me.health}`);
    byId("health", HTMLProgressElement).value = me.health / figures.health;
    byId("reload", HTMLProgressElement).value = 1 - me.reload / reloadTicks(world, figures, me);

    const alone = board.scores.every((score) => score.team === me.team);
    const standing = alone ? whyAlone : "";
    setText("news", now < news.until ? news.text : standing);

    // The wreck is predicted, so it may be drawn before the message about it is due.
    const known = death && death.respawnTick >= client.moment ? death : undefined;
    setText("killer", known ? `Destroyed by ${known.killer} (${world.classes[known.killerClass].name})` : "Destroyed");
    const gear = world.gear[locker?.next ?? me.gear].name;
    setText("respawn", known ? `Back in ${secondsUntil(known.respawnTick)} s, with ${gear}` : "");
  };
}
