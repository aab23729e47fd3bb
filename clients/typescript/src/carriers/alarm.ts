const workerScript = "let t;onmessage=e=>{clearTimeout(t);t=setTimeout(()=>postMessage(0),e.data)}";

/**
 * Calls a function at a time on `performance.now()`'s clock. A hidden page's timers fire once a second or even once a minute,
 * so while it is hidden a Worker's timer is set too.
 */
export class Alarm {
  readonly #ring: () => void;
  #at = Infinity;
  #timer?: ReturnType<typeof setTimeout>;
  // It is null if the page may not have one.
  #worker?: Worker | null;
  #script?: string;

  constructor(ring: () => void) {
    this.#ring = ring;
    globalThis.document?.addEventListener("visibilitychange", this.#fire);
  }

  /** Whether it can be relied on to ring on time. */
  get punctual(): boolean {
    return !globalThis.document?.hidden || Boolean(this.#worker);
  }

  /** Makes it ring by this time. It may ring sooner, for an earlier call, and must be set again after each ring. */
  ringBy(at: number): void {
    if (at >= this.#at) {
      return;
    }
    this.#at = at;
    const delay = Math.max(Math.ceil(at - performance.now()), 0);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#fire, delay);
    if (globalThis.document?.hidden) {
      if (this.#worker === undefined) {
        this.#startWorker();
      }
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a Worker has no origin to name
      this.#worker?.postMessage(delay);
    }
  }

  /** Lets go of the timer and the Worker, for good. */
  stop(): void {
    this.#at = -Infinity;
    clearTimeout(this.#timer);
    this.#worker?.terminate();
    if (this.#script) {
      URL.revokeObjectURL(this.#script);
    }
    globalThis.document?.removeEventListener("visibilitychange", this.#fire);
  }

  readonly #fire = (): void => {
    if (this.#at > -Infinity) {
      this.#at = Infinity;
      this.#ring();
    }
  };

  // A Content-Security-Policy may forbid it, with an exception in some browsers and an event in others.
  #startWorker(): void {
    this.#worker = null;
    this.#script = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
    try {
      this.#worker = new Worker(this.#script);
      this.#worker.addEventListener("message", this.#fire);
      this.#worker.addEventListener("error", () => {
        this.#worker = null;
      });
    } catch {
      // Arriving data keeps the connection going.
    }
  }
}
