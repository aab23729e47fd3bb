import { byId } from "./dom.ts";

/** The share of the stick's radius within which it counts as let go. */
const deadZone = 0.25;

/** A stick that points where to drive, and a button that fires. Each follows its own finger. */
export class TouchPad {
  /** The stick's direction on the field in radians, while it is pushed. */
  bearing: number | undefined;
  readonly #stick = byId("stick", HTMLElement);
  readonly #knob = byId("knob", HTMLElement);
  #held = false;
  #tapped = false;

  constructor() {
    const fire = byId("fire", HTMLElement);
    follow(this.#stick, (event) => this.#push(event), () => this.#centre());
    follow(fire, () => this.#trigger(), () => (this.#held = false));
  }

  /** Whether the button is down, or has been since `forgetTaps`. */
  get fire(): boolean {
    return this.#held || this.#tapped;
  }

  forgetTaps(): void {
    this.#tapped = false;
  }

  #trigger(): void {
    this.#held = true;
    this.#tapped = true;
  }

  #push(event: PointerEvent): void {
    const { left, top, width } = this.#stick.getBoundingClientRect();
    const radius = width / 2;
    const x = event.clientX - left - radius;
    const y = event.clientY - top - radius;
    const length = Math.hypot(x, y);
    this.bearing = length > deadZone * radius ? Math.atan2(y, x) : undefined;
    const scale = Math.min(1, radius / 2 / length);
    this.#knob.style.translate = `${x * scale}px ${y * scale}px`;
  }

  #centre(): void {
    this.bearing = undefined;
    this.#knob.style.translate = "";
  }
}

/** Follows a pointer from when it lands on an element until it is lifted, wherever it goes. */
function follow(element: HTMLElement, move: (event: PointerEvent) => void, lift: () => void): void {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) {
      move(event);
    }
  });
  element.addEventListener("lostpointercapture", lift);
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}
