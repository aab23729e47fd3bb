import { newTicket, parseTicket } from "../transport/keys.ts";

/** Where the secret that claims a player's seat is kept. `localStorage` is one. */
export interface SeatStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

/** The ticket that claims a seat on one server. */
export interface Seat {
  ticket: string;
  /** Forgets the ticket, once the seat is given up. */
  release(): void;
  /** Leaves it for the next dial, after a connect that has failed. */
  putBack?(): void;
}

/**
 * Returns the ticket that a storage holds for a server, or else a new one that it will hold.
 * Without a storage, only this client can claim the seat. Storage that throws counts as none.
 */
export function keepSeat(address: string, storage: SeatStorage | undefined): Seat {
  const key = `gamewire seat ${address}`;
  const ticket = load(storage, key) ?? newTicket();
  attempt(() => storage?.setItem(key, ticket));
  return { ticket, release: () => attempt(() => storage?.removeItem(key)) };
}

/**
 * Keeps a ticket for this tab, so that it outlasts a reload. A duplicated tab gets a copy of sessionStorage, and
 * would take the first one's seat. So the ticket is there only from when the page is left until it is claimed again.
 */
export function keepTabSeat(address: string): Seat {
  const key = `gamewire seat ${address}`;
  const storage = attempt(() => (globalThis.window ? sessionStorage : undefined));
  const saved = load(storage, key);
  const ticket = saved ?? newTicket();
  const listening = new AbortController();
  const save = (): void => attempt(() => storage?.setItem(key, ticket));
  const claim = (): void => attempt(() => storage?.removeItem(key));
  claim();
  globalThis.window?.addEventListener("pagehide", save, { signal: listening.signal });
  // A page that returns from the back-forward cache still has its client.
  globalThis.window?.addEventListener("pageshow", claim, { signal: listening.signal });
  const release = (): void => listening.abort();
  const putBack = (): void => {
    release();
    if (saved) {
      save();
    }
  };
  return { ticket, release, putBack };
}

function load(storage: SeatStorage | undefined, key: string): string | undefined {
  const saved = attempt(() => storage?.getItem(key)) ?? "";
  return attempt(() => parseTicket(saved)) ? saved : undefined;
}

/** Returns undefined if the call throws, as storage does when it is blocked or full. */
function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
