import { check } from "./bytes.ts";
import { arrived, missing, type Packet, type Part, reliableFragmentFrame, reliableFrame, skipFrame } from "./packet.ts";
import { Queue } from "./queue.ts";
import { type Outgoing, Sender } from "./sender.ts";
import { cost, latest, ordered } from "./settings.ts";

// An urgent message of up to so many bytes gets one early copy for each of these loss rates that the path reaches.
const largestCopied = 256;
const copyThresholds = [0.001, 0.012, 0.085, 0.13];
// A copy waits this long for a packet to ride in, and then leaves alone.
const copyWait = 25;

// The index of a piece that is a skip.
const skip = -1;

/** A whole message, one fragment, or a skip. */
interface Piece extends Part {
  id: number;
  index: number;
  message: Outgoing;
  /** How many packets with it have an unknown fate. */
  inFlight: number;
  /** Whether it waits to be sent again. */
  due: boolean;
  /** Whether nothing more will be sent of it. */
  done: boolean;
}

/** Early copies that an urgent message has yet to get. */
interface Copies {
  piece: Piece;
  left: number;
  lastAt: number;
}

/** Numbers messages as credit lets them leave, and repeats each piece until it is acknowledged. */
export class ReliableSender extends Sender {
  /** Counts the pieces acknowledged, so that a close can tell slow from stuck. */
  progress = 0;

  // By id.
  readonly #started = new Queue<Outgoing>();
  // The oldest last, since that goes first: a server that is short of memory takes no other.
  #due: Piece[] = [];
  readonly #copies = new Queue<Copies>();
  #copyOverdue = false;
  #startedBytes = 0;
  #creditedMessages = 0;
  #creditedBytes = 0;

  get ready(): boolean {
    return this.#nextDue() !== undefined || this.#nextFresh() !== undefined || this.#copyOverdue;
  }

  override get drained(): boolean {
    return super.drained && this.#started.length === 0;
  }

  get deadline(): number {
    return this.#copyOverdue ? Infinity : (this.#copies.get()?.lastAt ?? Infinity) + copyWait;
  }

  expire(now: number, full: boolean): void {
    // Copies never build a backlog.
    for (let copies; (copies = this.#copies.get()); this.#copies.shift()) {
      if (!full && this.#isWanted(copies.piece)) {
        break;
      }
    }
    this.#copyOverdue = now >= (this.#copies.get()?.lastAt ?? Infinity) + copyWait;
  }

  override flush(): void {
    super.flush();
    while (this.peer.mode === latest && this.waiting.length > 1) {
      this.dropNext();
    }
  }

  /** Gives up on the oldest message with a tag that waits, or of which fragments have yet to arrive. It reports whether there is one. */
  cancel(tag: number): boolean {
    const id = this.#started.find((message) => message.tag === tag && this.#canSkip(message));
    if (id !== undefined) {
      const message = this.#started.get(id)!;
      message.skipped = true;
      message.started = this.partsOf(message);
      message.arrived = message.started - 1;
      this.settle(message, false);
      this.#resend(this.#newPiece(id, message, skip));
      return true;
    }
    const number = this.waiting.find((message) => message.tag === tag);
    if (number !== undefined) {
      this.settle(this.waiting.get(number)!, false);
      this.waiting.remove(number);
      this.flushed += number < this.flushed ? 0 : 1;
    }
    return number !== undefined;
  }

  /** Takes a credit frame, or throws if it is a violation. */
  credit(messages: number, bytes: number): void {
    check(messages <= this.#started.end && bytes <= this.#startedBytes);
    this.#creditedMessages = Math.max(this.#creditedMessages, messages);
    this.#creditedBytes = Math.max(this.#creditedBytes, bytes);
  }

  write(packet: Packet, loss: number, now: number): void {
    for (let piece; (piece = this.#nextDue()); this.#due.pop()) {
      if (!this.#writePiece(packet, piece)) {
        return;
      }
      piece.due = false;
      this.#planCopies(piece, loss, now);
    }
    for (let message; (message = this.#nextFresh()); message.started++) {
      const first = message.started === 0;
      const piece = this.#newPiece(this.#started.end - (first ? 0 : 1), message, message.started);
      if (!this.#writePiece(packet, piece)) {
        return;
      }
      if (first) {
        this.#started.push(this.waiting.shift()!);
        this.#startedBytes += cost(this.peer, message.data.length, this.fragmentSize);
        this.#planCopies(piece, loss, now);
      }
    }
  }

  /** Adds early copies to a packet that `leaves` anyway, or once they have waited long enough. One that finds no room is forgone. */
  writeCopies(packet: Packet, leaves: boolean, now: number): void {
    if (!leaves && !this.#copyOverdue) {
      return;
    }
    this.#copyOverdue = false;
    // Packets of the same moment are likely to share a fate.
    for (let copies; (copies = this.#copies.get()) && copies.lastAt < now - 1; ) {
      this.#copies.shift();
      if (this.#isWanted(copies.piece) && this.#writePiece(packet, copies.piece) && --copies.left > 0) {
        copies.lastAt = now;
        this.#copies.push(copies);
      }
    }
  }

  override abandon(): void {
    for (let message; (message = this.#started.shift()); ) {
      this.settle(message, false);
    }
    this.#due = [];
    super.abandon();
  }

  #nextDue(): Piece | undefined {
    for (let piece; (piece = this.#due.at(-1)); this.#due.pop()) {
      if (this.#isWanted(piece)) {
        return piece;
      }
    }
    return undefined;
  }

  // Returns the message that has a part to send for the first time, if credit allows.
  #nextFresh(): Outgoing | undefined {
    const { peer, next } = this;
    const newest = this.#started.get(this.#started.end - 1);
    if (newest && newest.started < this.partsOf(newest)) {
      return newest;
    }
    if (!next || (peer.mode === latest && newest && newest.started > 1 && newest.arrived < newest.started)) {
      return undefined;
    }
    const messages = Math.max(this.#started.end - this.#creditedMessages, this.#started.length);
    const bytes = this.#startedBytes - this.#creditedBytes + cost(peer, next.data.length, this.fragmentSize);
    return messages < peer.windowMessages && bytes <= peer.window ? next : undefined;
  }

  #canSkip(message: Outgoing): boolean {
    return !message.skipped && this.partsOf(message) > 1 && message.arrived < this.partsOf(message);
  }

  #newPiece(id: number, message: Outgoing, index: number): Piece {
    const piece: Piece = {
      id,
      index,
      message,
      inFlight: 0,
      due: false,
      done: false,
      learn: (fate) => this.#learn(piece, fate),
      probe: () => this.#resend(piece),
    };
    return piece;
  }

  #writePiece(packet: Packet, piece: Piece): boolean {
    if (!this.#writeFrame(packet, piece)) {
      return false;
    }
    piece.inFlight++;
    packet.track(piece);
    return true;
  }

  #writeFrame(packet: Packet, { id, index, message }: Piece): boolean {
    const start = packet.length;
    if (index === skip) {
      return packet.uint(skipFrame).varint(this.channel).uint(id, 3).varint(message.data.length).endFrame(start);
    }
    packet.uint((this.partsOf(message) > 1 ? reliableFragmentFrame : reliableFrame) + this.channel).uint(id, 3);
    return this.writePart(packet, start, message, index);
  }

  #planCopies(piece: Piece, loss: number, now: number): void {
    if (this.settings.urgent && piece.message.data.length <= largestCopied && loss >= copyThresholds[0]) {
      this.#copies.push({ piece, left: copyThresholds.filter((least) => loss >= least).length, lastAt: now });
    }
  }

  #isSuperseded(piece: Piece): boolean {
    return this.peer.mode === latest && piece.id < this.#started.end - 1;
  }

  #isWanted(piece: Piece): boolean {
    if (isCancelled(piece)) {
      return false;
    }
    if (!piece.done && piece.inFlight === 0 && this.#isSuperseded(piece)) {
      this.#finish(piece, false);
    }
    return !piece.done && !this.#isSuperseded(piece);
  }

  #resend(piece: Piece): boolean {
    const wanted = this.#isWanted(piece);
    if (wanted && !piece.due) {
      piece.due = true;
      const older = this.#due.findIndex((other) => other.id <= piece.id);
      this.#due.splice(older < 0 ? this.#due.length : older, 0, piece);
    }
    return wanted;
  }

  #learn(piece: Piece, fate: number): void {
    piece.inFlight--;
    if (piece.done || isCancelled(piece)) {
      return;
    }
    if (fate !== missing) {
      this.progress++;
      this.#finish(piece, fate === arrived || !this.#isSuperseded(piece));
    } else if (piece.inFlight === 0) {
      this.#resend(piece);
    }
  }

  #finish(piece: Piece, delivered: boolean): void {
    piece.done = true;
    if (++piece.message.arrived === this.partsOf(piece.message) && this.peer.mode !== ordered) {
      this.settle(piece.message, delivered);
    }
    // On an ordered channel, the server's game gets a message only when it has had all before it.
    for (let oldest; (oldest = this.#started.get()) && oldest.arrived === this.partsOf(oldest); this.#started.shift()) {
      this.settle(oldest, true);
    }
  }
}

function isCancelled({ message, index }: Piece): boolean {
  return message.skipped === true && index !== skip;
}
