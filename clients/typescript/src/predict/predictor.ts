/** The rules by which a Predictor runs a state S on inputs I. */
export interface PredictorRules<S, I> {
  /** Returns the state after an input, and leaves the one before as it is. It is called again for each replay. */
  step(state: S, input: I, number: number): S;
  /** Reports whether a prediction was close enough. It should forgive what quantizing loses. */
  agree(predicted: S, actual: S): boolean;
  /** How many inputs to remember: 64 by default. */
  window?: number;
}

/** Runs the player's part of the game ahead of the server. */
export class Predictor<S, I> {
  readonly #rules: PredictorRules<S, I>;
  /** The inputs after the one numbered `#oldest`. */
  #inputs: I[] = [];
  /** The state after that one, and then after each of those. */
  #states: S[];
  #oldest = 0;

  constructor(state: S, rules: PredictorRules<S, I>) {
    this.#states = [state];
    this.#rules = rules;
  }

  /** The predicted state after the newest input. */
  get state(): S {
    return this.#states[this.#inputs.length];
  }

  /** Predicts an input, and returns the new state. If its number does not follow the last, earlier inputs are forgotten. */
  apply(number: number, input: I): S {
    if (number !== this.#oldest + this.#inputs.length + 1) {
      this.#forget(this.#inputs.length);
      this.#oldest = number - 1;
    }
    this.#states.push(this.#rules.step(this.state, input, number));
    if (this.#inputs.push(input) > (this.#rules.window ?? 64)) {
      this.#forget(1);
    }
    return this.state;
  }

  /**
   * Takes the server's state after the input numbered `applied`. If the prediction for that disagrees, it starts from
   * the server's state, replays the later inputs, and returns true. Give it states in the order of the server's ticks.
   */
  reconcile(applied: number, actual: S): boolean {
    const passed = applied - this.#oldest;
    if (passed < 0) {
      return false;
    }
    const predicted = passed <= this.#inputs.length;
    this.#forget(Math.min(passed, this.#inputs.length));
    this.#oldest = applied;
    if (predicted && this.#rules.agree(this.#states[0], actual)) {
      return false;
    }
    this.#states[0] = actual;
    this.#inputs.forEach((input, i) => {
      this.#states[i + 1] = this.#rules.step(this.#states[i], input, applied + i + 1);
    });
    return true;
  }

  #forget(count: number): void {
    this.#oldest += count;
    this.#inputs.splice(0, count);
    this.#states.splice(0, count);
  }
}
