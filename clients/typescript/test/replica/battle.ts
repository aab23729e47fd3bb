// Compares the built-in battle with the server's own states. It needs nothing of Node's, so a page can run it too.
import { Replica } from "../../src/index.ts";
import { fromHex, parseOptions } from "./streams.ts";

/** Decodes the battle of clients/interop, which is learned on channel 0 and plain on channel 1. */
export class BattleCheck {
  /** For each frame, each vehicle's codes as text. */
  readonly #frames: Map<string, string>[];
  readonly #replicas: Replica[];
  readonly #otherBuild: Replica;
  readonly #complete = [0, 0];
  #left = 0;

  /** `truth` is the text of the Go test's `battlefield.truth`. */
  constructor(truth: string) {
    const lines = truth.split("\n");
    const frames = new Map<string, Map<string, string>>();
    for (const line of lines.filter((text) => text.startsWith("row "))) {
      const [, tick, id, ...codes] = line.split(" ");
      frames.set(tick, (frames.get(tick) ?? new Map()).set(id, codes.join(" ")));
    }
    this.#frames = [...frames.values()];
    const options = parseOptions(lines);
    this.#replicas = [new Replica(options), new Replica(options)];
    this.#otherBuild = new Replica({ kinds: [{ name: "", fields: options.kinds[0].fields.slice(1) }] });
  }

  /** Whether each channel has had as many complete snapshots as the battle has frames, and a vehicle has left. */
  get done(): boolean {
    return Math.min(...this.#complete) >= this.#frames.length && this.#left > 0;
  }

  /** Says how far it has come. */
  get summary(): string {
    return `${this.#complete[0]} learned and ${this.#complete[1]} plain snapshots equal the server's`;
  }

  /** Takes a message, and throws unless the replica then equals the server. */
  take(channel: number, data: Uint8Array): void {
    const replica = this.#replicas[channel];
    check(replica.tick > 0 || this.#otherBuild.decode(data) === "layout", "another layout is refused");
    check(replica.decode(data) === "taken", `the message after tick ${replica.tick} is taken: ${replica.fault}`);
    for (const { id, tick, codes } of replica) {
      check(this.#frame(tick).get(String(id)) === codes.join(" "), `vehicle ${id} is the server's at tick ${tick}`);
    }
    this.#left += replica.changes.filter((change) => change.event === "left").length;
    if (replica.complete) {
      check(this.#frame(replica.tick).size === replica.size, `tick ${replica.tick} has every vehicle`);
      this.#complete[channel]++;
    }
  }

  #frame(tick: number): Map<string, string> {
    return this.#frames[(tick - 1) % this.#frames.length];
  }
}

/** Checks a battle whose truth is followed by lines of "message CHANNEL HEX", and returns the summary. */
export function checkRecordedBattle(text: string): string {
  const battle = new BattleCheck(text);
  for (const [, channel, hex] of text.matchAll(/^message (\d) (\w+)$/gm)) {
    battle.take(Number(channel), fromHex(hex));
  }
  check(battle.done, `the battle was seen to its end: ${battle.summary}`);
  return battle.summary;
}

function check(holds: boolean, claim: string): void {
  if (!holds) {
    throw new Error(`it is not so that ${claim}`);
  }
}
