import type { Schema } from "../codec/schema.ts";
import { type Outlet, Router, type RouterOptions } from "../messages/router.ts";
import type { Connection } from "../transport/connection.ts";
import type { ChannelOptions, ConnectionOptions } from "../transport/options.ts";
import { SceneClient } from "./client.ts";
import { controlChannel } from "./frames.ts";
import { Link } from "./link.ts";
import { Stage } from "./stage.ts";

/** What a scene's server must agree with. */
export interface GameOptions {
  /** The game's name, if the server set a `Transport.Protocol`. The schema's fingerprint is added to it. */
  protocol?: string;
  /** The schema's channels, if the server set any. By default 1 is "unreliable", and the others are "reliable-ordered", as 0 must be. */
  channels?: readonly ChannelOptions[];
  /** Asks to watch, and not to play. */
  spectate?: boolean;
}

const maxChannels = 32 - controlChannel;

/** Returns what a connection to a scene needs. */
export function sceneConnection(schema: Schema, { protocol, channels = [], spectate }: GameOptions): ConnectionOptions {
  const length = Math.max(1, channels.length, ...schema.messages.map((type) => type.channel + 1));
  const game = Array.from({ length }, (_, i): ChannelOptions => channels[i] ?? { mode: i === 1 ? "unreliable" : "reliable-ordered" });
  if (length > maxChannels || game[0].mode !== "reliable-ordered") {
    throw new RangeError(`a scene has at most ${maxChannels} channels, of which 0 must be "reliable-ordered"`);
  }
  return {
    protocol: schema.protocol(protocol || "scene"),
    channels: [{ mode: "unreliable-sequenced" }, { mode: "unreliable" }, ...game],
    data: spectate ? Uint8Array.of(1) : undefined,
  };
}

/** Makes a client of a connection, on whatever clock that has. `redial` and `release` are as a Link takes them. */
export function join<C extends Connection>(schema: Schema, connection: C, redial: () => C, release: () => void, messages?: RouterOptions): [SceneClient<C>, Link] {
  const outlet: Outlet = { protocol: connection.protocol, now: () => link.connection.now(), send: (channel, data) => link.send(channel, data) };
  const stage = new Stage(schema, new Router(outlet, schema, messages));
  const link: Link = new Link(stage, connection, redial, release);
  return [new SceneClient(stage, link), link];
}
