import { afterEach, expect, test, vi } from "vitest";
import { Alarm } from "../../src/carriers/alarm.ts";

class FakeWorker extends EventTarget {
  static last: FakeWorker | undefined;
  readonly postMessage = vi.fn();
  readonly terminate = vi.fn();

  constructor() {
    super();
    FakeWorker.last = this;
  }
}

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("once the page is hidden, a Worker's timer rings the alarm, unless it fails to load", () => {
  vi.useFakeTimers();
  const page = Object.assign(new EventTarget(), { hidden: false });
  vi.stubGlobal("document", page);
  vi.stubGlobal("Worker", FakeWorker);
  const ring = vi.fn(() => alarm.ringBy(performance.now() + 30));
  const alarm: Alarm = new Alarm(ring);
  alarm.ringBy(performance.now() + 30);
  expect(FakeWorker.last).toBeUndefined();

  page.hidden = true;
  page.dispatchEvent(new Event("visibilitychange"));
  const worker = FakeWorker.last!;
  expect(worker.postMessage).toHaveBeenCalledExactlyOnceWith(30);
  worker.dispatchEvent(new Event("message"));
  expect(ring).toHaveBeenCalledTimes(2);
  expect(alarm.punctual).toBe(true);

  worker.dispatchEvent(new Event("error"));
  expect(alarm.punctual).toBe(false);
  vi.advanceTimersByTime(30);
  expect(ring).toHaveBeenCalledTimes(3);
  alarm.stop();
  expect(vi.getTimerCount()).toBe(0);
});
