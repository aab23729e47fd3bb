// Plays scenarios for browser_test.go in one Chromium: node main.mjs CHROMIUM.
// It reads {scenario, address, argument} a line at a time, and answers each with {failure}, which is "" for a pass.
// In between it may ask {restart: true}, which the next line answers once the server is back.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import * as battle from "./battle.mjs";
import * as controls from "./controls.mjs";
import * as lab from "./lab.mjs";
import * as picture from "./picture.mjs";
import * as seats from "./seats.mjs";
import { Tab } from "./tab.mjs";

const { launch } = createRequire(new URL("../../../../clients/typescript/", import.meta.url))("puppeteer-core");
const scenarios = { ...battle, ...controls, ...lab, ...picture, ...seats };
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const browser = await launch({
  executablePath: process.argv[2],
  pipe: true,
  timeout: 120_000,
  args: [
    "--disable-gpu",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
});

async function play({ scenario, address, argument }) {
  const tabs = [];
  const arena = {
    async open(options) {
      const tab = new Tab(await browser.newPage({ type: options?.window ? "window" : "tab" }));
      tabs.push(tab);
      await tab.load(address, options);
      return tab;
    },
    async restart() {
      console.log(JSON.stringify({ restart: true }));
      await lines.next();
    },
  };
  const failure = await scenarios[scenario](arena, argument).then(() => [], (error) => [error.stack]);
  await Promise.all(tabs.map((tab) => tab.page.close()));
  return [...failure, ...tabs.flatMap((tab) => tab.uncaught)].join("\n");
}

try {
  for await (const line of lines) {
    console.log(JSON.stringify({ failure: await play(JSON.parse(line)) }));
  }
} finally {
  await browser.close();
}
