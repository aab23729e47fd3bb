import { setTimeout as sleep } from "node:timers/promises";

/** Plays for a while among the bots, and saves a picture of the page. */
export async function picture(arena, path) {
  const tab = await arena.open({ viewport: { width: 1400, height: 822 } });
  await tab.sees("#rooms", /battle/);
  await tab.slide("delay", 200);
  await tab.slide("loss", 5);
  await tab.join("Heavy");
  await sleep(14_000);
  await tab.keys.down("Space");
  for (let leg = 0; leg < 5; leg++) {
    await tab.keys.down("KeyW");
    await sleep(2000);
    await tab.keys.up("KeyW");
    await sleep(1200);
  }
  await tab.sees("#death", /^$/);
  await tab.figure("hits", (percent) => percent > 0);
  await tab.page.screenshot({ path });
}
