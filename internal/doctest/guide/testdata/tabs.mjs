// Drives Chromium: node tabs.mjs CLIENT_FOLDER PROGRAM [FLAG...]
// Each line of input is a command, as a JSON array. Each is answered with what its tab then shows.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [client, executablePath, ...flags] = process.argv.slice(2);
const { launch } = createRequire(join(client, "package.json"))("puppeteer-core");
const browser = await launch({
  executablePath,
  pipe: true,
  args: [
    "--disable-gpu",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP play.example.com 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...flags,
  ],
});

// Runs in the page, and keeps the squares of the last frame.
function watchCanvas() {
  const pen = CanvasRenderingContext2D.prototype;
  const watchers = {
    clearRect: () => (globalThis.squares = []),
    fillRect: (colour, x, y, width, height) => globalThis.squares.push({ x: x + width / 2, y: y + height / 2, colour }),
    fillText: (_, label) => (globalThis.squares.at(-1).label = label),
  };
  for (const [name, watch] of Object.entries(watchers)) {
    const draw = pen[name];
    pen[name] = function (...args) {
      watch(this.fillStyle, ...args);
      draw.apply(this, args);
    };
  }
}

// Runs in the page, and notes when a WebTransport session has opened.
function watchWebTransport() {
  globalThis.WebTransport = class extends WebTransport {
    constructor(...args) {
      super(...args);
      this.ready.then(() => (globalThis.usedWebTransport = true), () => {});
    }
  };
}

const tabs = [];
const commands = {
  look() {},
  reload: (page) => page.reload(),
  click: (page) => page.click("canvas"),
  async point(page, x, y) {
    const box = await (await page.$("canvas")).boundingBox();
    await page.mouse.move(box.x + x, box.y + y);
  },
};

async function open(address) {
  const page = await browser.newPage({ type: "window" }); // a tab behind another gets no frames
  await page.evaluateOnNewDocument(watchCanvas);
  await page.evaluateOnNewDocument(watchWebTransport);
  await page.goto(address);
  return tabs.push(page) - 1;
}

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, subject, ...args] = JSON.parse(line);
    const tab = name === "open" ? await open(subject) : subject;
    if (name !== "open") {
      await commands[name](tabs[tab], ...args);
    }
    const view = await tabs[tab].evaluate(() => ({
      heading: document.querySelector("h1")?.textContent,
      text: document.querySelector("p")?.textContent,
      squares: globalThis.squares,
      webTransport: globalThis.usedWebTransport,
    }));
    console.log(JSON.stringify({ tab, ...view }));
  }
} finally {
  await browser.close();
}
