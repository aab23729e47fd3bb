import { afterEach, expect, test, vi } from "vitest";
import { type SeatStorage, keepSeat, keepTabSeat } from "../../src/scene/seat.ts";

const address = "https://play.example.com/gamewire";

function storageOf(items: Map<string, string>): SeatStorage {
  return { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => void items.set(key, value), removeItem: (key) => void items.delete(key) };
}

/** Loads a page in a tab whose sessionStorage has these items, and returns a way to fire its events. */
function loadPage(items: Map<string, string>): (event: string) => void {
  const page = new EventTarget();
  vi.stubGlobal("window", page);
  vi.stubGlobal("sessionStorage", storageOf(items));
  return (event) => page.dispatchEvent(new Event(event));
}

afterEach(() => vi.unstubAllGlobals());

test("a tab's seat outlasts reloads, and is not given to another server", () => {
  const items = new Map<string, string>();
  const tickets = [1, 2, 3].map(() => {
    const fire = loadPage(items);
    const { ticket } = keepTabSeat(address);
    fire("pagehide");
    return ticket;
  });
  expect(new Set(tickets).size).toBe(1);
  loadPage(items);
  expect(keepTabSeat("https://other.example.com").ticket).not.toBe(tickets[0]);
});

test.each([[[]], [["pagehide", "pageshow"]]])("a duplicated tab is another player, after the events %j", (events) => {
  const items = new Map<string, string>();
  const leave = loadPage(items);
  keepTabSeat(address);
  leave("pagehide");
  const fire = loadPage(items);
  const { ticket } = keepTabSeat(address);
  events.forEach(fire);
  loadPage(new Map(items));
  expect(keepTabSeat(address).ticket).not.toBe(ticket);
});

test("a connect that fails leaves the seat for the next", () => {
  const items = new Map<string, string>();
  const leave = loadPage(items);
  const { ticket } = keepTabSeat(address);
  leave("pagehide");
  loadPage(items);
  keepTabSeat(address).putBack?.();
  expect(keepTabSeat(address).ticket).toBe(ticket);
});

test("a seat that was given up leaves nothing behind", () => {
  const items = new Map<string, string>();
  const fire = loadPage(items);
  keepTabSeat(address).release();
  keepSeat(address, storageOf(items)).release();
  fire("pagehide");
  expect(items.size).toBe(0);
});

test("a damaged ticket is replaced, and the new one is kept", () => {
  const items = new Map([[`gamewire seat ${address}`, "gw1-ticket-12"]]);
  const { ticket } = keepSeat(address, storageOf(items));
  expect(ticket).toMatch(/^gw1-ticket-[0-9a-f]{32}$/);
  expect(keepSeat(address, storageOf(items)).ticket).toBe(ticket);
});

function blocked(): never {
  throw new DOMException("storage is blocked", "SecurityError");
}

test("storage that throws counts as none", () => {
  const fire = loadPage(new Map());
  Object.defineProperty(globalThis, "sessionStorage", { get: blocked, configurable: true });
  for (const seat of [keepTabSeat(address), keepSeat(address, { getItem: blocked, setItem: blocked, removeItem: blocked })]) {
    fire("pagehide");
    seat.release();
    expect(seat.ticket).toMatch(/^gw1-ticket-/);
  }
});
