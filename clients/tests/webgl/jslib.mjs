// Runs Gamewire.jslib in Chromium against a real server, and prints what it saw as JSON: node jslib.mjs CHROMIUM PORT
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { launch } = createRequire(new URL("../../typescript/", import.meta.url))("puppeteer-core");
const [executablePath, port] = process.argv.slice(2);

// Stands in for Emscripten. As there, macros are expanded, and each member is then copied by its text, without its closure.
function link(source) {
  const LibraryManager = { library: {} };
  const expanded = source.replace(/\{\{\{ makeDynCall\('v', '(\w+)'\) \}\}\}/g, "table[$1]");
  new Function("LibraryManager", "mergeInto", "autoAddDeps", expanded)(LibraryManager, Object.assign, () => {});
  const text = (value) =>
    value && typeof value === "object" ? `{${Object.entries(value).map(([key, member]) => `${key}: ${text(member)}`)}}` : String(value);
  const members = Object.entries(LibraryManager.library).map(([name, value]) => `var ${name.replace("$", "")} = ${text(value)};`);
  return `var table = [], HEAPU8 = new Uint8Array(1 << 16);
    var UTF8ToString = (at) => new TextDecoder().decode(HEAPU8.subarray(at, HEAPU8.indexOf(0, at)));
    ${members.join("\n")}`;
}

// This runs in the page, and plays the part of the C# code.
async function play(port) {
  const [addressAt, outAt, inAt] = [16, 1000, 4000];
  const seen = { hidden: document.hidden };
  let check = () => {};
  table[1] = () => check();
  const until = (done) => new Promise((resolve) => (check = () => done() && resolve()));
  const open = (address) => {
    HEAPU8.set(new TextEncoder().encode(`${address}\0`), addressAt);
    return GamewireOpen(addressAt);
  };
  const opened = async (address) => {
    const id = open(address);
    await until(() => GamewireOpened(id));
    return id;
  };
  const ended = async (id) => {
    await until(() => GamewireEnd(id));
    const code = GamewireEnd(id);
    GamewireClose(id);
    return code;
  };
  // A reply repeats the key of its hello, and ends with the server's.
  const sendHello = (id, keyByte) => {
    HEAPU8.set([1, ...new TextEncoder().encode("gamewire"), 1, 1, ...Array(32).fill(keyByte)], outAt + 5);
    GamewireSend(id, outAt, 5, 128);
  };

  GamewireStartWaking(1);
  const game = `ws://127.0.0.1:${port}/gamewire`;
  const id = await opened(game);
  seen.emptyQueue = GamewireReceive(id, inAt, 1453);

  // With the timer stopped, as it nearly is in a hidden tab, only arrivals can wake us.
  clearInterval(gamewire.timer);
  seen.replies = 0;
  for (let n = 1; n <= 10; n++) {
    sendHello(id, n);
    await until(() => GamewireReceive(id, inAt, 1453) === 86);
    seen.replies += HEAPU8[inAt] === 0x81 && HEAPU8.subarray(inAt + 1, inAt + 33).every((byte) => byte === n);
  }
  seen.key = [...HEAPU8.subarray(inAt + 54, inAt + 86)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  GamewireStartWaking(1);

  HEAPU8.fill(0, inAt);
  sendHello(id, 7);
  await until(() => GamewireReceive(id, inAt, 10) === 10);
  seen.pastCapacity = HEAPU8[inAt + 10];
  GamewireSend(id, outAt, 0, 1453);
  seen.tooLarge = await ended(id);
  seen.origin = await ended(open(`ws://localhost:${port}/gamewire`));
  seen.notFound = await ended(open(`ws://127.0.0.1:${port}/missing`));
  seen.refusedAddress = await ended(open("ftp://127.0.0.1/"));

  const flood = await opened(`ws://127.0.0.1:${port}/flood`);
  for (let n = 0; n < 1000; n++) {
    GamewireSend(flood, outAt, 0, 1024);
  }
  seen.buffered = GamewireBuffered(flood);
  await until(() => gamewire.sockets[flood].end);
  seen.endBeforeReading = GamewireEnd(flood);
  for (seen.queued = 0; GamewireReceive(flood, inAt, 1453) >= 0; seen.queued++) {
    seen.lastQueued = new DataView(HEAPU8.buffer).getUint32(inAt, true);
  }
  seen.endAfterReading = await ended(flood);

  GamewireStopWaking();
  return { ...seen, socketsLeft: Object.keys(gamewire.sockets).length };
}

const browser = await launch({
  executablePath,
  pipe: true,
  // A hidden tab must be throttled as a player's is.
  ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"],
  args: [
    "--disable-gpu",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
});
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/`);
  await page.addScriptTag({ content: link(readFileSync(new URL("../../csharp/Runtime/Transport/Driver/WebGL/Gamewire.jslib", import.meta.url), "utf8")) });
  await browser.newPage();
  await page.waitForFunction(() => document.hidden, { polling: 100, timeout: 0 });
  console.log(JSON.stringify(await page.evaluate(play, port)));
} finally {
  await browser.close();
}
