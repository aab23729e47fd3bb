import { expect, test } from "vitest";
import { nearest } from "../../src/transport/bytes.ts";
import { Packet, PacketCipher } from "../../src/transport/packet.ts";
import { golden, Stage } from "./golden.ts";

const numbers = [1, 2, 3, 4, 5, 6, 7, 8, 74565, 74566];

function pattern(size: number): number[] {
  return Array.from({ length: size }, (_, i) => i % 251);
}

test("the client holds the golden conversation", () => {
  const stage = new Stage();
  const { session } = stage;
  session.receive(golden.reply);
  session.receive(golden.response);
  expect(stage.written).toEqual([golden.hello, golden.init, golden["client-1"]]);
  expect(stage.events()).toEqual([{ type: "connected", at: 0 }]);

  // Something for the credit frame to release.
  session.send(0, new Uint8Array(300));
  session.flush();
  for (const number of numbers) {
    session.receive(golden[`server-${number}`]);
  }
  const events = stage.events();
  expect(events.filter((event) => event.type === "message").map(({ channel, data }) => [channel, [...data]])).toEqual([
    [3, [0x68, 0x69]],
    [4, [0x79, 0x6f]],
    [0, [0x61]],
    [2, []],
    [1, [0x62]],
    [0, pattern(466)],
    [3, pattern(465)],
    [0, [0x63]],
  ]);
  expect(events.at(-1)).toMatchObject({ type: "closed", error: { code: "game", gameCode: 300, reason: "bye", remote: true } });
});

test.each(numbers)("packet %d is sealed as in the golden file", (number) => {
  const expected = golden[`client-${number}`];
  const packet = new Packet();
  packet.begin(number, false, 512);
  packet.flags = expected[0] & 0x1f;
  packet.bytes(golden[`payload-${number}`]);
  const cipher = new PacketCipher({ toServer: golden["key-to-server"], toClient: golden["key-to-client"] }, 0x07070707);
  expect(cipher.seal(packet)).toEqual(expected);
});

test("the golden refusal gives the game's code and reason", () => {
  const stage = new Stage();
  stage.session.receive(golden.reply);
  stage.session.receive(golden.refusal);
  expect(stage.events()).toMatchObject([{ type: "closed", error: { code: "game", gameCode: 300, reason: "no", remote: true } }]);
  expect(stage.session.finished).toBe(true);
});

test("numbers expand to the nearest, also beyond 32 bits", () => {
  expect(nearest(0xa82f30eb, 0x9b32, 16)).toBe(0xa82f9b32);
  expect(nearest(1, 0xffff, 16)).toBe(0xffff);
  expect(nearest(2 ** 32 + 1, 0xffffffff, 32)).toBe(2 ** 32 - 1);
  expect(nearest(2 ** 40 - 1, 2, 24)).toBe(2 ** 40 + 2);
});
