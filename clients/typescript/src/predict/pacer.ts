import { clamp } from "../timeline/schedule.ts";

/** The server's word on a client's inputs. */
export interface InputAck {
  /** The number of the last input that was handed to the game or dropped, or 0. */
  applied: number;
  /** How many more have been received. */
  queued: number;
  /** The fewest milliseconds that any of the last eight applied inputs spent queued. */
  wait: number;
}

/** How many inputs an ack's wait speaks of. */
const waitSamples = 8;
/** How many inputs' waits each adjustment is based on. */
const roundInputs = 64;
/** A longer hitch is not made up for: the server went without those inputs, and more now would only queue. */
const maxHitch = 250;
/** A queue as long as this, and as four messages' worth, is the wake of a stall. */
const maxBacklog = 100;
/** So is a shorter one in which every input waits this much too long. */
const maxExtraWait = 40;
/** How many periods are added after each input until such a queue is gone. */
const drainStretch = 7;

/**
 * Times inputs so that the latest of them reaches the server half a tick early. It works in rounds: find the shortest
 * wait among some inputs, shift the schedule by what that is off, and begin again with those made after the shift.
 */
export class Pacer {
  period: number;
  /** New inputs in the last message that had any. */
  batch = 1;
  /** When an input is due, and how long before that the last one was. */
  next = -Infinity;
  gap = 1;
  /** Still to be added to the schedule. */
  #shift = 0;
  /** The last input made before the round. */
  #round = 0;
  #shortest = Infinity;
  /** Whether the shift is a stall's queue, the longest that acks have reported that, and the last input made meanwhile. */
  #draining = false;
  #backlog = 0;
  #drained = 0;

  constructor(period: number) {
    this.period = period;
  }

  /** Returns how many inputs to make, at most `room`, after the one numbered `made`. */
  due(now: number, made: number, room: number): number {
    if (now - this.next > Math.max(maxHitch, this.period)) {
      this.next = now;
    }
    let count = 0;
    for (; this.next <= now; this.next += this.gap) {
      count = Math.min(count + 1, room);
      this.gap = this.period + this.#stretch(made + count);
    }
    return count;
  }

  /** Takes the newest ack. */
  hear(ack: InputAck): void {
    if (!this.#draining && this.#backlogged(ack)) {
      this.#shift = (ack.queued - this.batch + 1) * this.period;
      this.#draining = true;
      this.#backlog = ack.queued;
    }
    // The first ack may have seen only part of the queue.
    if (this.#draining && ack.queued > this.#backlog) {
      this.#shift += (ack.queued - this.#backlog) * this.period;
      this.#backlog = ack.queued;
    }
    if (this.#shift !== 0 || ack.applied < this.#round + waitSamples) {
      return;
    }
    this.#shortest = Math.min(this.#shortest, ack.wait);
    if (ack.applied >= this.#round + roundInputs) {
      this.#shift = Math.min(this.#shortest, this.#longestQueue()) - this.period / 2;
      this.#beginRound(ack.applied);
    }
  }

  #beginRound(after: number): void {
    this.#round = after;
    this.#shortest = Infinity;
  }

  /** Returns what to add to the period after an input. */
  #stretch(input: number): number {
    if (this.#shift === 0) {
      return 0;
    }
    const most = this.#draining ? drainStretch * this.period : this.period / 10;
    const step = clamp(this.#shift, -most, most);
    if (this.#draining) {
      this.#drained = input;
    }
    // What is under a nanosecond is an error of rounding.
    this.#shift = Math.abs(this.#shift - step) < 1e-6 ? 0 : this.#shift - step;
    this.#draining &&= this.#shift !== 0;
    this.#beginRound(input);
    return step;
  }

  /** Reports whether an ack tells of a queue that has yet to be drained. */
  #backlogged({ applied, queued, wait }: InputAck): boolean {
    if (queued < this.batch || applied + queued <= this.#drained) {
      return false;
    }
    const waitsTooLong = wait - this.period / 2 > Math.max(maxExtraWait, 1.5 * this.batch * this.period);
    return queued * this.period >= this.#longestQueue() || (waitsTooLong && applied >= this.#drained + waitSamples);
  }

  #longestQueue(): number {
    return Math.max(maxBacklog, 4 * this.batch * this.period);
  }
}
