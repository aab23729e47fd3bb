import { byId, make, onChange, signed } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { type Result, Verdict } from "./gamewire_gen.ts";
import { scoreTable } from "./scores.ts";
import { teamNames } from "./world.ts";

const titles: Record<Verdict, string> = {
  [Verdict.Defeat]: "Defeat",
  [Verdict.Draw]: "Draw",
  [Verdict.Victory]: "Victory",
  [Verdict.Left]: "You left",
};

function summary({ verdict, kills }: Result): string {
  const tally = `${Math.max(...kills)} to ${Math.min(...kills)}`;
  if (kills[0] === kills[1]) {
    return `The teams were level, ${tally}.`;
  }
  return `${teamNames[kills[0] > kills[1] ? 0 : 1]} ${verdict === Verdict.Left ? "was ahead" : "won"}, ${tally}.`;
}

/** Shows in the garage how the last battle ended: who won, how the rating moved, and the player's own row. */
export function showResult(game: Game): Panel {
  const box = byId("result", HTMLElement);
  const render = onChange((result: Result | null) => {
    box.hidden = !result;
    if (!result) {
      return;
    }
    const { rating, change } = result.score;
    box.className = change < 0 ? "down" : "up";
    box.replaceChildren(
      make("h3", {}, titles[result.verdict]),
      make("p", {}, `${summary(result)} Your rating went from ${rating} to `, make("b", {}, `${rating + change} (${signed(change)})`), "."),
      scoreTable(game, "You", [result.score], true),
    );
  });
  return () => render(game.garage?.last ?? null);
}
