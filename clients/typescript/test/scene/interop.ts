// The TypeScript side of clients/interop: node interop.mjs CASE [file=PATH | address=URL]
import { readFileSync } from "node:fs";
import { checkRecordedBattle } from "../replica/battle.ts";
import { checkStream } from "../replica/streams.ts";
import { checkScript } from "../timeline/script.ts";
import { checkOldDemo } from "./old-demo.ts";
import { runPuppet } from "./puppet.ts";
import { playOverWeb } from "./web.ts";

const [name, argument] = process.argv.slice(2);
const file = (): Buffer => readFileSync(argument.slice("file=".length));

const cases: Record<string, () => unknown> = {
  streams: () => checkStream(String(file())),
  script: () => checkScript(String(file())),
  "recorded-battle": () => checkRecordedBattle(String(file())),
  "old-demo": () => checkOldDemo(file()),
  "scene-web": () => playOverWeb(argument.slice("address=".length)),
  "scene-puppet": runPuppet,
};

process.stdout.write(String((await cases[name]()) ?? ""));
