import { byId, make, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { Said, Say } from "./gamewire_gen.ts";
import { explain } from "./http.ts";

const mostLines = 100;
/** How near its end, in pixels, the list must be scrolled to follow new lines. */
const followWithin = 24;

/** Shows the room's chat. A line leaves the box only once the server has taken it. */
export function showChat(game: Game): Panel {
  const { client, world, signal } = game;
  const box = byId("chat-text", HTMLInputElement);
  const problem = byId("chat-problem", HTMLElement);
  // The server counts code points, and a box's maxlength would count UTF-16 units and cut a paste short.
  const length = (): number => [...box.value].length;
  let sending = false;

  async function say(event: Event): Promise<void> {
    event.preventDefault();
    const text = box.value;
    if (sending || text.trim() === "") {
      return;
    }
    if (length() > world.chatLength) {
      setText(problem, `Not sent. A line has at most ${world.chatLength} characters, and this has ${length()}.`);
      return;
    }
    sending = true;
    setText(problem, "");
    try {
      await client.call(Say, { text });
      // The player may have typed on in the meantime.
      if (box.value.startsWith(text)) {
        box.value = box.value.slice(text.length);
      }
    } catch (error) {
      setText(problem, `Not sent. ${explain(error)}`);
    }
    sending = false;
  }

  byId("say", HTMLFormElement).addEventListener("submit", say, { signal });
  client.on(Said, addLine);
  return () => {
    setText("chat-count", length() > world.chatLength / 2 ? `${length()} of ${world.chatLength}` : "");
    setText("chat-room", game.inBattle ? "with this battle" : "with the garage");
  };
}

function addLine({ name, text }: Said): void {
  const lines = byId("chat-lines", HTMLElement);
  const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < followWithin;
  lines.append(make("li", { className: name ? "" : "notice" }, make("bdi", { className: "dim" }, name), " ", make("bdi", {}, text)));
  if (lines.childElementCount > mostLines) {
    lines.firstElementChild?.remove();
  }
  if (following) {
    lines.scrollTop = lines.scrollHeight;
  }
}
