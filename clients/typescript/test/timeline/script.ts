// Repeats the calls that clients/interop has made in Go. A line has a call's name, its arguments, and then the results that Go got.
import assert from "node:assert/strict";
import { BitReader, BitWriter, Clock, Effects, InputSender, Playout, Predictor, Reckoner, Stamp, Track } from "../../src/index.ts";
import { type PlayoutOptions, type Quat, type Span, type Vec3, lerp, lerpAngle, readInputAck, slerp } from "../../src/index.ts";
import { fromHex } from "../replica/streams.ts";

let words: string[] = [];

const word = (): string => words.shift()!;
const real = (): number => Number(word());
const time = (): number => real() / 1e6;
const data = (): Uint8Array => fromHex(word());
const float = (): number => Math.fround(real());
const vector = (): Vec3 => ({ x: float(), y: float(), z: float() });
const rotation = (): Quat => ({ ...vector(), w: float() });
const zero = { x: 0, y: 0, z: 0 };
const span = (): Span => ({ from: real(), to: real(), fraction: real() });

function is(got: boolean | number | string): void {
  assert.equal(String(got), word());
}

// Go rounds times to nanoseconds, and vectors to float32.
function isNear(got: number, tolerance = 1e-6): void {
  const want = real();
  assert.ok(Math.abs(got - want) <= tolerance, `${got} is not ${want}`);
}

const isTime = (got: number): void => isNear(got * 1e6, 100);
const isData = (got?: Uint8Array): void => is(Buffer.from(got ?? []).toString("hex"));
const isVector = (got: Vec3): void => Object.values(got).forEach((part) => isNear(part, 1e-5 * Math.max(1, Math.abs(part))));

function isSpan(got: Span): void {
  is(got.from);
  is(got.to);
  isNear(got.fraction);
}

function succeeds(call: () => void): boolean {
  try {
    call();
    return true;
  } catch (error) {
    assert.ok(error instanceof RangeError);
    return false;
  }
}

/** Makes a client from the arguments of "new", and returns its calls by name. */
function newSession(): Record<string, () => void> {
  const period = time();
  const window = real() || undefined;
  const view: PlayoutOptions = { period, interval: real(), maxMargin: time() || undefined };
  const limit = time() || undefined;
  const reckoner = new Reckoner({ secondOrderBelow: real(), hermiteBelow: real(), duration: time() }, limit);
  const clock = new Clock();
  const sender = new InputSender(period, { window });
  const effects = new Effects<number>();
  let playout = new Playout(view);
  let track = new Track<Vec3>(lerp);
  let stamp: Stamp;
  let started = 0;
  const predictor = new Predictor<number, number>(0, {
    window,
    agree: (a, b) => a === b,
    step: (state, input, number) => {
      started += Number(input === 0 && effects.fire(number, state));
      return state + input;
    },
  });

  return {
    ping() {
      const ping = clock.ping(time());
      is(ping !== undefined);
      isData(ping);
    },
    pong: () => is(clock.pong(data(), time())),
    clock() {
      const now = time();
      isTime(clock.since(now, real()));
      is(clock.synced);
      isTime(clock.time(now));
      isNear(clock.tick(now));
      isTime(clock.period);
    },
    period() {
      const tick = real();
      const next = time();
      is(succeeds(() => clock.setPeriod(tick, next)));
      is(succeeds(() => playout.setPeriod(tick, next)));
      is(succeeds(() => sender.setPeriod(next)));
      view.period = next || view.period;
    },
    reset() {
      clock.reset();
      playout = new Playout(view);
      track = new Track<Vec3>(lerp);
    },
    arrived: () => playout.arrived(real(), time()),
    playout() {
      isNear(playout.tick(time()));
      isSpan(playout.span);
      isTime(playout.delay);
    },
    add: () => track.add(real(), vector()),
    teleport: () => track.add(real(), vector(), true),
    at() {
      const state = track.at(real());
      is(state !== undefined);
      if (state) {
        isVector(state);
      } else {
        vector(); // Go gives the first state, which is not to be shown
      }
      isSpan(track.span);
    },
    report: () => is(1 + ["snap", "hermite", "second-order"].indexOf(reckoner.report(time(), time(), { position: vector(), velocity: vector() }))),
    reckon() {
      const motion = reckoner.at(time());
      isVector(motion?.position ?? zero);
      isVector(motion?.velocity ?? zero);
    },
    angle: () => isNear(lerpAngle(real(), real(), real(), real())),
    slerp: () => isVector(slerp(rotation(), rotation(), real())),
    due() {
      is(sender.due(time()));
      is(sender.ready);
    },
    fraction() {
      isNear(sender.fraction(time()));
      is(sender.pending);
    },
    input: () => is(sender.add(data())),
    append: () => isData(sender.message()),
    ack() {
      const reader = new BitReader(data());
      const ack = readInputAck(reader);
      is(!reader.error && sender.ack(ack));
    },
    apply() {
      is(predictor.apply(real(), real()));
      is(started);
    },
    confirm: () => is(effects.confirm(real())),
    reconcile() {
      is(predictor.reconcile(real(), real()));
      is(predictor.state);
      is(started);
    },
    settle: () => [...effects.settle(real())].flat().forEach((result) => is(result)),
    stamp() {
      stamp = new Stamp(span());
    },
    drawn: () => is(stamp.add(real(), span())),
    write() {
      const writer = new BitWriter();
      stamp.write(writer);
      isData(writer.finish());
    },
  };
}

/** Throws at the first result that differs from Go's, and returns the number of lines. */
export function checkScript(text: string): number {
  const lines = text.split("\n").slice(0, -1);
  let calls: Record<string, () => void> = {};
  lines.forEach((line, i) => {
    words = line.split(" ");
    try {
      const name = word();
      if (name === "new") {
        calls = newSession();
      } else {
        calls[name]();
      }
      assert.deepEqual(words, []);
    } catch (cause) {
      throw new Error(`line ${i + 1}: ${line}`, { cause });
    }
  });
  return lines.length;
}
