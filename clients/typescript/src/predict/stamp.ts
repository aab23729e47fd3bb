import type { BitWriter } from "../codec/writer.ts";
import type { Span } from "../timeline/track.ts";

const maxExceptions = 32;
const fractionOne = 0xffff;

/** Says what a client was showing when it fired, so that the server's `rewind.History` can judge the shot as it was seen. */
export class Stamp {
  readonly #scene: Span;
  readonly #exceptions = new Map<number | bigint, Span>();

  /** `scene` is what the frame was drawn from, as `Playout.span` gives it. */
  constructor(scene: Span) {
    this.#scene = copyOf(scene);
  }

  /**
   * Says what one entity was drawn from, which costs nothing if it agrees with the scene. There is room for 32 that
   * differ, and it returns false for any more, so add those nearest to the line of fire first.
   */
  add(id: number | bigint, span: Span): boolean {
    const scene = this.#scene;
    if (!this.#exceptions.has(id)) {
      if (span.from === scene.from && span.to === scene.to && span.fraction === scene.fraction) {
        return true;
      }
      if (this.#exceptions.size === maxExceptions) {
        return false;
      }
    }
    this.#exceptions.set(id, copyOf(span));
    return true;
  }

  /** Writes the stamp, typically in 7 bytes and 5 for each entity that differs. */
  write(w: BitWriter): void {
    w.uvarint(BigInt(this.#scene.from));
    writeRest(w, this.#scene);
    w.uvarint(BigInt(this.#exceptions.size));
    for (const [id, span] of this.#exceptions) {
      const ahead = span.from - this.#scene.from;
      w.uvarint(BigInt(id));
      w.uvarint(BigInt(ahead < 0 ? -2 * ahead - 1 : 2 * ahead));
      writeRest(w, span);
    }
  }
}

function copyOf({ from, to, fraction }: Span): Span {
  return { from, to, fraction };
}

function writeRest(w: BitWriter, span: Span): void {
  w.uvarint(BigInt(span.to - span.from));
  w.bits(Math.round(span.fraction * fractionOne), 16);
}
