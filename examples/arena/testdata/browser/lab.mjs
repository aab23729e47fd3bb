// What the page explains, and whether its measures show what each switch does.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export async function explanations(arena) {
  const tab = await arena.open();
  for (const name of ["interpolation", "prediction", "rewind"]) {
    await tab.sees(`#about-${name}`, /^.{40,}\s+Off: .{15,} It shows .*\d+\sms/);
  }
  for (const plot of ["rtt", "loss", "frozen", "delay", "hits"]) {
    await tab.sees(`#plot-${plot}`, /\d+ (ms|%)\s+0\s+−30 s\s+now$/);
  }
  await tab.join();
  const legend = await tab.text("#legend");
  for (const thing of ["Scout", "Heavy", "Artillery", "Engineer", "White ring", "Dashed ring", "Pale disc", "Yellow tracer", "Grey tracer", "Green tracer", "Wreck", "Outline"]) {
    assert.ok(legend.includes(thing), thing);
  }
  assert.equal((await tab.text("#medals li")).match(/^\w.+ The most .+/gm).length, 5);

  // The scale grows to hold the line.
  await tab.slide("delay", 300);
  await tab.slide("loss", 20);
  await tab.figure("rtt", (ms) => ms > 280);
  await tab.sees("#plot-rtt .top", /^(500|1000|2000) ms$/);
  await tab.figure("loss", (percent) => percent > 3);
  assert.match(await tab.page.$eval("#plot-rtt path", (path) => path.getAttribute("d")), /^M.+L.+L/);
}

export async function switches(arena) {
  const tab = await arena.open();
  await tab.join();
  await tab.slide("delay", 400);
  await tab.figure("rtt", (ms) => ms > 380);

  // A press is timed only after a pause, and on a busy machine some are slow.
  async function pressUntil(passes) {
    for (let presses = 0; presses < 30; presses++) {
      await tab.keys.press("KeyD");
      await sleep(1400);
      if (passes(parseFloat(await tab.text("#plot-delay .value")))) {
        return;
      }
    }
    assert.fail(`the delay of a key, awaiting ${passes}, stayed ${await tab.text("#plot-delay .value")}`);
  }
  await pressUntil((ms) => ms < 200);
  await tab.page.click("#prediction");
  await tab.sees("#plot-delay .value", /drive to measure/);
  await pressUntil((ms) => ms > 400);

  await tab.figure("frozen", (percent) => percent === 0);
  await tab.page.click("#interpolation");
  await tab.slide("loss", 30);
  await tab.figure("frozen", (percent) => percent > 30);
}

export async function hitRate(arena) {
  const gunner = await arena.open({ window: true });
  const runner = await arena.open({ window: true });
  await gunner.tune({ "Artillery reload": 2, "Artillery damage": 1, "Artillery sight": 250, "Scout health": 250, "Scout turn": 100 });
  await gunner.join("Artillery");
  await runner.join("Scout");

  // The enemy is out of range, so these are shots at nothing.
  await gunner.keys.down("Space");
  await gunner.page.waitForFunction(() => document.querySelector("#reload").value < 1);
  await sleep(1000);
  await gunner.keys.up("Space");
  assert.equal(await gunner.text("#aimed-shots"), "0");
  assert.equal(await gunner.text("#plot-hits .value"), "fire at a target to measure");

  await runner.keys.down("KeyW");
  await runner.keys.down("KeyA");
  await gunner.tune({ "Artillery range": 250 });
  await gunner.slide("delay", 150);
  await gunner.keys.press("Escape");
  await gunner.keys.down("Space");
  await gunner.sees("#aimed-shots", /^20$/);
  await gunner.figure("hits", (percent) => percent === 100);
  await gunner.page.click("#rewind");
  await gunner.sees("#aimed-shots", /^1?\d$/);
  await gunner.sees("#aimed-shots", /^20$/);
  await gunner.figure("hits", (percent) => percent <= 50);
}
