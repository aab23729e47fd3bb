import { byId, make, setText } from "./dom.ts";

/** The time between a plot's points, in milliseconds. */
export const plotPeriod = 250;
const plotSeconds = 30;
/** Points further apart than this are not joined, as after a time in a hidden tab. */
const longestStep = 2000;
const svg = "http://www.w3.org/2000/svg";

export interface PlotOptions {
  title: string;
  unit: string;
  /** The least value at the top of the scale, which doubles until every point fits. */
  top: number;
  /** What to say while there is no figure. */
  waiting?: string;
}

/** A figure's present value, and a line of its recent past on a labelled scale. */
export class Plot {
  readonly #options: PlotOptions;
  #points: { at: number; value: number | undefined }[] = [];
  readonly #value = make("b", { className: "value" });
  readonly #top = make("span", { className: "top" });
  readonly #line = document.createElementNS(svg, "path");

  /** Fills the figure element with this id. */
  constructor(id: string, options: PlotOptions) {
    this.#options = options;
    const chart = document.createElementNS(svg, "svg");
    chart.setAttribute("viewBox", `${-plotSeconds} 0 ${plotSeconds} 1`);
    chart.setAttribute("preserveAspectRatio", "none");
    chart.ariaHidden = "true";
    chart.append(this.#line);
    byId(id, HTMLElement).replaceChildren(
      make("figcaption", {}, `${options.title} `, this.#value),
      this.#top,
      make("span", { className: "bottom" }, "0"),
      chart,
      make("span", { className: "then" }, `−${plotSeconds} s`),
      make("span", { className: "now" }, "now"),
    );
    this.add(undefined, 0);
  }

  /** Adds a point. Undefined leaves a gap. */
  add(value: number | undefined, now: number): void {
    const { unit, waiting = "–" } = this.#options;
    this.#points = this.#points.filter(({ at }) => now - at <= 1000 * plotSeconds);
    this.#points.push({ at: now, value });
    let { top } = this.#options;
    const highest = Math.max(...this.#points.map((point) => point.value ?? 0));
    while (top < highest) {
      top *= 2;
    }
    setText(this.#value, value === undefined ? waiting : `${value.toFixed(0)} ${unit}`);
    this.#value.classList.toggle("waiting", value === undefined);
    setText(this.#top, `${top} ${unit}`);
    this.#line.setAttribute("d", this.#path(top, now));
  }

  #path(top: number, now: number): string {
    const steps = this.#points.map(({ at, value }, i) => {
      const before = this.#points[i - 1];
      const command = before?.value !== undefined && at - before.at < longestStep ? "L" : "M";
      return value === undefined ? "" : `${command}${((at - now) / 1000).toFixed(2)} ${(1 - value / top).toFixed(3)}`;
    });
    return steps.join("");
  }
}
