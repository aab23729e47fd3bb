// A user's program, which interop/package_test.go builds in a new project. It joins a scene, and walks a metre.
import { dial, type SceneClient } from "gamewire";
import { Input, Player, schema } from "./gamewire_gen.js";

export async function walk(address: string): Promise<string> {
  const client = await dial(address, schema, { timeout: 60_000 });
  client.sendInputs(Input, () => Input.create({ move: { x: 1, y: 0 } }));
  while (client.update() && (client.get(Player, client.controlled)?.pos.x ?? 0) < 1) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const { state } = client;
  client.close();
  return state;
}

/** Compiles only if the package's types are there, and say more than `any`. */
export function misuse(client: SceneClient): void {
  // @ts-expect-error A player has no such field.
  void client.get(Player, 1)?.mana;
}
