// Lets a Go test drive a browser: node remote.mjs chromium|firefox PROGRAM
// Each line of input is a command as JSON, [NAME, ...ARGUMENTS], and is answered by a line with its value or its error.
import { createInterface } from "node:readline";
import { startBrowser } from "./start.mjs";

const browser = await startBrowser(...process.argv.slice(2));
const tabs = [];
const uncaught = [];

function add(page) {
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => uncaught.push(String(error)));
  return tabs.push(page) - 1;
}

const commands = {
  // A context has a window of its own, so its page hides no other.
  async window(url, prelude) {
    const page = await (await browser.createBrowserContext()).newPage();
    const tab = add(page);
    await page.evaluateOnNewDocument(prelude);
    await page.goto(url);
    return tab;
  },
  async duplicate(tab) {
    const opened = new Promise((resolve) => tabs[tab].once("popup", resolve));
    await tabs[tab].evaluate("void open(location.href)");
    return add(await opened);
  },
  close: (tab) => tabs[tab].browserContext().close(),
  front: (tab) => tabs[tab].bringToFront(),
  reload: async (tab) => void (await tabs[tab].reload()),
  press: (tab, key) => tabs[tab].keyboard.down(key),
  release: (tab, key) => tabs[tab].keyboard.up(key),
  click: (tab, x, y) => tabs[tab].mouse.click(x, y),
  evaluate: (tab, script) => tabs[tab].evaluate(script),
  await: async (tab, condition) => void (await tabs[tab].waitForFunction(condition, { polling: 50 })),
  uncaught: async () => uncaught,
};

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...args] = JSON.parse(line);
    const answer = await commands[name](...args).then(
      (value) => ({ value }),
      (error) => ({ error: String(error) }),
    );
    console.log(JSON.stringify(answer));
  }
} finally {
  await browser.close();
}
