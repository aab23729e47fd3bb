// Plays a client through what clients/interop/internal/crowd has recorded.
import type { SceneClient } from "../../src/index.ts";
import { join } from "../../src/scene/join.ts";
import type { Link } from "../../src/scene/link.ts";
import { fromHex } from "../replica/streams.ts";
import { Controls, Player, schema } from "./depot/gamewire_gen.ts";
import { ScriptedConnection } from "./scripted.ts";

export interface Recorded {
  at: number;
  channel: number;
  data: Uint8Array;
}

export function parseRecording(text: string): Recorded[] {
  return text.trimEnd().split("\n").map((line) => {
    const [at, channel, hex] = line.split(" ");
    return { at: Number(at), channel: Number(channel), data: fromHex(hex) };
  });
}

/** A client that walks. The recorded server knows nothing of that, so each snapshot corrects it. */
export class Replay {
  readonly connection = new ScriptedConnection();
  readonly client: SceneClient;
  readonly link: Link;
  readonly #messages: readonly Recorded[];
  #next = 0;

  constructor(messages: readonly Recorded[]) {
    this.#messages = messages;
    [this.client, this.link] = join(schema, this.connection, () => this.connection, () => {}, { log: () => {} });
    const input = Controls.create({ move: { x: 1, y: 0 } });
    this.client.predict(Player, Controls, () => input, (player, { move }) => (player.pos.x += move.x / 4));
  }

  /** Moves on by a frame at 60 Hz, and gives the connection what arrives in it. It returns false after the last message. */
  advance(): boolean {
    const { connection } = this;
    connection.time += 1000 / 60;
    connection.sent = [];
    for (; this.#messages[this.#next]?.at <= connection.time; this.#next++) {
      const { at, channel, data } = this.#messages[this.#next];
      connection.events.push({ type: "message", at, channel, data: channel === 0 ? this.#acknowledging(data) : data });
    }
    return this.#next < this.#messages.length;
  }

  /** Returns a snapshot that says that all inputs but the last three have been applied, after a wait of half a tick. */
  #acknowledging(snapshot: Uint8Array): Uint8Array {
    const applied = Math.max(this.client.stats.inputs - 3, 0) & 0x7f;
    const head = (snapshot[0] & 0x3f) | (applied << 6) | (6 << 18);
    return snapshot.map((byte, i) => (i < 3 ? head >> (8 * i) : byte));
  }
}
