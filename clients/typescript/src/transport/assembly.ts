/** Gathers the parts of one message. It holds only what has arrived, whatever size the message claims. */
export class Assembly {
  readonly size: number;
  /** How many bytes have arrived. */
  done = 0;
  /** The message, once it is complete. */
  data?: Uint8Array;

  #fragments?: Map<number, Uint8Array>;

  constructor(size: number) {
    this.size = size;
  }

  /** Takes the whole message or a fragment, and ignores a repeat. */
  add(offset: number, bytes: Uint8Array): void {
    if (bytes.length === this.size) {
      this.data = bytes;
      return;
    }
    const fragments = (this.#fragments ??= new Map());
    if (fragments.has(offset)) {
      return;
    }
    fragments.set(offset, bytes);
    this.done += bytes.length;
    if (this.done === this.size) {
      const data = new Uint8Array(this.size);
      fragments.forEach((fragment, at) => data.set(fragment, at));
      fragments.clear();
      this.data = data;
    }
  }
}
