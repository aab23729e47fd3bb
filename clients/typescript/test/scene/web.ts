import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { type SceneClient, type SeatStorage, dial } from "../../src/index.ts";
import { Buy, Controls, Player, Say, schema } from "./depot/gamewire_gen.ts";

/** Waits for something, with frames if it is given a client. */
async function until(done: () => unknown, client?: SceneClient): Promise<void> {
  while (!done()) {
    assert.ok(client?.update() ?? true, client?.error);
    await sleep(10);
  }
}

/** Plays through the public API, over a real socket and on the real clock. The program must then exit by itself. */
export async function playOverWeb(address: string): Promise<void> {
  await assert.rejects(dial(address, schema, { protocol: "another game" }), { code: "protocol" });

  const items = new Map<string, string>();
  const seat: SeatStorage = { getItem: (key) => items.get(key) ?? null, setItem: (key, text) => items.set(key, text), removeItem: (key) => items.delete(key) };
  const first = await dial(address, schema, { seat });
  const input = Controls.create({ move: { x: 1, y: 0 } });
  first.predict(Player, Controls, () => input, (player, { move }) => (player.pos.x += move.x / 4));
  await until(() => (first.get(Player, first.controlled)?.pos.x ?? 0) > 1, first);
  const id = first.controlled;

  // From here on nobody asks for a frame, as in a hidden tab.
  assert.deepEqual(await first.call(Buy, { item: 7 }), { count: 7 });
  const second = await dial(address, schema, { seat, timeout: 4000 });
  const story: string[] = [];
  second.onAway(() => story.push("away"));
  second.onBack(() => story.push("back"));
  await until(() => second.controlled === id && first.error);
  assert.equal(first.state, "closed");

  // A link that loses everything is handed on to the next connection, until it is mended.
  second.connection.link = { loss: 1 };
  await until(() => second.stats.redials > 0);
  assert.equal(second.send(Say, { text: "anyone?" }), "away");
  second.connection.link = {};
  await until(() => story.at(-1) === "back");
  assert.deepEqual([story[0], second.controlled], ["away", id]);
  second.close();
  assert.equal(items.size, 0);
}
