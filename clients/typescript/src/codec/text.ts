import { type Codec, codec, type CodeReader } from "./codec.ts";
import type { Code } from "./types.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const HALF_A_PAIR = /\p{Surrogate}/u;

/** Returns the text of some bytes, unless they are not UTF-8. */
function decodeText(data: Uint8Array): string | undefined {
  try {
    return decoder.decode(data);
  } catch {
    return undefined;
  }
}

/** Orders texts as their UTF-8 does. That differs from `<` in putting surrogate pairs after U+FFFF. */
function compareText(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) {
    i++;
  }
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function putBytes(codes: Code[], data: Uint8Array): void {
  codes.push(data.length);
  for (const byte of data) {
    codes.push(byte);
  }
}

function takeBytes(codes: CodeReader, data: Uint8Array): Uint8Array {
  for (let i = 0; i < data.length; i++) {
    data[i] = codes.low();
  }
  return data;
}

/** Reports whether the next codes are all of an ASCII text. */
function spells({ codes, at }: CodeReader, text: string): boolean {
  for (let i = 0; i < text.length; i++) {
    if (codes[at + i] !== text.charCodeAt(i) || codes[at + i] > 0x7f) {
      return false;
    }
  }
  return true;
}

function sized(length: number, spare?: Uint8Array): Uint8Array {
  return spare?.length === length ? spare : new Uint8Array(length);
}

/** Up to `max` bytes. */
export function bytes(max: number): Codec<Uint8Array> {
  return codec<Uint8Array>({
    create: () => new Uint8Array(),
    write: (w, data) => w.bytes(data, max),
    read: (r) => r.bytes(max),
    equal: (a, b) => a.length === b.length && a.every((byte, i) => byte === b[i]),
    copy(from, into) {
      const data = sized(from.length, into);
      data.set(from);
      return data;
    },
    putCodes: putBytes,
    takeCodes: (codes, into) => takeBytes(codes, sized(codes.upTo(max), into)),
  });
}

/** A text of up to `max` bytes of UTF-8. */
export function string(max: number): Codec<string> {
  return codec({
    create: () => "",
    write(w, text) {
      if (typeof text !== "string") {
        w.fail(`${text} is not a string`);
      } else if (HALF_A_PAIR.test(text)) {
        w.fail("the text has half a surrogate pair; cut strings between characters");
      } else {
        w.bytes(encoder.encode(text), max);
      }
    },
    read(r) {
      const text = decodeText(r.bytes(max));
      if (text === undefined) {
        r.fail("a text is not UTF-8");
      }
      return text ?? "";
    },
    compare: compareText,
    putCodes: (codes, text) => putBytes(codes, encoder.encode(HALF_A_PAIR.test(text) ? "" : text)),
    takeCodes(codes, old) {
      const length = codes.upTo(max);
      // An entity's name seldom changes, and decoding costs more than all its other fields.
      if (old?.length === length && spells(codes, old)) {
        codes.at += length;
        return old;
      }
      return decodeText(takeBytes(codes, new Uint8Array(length))) ?? "";
    },
  });
}
