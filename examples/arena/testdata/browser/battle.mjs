// A battle from joining to its result.
import assert from "node:assert/strict";
import { gear, until } from "./tab.mjs";

/** Artillery that destroys anything on the field with one shot. */
const bigGun = { "Artillery sight": 250, "Artillery range": 250, "Artillery damage": 250, "Artillery reload": 10 };

export async function deathAndRewards(arena) {
  const gunner = await arena.open({ window: true });
  const victim = await arena.open({ window: true });
  await gunner.join("Artillery");
  await gunner.sees("#news", /^No enemy yet.* last 30 s/);
  await victim.join("Heavy");
  await gunner.tune(bigGun);
  await gunner.sees("#quests", /Deal 150 damage\s+0 of 150/);
  await gunner.has(gear("Loader"), "disabled", true);

  await victim.page.click(gear("Turbo"));
  await victim.sees(".gear[aria-pressed=true]", /Turbo[^]+For your next life/);
  await victim.sees("#vehicle", /Heavy · Standard/);
  await gunner.keys.press("Escape");
  await gunner.keys.down("Space");
  await victim.sees("#death", /Destroyed by <b>ada<\/b> \(Artillery\)\s+Back in \d s, with Turbo/);
  await gunner.keys.up("Space");

  await gunner.sees("#quests", /Deal 150 damage\s+Done/);
  await gunner.page.click(gear("Loader"));
  await gunner.sees(".gear[aria-pressed=true]", /Loader/);
  await victim.sees("#vehicle", /Heavy · Turbo/);
  await victim.sees("#death", /^$/);
  await victim.has(gear("Loader"), "disabled", true);
  await victim.sees("#teams", /<b>ada<\/b> Artillery/);
}

export async function result(arena) {
  const late = await arena.open();
  const winner = await arena.open({ window: true });
  const loser = await arena.open({ window: true });
  await winner.tune(bigGun);
  await Promise.all([winner.join("Artillery"), loser.join("Heavy")]);
  await winner.keys.down("Space");
  await loser.page.evaluate(() => scrollTo(0, document.body.scrollHeight));

  // Whoever comes at the very end gets a battle of its own.
  await winner.sees("#clock", /0:0[0-3]|^$/);
  await late.join();
  assert.match(await late.text("#clock"), /0:(0[5-9]|1\d)/);
  await late.sees("#news", /takes nobody in its last 6 s.* Others come when theirs ends/);

  const [, team, after, gain] = await winner.sees("#result", /^Victory\s+(Blue|Orange) won, \d to 0\. Your rating went from 1000 to (\d+) \(\+(\d+)\)/);
  assert.ok(gain > 0);
  assert.equal(Number(after), 1000 + Number(gain));
  await winner.sees("#rating", new RegExp(`rated ${after}`));
  await loser.sees("#result", new RegExp(`^Defeat\\s+${team} won.* to 9\\d\\d \\(−\\d+\\)`));
  // The key that was firing repeats, and must not scroll the result away.
  await winner.keys.down("Space");
  for (const tab of [winner, loser]) {
    await until(() => tab.inView("#result .me"), Boolean);
    await tab.sees("#scores-title", /last battle/);
  }
}

export async function leaving(arena) {
  const tab = await arena.open();
  await tab.slide("delay", 200);
  await tab.sees("#terms", /Leaving early or closing the tab costs 20 rating/);
  await tab.page.click("#join", { count: 2 });
  await tab.sees("#vehicle", /Scout/);

  await tab.page.click("#leave", { count: 2 });
  await tab.sees("#leaving", /costs you 20 rating/);
  await tab.page.click("#stay");
  await tab.sees("#leaving", /^$/);
  // The answer to a line of chat comes after that to any request before it.
  await tab.enter("#chat-text", "still here");
  await tab.sees("#chat-lines", /^player still here$/);
  await tab.sees("#chat-room", /this battle/);
  assert.equal(await tab.text("#rating"), "rated 1000");

  await tab.page.click("#leave");
  await tab.page.click("#leave-now", { count: 2 });
  await tab.sees("#result", /^You left[^]+from 1000 to 980 \(−20\)/);
  assert.equal(await tab.text("#trouble, .problem, .notice"), "");
}
