import type { Connection, ConnectionEvent, ConnectionStats, SendResult } from "../../src/index.ts";

/** No transport at all: a test gives the events and the time, and sees what is sent, each after a byte of its channel. */
export class ScriptedConnection implements Connection {
  protocol = "";
  state: Connection["state"] = "open";
  rtt = 0;
  fragmentSize = 1100;
  time = 0;
  sent: Uint8Array[] = [];
  readonly events: ConnectionEvent[] = [];

  arrive(channel: number, data: Uint8Array): void {
    this.events.push({ type: "message", at: this.time, channel, data });
  }

  now(): number {
    return this.time;
  }

  poll(): ConnectionEvent | undefined {
    return this.events.shift();
  }

  send(channel: number, data: Uint8Array): SendResult {
    this.sent.push(Uint8Array.of(channel, ...data));
    return "queued";
  }

  flush(): void {}

  maxMessage(): number {
    return 1 << 20;
  }

  receiving(): undefined {
    return undefined;
  }

  stats(): ConnectionStats {
    throw new Error("a script has no stats");
  }

  close(): void {
    this.state = "closed";
  }

  abort(): void {
    this.state = "closed";
  }
}
