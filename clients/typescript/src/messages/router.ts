import { BitReader } from "../codec/reader.ts";
import type { Schema } from "../codec/schema.ts";
import type { MessageType, RequestType } from "../codec/types.ts";
import type { ConnectionEvent, SendResult } from "../transport/connection.ts";
import { Calls } from "./calls.ts";
import { type DropCount, DropLog } from "./drops.ts";
import { begin, encodeFailure, type Header, readFailure, readHeader } from "./envelope.ts";
import { type DropCause, RequestError } from "./errors.ts";

/** The outcome of sending a message. "away" is a scene's, while it dials again. "not-in-schema" is an older server's. */
export type MessageResult = SendResult | "away" | "not-in-schema";

/** What a router needs of a Connection. */
export interface Outlet {
  readonly protocol: string;
  now(): number;
  send(channel: number, data: Uint8Array): MessageResult;
  poll?(): ConnectionEvent | undefined;
}

/** Sets up a {@link Router}. */
export interface RouterOptions {
  /** How many milliseconds a call waits for its reply. The default is 10,000. */
  timeout?: number;
  /** Bounds our unanswered requests. The default is 256. */
  maxPending?: number;
  /** Hears of dropped messages: the first of each name and cause, and then one in ten seconds. The default is console.warn. */
  log?: (line: string) => void;
  /** Hears of every dropped message, and of its type if that is known. */
  onDrop?: (cause: DropCause, type: MessageType<unknown> | undefined) => void;
}

/** Sets up one {@link Router.call}. */
export interface CallOptions {
  /** In milliseconds. The default is the router's. */
  timeout?: number;
  /** Ends the wait, with the signal's reason. The server is not told. */
  signal?: AbortSignal;
}

/** What a router has not been able to use. */
export interface RouterStats {
  dropped: DropCount[];
  /** Answers to requests that had already ended. */
  late: number;
}

/** Takes a message that has been decoded for it alone. */
type Receiver = (value: never, header: Header) => void;

/** Who takes the messages of one type. */
interface Route {
  readonly type: MessageType<unknown>;
  readonly handlers: Set<Receiver>;
  server?: Receiver;
}

/**
 * Sends and handles the typed messages of one connection. It decodes what arrives on the schema's channels, and leaves every
 * other event to the game. A message that cannot be handled is counted, logged and dropped. Handlers run, and requests end,
 * only inside {@link poll}, so call that in every frame. Messages leave at the connection's next flush.
 */
export class Router {
  /** The version of the schema that the connection speaks. Give it to `encode` and `decode` of inputs and other values. */
  readonly version: number;
  readonly #outlet: Outlet;
  readonly #routes = new Map<number, Route>();
  readonly #channels = new Set<number>();
  readonly #calls = new Calls();
  readonly #drops: DropLog;
  readonly #onDrop: RouterOptions["onDrop"];
  readonly #timeout: number;
  readonly #maxPending: number;
  #lastSerial = 0n;
  #late = 0;
  #connectionsLost = 0;

  /** Makes a router with no handlers, for a connection and a generated `schema`. */
  constructor(connection: Outlet, schema: Schema, options: RouterOptions = {}) {
    this.version = schema.versionOf(connection.protocol);
    this.#outlet = connection;
    this.#drops = new DropLog(options.log ?? ((line) => console.warn(line)));
    this.#onDrop = options.onDrop;
    this.#timeout = positive("timeout", options.timeout ?? 10_000);
    this.#maxPending = positive("maxPending", options.maxPending ?? 256);
    for (const type of schema.messages) {
      this.#routes.set(type.id, { type, handlers: new Set() });
      if (this.#knows(type)) {
        this.#channels.add(type.channel);
      }
    }
  }

  /**
   * Subscribes to a type, until the function that it returns is called. Handlers run in the order that they came, and see
   * requests before their server does. Each gets a value of its own, which it may keep.
   */
  on<T>(type: MessageType<T>, handler: (message: T) => void): () => void {
    const { handlers } = this.#route(type, "client");
    const receiver = (message: T): void => handler(message);
    handlers.add(receiver);
    return () => void handlers.delete(receiver);
  }

  /**
   * Answers the server's requests of a type, until the function that it returns is called. To refuse one, throw a
   * RequestError with the code "game". Any other error is thrown on, and the request fails as "unhandled".
   */
  serve<T, R>(type: RequestType<T, R>, server: (request: T) => NoInfer<R> | Promise<NoInfer<R>>): () => void {
    const route = this.#route(type, "client");
    if (route.server !== undefined || type.reply === undefined) {
      throw new TypeError(`${type.name} is ${route.server ? "served already" : "not a request; handle it with on"}`);
    }
    const receiver = (request: T, header: Header): void => this.#answer(type, header, () => server(request));
    route.server = receiver;
    return () => {
      if (route.server === receiver) {
        route.server = undefined;
      }
    };
  }

  /** Encodes a message, and queues it on its channel. It throws a CodecError if the schema forbids the value. */
  send<T>(type: MessageType<T>, message: NoInfer<T>): MessageResult {
    this.#route(type, "server");
    if (type.reply !== undefined) {
      throw new TypeError(`${type.name} is a request; send it with call`);
    }
    return this.#transmit("plain", 0n, type, message);
  }

  /** Sends a request, and gives its reply. It fails with a RequestError, or with a CodecError if the schema forbids the value. */
  async call<T, R>(type: RequestType<T, R>, request: NoInfer<T>, options: CallOptions = {}): Promise<R> {
    this.#route(type, "server");
    if (type.reply === undefined) {
      throw new TypeError(`${type.name} is not a request; send it with send`);
    }
    options.signal?.throwIfAborted();
    const deadline = this.#outlet.now() + positive("timeout", options.timeout ?? this.#timeout);
    const serial = ++this.#lastSerial;
    const result = this.#calls.size < this.#maxPending ? this.#transmit("request", serial, type, request) : "busy";
    if (result !== "queued") {
      throw new RequestError(result);
    }
    return this.#calls.add(serial, type, deadline, options.signal) as Promise<R>;
  }

  /**
   * Polls the connection and handles its messages, up to the next event that is the game's, which it returns. Call it until
   * it returns undefined. If a handler throws, the next call goes on from the next message.
   */
  poll(): ConnectionEvent | undefined {
    for (let event = this.#outlet.poll?.(); event !== undefined; event = this.#outlet.poll?.()) {
      if (event.type === "closed") {
        this.failAll(new RequestError("closed", { cause: event.error }));
      }
      if (event.type !== "message" || !this.dispatch(event.channel, event.data)) {
        return event;
      }
    }
    this.expire();
    return undefined;
  }

  /** Is for a game that polls the connection itself. It handles a message and returns true, if the channel is the schema's. */
  dispatch(channel: number, data: Uint8Array): boolean {
    if (!this.#channels.has(channel)) {
      return false;
    }
    const r = new BitReader(data, this.version);
    const header = readHeader(r);
    const route = header && this.#routes.get(header.id);
    if (header === undefined) {
      this.#count("malformed", undefined, "its header is damaged");
    } else if (route === undefined || !this.#knows(route.type)) {
      this.#drop(channel, header, "not-in-schema", undefined, `its id is ${header.id}`);
    } else if (channel !== route.type.channel) {
      this.#drop(channel, header, "malformed", route.type, "it came on the wrong channel");
    } else if (header.kind === "reply" || header.kind === "failure") {
      this.#settle(header, route.type, r);
    } else {
      this.#deliver(header, route, data.subarray(r.position / 8));
    }
    return true;
  }

  /** Fails the requests whose time is up. A game that uses {@link dispatch} calls it in every frame. */
  expire(): void {
    this.#calls.expire(this.#outlet.now());
  }

  /** Fails our requests, and gives up the server's. A game that uses {@link dispatch} calls it when the connection ends. */
  failAll(error: RequestError): void {
    this.#connectionsLost++;
    this.#calls.failAll(error);
  }

  /** Returns a copy of the counts of dropped messages. */
  stats(): RouterStats {
    return { dropped: this.#drops.counts(), late: this.#late };
  }

  #knows(type: MessageType<unknown>): boolean {
    return (type.since ?? 1) <= this.version;
  }

  /** Returns the route of a type. It throws unless that is the schema's, and may be sent to the given side. */
  #route(type: MessageType<unknown>, to: "client" | "server"): Route {
    const route = this.#routes.get(type.id);
    if (route?.type !== type) {
      throw new TypeError(`${type.name} is not a message of the router's schema`);
    }
    if (type.to !== "both" && type.to !== to) {
      throw new TypeError(`only the ${to} may send ${type.name}`);
    }
    return route;
  }

  #transmit<T>(kind: Header["kind"], serial: bigint, type: MessageType<T>, value: T): MessageResult {
    if (!this.#knows(type)) {
      return "not-in-schema";
    }
    const w = begin({ kind, id: type.id, serial }, this.version);
    type.write(w, value);
    w.blame(type.name);
    return this.#outlet.send(type.channel, w.finish());
  }

  /** Gives a message or a request to those who take it. */
  #deliver(header: Header, route: Route, body: Uint8Array): void {
    const { type, handlers } = route;
    const isRequest = header.kind === "request";
    if (type.to === "server") {
      this.#drop(type.channel, header, "direction", type);
      return;
    }
    if (isRequest !== (type.reply !== undefined)) {
      this.#drop(type.channel, header, "malformed", type, "it and the schema disagree on whether it is a request");
      return;
    }
    const subscribed = Array.from(handlers); // a handler may add or remove others
    for (const handler of subscribed) {
      if (handlers.has(handler) && !this.#decodeFor(handler, header, type, body)) {
        return;
      }
    }
    if (route.server !== undefined) {
      this.#decodeFor(route.server, header, type, body);
    } else if (isRequest || subscribed.length === 0) {
      this.#drop(type.channel, header, "unhandled", type);
    }
  }

  /** Runs a receiver on a new value, and returns true. If the body does not decode, it drops the message instead. */
  #decodeFor(receiver: Receiver, header: Header, type: MessageType<unknown>, body: Uint8Array): boolean {
    const r = new BitReader(body, this.version);
    const value = type.read(r);
    if (r.finish() !== undefined) {
      this.#drop(type.channel, header, "malformed", type, r.error);
      return false;
    }
    receiver(value as never, header);
    return true;
  }

  /** Sends what a server gives for a request, now or when its promise settles. */
  #answer<R>(type: RequestType<unknown, R>, header: Header, serve: () => R | Promise<R>): void {
    // On a later connection, the serial would name another request.
    const connection = this.#connectionsLost;
    const reply = (value: R): void => {
      if (connection === this.#connectionsLost) {
        this.#transmit("reply", header.serial, type.reply, value);
      }
    };
    const refuse = (error: unknown): void => {
      const meant = error instanceof RequestError && error.code === "game";
      if (connection === this.#connectionsLost) {
        this.#outlet.send(type.channel, encodeFailure(header, meant ? error : "unhandled"));
      }
      if (!meant) {
        throw error;
      }
    };
    try {
      const result = serve();
      if (isPromise(result)) {
        result.then(reply).catch(refuse);
      } else {
        reply(result);
      }
    } catch (error) {
      refuse(error);
    }
  }

  /** Ends one of our requests with the reply or the failure that r holds. */
  #settle(header: Header, type: MessageType<unknown>, r: BitReader): void {
    const call = this.#calls.find(header.serial);
    if (call === undefined) {
      this.#late++;
      return;
    }
    const isReply = header.kind === "reply";
    if (type !== (isReply ? call.type.reply : call.type)) {
      r.fail("it does not answer the request that it names");
    }
    const answer = isReply ? type.read(r) : readFailure(r);
    if ((isReply ? r.finish() : r.error) !== undefined) {
      call.reject(new RequestError("malformed"));
      this.#count("malformed", type, r.error);
    } else if (isReply) {
      call.resolve(answer);
    } else {
      call.reject(answer);
    }
  }

  #drop(channel: number, header: Header, cause: DropCause, type?: MessageType<unknown>, detail?: string): void {
    // This saves the caller a wait. If it cannot be sent, the caller times out.
    if (header.kind === "request") {
      this.#outlet.send(channel, encodeFailure(header, cause));
    }
    this.#count(cause, type, detail);
  }

  #count(cause: DropCause, type?: MessageType<unknown>, detail?: string): void {
    this.#drops.add(type?.name ?? "", cause, this.#outlet.now(), detail);
    this.#onDrop?.(cause, type);
  }
}

/** Knows the promises of other realms and libraries too. No generated value has a field named `then`. */
function isPromise<T>(value: T | Promise<T>): value is Promise<T> {
  return "then" in Object(value);
}

function positive(name: string, value: number): number {
  if (!(value > 0)) {
    throw new RangeError(`${name} must be above zero, not ${value}`);
  }
  return value;
}
