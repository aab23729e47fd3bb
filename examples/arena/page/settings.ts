import type { Link, SceneClient, WebConnection } from "gamewire";
import { byId, setText } from "./dom.ts";
import { load, save } from "./storage.ts";

/** This tab's bad network and its three switches. The controls are the only copy, so what they show is what is in force. */
export class Settings {
  readonly #delay = restore("delay");
  readonly #loss = restore("loss");
  readonly #interpolation = restore("interpolation");
  readonly #prediction = restore("prediction");
  readonly #rewind = restore("rewind");
  #client: SceneClient<WebConnection> | undefined;

  constructor() {
    byId("lab", HTMLElement).addEventListener("input", () => this.#apply());
    this.#apply();
  }

  get link(): Link {
    // The slider has the round trip, and a link the delay each way.
    return { delay: this.#delay.valueAsNumber / 2, loss: this.#loss.valueAsNumber / 100 };
  }

  /** Whether to have shots judged against what was drawn. */
  get rewind(): boolean {
    return this.#rewind.checked;
  }

  /** Keeps a client in step with the controls from now on. */
  govern(client: SceneClient<WebConnection>): void {
    this.#client = client;
    this.#apply();
  }

  #apply(): void {
    setText("delay-text", `${this.#delay.value} ms`);
    setText("loss-text", `${this.#loss.value} %`);
    if (this.#client) {
      this.#client.connection.link = this.link;
      this.#client.interpolation = this.#interpolation.checked;
      this.#client.prediction = this.#prediction.checked;
    }
  }
}

/** Returns a slider or a checkbox as this tab last had it, and saves its changes. */
function restore(id: string): HTMLInputElement {
  const input = byId(id, HTMLInputElement);
  const saved = load(id);
  const isSwitch = input.type === "checkbox";
  if (saved !== undefined && isSwitch) {
    input.checked = saved === "true";
  } else if (saved !== undefined) {
    input.value = saved;
  }
  input.addEventListener("input", () => save(id, isSwitch ? String(input.checked) : input.value));
  return input;
}
