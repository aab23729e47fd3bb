/** What a key does in a battle. */
export type Action = "forward" | "back" | "left" | "right" | "fire";

/** By the key's place, so that WASD works in any layout. */
const actions: Record<string, Action | undefined> = {
  KeyW: "forward",
  KeyS: "back",
  KeyA: "left",
  KeyD: "right",
  ArrowUp: "forward",
  ArrowDown: "back",
  ArrowLeft: "left",
  ArrowRight: "right",
  Space: "fire",
};

/** Keys that are still being pressed when a battle ends must not scroll its result away. They are free after a pause of so many milliseconds. */
const runOn = 700;

/** Reports whether the focused control has a use of its own for a key. */
function needsKey(control: Element, code: string): boolean {
  if (control.matches("input[type=text]")) {
    return true;
  }
  if (code === "Space") {
    return control.matches("button, input[type=checkbox], input[type=radio]");
  }
  return code.startsWith("Arrow") && control.matches("input[type=range], input[type=number], input[type=radio], #chat-lines");
}

/** The keys that drive. It takes them only while the field is shown, and never from a control that needs them. */
export class Keyboard {
  /** When a key that drives last went down. */
  lastPress = -Infinity;
  readonly #field: HTMLElement;
  readonly #held = new Set<string>();
  /** Pressed since the last input, so that a tap between two ticks counts. */
  readonly #tapped = new Set<string>();

  constructor(field: HTMLElement) {
    this.#field = field;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
    addEventListener("click", (event) => this.#click(event));
  }

  /** Reports whether a key for an action is down, or has been since `forgetTaps`. */
  wants(action: Action): boolean {
    return [...this.#held, ...this.#tapped].some((code) => actions[code] === action);
  }

  forgetTaps(): void {
    this.#tapped.clear();
  }

  #press(event: KeyboardEvent): void {
    const control = event.target as Element;
    const runsOn = this.#held.has(event.code) || event.timeStamp - this.lastPress < runOn;
    const driving = this.#field.offsetParent !== null || runsOn;
    if (!driving || control.closest("dialog") || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.code === "Escape") {
      this.#field.focus();
    } else if (actions[event.code] && !needsKey(control, event.code)) {
      event.preventDefault();
      this.#field.focus({ preventScroll: true });
      this.#held.add(event.code);
      this.#tapped.add(event.code);
      this.lastPress = event.timeStamp;
    }
  }

  /** After a pointer has set a control, the keys should drive and fire, and not set it again. A click by keyboard has no detail. */
  #click(event: MouseEvent): void {
    if (event.detail > 0 && (event.target as Element).closest(".slider, .switch, .gear, #restore")) {
      // A label passes the click on to its control, and the focus with it, after this event.
      setTimeout(() => this.#field.focus({ preventScroll: true }));
    }
  }
}
