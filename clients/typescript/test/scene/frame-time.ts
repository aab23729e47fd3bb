// Times a client's frames: node frame-time.mjs < RECORDING
import { readFileSync } from "node:fs";
import { Player, Truck } from "./depot/gamewire_gen.ts";
import { Replay, parseRecording } from "./recording.ts";

const messages = parseRecording(readFileSync(0, "utf8"));
const rounds = 3;
let times: number[] = [];
let drawn = 0;

// Only the last round counts, by when the code is compiled.
for (let round = 0; round < rounds; round++) {
  const replay = new Replay(messages);
  const { client } = replay;
  times = [];
  while (replay.advance()) {
    const start = performance.now();
    client.update();
    drawn = 0;
    client.shown(Player).forEach((player) => (drawn += Number(Number.isFinite(player.pos.x))));
    client.shown(Truck).forEach((truck) => (drawn += Number(Number.isFinite(truck.pose.pos.x))));
    times.push(1000 * (performance.now() - start));
  }
  if (client.error) {
    throw client.error;
  }
}

times.sort((a, b) => a - b);
const mean = times.reduce((sum, time) => sum + time) / times.length;
const share = (part: number): string => times[Math.floor(part * times.length)].toFixed(0);
console.log(`${drawn} entities: mean ${mean.toFixed(0)} µs a frame, median ${share(0.5)}, 99th percentile ${share(0.99)}, of ${times.length} frames`);
