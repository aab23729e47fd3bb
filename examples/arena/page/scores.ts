import { byId, make, onChange, setText, signed } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import type { Score, Scoreboard } from "./gamewire_gen.ts";
import { teamNames } from "./world.ts";

/** Returns a table of scores, best first. If `settled`, it has each rating's change. */
export function scoreTable(game: Game, heading: string, scores: readonly Score[], settled: boolean): HTMLTableElement {
  const head = make("tr", {}, ...[heading, "Kills", "Deaths", "Damage", "Rating"].map((title) => make("th", { scope: "col" }, title)));
  const ranked = [...scores];
  ranked.sort((a, b) => b.kills - a.kills || b.damage - a.damage);
  const rows = ranked.map((score) => scoreRow(game, score, settled));
  return make("table", { className: "scores" }, make("thead", {}, head), make("tbody", {}, ...rows));
}

function scoreRow({ world, name }: Game, score: Score, settled: boolean): HTMLTableRowElement {
  const medals = world.medals.filter(({ flag }) => score.medals & flag);
  const who = [
    make("bdi", { className: `team${score.team}` }, score.name),
    make("small", {}, world.classes[score.class].name),
    ...medals.map((medal) => make("span", { className: "medal", title: medal.about }, medal.name)),
  ];
  const rating = settled ? `${score.rating + score.change} (${signed(score.change)})` : score.rating;
  const figures = [score.kills, score.deaths, score.damage, rating].map((figure) => make("td", {}, String(figure)));
  return make("tr", { className: score.name === name ? "me" : "" }, make("td", {}, ...who.flatMap((part) => [part, " "])), ...figures);
}

/** Shows both teams in full, the player's first. */
export function showScores(game: Game): Panel {
  const render = onChange((board: Scoreboard | null) => {
    setText("scores-title", board?.over ? "Scores of your last battle" : "Scores");
    const own = game.score?.team ?? 0;
    const tables = board && [own, 1 - own].map((team) => {
      const scores = board.scores.filter((score) => score.team === team);
      return scoreTable(game, `${teamNames[team]} team`, scores, board.over);
    });
    byId("teams", HTMLElement).replaceChildren(...(tables ?? [make("p", { className: "dim" }, "They appear when you join a battle.")]));
  });
  return () => render(game.board ?? null);
}
