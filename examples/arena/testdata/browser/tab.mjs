import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const patience = 60_000;
// Small, since the browser draws without a GPU.
const desktop = { width: 920, height: 440, deviceScaleFactor: 0.5 };
export const phone = { width: 360, height: 640, isMobile: true, hasTouch: true };

/** Waits until what `read` gives passes a test, and returns it. */
export async function until(read, passes, what = read) {
  const deadline = Date.now() + patience;
  for (;;) {
    const value = await read();
    if (passes(value)) {
      return value;
    }
    assert.ok(Date.now() < deadline, `${what} stayed ${JSON.stringify(value)}`);
    await sleep(40);
  }
}

/** One tab of the arena. It knows only what a person could see there. */
export class Tab {
  uncaught = [];

  constructor(page) {
    this.page = page;
    this.keys = page.keyboard;
    page.on("pageerror", (error) => this.uncaught.push(`uncaught: ${error.stack}`));
  }

  /** With `remote` it comes as from another machine: through a proxy, and on a page that may not use WebTransport. */
  async load(address, { viewport = desktop, remote = false, host = "127.0.0.1" } = {}) {
    this.page.setDefaultTimeout(patience);
    await this.page.setViewport(viewport);
    if (remote) {
      await this.page.setExtraHTTPHeaders({ "X-Forwarded-For": "127.0.0.2" });
      await this.page.evaluateOnNewDocument(() => delete globalThis.WebTransport);
    }
    await this.page.goto(address.replace("127.0.0.1", host));
    await this.sees("#rating", /rated \d+/);
    await this.sees("#classes", /Health \d+/);
  }

  /** Returns the text of the elements that match and are shown. */
  text(selector) {
    return this.page.$$eval(selector, (all) => all.filter((element) => element.checkVisibility()).map((element) => element.innerText).join("\n"));
  }

  /** Waits for some text, and returns the match. */
  async sees(selector, pattern) {
    return pattern.exec(await until(() => this.text(selector), (text) => pattern.test(text), `${selector}, awaiting ${pattern},`));
  }

  /** Waits for a property of an element to have a value. */
  has(selector, property, want) {
    return until(() => this.property(selector, property), (value) => value === want, `${property} of ${selector}, awaiting ${want},`);
  }

  property(selector, property) {
    return this.page.$eval(selector, (element, name) => element[name], property);
  }

  /** Reports whether all of an element is on the screen. */
  inView(selector) {
    return this.page.$eval(selector, (element) => {
      const { left, top, right, bottom, width } = element.getBoundingClientRect();
      return width > 0 && left >= 0 && top >= 0 && right <= visualViewport.width && bottom <= visualViewport.height;
    });
  }

  /** Waits for a plot's figure to pass a test. */
  figure(plot, passes) {
    return until(async () => parseFloat(await this.text(`#plot-${plot} .value`)), passes, `the figure of ${plot}, awaiting ${passes},`);
  }

  /** Returns where a canvas says that the player is. */
  async place(canvas = "#view") {
    const label = await until(() => this.property(canvas, "ariaLabel"), Boolean);
    const [x, y] = label.match(/\d+/g).map(Number);
    return { x, y };
  }

  async join(vehicle = "Scout") {
    await this.page.click(`#classes label::-p-text(${vehicle})`);
    await this.page.click("#join");
    await this.sees("#vehicle", new RegExp(vehicle));
  }

  slide(id, value) {
    return this.page.$eval(`#${id}`, (slider, to) => {
      slider.value = to;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    }, value);
  }

  /** Types over what a box holds, and presses Enter. */
  async enter(selector, text) {
    await this.page.focus(selector);
    await this.page.$eval(selector, (box) => box.select());
    await this.keys.sendCharacter(String(text));
    await this.keys.press("Enter");
  }

  /** Sets figures in the tuning panel, by their labels. */
  async tune(figures) {
    for (const [label, value] of Object.entries(figures)) {
      await this.enter(figureBox(label), value);
      await this.has(figureBox(label), "className", "changed");
    }
  }
}

export function figureBox(label) {
  return `#figures [aria-label="${label}"]`;
}

export function gear(name) {
  return `.gear:nth-child(${1 + ["Standard", "Armour", "Turbo", "Loader"].indexOf(name)})`;
}
