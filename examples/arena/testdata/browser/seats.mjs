// Each tab is a player, whose controls show what is in force.
import assert from "node:assert/strict";
import { figureBox, Tab, until } from "./tab.mjs";

/** Checks that a tab shows a round trip of 200 ms without prediction, and plays so. */
async function playsOnBadLink(tab) {
  await tab.has("#delay", "value", "200");
  await tab.sees("#delay-text", /^200 ms$/);
  await tab.has("#prediction", "checked", false);
  await tab.figure("rtt", (ms) => ms > 190);
  await tab.figure("frozen", (percent) => percent >= 0);
  const timed = async () => {
    await tab.keys.press("KeyD");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return parseFloat(await tab.text("#plot-delay .value"));
  };
  assert.ok((await until(timed, Number.isFinite)) > 200);
}

export async function reloadAndRestart(arena) {
  const first = await arena.open({ window: true });
  await first.join("Heavy");
  const start = await first.place();
  await first.keys.down("KeyW");
  await until(() => first.place("#truth"), ({ x }) => x > start.x + 3);
  await first.keys.up("KeyW");
  await first.slide("delay", 200);
  await first.page.click("#prediction");
  await first.tune({ "Heavy speed": 12 });

  const second = await arena.open({ window: true, host: "localhost" });
  await second.sees("#carrier", /WebTransport/);
  assert.equal(await second.text("#name"), "player 2");
  await second.has("#delay", "value", "0");
  await second.has("#prediction", "checked", true);
  await second.figure("rtt", (ms) => ms < 150);
  await second.has(figureBox("Heavy speed"), "value", "12");
  await second.enter(figureBox("Heavy speed"), 99);
  await second.sees("#tuning-problem", /Heavy speed must be a whole number from 1 to 24/);
  await second.has(figureBox("Heavy speed"), "value", "12");
  await second.tune({ "Scout health": 90 });
  await first.has(figureBox("Scout health"), "value", "90");

  const parked = await first.place("#truth");
  await first.page.reload();
  await first.sees("#vehicle", /Blue Heavy/);
  assert.equal(await first.text("#name"), "player");
  assert.deepEqual(await first.place(), parked);
  assert.deepEqual(await first.place("#truth"), parked);
  await first.sees("#rating", /rated 1000/);
  await first.sees(".gear[aria-pressed=true]", /Standard/);
  await first.has(figureBox("Heavy speed"), "value", "12");
  await playsOnBadLink(first);

  // A tab that this one opens gets a copy of its storage, as a duplicate does.
  const [popup] = await Promise.all([new Promise((resolve) => first.page.once("popup", resolve)), first.page.evaluate(() => void open("/"))]);
  await new Tab(popup).sees("#name", /^player 3$/);
  await popup.close();

  // The second tab misses the server's goodbye, as after a crash.
  await second.page.evaluate(() => {
    const trouble = document.querySelector("#trouble");
    globalThis.troubles = [];
    new MutationObserver(() => globalThis.troubles.push(trouble.textContent)).observe(trouble, { childList: true, characterData: true, subtree: true });
    document.querySelector("#loss").max = 100;
  });
  await second.slide("loss", 100);
  await arena.restart();
  await second.slide("loss", 0);
  await first.sees("#garage", /The server has restarted/);
  await first.has(figureBox("Heavy speed"), "value", "8");
  await first.join("Engineer");
  assert.equal(await first.text("#trouble"), "");
  await playsOnBadLink(first);
  await second.sees("#garage", /The server has restarted/);
  assert.doesNotMatch(await second.page.evaluate(() => globalThis.troubles.join()), /serverKey/);
}

export async function sevenTabs(arena) {
  const tabs = [];
  while (tabs.length < 7) {
    tabs.push(await arena.open());
    await tabs.at(-1).join();
  }
  // A browser allows a server six HTTP connections, and the tuning panel needs one.
  const [first] = tabs;
  await first.page.bringToFront();
  await first.tune({ "Scout speed": 5 });
  await first.enter("#chat-text", "all here?");
  const last = tabs.at(-1);
  await last.page.bringToFront();
  await last.sees("#chat-lines", /player all here\?/);
  assert.equal(new Set((await last.text("#teams bdi")).split("\n")).size, 7);
  await last.place("#truth");
}
