import { Assembly } from "./assembly.ts";
import { check } from "./bytes.ts";
import { type Limits, sequenced } from "./settings.ts";

const mostAssemblies = 16;

/** Hands over the messages that arrive complete, while the game leaves room for them. */
export class UnreliableReceiver {
  readonly #limits: Limits;
  readonly #handOver: (data: Uint8Array) => void;
  // By position.
  readonly #assemblies = new Map<number, Assembly>();
  #assemblingBytes = 0;
  #unreadMessages = 0;
  #unreadBytes = 0;
  // The highest positions handed over and given up on.
  #newest = 0;
  #givenUp = 0;

  constructor(limits: Limits, handOver: (data: Uint8Array) => void) {
    this.#limits = limits;
    this.#handOver = handOver;
  }

  /** Takes a message or a fragment, and returns false if it is discarded. It throws on a violation. */
  receive(position: number, size: number, offset: number, bytes: Uint8Array): boolean {
    const { mode, maxMessage, window, windowMessages } = this.#limits;
    check(position > 0 && size <= maxMessage);
    const stale = mode === sequenced && position < this.#newest;
    const wanted = !stale && this.#unreadMessages < windowMessages && this.#unreadBytes + size <= window;
    if (bytes.length === size) {
      if (wanted) {
        this.#complete(position, bytes);
      }
      return wanted;
    }
    const assembly = this.#assemblies.get(position) ?? (wanted ? this.#begin(position, size) : undefined);
    check(!assembly || assembly.size === size);
    if (!assembly || !wanted) {
      this.#giveUp(position);
      return false;
    }
    assembly.add(offset, bytes);
    if (assembly.data) {
      this.#forget(position);
      this.#complete(position, assembly.data);
    }
    return true;
  }

  /** Hears that the game has polled a message. */
  release(size: number): void {
    this.#unreadMessages--;
    this.#unreadBytes -= size;
  }

  #complete(position: number, data: Uint8Array): void {
    this.#newest = Math.max(this.#newest, position);
    this.#unreadMessages++;
    this.#unreadBytes += data.length;
    this.#handOver(data);
  }

  // Nothing at or below a position given up on is begun, or its sender might hear that every fragment had been kept.
  #begin(position: number, size: number): Assembly | undefined {
    while (position > this.#givenUp) {
      if (this.#assemblies.size < mostAssemblies && this.#assemblingBytes + size <= this.#limits.window) {
        const assembly = new Assembly(size);
        this.#assemblies.set(position, assembly);
        this.#assemblingBytes += size;
        return assembly;
      }
      this.#giveUp(Math.min(position, ...this.#assemblies.keys()));
    }
    return undefined;
  }

  #giveUp(position: number): void {
    this.#givenUp = Math.max(this.#givenUp, position);
    this.#forget(position);
  }

  #forget(position: number): void {
    this.#assemblingBytes -= this.#assemblies.get(position)?.size ?? 0;
    this.#assemblies.delete(position);
  }
}
