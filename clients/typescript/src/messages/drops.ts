import { descriptions, type DropCause } from "./errors.ts";

/** How many messages of one type were dropped for one cause. */
export interface DropCount {
  /** The message's name, or "" if that is not known. */
  name: string;
  cause: DropCause;
  count: number;
}

const LOG_PAUSE_MS = 10_000;

/** Counts dropped messages, and logs them at a bounded rate. The names are our own schema's, so a server cannot grow it. */
export class DropLog {
  readonly #tallies = new Map<string, DropCount & { loggedAt: number }>();
  readonly #log: (line: string) => void;

  constructor(log: (line: string) => void) {
    this.#log = log;
  }

  /** Counts a drop. It logs the first of each name and cause, and then one in ten seconds at most. */
  add(name: string, cause: DropCause, now: number, detail?: string): void {
    const key = `${name} ${cause}`;
    const tally = this.#tallies.get(key) ?? { name, cause, count: 0, loggedAt: -Infinity };
    this.#tallies.set(key, tally);
    tally.count++;
    if (now - tally.loggedAt >= LOG_PAUSE_MS) {
      tally.loggedAt = now;
      this.#log(`Gamewire dropped ${name || "a message"}, ${tally.count} in all: ${descriptions[cause]}${detail ? `: ${detail}` : ""}`);
    }
  }

  /** Returns a copy of the counts. */
  counts(): DropCount[] {
    return Array.from(this.#tallies.values(), ({ name, cause, count }) => ({ name, cause, count }));
  }
}
