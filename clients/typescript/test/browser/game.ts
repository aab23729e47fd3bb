// The page of clients/interop/typescript_browser_test.go.
import { type Carrier, connect, type ConnectionError, dial } from "../../src/index.ts";
import { schema as duel } from "../messages/gamewire_gen.ts";
import { BattleCheck } from "../replica/battle.ts";
import { schema as depot } from "../scene/depot/gamewire_gen.ts";

/** Watches the battle at 100 ms RTT and 5% loss, and compares each snapshot with the server's states. */
export async function watchBattle(carrier: Carrier): Promise<string> {
  const battle = new BattleCheck(await (await fetch("/truth.txt")).text());
  const connection = await connect(location.origin, {
    carrier,
    channels: [{ mode: "unreliable-sequenced" }, { mode: "unreliable-sequenced" }],
    link: { delay: 50, loss: 0.05 },
    timeout: 60_000,
  });
  while (!battle.done) {
    const event = connection.poll();
    if (!event) {
      await new Promise<void>((wake) => (connection.onevent = wake));
    } else if (event.type === "message") {
      battle.take(event.channel, event.data);
    } else if (event.type === "closed") {
      throw event.error;
    }
  }
  connection.abort();
  return battle.summary;
}

/** Dials a scene of the depot schema with that one and with another, and says how each went. */
export async function dialWithEachSchema(address: string, carrier: Carrier): Promise<string[]> {
  const outcomes = [depot, duel].map(async (schema) => {
    const client = await dial(address, schema, { carrier, seat: false, timeout: 60_000 });
    client.close();
    return "connected";
  });
  return Promise.all(outcomes.map((outcome) => outcome.catch((error: ConnectionError) => error.code)));
}
