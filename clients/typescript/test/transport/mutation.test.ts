import { expect, test } from "vitest";
import { Malformed } from "../../src/transport/bytes.ts";
import { Channels } from "../../src/transport/channels.ts";
import { Exchange } from "../../src/transport/exchange.ts";
import { readParameters, type ServerParameters } from "../../src/transport/parameters.ts";
import { golden, goldenSettings, sealAsServer, Stage } from "./golden.ts";

let state = 1;

// A linear congruential generator, so that every run makes the same changes.
function below(bound: number): number {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}

function mutate(original: Uint8Array): Uint8Array {
  const bytes = [...original];
  for (let changes = 1 + below(2); changes > 0; changes--) {
    // Headers come first, and matter most.
    const at = below(Math.min(bytes.length, below(2) ? 12 : Infinity));
    const added = Array.from({ length: below(4) ? 1 : below(3) }, () => [0, 1, 0x80, 0xff, below(256)][below(5)]);
    bytes.splice(at, below(10) ? 1 : below(600), ...added);
  }
  return Uint8Array.from(bytes);
}

test("damaged datagrams change nothing", () => {
  const stage = new Stage();
  stage.session.receive(golden.reply);
  for (const name of ["reply", "response", "refusal", "reset", "server-74566", "response", "server-3"]) {
    for (let i = 0; i < 30; i++) {
      stage.session.receive(Uint8Array.of(...mutate(golden[name]), below(256)));
    }
    if (name === "reset") {
      expect(stage.session.state).toBe("connecting");
      stage.session.receive(golden.response);
    }
  }
  expect(stage.events()).toEqual([{ type: "connected", at: 0 }]);
});

test("damaged parameters are read or found malformed", () => {
  const failures: unknown[] = [];
  for (let i = 0; i < 3000; i++) {
    try {
      readParameters(mutate(golden[i % 4 ? "server-parameters" : "refusal-parameters"]));
    } catch (error) {
      failures.push(error);
    }
  }
  expect(failures.length).toBeGreaterThan(1000);
  expect(failures.filter((error) => !(error instanceof Malformed))).toEqual([]);
});

test("authentic packets of any content never throw, overfill a window or keep the sender busy", () => {
  const settings = goldenSettings();
  const server = readParameters(golden["server-parameters"]) as ServerParameters;
  const keys = { toServer: golden["key-to-server"], toClient: golden["key-to-client"] };
  let violations = 0;
  let messages = 0;
  for (let round = 0; round < 250; round++) {
    const channels = new Channels(settings.channels);
    const exchange = new Exchange(settings, channels, { server, keys, rtt: 50 }, 0);
    channels.connect(server.channels, 464);
    for (let number = 1, now = 0; number <= 30; number++, now += below(200)) {
      const sender = channels.senders[below(5)];
      sender.send(new Uint8Array(300 + below(700)), number, now);
      sender.flush();
      for (let sent = 0; exchange.transmit(false, now); sent++) {
        expect(sent).toBeLessThan(50);
      }
      expect(exchange.deadline).toBeGreaterThan(now);

      const model = [2, 3, 4, 5, 6, 7, 8, 74565][below(8)];
      const payload = golden[`payload-${model}`];
      const flags = golden[`server-${model}`][0] & 0x1e;
      if (exchange.receive(sealAsServer(number, flags, below(2) ? mutate(payload) : payload), true, now)) {
        violations++;
        break;
      }
    }
    const unread = [0, 0, 0, 0, 0];
    for (let event; (event = channels.poll()); ) {
      if (event.type === "message") {
        unread[event.channel]++;
        messages++;
      }
    }
    expect(Math.max(...unread)).toBeLessThanOrEqual(8);
  }
  expect(violations).toBeGreaterThan(100);
  expect(messages).toBeGreaterThan(100);
});
