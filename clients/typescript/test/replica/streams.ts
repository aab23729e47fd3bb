// Reads streams in the form that "Golden streams" in docs/replication-format.md gives. It needs nothing of Node's.
import { type EntityField, type EntityLayout, Replica, type ReplicaOptions } from "../../src/index.ts";

export function fromHex(hex: string): Uint8Array {
  return Uint8Array.from({ length: hex.length / 2 }, (_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}

/** Reads the lines before the first message. A single kind stands for a layout of `Fields`, which has no name. */
export function parseOptions(lines: readonly string[]): ReplicaOptions {
  const kinds: EntityLayout[] = [];
  const options: ReplicaOptions = { kinds };
  let open: EntityField[][] = [];
  for (const line of lines) {
    const [word, name, ...rest] = line.split(" ");
    if (word === "config") {
      options.history = Number(name);
      options.maxEntities = Number(rest[0]);
    } else if (word === "kind") {
      open = [[]];
      kinds.push({ name: name ?? "", fields: open[0] });
    } else if (word === "field") {
      open[0].push({ name, bits: Number(rest[0]), float: rest[1] === "1", default: BigInt(rest[2]), private: rest[3] === "1", meaning: rest[4] ?? "" });
    } else if (word === "life") {
      open[0].push({ name, bits: 32, life: true });
    } else if (word === "list") {
      open.unshift([]);
      open[1].push({ name, bits: 0, max: Number(rest[0]), private: rest[1] === "1", meaning: rest[2] ?? "", items: open[0] });
    } else if (word === "end") {
      open.shift();
    } else {
      break;
    }
  }
  if (kinds.length === 1) {
    kinds[0] = { name: "", fields: kinds[0].fields };
  }
  return options;
}

/** Decodes a stream, throws at the first line that differs from what happens, and returns how many messages it has. "undo" takes back the last. */
export function checkStream(text: string): number {
  const lines = text.trimEnd().split("\n");
  const options = parseOptions(lines);
  const taken: Uint8Array[] = [];
  let replica = new Replica(options);
  let messages = 0;
  for (let i = lines.findIndex((line) => line.startsWith("message ")); i < lines.length; ) {
    const [word, hex = ""] = lines[i++].split(" ");
    if (word === "undo") {
      taken.pop();
      replica = new Replica(options);
      taken.forEach((message) => replica.decode(message));
      continue;
    }
    if (word !== "message") {
      throw new Error(`line ${i} did not happen: ${lines[i - 1]}`);
    }
    messages++;
    const said = transcribe(replica, fromHex(hex));
    if (said[0].startsWith("taken")) {
      taken.push(fromHex(hex));
    }
    for (const line of said) {
      if (line !== lines[i++]) {
        throw new Error(`line ${i}:\nwant ${lines[i - 1]}\ngot  ${line} ${replica.fault}`);
      }
    }
  }
  return messages;
}

function transcribe(replica: Replica, message: Uint8Array): string[] {
  const result = replica.decode(message);
  const changes = replica.changes.map(({ event, id, kind }) => `${event} ${id} ${kind}`);
  if (result !== "taken" && result !== "skipped") {
    return [result === "stale" ? result : "refused", ...changes];
  }
  const states = [...replica].toSorted((a, b) => (a.id < b.id ? -1 : 1)).map(({ id }) => replica.get(BigInt(id))!);
  const entities = states.map((state) => ["entity", state.id, state.kind, state.tick, Number(state.owned), ...state.codes].join(" "));
  return [`taken ${replica.tick} ${replica.tag} ${Number(replica.complete)}`, ...changes, ...entities];
}
