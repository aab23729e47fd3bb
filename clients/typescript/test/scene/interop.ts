// The TypeScript side of clients/interop: node interop.mjs CASE [file=PATH]
import { readFileSync } from "node:fs";
import { checkRecordedBattle } from "../replica/battle.ts";
import { checkStream } from "../replica/streams.ts";
import { checkScript } from "../timeline/script.ts";

const [name, file] = process.argv.slice(2);
const checks: Record<string, (text: string) => number | string> = { streams: checkStream, script: checkScript, "recorded-battle": checkRecordedBattle };

process.stdout.write(String(checks[name](readFileSync(file.slice("file=".length), "utf8"))));
