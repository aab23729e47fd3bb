import { byId, make, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { ask, explain } from "./http.ts";
import type { FigureSpec } from "./world.ts";

/** How long a box shows a figure that the server has accepted, while that is on its way back over the simulated network, in milliseconds. */
const echoWait = 1500;

/** One figure of one class. */
interface Cell {
  figure: FigureSpec;
  kind: number;
  box: HTMLInputElement;
  /** Until then the box has what the player typed, and otherwise what is in force. */
  heldUntil: number;
}

/** Shows the figures that are in force, and lets the server's own machine change them. */
export function showTuning(game: Game): Panel {
  const { world, signal } = game;
  const problem = byId("tuning-problem", HTMLElement);
  const cells: Cell[] = [];
  let queue = Promise.resolve(true);

  /** Sends a request after the earlier ones, so that the last change wins, and reports whether it was granted. */
  function request(method: string, body?: object): Promise<boolean> {
    queue = queue.then(async () => {
      const refusal = await ask(method, "/figures", body).then(() => "", explain);
      setText(problem, refusal);
      return refusal === "";
    });
    return queue;
  }

  async function change(cell: Cell): Promise<void> {
    const { figure, kind, box } = cell;
    if (!box.validity.valid) {
      setText(problem, `${box.ariaLabel} must be a whole number from ${figure.min} to ${figure.max}.`);
      cell.heldUntil = 0;
      return;
    }
    const { value } = box;
    const granted = await request("POST", { class: kind, name: figure.name, value: Number(value) });
    if (box.value === value) {
      cell.heldUntil = granted ? performance.now() + echoWait : 0;
    }
  }

  function addCell(figure: FigureSpec, kind: number): HTMLElement {
    const ariaLabel = `${world.classes[kind].name} ${figure.name}`;
    const box = make("input", { type: "number", min: String(figure.min), max: String(figure.max), required: true, autocomplete: "off", ariaLabel });
    const cell = { figure, kind, box, heldUntil: 0 };
    cells.push(cell);
    box.addEventListener("input", () => (cell.heldUntil = Infinity));
    box.addEventListener("change", () => change(cell));
    // An edit that ends at the old value has no change event.
    box.addEventListener("blur", () => (cell.heldUntil = Math.min(cell.heldUntil, performance.now() + echoWait)));
    return make("td", {}, box);
  }

  const head = make("tr", {}, make("td", {}), ...world.classes.map(({ name }) => make("th", { scope: "col" }, name)));
  const rows = world.figures.map((figure) => {
    const title = make("th", { scope: "row" }, figure.name, " ", make("small", {}, figure.unit));
    return make("tr", {}, title, ...world.classes.map((_, kind) => addCell(figure, kind)));
  });
  byId("figures", HTMLElement).replaceChildren(make("thead", {}, head), make("tbody", {}, ...rows));
  byId("restore", HTMLElement).addEventListener("click", () => request("DELETE"), { signal });
  setText(problem, "");

  return (now) => {
    for (const { figure, kind, box, heldUntil } of cells) {
      const value = game.tuning?.classes[kind][figure.name];
      if (value !== undefined && now >= heldUntil && box.valueAsNumber !== value) {
        box.valueAsNumber = value;
      }
      box.classList.toggle("changed", value !== undefined && value !== figure.defaults[kind]);
    }
  };
}
