// The keyboard, the chat box and a phone.
import assert from "node:assert/strict";
import { figureBox, gear, phone, until } from "./tab.mjs";

/** Presses Tab until the focus is on an element. */
async function tabTo(tab, selector) {
  for (let presses = 0; presses < 120; presses++) {
    await tab.keys.press("Tab");
    if (await tab.page.$eval(selector, (element) => element === document.activeElement)) {
      return;
    }
  }
  assert.fail(`Tab never reaches ${selector}`);
}

export async function keyboardAlone(arena) {
  const tab = await arena.open();
  const { keys } = tab;
  await tabTo(tab, "#classes input");
  await keys.press("ArrowRight");
  await tabTo(tab, "#join");
  await keys.press("Space");
  await tab.sees("#vehicle", /Heavy/);

  // The field has the keys, and the page does not scroll.
  const start = await tab.place();
  await keys.down("ArrowUp");
  await until(() => tab.place("#truth"), ({ x }) => x > start.x + 1);
  await keys.up("ArrowUp");
  await keys.down("Space");
  await until(() => tab.property("#reload", "value"), (loaded) => loaded < 1);
  await keys.up("Space");
  assert.equal(await tab.page.evaluate(() => scrollY), 0);

  // In the same battle, each control keeps its own keys.
  for (const [slider, shown] of [["#delay", /^10 ms$/], ["#loss", /^1 %$/]]) {
    await tabTo(tab, slider);
    await keys.press("ArrowRight");
    await tab.sees(`${slider}-text`, shown);
  }
  for (const toggle of ["#interpolation", "#prediction", "#rewind"]) {
    await tabTo(tab, toggle);
    await keys.press("Space");
    await tab.has(toggle, "checked", false);
  }
  await tabTo(tab, "#chat-text");
  await keys.type("was d");
  await tabTo(tab, "#send");
  await keys.press("Space");
  await tab.sees("#chat-lines", /player was d$/);
  await tabTo(tab, gear("Armour"));
  await keys.press("Space");
  await tab.sees(".gear[aria-pressed=true]", /Armour/);
  await tabTo(tab, figureBox("Scout health"));
  await keys.press("ArrowUp");
  await tab.has(figureBox("Scout health"), "className", "changed");
  await keys.down("Shift");
  await tabTo(tab, "#restore");
  await keys.press("Space");
  await tab.has(figureBox("Scout health"), "value", "70");
  await tabTo(tab, "#leave");
  await keys.up("Shift");
  await keys.press("Space");
  await tabTo(tab, "#leave-now");
  await keys.press("Space");
  await tab.sees("#result", /You left/);

  // After a click on a switch, Space fires.
  await tab.join();
  await tab.page.click("#rewind");
  await tab.page.waitForSelector("#view:focus");
  await keys.down("Space");
  await until(() => tab.property("#reload", "value"), (loaded) => loaded < 1);
  await keys.up("Space");
  await tab.has("#rewind", "checked", true);
}

export async function chat(arena) {
  const tab = await arena.open();
  const markup = `<img src=x onerror="document.title='run'">`;
  for (const line of ["ж".repeat(119), "😀".repeat(200), markup]) {
    await tab.enter("#chat-text", line);
    await until(() => tab.text("#chat-lines"), (lines) => lines.endsWith(`<b>ada</b> ${line}`));
    await tab.has("#chat-text", "value", "");
  }
  assert.equal(await tab.page.$("#chat-lines img, #chat-lines b, header b"), null);
  assert.equal(await tab.page.title(), "<b>ada</b> · Gamewire arena");

  await tab.enter("#chat-text", "ж".repeat(201));
  await tab.sees("#chat-problem", /at most 200 characters, and this has 201/);
  assert.equal(await tab.property("#chat-text", "value"), "ж".repeat(201));

  // The server refuses a flood.
  let line;
  let count = 0;
  const flood = async () => {
    line = `строка ${count++}`;
    await tab.enter("#chat-text", line);
    await tab.page.waitForFunction(() => document.querySelector("#chat-text").value === "" || document.querySelector("#chat-problem").textContent);
    return tab.text("#chat-problem");
  };
  assert.match(await until(flood, Boolean), /^Not sent\. Too fast/);
  assert.equal(await tab.property("#chat-text", "value"), line);
}

export async function phoneFromElsewhere(arena) {
  const tab = await arena.open({ viewport: phone, remote: true });
  const fitsWidth = async () => assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), phone.width);
  await fitsWidth();
  assert.ok(await tab.inView("#join"));
  await tab.page.tap("#join");
  await tab.sees("#vehicle", /Scout/);
  await fitsWidth();
  for (const part of ["#view", "#stick", "#fire"]) {
    assert.ok(await tab.inView(part), part);
  }
  assert.equal(await tab.text("#truth-side, #tuning, #rooms"), "");
  assert.doesNotMatch(await tab.text("#legend"), /Outline/);
  await tab.sees("#carrier", /WebSocket/);

  // One thumb pushes the stick down, while the other fires.
  const centreOf = (selector) => tab.page.$(selector).then((element) => element.clickablePoint());
  const start = await tab.place();
  const stick = await centreOf("#stick");
  const fire = await centreOf("#fire");
  const thumb = await tab.page.touchscreen.touchStart(stick.x, stick.y);
  await thumb.move(stick.x, stick.y + 50);
  const other = await tab.page.touchscreen.touchStart(fire.x, fire.y);
  await until(() => tab.property("#reload", "value"), (loaded) => loaded < 1);
  await until(() => tab.place(), ({ y }) => y > start.y + 10);
  await other.end();
  await thumb.end();
  await tab.has("#reload", "value", 1);
  assert.equal(await tab.page.evaluate(() => scrollY), 0);
}
