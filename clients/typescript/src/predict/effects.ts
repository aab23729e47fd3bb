/**
 * Remembers the predicted effects that the server has yet to rule on, such as muzzle flashes. A key names one occurrence
 * in a way that both sides can work out. On each word from the server, confirm, then reconcile, and then settle.
 */
export class Effects<K> {
  readonly #pending = new Map<K, { input: number; confirmed: boolean }>();

  /** Says that an input causes an effect, and reports whether to start it: true the first time, and false on a replay. */
  fire(input: number, key: K): boolean {
    const known = this.#pending.get(key);
    this.#pending.set(key, { input, confirmed: known?.confirmed ?? false });
    return !known;
  }

  /** Says that an effect happened on the server, and reports whether it was waiting for that word. */
  confirm(key: K): boolean {
    const known = this.#pending.get(key);
    if (known) {
      known.confirmed = true;
    }
    return known !== undefined;
  }

  /** Yields and forgets each effect of the inputs up to `applied`, with true if it was confirmed, and false if it is to be cancelled. */
  *settle(applied: number): Generator<[key: K, confirmed: boolean]> {
    for (const [key, { input, confirmed }] of this.#pending) {
      if (input <= applied) {
        this.#pending.delete(key);
        yield [key, confirmed];
      }
    }
  }
}
