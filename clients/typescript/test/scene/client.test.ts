// clients/interop plays the client against real scenes, and compares it with Go's. These are its guards.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CodecError, ConnectionError, type EntityType } from "../../src/index.ts";
import { join, sceneConnection } from "../../src/scene/join.ts";
import { fromHex } from "../replica/streams.ts";
import { Boom, Buy, Controls, Player, Rocket, Say, Truck, schema } from "./depot/gamewire_gen.ts";
import { seeded } from "./random.ts";
import { Replay, parseRecording } from "./recording.ts";
import { ScriptedConnection } from "./scripted.ts";

// From: go run ./clients/interop/internal/crowd -entities 6 -for 3s
const crowd = parseRecording(readFileSync(new URL("crowd.txt", import.meta.url), "utf8"));

/** Returns a client that has played for some frames, which by default are enough to show everything. */
function playing(frames = 60): Replay {
  const replay = new Replay(crowd);
  run(replay, frames);
  return replay;
}

function run(replay: Replay, frames: number): void {
  for (; frames > 0; frames--) {
    replay.advance();
    replay.client.update();
  }
}

test("a scene is shown, and an entity stays one object", () => {
  const replay = playing();
  const { client } = replay;
  const [[id, truck]] = client.shown(Truck);
  const { x } = truck.pose.pos;
  run(replay, 10);
  expect([client.state, client.room, client.period, client.dilation]).toEqual(["playing", "crowd", 50, 1]);
  expect([client.shown(Player).size, client.shown(Truck).size]).toEqual([4, 2]);
  expect(client.get(Player, client.controlled)?.name).toBe("me");
  expect(client.get(Truck, BigInt(id))).toBe(truck);
  expect(truck.pose.pos.x).not.toBe(x);
  expect(client.refTo(Truck, id)?.id).toBe(id);
  expect([client.get(Player, id), client.latest(Player, id), client.refTo(Rocket, id)]).toEqual([undefined, undefined, null]);
});

test("an overloaded server's period is followed", () => {
  const replay = playing();
  replay.connection.arrive(2, fromHex("01021480c2d72f"));
  run(replay, 1);
  expect([replay.client.period, replay.client.dilation]).toEqual([50, 2]);
});

test("a handler that is removed hears no more", () => {
  const replay = playing(1);
  let heard = 0;
  const remove = replay.client.on(Boom, () => {
    heard++;
    remove();
  });
  run(replay, 170);
  expect(heard).toBe(1);
});

test.each([
  ["an empty frame", 2, ""],
  ["a short welcome", 2, "020001"],
  ["a welcome with a period of zero", 2, "02000101000000010000"],
  ["control of another epoch", 2, "05010100"],
  ["more ids than bytes", 2, "010101ffffffff0f"],
  ["a period of zero", 2, "01020100"],
  ["an event without its id", 2, "8105"],
  ["a short snapshot", 0, "01"],
  ["a snapshot without a message", 0, "010000"],
  ["a pong that is no pong", 1, "00"],
])("%s ends the client", (_, channel, hex) => {
  const { client, connection } = playing();
  const ends: Error[] = [];
  client.onEnd((cause) => ends.push(cause));
  connection.events.push({ type: "message", at: connection.time, channel, data: fromHex(hex) });
  expect([client.update(), client.update(), client.state, connection.state]).toEqual([false, false, "closed", "closed"]);
  expect(ends).toEqual([expect.objectContaining({ code: "violation" })]);
});

test("messages for scenes that never come are bounded", () => {
  const { client, connection } = playing();
  const later = new Uint8Array(1 << 20).fill(0x42, 0, 1);
  for (let i = 0; i < 17; i++) {
    expect(client.state).toBe("playing");
    connection.arrive(2, i === 0 ? later.subarray(0, 2) : later);
    client.update();
  }
  expect(client.error).toMatchObject({ code: "violation" });
});

test("no damage to a session throws", () => {
  const random = seeded(3);
  const states = new Set<string>();
  for (let round = 0; round < 150; round++) {
    const target = random(crowd.length);
    const damaged = crowd.map((message, i) => {
      const data = message.data.slice();
      const hit = i === target || i === round % 16;
      data[random(data.length)] ^= hit ? 1 << random(8) : 0;
      return { ...message, data, channel: hit && round % 7 === 0 ? random(4) : message.channel };
    });
    const replay = new Replay(damaged);
    replay.client.extrapolate(Truck);
    replay.client.on(Boom, () => {});
    run(replay, 180);
    states.add(replay.client.state);
  }
  expect([...states]).toEqual(expect.arrayContaining(["playing", "closed"]));
});

test("an input that cannot be sent is thrown, and the game goes on", () => {
  const replay = playing();
  const { client } = replay;
  client.sendInputs(Controls, () => ({ ...Controls.create(), move: undefined as never }));
  expect(() => run(replay, 4)).toThrow();
  client.sendInputs(Controls, () => Controls.create());
  const { inputs } = client.stats;
  run(replay, 10);
  expect([client.state, client.stats.inputs > inputs]).toEqual(["playing", true]);
});

test("mistakes of the game's are named", () => {
  const replay = playing();
  const { client } = replay;
  expect(() => client.shown(Say as unknown as EntityType<Say>)).toThrow("Say is not an entity of the schema");
  expect(() => client.spawn(Rocket)).toThrow("only in the step");
  expect(() => client.sendInputs(Say, () => Say.create())).toThrow("one type of input");
  expect(() => client.send(Say, { text: "x".repeat(101) })).toThrow(CodecError);
  expect(() => sceneConnection(schema, { channels: [{ mode: "unreliable" }] })).toThrow(RangeError);
  client.on(Boom, () => client.update());
  expect(() => run(replay, 60)).toThrow("from a handler");
});

test("a close from a handler ends the client once, fails its requests, and leaves the picture", async () => {
  const replay = playing();
  const { client } = replay;
  const ends: Error[] = [];
  client.onEnd((cause) => ends.push(cause));
  client.on(Boom, () => client.close());
  const request = client.call(Buy, { item: 1 });
  run(replay, 60);
  client.close();
  expect(ends).toEqual([expect.objectContaining({ code: "game", remote: false })]);
  expect([client.state, client.shown(Player).size, client.send(Say, { text: "" })]).toEqual(["closed", 4, "closed"]);
  await expect(request).rejects.toThrow();
});

test("redials come further and further apart, until the seat is lost", () => {
  const { client, connection } = playing();
  const lostAt = connection.time;
  const times = [lostAt];
  const lose = (code: "timeout" | "unreachable"): unknown => connection.events.push({ type: "closed", at: connection.time, error: new ConnectionError(code) });
  lose("timeout");
  for (; client.update(); connection.time += 10) {
    expect(client.state).toBe("away");
    if (client.stats.redials === times.length) {
      times.push(connection.time);
      lose("unreachable");
    }
  }
  [0, 100, 200, 400, 800, 1600, 2000, 2000].forEach((pause, i) => {
    expect(times[i + 1] - times[i]).toBeGreaterThan(pause - 1);
    expect(times[i + 1] - times[i]).toBeLessThan(pause + 111);
  });
  expect(client.error).toMatchObject({ code: "seat-lost" });
  expect(connection.time - lostAt).toBeGreaterThan(30_000);
  expect(connection.time - lostAt).toBeLessThan(32_200);
});

test("frames run by themselves only once the game has handlers, and has stopped asking for frames", () => {
  const connection = new ScriptedConnection();
  const [client, link] = join(schema, connection, () => connection, () => {});
  const passTo = (time: number): void => {
    const arrived = crowd.filter(({ at }) => at > connection.time && at <= time);
    connection.events.push(...arrived.map((message) => ({ type: "message" as const, ...message })));
    connection.time = time;
    link.idle();
  };
  passTo(660);
  expect(client.state).toBe("connecting");
  const rooms: string[] = [];
  client.onRoom((name) => rooms.push(name));
  link.idle();
  expect([rooms, client.shown(Truck).size, client.stats.inputs]).toEqual([["crowd"], 2, 0]);
  client.update();
  passTo(1100);
  expect(connection.events.length).toBeGreaterThan(0);
});
