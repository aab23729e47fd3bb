import { byId, make, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { Equip, type Gear, type Quest } from "./gamewire_gen.ts";
import { explain } from "./http.ts";

/** Shows the player's equipment. A press asks for a piece, and it is marked when the server's locker says so. */
export function showEquipment(game: Game): Panel {
  const { client, world } = game;
  const problem = byId("gear-problem", HTMLElement);

  async function equip(gear: Gear): Promise<void> {
    setText(problem, "");
    await client.call(Equip, { gear }).catch((error: unknown) => setText(problem, explain(error)));
  }

  const pieces = world.gear.map(({ name, about }, index) => {
    const gear = index as Gear;
    const state = make("small", {});
    const button = make("button", { className: "card gear" }, make("b", {}, name), make("span", {}, about), state);
    button.addEventListener("click", () => equip(gear));
    return { gear, button, state };
  });
  byId("gear", HTMLElement).replaceChildren(...pieces.map(({ button }) => button));

  return () => {
    const { locker, me } = game;
    const fitted = me && me.health > 0 ? me.gear : undefined;
    for (const { gear, button, state } of pieces) {
      const owned = locker?.owned.includes(gear) ?? false;
      const next = locker?.next === gear;
      button.disabled = !owned;
      button.ariaPressed = String(next);
      const unfitted = next ? "For your next life" : "";
      const whenOwned = gear === fitted ? "Fitted now" : unfitted;
      setText(state, owned ? whenOwned : "Earned by a quest");
    }
  };
}

/** Shows each quest's progress and reward. */
export function showQuests(game: Game): Panel {
  const { world } = game;
  const quests = world.quests.map(({ about, goal, reward }) => {
    const count = make("span", { className: "count" });
    const bar = make("progress", { max: goal, value: 0, ariaLabel: about });
    const item = make("li", {}, make("b", {}, about), count, bar, make("small", {}, `Reward: ${world.gear[reward].name}`));
    return { goal, count, bar, item };
  });
  byId("quests", HTMLElement).replaceChildren(...quests.map(({ item }) => item));

  return () => {
    quests.forEach(({ goal, count, bar }, quest) => {
      const progress = game.locker?.progress.get(quest as Quest) ?? 0;
      // Setting it has the bar painted again, even to the same value.
      if (bar.value !== progress) {
        bar.value = progress;
      }
      setText(count, progress >= goal ? "Done" : `${progress} of ${goal}`);
    });
  };
}
