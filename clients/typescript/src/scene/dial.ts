import { parseAddress } from "../carriers/address.ts";
import { type ConnectOptions, type WebConnection, connect, dial as beginConnect } from "../carriers/connect.ts";
import type { Schema } from "../codec/schema.ts";
import type { RouterOptions } from "../messages/router.ts";
import type { SceneClient } from "./client.ts";
import { type GameOptions, join, sceneConnection } from "./join.ts";
import { type SeatStorage, keepSeat, keepTabSeat } from "./seat.ts";

/** Says whom a client connects to, and as who. A token need not outlast the first connect, and `signal` cancels only that. */
export interface DialOptions extends Omit<ConnectOptions, "protocol" | "channels" | "ticket" | "data">, GameOptions {
  /**
   * Where to keep the secret that claims the player's seat. In a page it is by default kept for the tab, so that a reload
   * gets the seat back, and each tab is its own player. With `localStorage` all tabs are one player. With false it is not kept.
   */
  seat?: SeatStorage | false;
  /** Bounds requests, and says who hears of messages that are dropped. */
  messages?: RouterOptions;
}

/** How often a client looks whether the game has stopped asking for frames, while nothing arrives. */
const watchPeriod = 250;

/**
 * Connects to a scene's web address, and resolves once the server has let the client in. Give it its handlers at once, and then
 * call `update` each frame. It rejects as `connect` does.
 */
export async function dial(address: string | URL, schema: Schema, options: DialOptions = {}): Promise<SceneClient<WebConnection>> {
  const game = sceneConnection(schema, options);
  const url = parseAddress(address);
  const server = url.origin + url.pathname;
  const seat = options.seat === undefined ? keepTabSeat(server) : keepSeat(server, options.seat || undefined);
  const settings = { ...options, ...game, ticket: seat.ticket };
  let connection = await connect(url, settings).catch((error: unknown) => {
    seat.putBack?.();
    throw error;
  });

  const redial = (): WebConnection => {
    connection = beginConnect(url, { ...settings, link: connection.link, signal: undefined });
    connection.onevent = wake;
    return connection;
  };
  const [client, link] = join(schema, connection, redial, seat.release, options.messages);
  let timer: ReturnType<typeof setTimeout> | undefined;

  // A hidden tab slows a chain of timers to one a minute, but not one that an event has set.
  function wake(): void {
    clearTimeout(timer);
    if (!link.dormant) {
      timer = setTimeout(wake, watchPeriod);
      link.idle();
    }
  }

  connection.onevent = wake;
  return client;
}
