// Windows, in datagrams.
const initialWindow = 16;
const leastWindow = 4;
const largestWindow = 4096;

// A round trip this many milliseconds above its base shows a queue. A path that wanders by itself gets up to so many more.
const queueThreshold = 7;
const mostWander = 30;
// TCP mends a loss by holding everything up for a round trip and this many milliseconds, which shows as a sudden rise.
// For so many round trips after one, that much delay is no queue.
const repairMargin = 20;
const repairMemory = 20;
// A cut leaves this share of what the path holds without the queue, so that the queue drains.
const drainShare = 0.93;
// The base is the least mean of about so many samples.
const meanOf = 8;
// After a cut the window grows by so many milliseconds' worth of data each round trip, and faster while no queue forms.
const growth = 2;
const growthDoubling = 8;
// While packets are lost, the window may still exceed what has been getting through by this factor. Random loss then
// costs nothing, while a policer, or a queue too short to see, stops the growth.
const lossTolerance = 1.2;
// What has been getting through is forgotten over about so many round trips.
const peakMemory = 32;

const paceGain = 1.25;
// Bursts, in datagrams. A tick's messages leave at once, and ahead of bulk data.
const liveBurst = 12;
const bulkBurst = 2;
// A browser's timers run no more finely than this many milliseconds.
const timerStep = 4;

/** What congestion control notes of a packet with data. */
export interface Flight {
  at: number;
  bytes: number;
  bulk: boolean;
  /** The bytes in flight once it had left. */
  inFlight: number;
  /** The bytes delivered before it left. */
  delivered: number;
  /** Whether the window was in use. A game that sends little learns nothing of the path's capacity. */
  limited: boolean;
}

/** Bounds the bytes in flight by a window that follows delay, not random loss, and spreads them over the round trip. */
export class Congestion {
  window: number;
  inFlight = 0;

  readonly #datagram: number;
  #bulkInFlight = 0;
  #slowStart = true;
  #cutAt = -Infinity;
  // When the newest packet had left, as of the last loss.
  #sentBeforeLoss = -Infinity;
  // The least round trip ever, and the level since the last cut. What a cut does not drain is not our queue: the route has
  // changed, or another flow fills it.
  #floor = Infinity;
  #base = Infinity;
  #mean = 0;
  #samples = 0;
  #latest = Infinity;
  #repairingUntil = 0;
  #delivered = 0;
  // The most bytes lately delivered within one round trip.
  #peak: number;
  // The unbroken run of samples that show a queue.
  #highSince = Infinity;
  #highCount = 0;
  #highLeast = Infinity;
  // The pacer: bytes sent ahead of the rate, as of a time.
  #debt = 0;
  #debtAt = 0;

  constructor(datagram: number) {
    this.#datagram = datagram;
    this.window = initialWindow * datagram;
    this.#peak = this.window;
  }

  /** Returns when data may next leave, or Infinity if that takes an ack. Other data never waits for bulk data in flight. */
  next(bulk: boolean, rtt: number): number {
    if (this.inFlight - (bulk ? 0 : this.#bulkInFlight) >= this.window) {
      return Infinity;
    }
    const excess = this.#debt - (bulk ? bulkBurst : liveBurst) * this.#datagram;
    return this.#debtAt + excess / this.#rate(rtt) - timerStep;
  }

  sent(bytes: number, bulk: boolean, rtt: number, now: number): Flight {
    this.#debt = Math.max(0, this.#debt - (now - this.#debtAt) * this.#rate(rtt)) + bytes;
    this.#debtAt = now;
    this.#count(bytes, bulk);
    const { inFlight } = this;
    return { at: now, bytes, bulk, inFlight, delivered: this.#delivered, limited: inFlight >= this.window / 2 };
  }

  acknowledged(flight: Flight): void {
    const { bytes } = flight;
    this.#count(-bytes, flight.bulk);
    this.#delivered += bytes;
    if (!flight.limited) {
      return;
    }
    this.#peak = Math.max(this.#delivered - flight.delivered, this.#peak * (1 - bytes / this.window / peakMemory));
    if (flight.at > this.#cutAt && this.#highCount === 0) {
      const roundTrips = (flight.at - this.#cutAt) / this.#base;
      const gentle = Math.max(this.#datagram / this.window / 2, growth / this.#base) * 2 ** (roundTrips / growthDoubling);
      this.#resize(this.window + bytes * (this.#slowStart ? 1 : Math.min(gentle, 1 / 4)));
    }
    if (flight.at <= this.#sentBeforeLoss) {
      this.#resize(Math.min(this.window, lossTolerance * this.#peak));
    }
  }

  lost(flight: Flight): void {
    this.#count(-flight.bytes, flight.bulk);
    this.#sentBeforeLoss = this.#debtAt;
  }

  /** Takes a round trip, and the flight of the packet that made it, if that had data. */
  sample(rtt: number, flight: Flight | undefined, lossless: boolean, now: number): void {
    const repair = this.#floor + repairMargin;
    if (lossless && rtt - this.#latest > repair / 2) {
      this.#repairingUntil = now + repairMemory * repair;
    }
    this.#latest = rtt;
    if (flight && flight.at <= this.#cutAt) {
      return;
    }
    this.#floor = Math.min(this.#floor, rtt);
    this.#mean += (rtt - this.#mean) / Math.min(++this.#samples, meanOf);
    this.#base = Math.max(Math.min(this.#mean, this.#samples > meanOf / 2 ? this.#base : Infinity), 1);
    const wander = Math.min(this.#base - this.#floor, mostWander);
    const usual = Math.max(this.#base + wander, now < this.#repairingUntil ? this.#floor + repair : 0);
    if (!flight?.limited || rtt < usual + queueThreshold) {
      this.#endRun();
      return;
    }
    this.#highSince = Math.min(this.#highSince, now);
    this.#highLeast = Math.min(this.#highLeast, rtt);
    // A queue lasts, unlike a late timer or the clump of acks that follows a stall.
    if (++this.#highCount < 3 || now - this.#highSince < this.#base / 4) {
      return;
    }
    const held = (Math.min(flight.inFlight, this.window) * this.#base) / this.#highLeast;
    this.#resize(Math.max(drainShare * held, this.window / (this.#slowStart ? 8 : 2)));
    this.#slowStart = false;
    this.#cutAt = now;
    this.#samples = 0;
    this.#endRun();
  }

  /** Starts again from the least window, after the path has gone silent. */
  silence(): void {
    this.#resize(0);
    this.#slowStart = true;
    this.#endRun();
  }

  #endRun(): void {
    this.#highSince = Infinity;
    this.#highLeast = Infinity;
    this.#highCount = 0;
  }

  #rate(rtt: number): number {
    return (paceGain * this.window) / Math.max(rtt, 1);
  }

  #count(bytes: number, bulk: boolean): void {
    this.inFlight += bytes;
    this.#bulkInFlight += bulk ? bytes : 0;
  }

  #resize(window: number): void {
    this.window = Math.min(Math.max(window, leastWindow * this.#datagram), largestWindow * this.#datagram);
  }
}
