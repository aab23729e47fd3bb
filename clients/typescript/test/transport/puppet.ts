// The transport with no socket or clock, played by the Go tests in interop. Each line of input is a turn, and gets a line of output.
import { createInterface } from "node:readline";
import type { ConnectionOptions } from "../../src/transport/options.ts";
import { type Host, Session } from "../../src/transport/session.ts";
import { resolve } from "../../src/transport/settings.ts";

/** One call. Bytes are in base64. */
interface Command {
  op: "connect" | "attach" | "receive" | "send" | "cancel" | "flush" | "close" | "abort" | "pause" | "resume";
  options: ConnectionOptions;
  lossless: boolean;
  data?: string;
  channel: number;
  tag?: number;
  code: number;
  reason: string;
}

let session: Session;
let time = 0;
let wake = Infinity;
let datagrams: string[] = [];
let polling = true;
let seed = 0;

const host: Host = {
  now: () => time,
  write: (datagram) => datagrams.push(encode(datagram)),
  schedule: (at) => (wake = at),
  busy: false,
  punctual: true,
};

function encode(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("base64");
}

function obey(command: Command): void {
  const data = Buffer.from(command.data ?? "", "base64");
  switch (command.op) {
    case "connect":
      seed++;
      session = new Session(resolve({ ...command.options, token: data }), host, (size) => new Uint8Array(size).fill(seed));
      return session.attach(command.lossless);
    case "attach":
      return session.attach(command.lossless);
    case "receive":
      return session.receive(data);
    case "send": {
      const result = session.send(command.channel, data, command.tag);
      if (result !== "queued" && result !== "closed") {
        throw new Error(`send: ${result}`);
      }
      return;
    }
    case "cancel":
      return void session.cancel(command.channel, command.tag!);
    case "flush":
      return session.flush();
    case "close":
    case "abort":
      return session[command.op](command.code, command.reason);
    default:
      polling = command.op === "resume";
  }
}

function takeEvents(): object[] {
  const events: object[] = [];
  for (let event; (event = session.poll()); ) {
    events.push(event.type === "message" ? { ...event, data: encode(event.data) } : event);
  }
  return events;
}

for await (const line of createInterface({ input: process.stdin })) {
  const turn: { now: number; commands: Command[] | null } = JSON.parse(line);
  time = turn.now;
  turn.commands?.forEach(obey);
  const events: object[] = [];
  // A run can make events, and a poll can call for another run.
  for (let pass = 0; pass < 2; pass++) {
    if (time >= wake) {
      session!.run();
    }
    events.push(...(polling ? takeEvents() : []));
  }
  console.log(JSON.stringify({ datagrams, events, wake, stats: session!.stats() }));
  datagrams = [];
}
