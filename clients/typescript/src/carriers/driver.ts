import { ConnectionError } from "../transport/errors.ts";
import type { Host, Session } from "../transport/session.ts";
import { Alarm } from "./alarm.ts";
import { checkLink, Lane, type Link } from "./link.ts";
import type { Carrier, Opener, Socket } from "./socket.ts";

// WebTransport has this long to open before a WebSocket is tried beside it.
const headStart = 300;
const openTimeout = 5000;
// How long the server may owe an answer, beyond two round trips, before another socket is tried.
const patience: Record<Carrier, number> = { webtransport: 1000, websocket: 3000 };
// The server sends to the old socket until it has proof of the new one.
const overlap = 2000;
// The pause before a carrier is tried again doubles from the first figure to the second. A better one is in no hurry.
const reopenPause = [50, 2000];
const upgradePause = [2000, 60_000];
// A socket that lasted this long clears its carrier's failures.
const provenAfter = 10_000;
const checkInterval = 250;

/** A socket, and the link's two directions before it. */
interface Path {
  route: Route;
  socket: Socket;
  since: number;
  out: Lane;
  in: Lane;
}

/** One carrier, and how it has been doing. */
interface Route {
  carrier: Carrier;
  open: Opener;
  opening?: Path;
  failures: number;
  retryAt: number;
  error?: ConnectionError;
}

/** Gives a session a clock, a timer, and a socket on the best carrier that works. */
export class Driver implements Host {
  link: Readonly<Required<Link>>;

  readonly #address: URL;
  // The best first.
  readonly #routes: Route[];
  #session!: Session;
  #alarm!: Alarm;
  #current?: Path;
  #previous?: Path;
  #sessionAt = Infinity;
  #checkAt = 0;
  #replace = false;
  #onRun!: () => void;

  constructor(address: URL, openers: [Carrier, Opener][], link: Link | undefined) {
    this.#address = address;
    this.#routes = openers.map(([carrier, open]) => ({ carrier, open, failures: 0, retryAt: 0 }));
    this.link = checkLink(link);
  }

  get carrier(): Carrier | undefined {
    return this.#current?.route.carrier;
  }

  get busy(): boolean {
    return this.#current?.socket.busy ?? true;
  }

  get punctual(): boolean {
    return this.#alarm.punctual;
  }

  /** Begins to connect. `onRun` is called whenever the session may have new events. */
  start(session: Session, onRun: () => void): void {
    this.#session = session;
    this.#onRun = onRun;
    this.#alarm = new Alarm(() => this.#run());
    session.run();
    this.#run();
  }

  /** Moves to a new socket as soon as one opens. */
  reconnect(): void {
    this.#replace = true;
    for (const route of this.#routes) {
      route.retryAt = 0;
    }
    this.#checkSoon();
  }

  now(): number {
    return performance.now();
  }

  write(datagram: Uint8Array): void {
    this.#current?.out.push(datagram, this.link, this.now());
  }

  schedule(at: number): void {
    this.#sessionAt = at;
    this.#setAlarm();
    this.#onRun();
  }

  // The link may still hold the close frame.
  get #finished(): boolean {
    return this.#session.finished && (this.#current?.out.deadline ?? Infinity) === Infinity;
  }

  #setAlarm(): void {
    const held = Math.min(heldUntil(this.#current), heldUntil(this.#previous));
    this.#alarm.ringBy(this.#finished ? 0 : Math.min(this.#sessionAt, this.#checkAt, held));
  }

  #checkSoon(): void {
    this.#checkAt = 0;
    this.#setAlarm();
  }

  #run(): void {
    const now = this.now();
    for (const path of [this.#previous, this.#current]) {
      path?.in.run(now);
      path?.out.run(now);
    }
    if (now >= this.#sessionAt) {
      this.#session.run();
    }
    if (now >= this.#checkAt) {
      this.#check(now);
    }
    if (this.#finished) {
      this.#stop();
    } else {
      this.#setAlarm();
    }
  }

  #stop(): void {
    this.#alarm.stop();
    for (const path of [this.#previous, this.#current, ...this.#routes.map((route) => route.opening)]) {
      this.#drop(path);
    }
  }

  // Reports whether the session needs another socket.
  #isInTrouble(now: number): boolean {
    const { waitingSince, rtt } = this.#session;
    return !this.#current || this.#replace || now - waitingSince > patience[this.#current.route.carrier] + 2 * rtt;
  }

  #isBetter(route: Route): boolean {
    return route === this.#routes[0] && route !== this.#current?.route;
  }

  // Opens the sockets that are called for, and closes those that are not.
  #check(now: number): void {
    this.#checkAt = now + checkInterval;
    if (now - (this.#current?.since ?? now) > overlap) {
      this.#drop(this.#previous);
    }
    const trouble = this.#isInTrouble(now);
    // When the best carrier has gone silent, a new socket of its kind would most likely do so too.
    const silent = this.#routes.length > 1 && this.#current?.route === this.#routes[0] && !this.#replace;
    let heldBackUntil = 0;
    for (const route of this.#routes) {
      // A connect fails with its last carrier, so that has for as long as the connect may take.
      const lastHope = !this.#session.accepted && route === this.#routes.at(-1);
      if (route.opening && !lastHope && now - route.opening.since > openTimeout) {
        this.#lose(route.opening, new ConnectionError("unreachable", { reason: `no ${route.carrier} opened in ${openTimeout} ms` }));
      }
      const wanted = this.#isBetter(route) || (trouble && !(silent && route === this.#routes[0]));
      if (wanted && !route.opening && !this.#session.error) {
        const at = Math.max(route.retryAt, heldBackUntil);
        if (now >= at) {
          this.#open(route, now);
        } else {
          this.#checkAt = Math.min(this.#checkAt, at);
        }
      }
      heldBackUntil = route.opening ? route.opening.since + headStart : 0;
    }
  }

  #open(route: Route, now: number): void {
    const lossless = route.carrier === "websocket";
    const path: Path = {
      route,
      since: now,
      out: new Lane(lossless, (datagram) => path.socket.send(datagram)),
      in: new Lane(lossless, (datagram) => this.#session.receive(datagram)),
      socket: route.open(this.#address, {
        opened: () => this.#adopt(path),
        closed: (why) => this.#lose(path, why),
        received: (datagram) => this.#receive(path, datagram),
      }),
    };
    route.opening = path;
  }

  #receive(path: Path, datagram: Uint8Array): void {
    if (path !== this.#current && path !== this.#previous) {
      return;
    }
    const now = this.now();
    path.in.push(datagram, this.link, now);
    // Where timers are throttled, arriving data stands in for them.
    if (this.punctual) {
      this.#setAlarm();
    } else {
      this.#run();
    }
  }

  #adopt(path: Path): void {
    const { route } = path;
    const now = this.now();
    if (path !== route.opening) {
      return;
    }
    const trouble = this.#isInTrouble(now);
    if (!trouble && !this.#isBetter(route)) {
      this.#drop(path);
      return;
    }
    if (this.#current && trouble && !this.#replace) {
      this.#backOff(this.#current, now);
    }
    this.#drop(this.#previous);
    this.#previous = this.#current;
    this.#current = path;
    this.#replace = false;
    route.opening = undefined;
    route.error = undefined;
    path.since = now;
    if (!this.#session.accepted) {
      // A reply to the old socket would hold a cookie that is no good for the new one.
      this.#drop(this.#previous);
    }
    this.#session.attach(route.carrier === "websocket");
  }

  #lose(path: Path, why: ConnectionError): void {
    const { route } = path;
    const now = this.now();
    if (path === this.#current || path === this.#previous) {
      // What the link still holds had arrived before the close.
      path.in.run(Infinity);
    }
    const inUse = path === this.#current || path === route.opening;
    if (inUse) {
      this.#backOff(path, now);
      // A socket that opened shows that the server is there, unless it was closed with a refusal.
      route.error = path === route.opening || why.remote ? why : undefined;
    }
    this.#drop(path);
    const hopeless = !this.#session.accepted && !this.#current && this.#routes.every((each) => each.error);
    if (inUse && (why.code === "origin" || hopeless)) {
      this.#session.fail(why.code === "origin" ? why : this.#routes.at(-1)!.error!);
    }
    this.#checkSoon();
  }

  #backOff(path: Path, now: number): void {
    const { route } = path;
    const [first, longest] = route === this.#routes.at(-1) ? reopenPause : upgradePause;
    if (now - path.since > provenAfter) {
      route.failures = 0;
    }
    // Chance spreads out the clients that one outage has cut off.
    route.retryAt = now + Math.min(first * 2 ** route.failures++, longest) * (1 - Math.random() / 2);
  }

  #drop(path: Path | undefined): void {
    if (!path) {
      return;
    }
    if (path === this.#current) {
      this.#current = undefined;
    } else if (path === this.#previous) {
      this.#previous = undefined;
    } else if (path === path.route.opening) {
      path.route.opening = undefined;
    } else {
      return;
    }
    path.socket.close();
  }
}

function heldUntil(path: Path | undefined): number {
  return path ? Math.min(path.in.deadline, path.out.deadline) : Infinity;
}
