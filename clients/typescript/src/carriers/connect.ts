import type { Connection } from "../transport/connection.ts";
import type { ConnectionOptions } from "../transport/options.ts";
import { Session } from "../transport/session.ts";
import { resolve, type Settings } from "../transport/settings.ts";
import { isVouchedFor, parseAddress } from "./address.ts";
import { Driver } from "./driver.ts";
import { checkLink, type Link } from "./link.ts";
import type { Carrier, Opener } from "./socket.ts";
import { openWebSocket } from "./websocket.ts";
import { openWebTransport } from "./webtransport.ts";

/** How to reach a server. */
export interface ConnectOptions extends ConnectionOptions {
  /** The only carrier to use. By default it is WebTransport wherever that works, and otherwise WebSocket. */
  carrier?: Carrier;
  /** Simulates a bad network, to try a game on. */
  link?: Link;
  /** Cancels the connect. It has no effect once the server has accepted us. */
  signal?: AbortSignal;
}

/** A connection over WebTransport or WebSocket. It outlasts its sockets: it reopens one that closes, or moves to the other carrier. */
export interface WebConnection extends Connection {
  /** What carries it just now. It is undefined while no socket is open. */
  readonly carrier: Carrier | undefined;
  /** The simulated network. Assign a new one at any time, or `{}` for none. */
  link: Readonly<Link>;
  /**
   * Is called soon after new events have been queued, also in a hidden tab. A game that polls in every frame needs it only
   * to keep up while it gets no frames.
   */
  onevent: (() => void) | undefined;
  /** Moves to a new socket, as after a change of network. Nothing reliable is lost. */
  reconnect(): void;
}

/**
 * Connects to a server's web address, such as `https://play.example.com/gamewire`. It rejects with a `ConnectionError`,
 * with a TypeError or a RangeError if the address or the options make no sense, or with the signal's reason.
 */
export async function connect(address: string | URL, options: ConnectOptions = {}): Promise<WebConnection> {
  const client = start(address, options);
  await new Promise<void>((settle) => {
    client.onevent = settle;
  });
  client.onevent = undefined;
  if (client.error && !client.accepted) {
    options.signal?.throwIfAborted();
    throw client.error;
  }
  return client;
}

/**
 * Like {@link connect}, but returns at once, and a "connected" or "closed" event follows. Messages may be sent in the meantime.
 * It throws if the address or the options make no sense.
 */
export function dial(address: string | URL, options: ConnectOptions = {}): WebConnection {
  return start(address, options);
}

function start(address: string | URL, options: ConnectOptions): WebClient {
  const url = parseAddress(address);
  const settings = resolve(options);
  if (!settings.serverKey && !isVouchedFor(url)) {
    throw new TypeError(`anyone on the network could pose as ${url.origin}; give the server's public key as serverKey, or use https`);
  }
  options.signal?.throwIfAborted();
  return new WebClient(settings, new Driver(url, chooseCarriers(options.carrier), options.link), options.signal);
}

function chooseCarriers(only: Carrier | undefined): [Carrier, Opener][] {
  const all: [Carrier, Opener][] = [["websocket", openWebSocket]];
  if (typeof WebTransport === "function") {
    all.unshift(["webtransport", openWebTransport]);
  }
  const chosen = all.filter(([carrier]) => carrier === (only ?? carrier));
  if (chosen.length === 0) {
    throw new TypeError(`carrier must be "websocket" or, in a browser that has it and on an https or localhost page, "webtransport"`);
  }
  return chosen;
}

class WebClient extends Session implements WebConnection {
  readonly #driver: Driver;
  #onevent?: () => void;
  // How many events onevent has been told of.
  #told = 0;

  constructor(settings: Settings, driver: Driver, signal?: AbortSignal) {
    super(settings, driver);
    this.#driver = driver;
    const cancel = (): void => this.abort();
    signal?.addEventListener("abort", cancel);
    driver.start(this, () => {
      if (this.eventCount > this.#told) {
        signal?.removeEventListener("abort", cancel);
        this.#tell();
      }
    });
  }

  get carrier(): Carrier | undefined {
    return this.#driver.carrier;
  }

  get link(): Readonly<Link> {
    return this.#driver.link;
  }

  set link(link: Link) {
    this.#driver.link = checkLink(link);
  }

  get onevent(): (() => void) | undefined {
    return this.#onevent;
  }

  set onevent(listener: (() => void) | undefined) {
    this.#onevent = listener;
    if (this.stats().unread > 0) {
      this.#tell();
    }
  }

  reconnect(): void {
    this.#driver.reconnect();
  }

  // The game is never called from within the session, so it may call back in, or throw.
  #tell(): void {
    this.#told = this.eventCount;
    if (this.#onevent) {
      queueMicrotask(() => this.#onevent?.());
    }
  }
}
