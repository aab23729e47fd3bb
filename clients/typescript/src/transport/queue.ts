/** A first-in, first-out queue whose items are numbered in the order that they came. */
export class Queue<T> {
  #ring: (T | undefined)[] = [undefined];
  /** The number of the oldest item. */
  first: number;
  /** The number that the next item will get. */
  end: number;

  constructor(first = 0) {
    this.first = first;
    this.end = first;
  }

  get length(): number {
    return this.end - this.first;
  }

  /** Returns the item with this number, by default the oldest, if it is in the queue. */
  get(number = this.first): T | undefined {
    return number >= this.first && number < this.end ? this.#ring[number & (this.#ring.length - 1)] : undefined;
  }

  push(item: T): void {
    if (this.length === this.#ring.length) {
      const wider = Array.from<T | undefined>({ length: 2 * this.length });
      for (let number = this.first; number < this.end; number++) {
        wider[number & (wider.length - 1)] = this.get(number);
      }
      this.#ring = wider;
    }
    this.#ring[this.end++ & (this.#ring.length - 1)] = item;
  }

  /** Takes out an item. Those before it move up by one number. */
  remove(number: number): void {
    for (; number > this.first; number--) {
      this.#ring[number & (this.#ring.length - 1)] = this.get(number - 1);
    }
    this.shift();
  }

  /** Returns the number of the oldest item that matches. */
  find(matches: (item: T) => boolean): number | undefined {
    for (let number = this.first; number < this.end; number++) {
      if (matches(this.get(number)!)) {
        return number;
      }
    }
    return undefined;
  }

  shift(): T | undefined {
    const item = this.get();
    if (this.length > 0) {
      this.#ring[this.first++ & (this.#ring.length - 1)] = undefined;
    }
    return item;
  }
}
