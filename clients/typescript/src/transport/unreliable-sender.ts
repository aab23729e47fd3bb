import { arrived, type Packet, unreliableFragmentFrame, unreliableFrame } from "./packet.ts";
import { type Outgoing, Sender } from "./sender.ts";

const defaultLifetime = 1000;
// On a full path, a message is stale once one this much newer waits behind it.
const staleAfter = 100;

/** Sends each message once, unless it grows stale first. */
export class UnreliableSender extends Sender {
  // The messages with tags that have left and have no receipt yet.
  readonly #tracked = new Set<Outgoing>();
  // The packet that held the first fragment of the message that is leaving.
  #position = 0;

  get ready(): boolean {
    return this.next !== undefined;
  }

  get deadline(): number {
    return (this.next?.queuedAt ?? Infinity) + (this.settings.lifetime || defaultLifetime);
  }

  expire(now: number, full: boolean): void {
    const newest = full && !this.settings.lifetime ? this.waiting.get(this.flushed - 1) : undefined;
    for (let message; (message = this.next); this.dropNext()) {
      const stale = newest && message.started === 0 && newest.queuedAt - message.queuedAt >= staleAfter;
      if (!stale && now < this.deadline) {
        return;
      }
    }
  }

  write(packet: Packet): void {
    for (let message; (message = this.next); ) {
      const parts = this.partsOf(message);
      const start = packet.length;
      if (message.started === 0) {
        this.#position = packet.number;
      }
      if (parts === 1) {
        packet.uint(unreliableFrame + this.channel);
      } else {
        packet.uint(unreliableFragmentFrame + this.channel).varint(packet.number - this.#position);
      }
      if (!this.writePart(packet, start, message, message.started)) {
        return;
      }
      if (message.tag !== undefined) {
        this.#track(packet, message, parts);
      }
      if (++message.started === parts) {
        this.waiting.shift();
        if (message.tag === undefined) {
          this.settle(message, true);
        }
      }
    }
  }

  override abandon(): void {
    this.#tracked.forEach((message) => this.settle(message, false));
    super.abandon();
  }

  protected override settle(message: Outgoing, delivered: boolean): void {
    this.#tracked.delete(message);
    super.settle(message, delivered);
  }

  #track(packet: Packet, message: Outgoing, parts: number): void {
    if (!message.settled) {
      this.#tracked.add(message);
    }
    packet.track({
      learn: (fate) => {
        if (fate !== arrived || ++message.arrived === parts) {
          this.settle(message, fate === arrived);
        }
      },
    });
  }
}
