import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Driver } from "../../src/carriers/driver.ts";
import { checkLink, Lane } from "../../src/carriers/link.ts";
import type { Carrier, Listener, Opener, Socket } from "../../src/carriers/socket.ts";
import { ConnectionError } from "../../src/transport/errors.ts";
import { Session } from "../../src/transport/session.ts";
import { golden, goldenSettings, sealAsServer } from "../transport/golden.ts";

const rtt = 20;

/** How a carrier behaves. One that is "slow" takes 8 s to open. One that is "deaf" opens, and carries nothing. */
type Health = "sound" | "slow" | "blocked" | "deaf" | ConnectionError;

/** A driver and its session, with fake sockets to a server that answers the handshake and acknowledges packets. */
class World {
  readonly driver: Driver;
  readonly session: Session;
  readonly open = new Map<Listener, Carrier>();
  readonly attempts: Carrier[] = [];
  health: Record<Carrier, Health>;
  #number = 0;

  constructor(webtransport: Health = "sound", websocket: Health = "sound") {
    this.health = { webtransport, websocket };
    const carriers: Carrier[] = ["webtransport", "websocket"];
    const openers = carriers.map((carrier): [Carrier, Opener] => [carrier, (_, listener) => this.#open(carrier, listener)]);
    this.driver = new Driver(new URL("http://localhost/gamewire"), openers, undefined);
    this.session = new Session(goldenSettings(), this.driver, (size) => new Uint8Array(size).fill(2));
    this.driver.start(this.session, () => {});
  }

  /** Sends a message every 50 ms for a time. */
  play(duration: number): void {
    for (let time = 0; time < duration; time += 50) {
      this.session.send(3, new Uint8Array(1));
      this.session.flush();
      vi.advanceTimersByTime(50);
    }
  }

  closeSockets(): void {
    this.open.forEach((_, listener) => listener.closed(new ConnectionError("unreachable")));
  }

  #open(carrier: Carrier, listener: Listener): Socket {
    const health = this.health[carrier];
    this.attempts.push(carrier);
    this.open.set(listener, carrier);
    if (health !== "blocked") {
      setTimeout(() => (health instanceof ConnectionError ? listener.closed(health) : listener.opened()), health === "slow" ? 8000 : 3 * rtt);
    }
    return {
      busy: false,
      close: () => this.open.delete(listener),
      send: (datagram) => {
        const answer = this.health[carrier] === "sound" && this.#answer(datagram);
        if (answer) {
          setTimeout(() => listener.received(answer), rtt);
        }
      },
    };
  }

  #answer(datagram: Uint8Array): Uint8Array | undefined {
    if (datagram[0] < 0x40) {
      return datagram[0] === 1 ? golden.reply : golden.response;
    }
    return sealAsServer(++this.#number, 0x02, Uint8Array.of(datagram[5], datagram[6], 0, 1));
  }
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(Math, "random").mockReturnValue(0.5);
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

test("where WebTransport works, nothing else is opened, and nothing is left after a close", () => {
  const world = new World();
  world.play(5000);
  expect(world.attempts).toEqual(["webtransport"]);
  world.session.close();
  vi.advanceTimersByTime(2 * rtt);
  expect(world.session.error?.code).toBe("game");
  expect(world.open.size).toBe(0);
  expect(vi.getTimerCount()).toBe(0);
});

test.each<[Health, number]>([
  [new ConnectionError("unreachable"), 200],
  ["blocked", 450],
  ["deaf", 1500],
])("where WebTransport is %s, a WebSocket is playing within %d ms, until WebTransport works", (health, limit) => {
  const world = new World(health);
  vi.advanceTimersByTime(limit);
  expect([world.session.state, world.driver.carrier]).toEqual(["open", "websocket"]);
  vi.advanceTimersByTime(120_000);
  expect(world.attempts.filter((carrier) => carrier === "webtransport").length).toBeLessThan(10);
  world.health.webtransport = "sound";
  vi.advanceTimersByTime(70_000);
  expect([world.session.state, world.driver.carrier]).toEqual(["open", "webtransport"]);
  expect([...world.open.values()]).toEqual(["webtransport"]);
});

test("a connection whose UDP is cut moves to a WebSocket", () => {
  const world = new World();
  world.play(1000);
  world.health.webtransport = "blocked";
  world.session.send(0, new Uint8Array(1), 7);
  world.play(1500);
  expect(world.driver.carrier).toBe("websocket");
  expect([world.session.poll(), world.session.poll()]).toMatchObject([{ type: "connected" }, { type: "delivered", tag: 7 }]);
});

test("a socket that closes is reopened, until the connection times out", () => {
  const down = new ConnectionError("unreachable");
  const world = new World(down);
  world.play(1000);
  world.closeSockets();
  expect(world.driver.carrier).toBeUndefined();
  world.play(150);
  expect(world.driver.carrier).toBe("websocket");

  world.health.websocket = down;
  world.closeSockets();
  world.play(9000);
  expect(world.session.state).toBe("open");
  world.play(5500);
  expect(world.session.error?.code).toBe("timeout");
  expect(world.attempts.length).toBeLessThan(25);
  expect(vi.getTimerCount()).toBe(0);
});

test("reconnect moves to a new socket, and closes the old one later", () => {
  const world = new World();
  world.play(500);
  world.driver.reconnect();
  world.play(500);
  expect([...world.open.values()]).toEqual(["webtransport", "webtransport"]);
  world.play(2000);
  expect(world.open.size).toBe(1);
});

test("a connect fails at once if every carrier does, or if the origin is refused", () => {
  const refused = new World(new ConnectionError("origin", { remote: true }), "blocked");
  const down = new World(new ConnectionError("unreachable"), new ConnectionError("server-full", { remote: true }));
  vi.advanceTimersByTime(150);
  expect([refused.session.error?.code, down.session.error?.code]).toEqual(["origin", "server-full"]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a connect waits for a slow WebSocket until its own timeout", () => {
  const slow = new World("blocked", "slow");
  const silent = new World("blocked", "blocked");
  vi.advanceTimersByTime(1000);
  slow.health.websocket = "sound"; // for what it carries, once it is open
  vi.advanceTimersByTime(8900);
  expect([slow.session.state, silent.session.state]).toEqual(["open", "connecting"]);
  vi.advanceTimersByTime(200);
  expect([silent.session.error?.code, silent.open.size]).toEqual(["timeout", 0]);
});

test("a link adds to the round trip, and can change", () => {
  const world = new World();
  world.driver.link = checkLink({ delay: 50 });
  world.play(3000);
  expect(world.session.rtt).toBeCloseTo(rtt + 100, -1);
  world.driver.link = checkLink({});
  world.play(3000);
  expect(world.session.rtt).toBeCloseTo(rtt, -1);
  expect(() => checkLink({ loss: 5 })).toThrow(RangeError);
});

test.each([
  [false, [2], [2]],
  [true, [], [1, 2]],
])("a link's loss, where lossless is %s, lets %j through on time and %j in the end", (lossless, onTime, inTheEnd) => {
  const got: number[] = [];
  const lane = new Lane(lossless, (datagram) => got.push(datagram[0]));
  lane.push(Uint8Array.of(1), checkLink({ delay: 50, loss: 0.6 }), 0);
  lane.push(Uint8Array.of(2), checkLink({ delay: 50, loss: 0.4 }), 0);
  lane.run(50);
  expect(got).toEqual(onTime);
  lane.run(200);
  expect(got).toEqual(inTheEnd);
});

test("a hidden page that may have no Worker stays connected, and stops waiting for timers", () => {
  vi.stubGlobal("document", Object.assign(new EventTarget(), { hidden: true }));
  vi.stubGlobal("Worker", function forbidden() {
    throw new DOMException("refused", "SecurityError");
  });
  const world = new World();
  vi.advanceTimersByTime(30_000);
  expect([world.session.state, world.driver.punctual]).toEqual(["open", false]);
});
