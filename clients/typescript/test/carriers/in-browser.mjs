// Plays the scenarios in a browser, and prints their results as JSON: node in-browser.mjs chromium|firefox PROGRAM SERVER_JSON
import { launch } from "puppeteer-core";

const [kind, executablePath, description] = process.argv.slice(2);
const server = JSON.parse(description);
const launchOptions = {
  chromium: {
    pipe: true,
    // A hidden tab must be throttled as a player's is.
    ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"],
    args: [
      "--disable-gpu",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  // No name but localhost resolves, so the browser's own services reach nobody.
  firefox: { browser: "firefox", extraPrefsFirefox: { "network.dns.disabled": true, "network.trr.mode": 5 } },
};
const browser = await launch({ executablePath, ...launchOptions[kind] });
const results = {};

async function open(path) {
  const page = await browser.newPage();
  await page.goto(new URL(path, server.address).href);
  await page.evaluate(() => {
    addEventListener("error", (event) => (globalThis.uncaught = event.message));
    addEventListener("unhandledrejection", (event) => (globalThis.uncaught = String(event.reason)));
  });
  return page;
}

async function play(page, label, scenario, carrier) {
  const result = page.evaluate(async (name, ...args) => (await import("/scenarios.mjs"))[name](...args), scenario, server, carrier);
  results[label] = await result.catch((error) => `failed: ${error.message}`);
  results.uncaught ??= await page.evaluate(() => globalThis.uncaught);
}

try {
  const withWorker = await open("/");
  const withoutWorker = await open("/?policy=worker-src 'none'");
  const front = await open("/");
  const overWebSocket = Promise.all(["exchange", "refusals", "reconnect"].map((name) => play(front, `${name}, websocket`, name, "websocket")));
  await Promise.all([
    play(withWorker, "hidden", "hidden"),
    play(withoutWorker, "hidden, no Worker", "hidden"),
    ...["exchange", "refusals", "reconnect"].map((name) => play(front, `${name}, webtransport`, name, "webtransport")),
  ]);
  // This cuts UDP, so whatever uses that has finished.
  await play(front, "fallback", "fallback");
  await overWebSocket;
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
