// Steps vehicles with the page's rules, for browser_rules_test.go: node drive.mjs ARENA_ADDRESS < STEPS_JSON
import { json } from "node:stream/consumers";
import { Input, Tuning, Vehicle } from "../../page/gamewire_gen.ts";
import { drive } from "../../page/rules.ts";

const world = await (await fetch(new URL("/world", process.argv[2]))).json();
const bytes = (text) => Buffer.from(text, "base64");
const results = (await json(process.stdin)).map(({ tuning, vehicle, input }) => {
  const v = Vehicle.decode(bytes(vehicle));
  const fired = drive(world, Tuning.decode(bytes(tuning)).classes[v.class], v, Input.decode(bytes(input)));
  return { ...v, position: [v.position.x, v.position.y], fired };
});
console.log(JSON.stringify(results));
