// A scene's client that clients/interop drives through its standard streams, in virtual time, as ScenePuppet.cs is in C#.
// A command is a line of the time, a verb and its arguments, parted by tabs. A turn and a frame are each answered by a line of JSON.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { DemoError, type SceneClient, type SeatStorage, openDemo } from "../../src/index.ts";
import { DemoClient } from "../../src/scene/demo.ts";
import { join, sceneConnection } from "../../src/scene/join.ts";
import type { Link } from "../../src/scene/link.ts";
import { keepSeat } from "../../src/scene/seat.ts";
import { Session } from "../../src/transport/session.ts";
import { resolve } from "../../src/transport/settings.ts";
import { DepotGame, GameFault, capitals, flat, kinds } from "./depot-game.ts";
import { Player, schema } from "./depot/gamewire_gen.ts";
import { ScriptedConnection } from "./scripted.ts";

/** Times travel in units of 100 ns. */
const unitsPerMs = 10_000;

let now = 0;
let client: SceneClient;
let game: DepotGame;
let link: Link;
let scripted: ScriptedConnection | undefined;
let session: Session;
let wake = Infinity;
let datagrams: string[] = [];
let hidden = false;

const duration = (text: string): number => Number(text) / unitsPerMs;
const float = (bits: string): number => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0];
const bytes = (text: string): Uint8Array => new Uint8Array(Buffer.from(text, "base64"));
const base64 = (data: Uint8Array): string => Buffer.from(data).toString("base64");
const demo = (): DemoClient => client as DemoClient;

function answer(report: object): void {
  process.stdout.write(`${JSON.stringify(report)}\n`);
}

function fileStorage(path: string): SeatStorage {
  return { getItem: () => readFileSync(path, "utf8"), setItem: (_, text) => writeFileSync(path, text), removeItem: () => rmSync(path) };
}

function dial(serverKey: string, token: string, spectate: string, seatFile: string): void {
  const seat = keepSeat("puppet", seatFile ? fileStorage(seatFile) : undefined);
  const options = { ...sceneConnection(schema, { spectate: spectate === "true" }), serverKey, token: bytes(token), ticket: seat.ticket };
  const host = { now: () => now, write: (data: Uint8Array) => datagrams.push(base64(data)), schedule: (at: number) => (wake = at), busy: false, punctual: true };
  const open = (): Session => {
    session = new Session(resolve(options), host);
    session.attach(false);
    return session;
  };
  [client, link] = join(schema, open(), open, seat.release);
  game = new DepotGame(client);
}

function script(): void {
  const connection = new ScriptedConnection();
  connection.time = now;
  scripted = connection;
  [client, link] = join(schema, connection, () => connection, () => {});
  game = new DepotGame(client);
}

function play(path: string, memory: string): void {
  try {
    client = openDemo(readFileSync(path), schema, { now: () => now, maxMemory: Number(memory) || undefined, messages: { log: () => {} } });
    game = new DepotGame(client);
    answer({});
  } catch (error) {
    if (!(error instanceof DemoError)) {
      throw error;
    }
    answer({ fault: capitals(error.code) });
  }
}

function turn(): void {
  if (wake <= now) {
    session.run();
  }
  answer({ wake: wake === Infinity ? -1 : Math.max(Math.ceil(wake * unitsPerMs), Math.round(now * unitsPerMs) + 1), datagrams });
  datagrams = [];
}

function figures(): object[] {
  return kinds.flatMap((type) =>
    [...client.shown(type)].map(([id, entity]) => {
      const { x, y } = client.position(id)!;
      const rotation = type.rotation?.(entity);
      const player = client.get(Player, id);
      return {
        kind: type.name,
        id,
        pos: [x, y],
        latest: flat(type, client.latest(type, id)),
        turn: rotation && [rotation.x, rotation.y, rotation.z, rotation.w],
        facing: player?.facing,
        name: player?.name,
        ammo: player?.ammo,
        launched: player?.bag.get(1),
        controlled: client.controls(id),
      };
    }),
  );
}

function frame(): void {
  let threw = false;
  let goesOn = true;
  try {
    if (hidden) {
      link.idle();
    } else {
      goesOn = client.update();
    }
  } catch (error) {
    if (![error instanceof AggregateError ? error.errors : error].flat().every((fault) => fault instanceof GameFault)) {
      throw error;
    }
    threw = true;
  }
  const playing = client instanceof DemoClient ? client : undefined;
  const fault = (playing?.error as DemoError | undefined) ?? playing?.info.fault;
  answer({
    state: capitals(client.state),
    room: client.room,
    moment: client.moment,
    serverTick: client.serverTick(),
    controlled: client.controlled,
    stats: client.stats,
    entities: figures(),
    notes: game.notes.splice(0),
    position: playing && Math.round(playing.time * 1e6),
    fault: playing && !goesOn ? capitals(fault?.code ?? "ended") : "",
    sent: scripted?.sent.splice(0).map(base64),
    threw,
  });
}

function heap(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  answer({ bytes: heapUsed + arrayBuffers });
}

const verbs: Record<string, (...args: string[]) => unknown> = {
  dial,
  script,
  turn,
  frame,
  heap,
  demo: play,
  datagram: (data) => session.receive(bytes(data)),
  message: (channel, data) => scripted!.arrive(Number(channel), bytes(data)),
  rtt: (rtt) => (scripted!.rtt = duration(rtt)),
  hold(moveX, moveY, aimX, aimY, fire) {
    game.held.move = { x: float(moveX), y: float(moveY) };
    game.held.aim = { x: float(aimX), y: float(aimY) };
    game.held.fire = fire === "true";
  },
  launch: () => (game.held.launch = true),
  say: (text) => game.say(text),
  buy: () => game.buy(),
  signs: () => (game.followsSigns = true),
  throw: (on) => (game.throws = on === "true"),
  hide: (on) => (hidden = on === "true"),
  extrapolate: () => client.extrapolate(kinds[2]),
  prediction: (on) => (client.prediction = on === "true"),
  interpolation: (on) => (client.interpolation = on === "true"),
  close: () => client.close(),
  seek: (time) => demo().seek(duration(time)),
  step: (time) => demo().step(duration(time)),
  speed: (speed) => (demo().speed = float(speed)),
  pause: (on) => (demo().paused = on === "true"),
};

/** Obeys commands until its input ends. */
export function runPuppet(): void {
  createInterface({ input: process.stdin })
    .on("close", () => process.exit())
    .on("line", (line) => {
      const [time, verb, ...args] = line.split("\t");
      now = duration(time);
      if (scripted) {
        scripted.time = now;
      }
      verbs[verb](...args);
    });
}
