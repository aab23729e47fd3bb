import { dial, type Link, type SceneClient, type WebConnection } from "gamewire";
import { schema } from "./gamewire_gen.ts";
import { ask } from "./http.ts";
import { load, save } from "./storage.ts";
import type { World } from "./world.ts";

/** A player on a server. */
export interface Seat {
  name: string;
  /** Whether the server no longer knows this tab's last player, because it has restarted. */
  forgotten: boolean;
  world: World;
  client: SceneClient<WebConnection>;
}

/** What POST /seat answers. It stands in for a game's login. */
interface Grant {
  name: string;
  /** Gets the same name again. */
  pass: string;
  key: string;
  token: string;
}

// A duplicated tab gets a copy of the storage, and must be a new player. So the pass is there only while the page is not.
let pass = load("pass") ?? "";
save("pass", "");
addEventListener("pagehide", () => save("pass", pass));
addEventListener("pageshow", () => save("pass", ""));

/** Connects as this tab's player, or as a new one if the server knows none. */
export async function takeSeat(link: Link): Promise<Seat> {
  const world: World = await (await ask("GET", "/world")).json();
  const grant: Grant = await (await ask("POST", "/seat", { pass })).json();
  const forgotten = pass !== "" && pass !== grant.pass;
  pass = grant.pass;
  const token = Uint8Array.from(atob(grant.token), (letter) => letter.charCodeAt(0));
  const client = await dial(location.origin, schema, { protocol: "arena", serverKey: grant.key, token, link });
  return { name: grant.name, forgotten, world, client };
}
