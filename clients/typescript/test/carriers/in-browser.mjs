// Plays the scenarios in a browser, and prints their results as JSON: node in-browser.mjs chromium|firefox PROGRAM SERVER_JSON [LOSSY_SERVER_JSON]
import { startBrowser } from "../browser/start.mjs";

const [kind, executablePath, ...descriptions] = process.argv.slice(2);
const [server, lossyServer] = descriptions.map((text) => JSON.parse(text));
const browser = await startBrowser(kind, executablePath);
const results = {};

async function open(path, { address } = server) {
  const page = await browser.newPage();
  await page.goto(new URL(path, address).href);
  await page.evaluate(() => {
    addEventListener("error", (event) => (globalThis.uncaught = event.message));
    addEventListener("unhandledrejection", (event) => (globalThis.uncaught = String(event.reason)));
  });
  return page;
}

async function play(page, label, scenario, carrier, where = server, ...more) {
  const result = page.evaluate(async (name, ...args) => (await import("/scenarios.mjs"))[name](...args), scenario, where, carrier, ...more);
  results[label] = await result.catch((error) => `failed: ${error.message}`);
  results.uncaught ??= await page.evaluate(() => globalThis.uncaught);
}

try {
  const withWorker = await open("/");
  const withoutWorker = await open("/?policy=worker-src 'none'");
  const lossy = lossyServer && (await open("/", lossyServer));
  const front = await open("/");
  const beneathQUIC = lossy && play(lossy, "exchange, loss beneath QUIC", "exchange", "webtransport", lossyServer, {});
  const overWebSocket = Promise.all(["exchange", "refusals", "reconnect"].map((name) => play(front, `${name}, websocket`, name, "websocket")));
  await Promise.all([
    play(withWorker, "hidden", "hidden"),
    play(withoutWorker, "hidden, no Worker", "hidden"),
    ...["exchange", "refusals", "reconnect"].map((name) => play(front, `${name}, webtransport`, name, "webtransport")),
  ]);
  // This cuts UDP, so whatever uses that has finished.
  await play(front, "fallback", "fallback");
  await Promise.all([overWebSocket, beneathQUIC]);
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
