import assert from "node:assert/strict";
import { openDemo } from "../../src/index.ts";
import { schema as depot } from "./depot/gamewire_gen.ts";
import { Loot, Order, Player, schema } from "./third/gamewire_gen.ts";

/** Plays a demo of a schema's first version with its third, and refuses it with another schema. */
export async function checkOldDemo(bytes: Uint8Array): Promise<void> {
  const client = openDemo(bytes, schema);
  const loots: number[][] = [];
  client.on(Loot, (loot) => loots.push([loot.gold, loot.gems]));
  assert.deepEqual([client.info.schemaVersion, client.info.room, client.info.fault], [1, "old", undefined]);
  client.step(Infinity);
  assert.equal(client.update(), false);
  assert.deepEqual([...client.shown(Player).values()].map((player) => [player.health, player.mana, player.title]), [[42, 50, "nobody"]]);
  assert.deepEqual(loots, Array.from({ length: 20 }, () => [700, 3]));
  await assert.rejects(client.call(Order, Order.create()));
  assert.throws(() => openDemo(bytes, depot), { code: "schema" });
}
