import { Inflate, inflateSync } from "fflate/browser";
import type { Codec } from "./codec.ts";
import { BitReader } from "./reader.ts";
import { BitWriter } from "./writer.ts";

// The first byte of a payload.
const STORED = 0;
const DEFLATED = 1;

/** Deflate expands at most 1,032 times, so a step of this many bytes overshoots a stated size by a megabyte at most. */
const STEP = 1024;

/** Wraps the fields of a message in a payload. */
export type Compression = <T>(body: Pick<Codec<T>, "write" | "read">) => Pick<Codec<T>, "write" | "read">;

/** Reads a message that may be deflated. `limits` has the most bytes that its fields take in each version from 1, and the last serves all later. */
export function deflate(...limits: number[]): Compression {
  const limitIn = (version: number): number => limits[Math.min(version, limits.length) - 1];
  return (body) => ({
    write(w, value) {
      const content = new BitWriter(w.version);
      body.write(content, value);
      if (content.error === undefined) {
        w.bytes(store(content.finish()), limitIn(w.version) + 1);
      } else {
        w.fail(content.error);
      }
    },
    read(r) {
      const content = unpack(r.bytes(limitIn(r.version) + 1), limitIn(r.version));
      if (content === undefined) {
        r.fail("a compressed payload is damaged, or exceeds the schema's size");
      }
      const fields = new BitReader(content ?? new Uint8Array(), r.version);
      const value = body.read(fields);
      if (fields.finish() !== undefined) {
        r.fail(`compressed content: ${fields.error}`);
      }
      return value;
    },
  });
}

/** The format lets a sender store any content, and a compressor would add 2 KB to every page. */
function store(content: Uint8Array): Uint8Array {
  const stored = new Uint8Array(1 + content.length);
  stored.set(content, 1);
  return stored;
}

/** Returns the content of a payload, unless that is damaged or states more than limit bytes. */
function unpack(payload: Uint8Array, limit: number): Uint8Array | undefined {
  if (payload[0] !== DEFLATED) {
    return payload[0] === STORED ? payload.subarray(1) : undefined;
  }
  // Unlike a field's varint, the size need not be in its shortest form.
  let size = 0;
  for (let at = 1; at < payload.length && at <= 10; at++) {
    size += (payload[at] & 0x7f) * 128 ** (at - 1);
    if (payload[at] < 0x80) {
      return size > limit ? undefined : inflate(payload.subarray(at + 1), size);
    }
  }
  return undefined;
}

/** Returns the content of a stream, if that has the stated size and ends in the last byte. */
function inflate(stream: Uint8Array, size: number): Uint8Array | undefined {
  const chunks: Uint8Array[] = [];
  let total = 0;
  const inflater = new Inflate((chunk) => {
    chunks.push(chunk);
    total += chunk.length;
  });
  try {
    for (let at = 0; at < stream.length; at += STEP) {
      inflater.push(stream.subarray(at, at + STEP), at + STEP >= stream.length);
      if (total > size) {
        break;
      }
    }
  } catch {
    return undefined;
  }
  if (total !== size) {
    return undefined;
  }
  const content = new Uint8Array(size + 1);
  if (isWhole(stream.subarray(0, -1), content)) {
    return undefined;
  }
  let filled = 0;
  for (const chunk of chunks) {
    content.set(chunk, filled);
    filled += chunk.length;
  }
  return content.subarray(0, size);
}

/** fflate does not say where a stream ended. One with stray bytes after it is still whole without the last. */
function isWhole(stream: Uint8Array, room: Uint8Array): boolean {
  try {
    inflateSync(stream, { out: room });
    return true;
  } catch {
    return false;
  }
}
