import { Keyboard } from "./keyboard.ts";
import { TouchPad } from "./touch.ts";

/** What the player is doing. The turret aims itself. */
export interface Intent {
  /** Each is -1, 0 or 1. */
  throttle: number;
  steer: number;
  fire: boolean;
}

/** How far off the stick's direction a vehicle may head, in radians: more than half of what any turns in a tick. */
const onCourse = 0.2;

/** The keyboard and the touch pad as one. */
export class Controls {
  readonly #keys: Keyboard;
  readonly #pad = new TouchPad();

  constructor(field: HTMLElement) {
    this.#keys = new Keyboard(field);
  }

  /** When a key that drives last went down, which is before the frame that learns of it. */
  get lastPress(): number {
    return this.#keys.lastPress;
  }

  /** Returns what the player wants of a vehicle with this heading. */
  peek(heading: number): Intent {
    const keys = this.#keys;
    const { bearing } = this.#pad;
    const fire = keys.wants("fire") || this.#pad.fire;
    if (bearing === undefined) {
      const throttle = Number(keys.wants("forward")) - Number(keys.wants("back"));
      const steer = Number(keys.wants("right")) - Number(keys.wants("left"));
      return { throttle, steer, fire };
    }
    const off = Math.atan2(Math.sin(bearing - heading), Math.cos(bearing - heading));
    // It turns on the spot until it faces roughly the right way.
    return { throttle: Math.abs(off) < Math.PI / 2 ? 1 : 0, steer: Math.abs(off) > onCourse ? Math.sign(off) : 0, fire };
  }

  /** Is `peek` for an input, which uses up the taps since the last. */
  take(heading: number): Intent {
    const intent = this.peek(heading);
    this.#keys.forgetTaps();
    this.#pad.forgetTaps();
    return intent;
  }
}
