import type { MessageType } from "../codec/types.ts";
import { RequestError } from "./errors.ts";

/** A request of ours that waits for its answer. Either function ends it. */
export interface Call {
  readonly type: MessageType<unknown>;
  readonly deadline: number;
  resolve(reply: unknown): void;
  reject(error: unknown): void;
}

/** Our unanswered requests, by serial. */
export class Calls {
  readonly #pending = new Map<bigint, Call>();

  /** How many there are. */
  get size(): number {
    return this.#pending.size;
  }

  /** Returns the promise of a request that has been sent. */
  add(serial: bigint, type: MessageType<unknown>, deadline: number, signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const abort = (): void => call.reject(signal?.reason);
      const forget = (): void => {
        this.#pending.delete(serial);
        signal?.removeEventListener("abort", abort);
      };
      const call: Call = {
        type,
        deadline,
        resolve(reply) {
          forget();
          resolve(reply);
        },
        reject(error) {
          forget();
          reject(error);
        },
      };
      this.#pending.set(serial, call);
      signal?.addEventListener("abort", abort);
    });
  }

  /** Returns the request with a serial, unless it has ended. */
  find(serial: bigint): Call | undefined {
    return this.#pending.get(serial);
  }

  /** Fails the requests whose time is up. */
  expire(now: number): void {
    for (const call of this.#pending.values()) {
      if (call.deadline <= now) {
        call.reject(new RequestError("timeout"));
      }
    }
  }

  /** Fails every request. */
  failAll(error: RequestError): void {
    for (const call of this.#pending.values()) {
      call.reject(error);
    }
  }
}
