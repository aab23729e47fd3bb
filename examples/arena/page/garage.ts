import { byId, make, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { type Class, Enlist } from "./gamewire_gen.ts";
import { vehicleIcon } from "./legend.ts";
import { load, save } from "./storage.ts";

/** Lets the player pick a vehicle and join a battle. */
export function showGarage(game: Game): Panel {
  const { client, world, signal } = game;
  const join = byId("join", HTMLButtonElement);
  const chosen = Math.min(Number(load("class")) || 0, world.classes.length - 1);
  const cards = world.classes.map(({ name, about }, kind) => {
    const radio = make("input", { type: "radio", name: "class", checked: kind === chosen });
    const figures = make("small", {});
    const label = make("label", { className: "card" }, radio, vehicleIcon(kind as Class), make("b", {}, name), make("span", {}, about), figures);
    radio.addEventListener("change", () => save("class", String(kind)));
    return { radio, figures, label };
  });
  byId("classes", HTMLElement).replaceChildren(...cards.map(({ label }) => label));
  setText("terms", `Leaving early or closing the tab costs ${world.leavingCost} rating. A reload keeps your seat.`);

  const enlist = (event: MouseEvent): void => {
    // The second half of a double click may have been meant for what was here before.
    if (event.detail <= 1) {
      client.send(Enlist, { class: cards.findIndex(({ radio }) => radio.checked) as Class });
    }
  };
  join.addEventListener("click", enlist, { signal });

  return () => {
    join.disabled = client.state !== "playing";
    game.tuning?.classes.forEach(({ health, speed, damage, range }, kind) => {
      setText(cards[kind].figures, `Health ${health} · ${speed} m/s\nDamage ${damage} · ${range} m`);
    });
  };
}
