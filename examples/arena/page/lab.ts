import type { Controls } from "./controls.ts";
import { byId, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { Shot } from "./gamewire_gen.ts";
import { ControlDelay, FrozenFrames, HitRate } from "./measures.ts";
import { Plot, plotPeriod } from "./plot.ts";
import type { Settings } from "./settings.ts";

const carrierNotes = {
  webtransport: "Over WebTransport. The loss applies each way.",
  websocket: "Over a WebSocket, which resends what is lost, so loss shows as stalls.",
};

/** Plots the link, and what each switch does for the player. */
export function showLab(game: Game, controls: Controls, settings: Settings): Panel {
  const { client, signal } = game;
  const plots = {
    rtt: new Plot("plot-rtt", { title: "Round trip", unit: "ms", top: 250 }),
    loss: new Plot("plot-loss", { title: "Lost", unit: "%", top: 20 }),
    frozen: new Plot("plot-frozen", { title: "Frozen frames", unit: "%", top: 100, waiting: "join a battle to measure" }),
    delay: new Plot("plot-delay", { title: "Key to motion", unit: "ms", top: 400, waiting: "drive to measure" }),
    hits: new Plot("plot-hits", { title: "Hit rate", unit: "%", top: 100, waiting: "fire at a target to measure" }),
  };
  const frozen = new FrozenFrames();
  let delay = new ControlDelay();
  let hits = new HitRate();
  let plotAt = 0;

  client.on(Shot, (shot) => {
    // One that was fired before the switch was set says nothing about it.
    if (shot.rewind === settings.rewind) {
      hits.observe(shot);
    }
  });
  // A figure that was measured under other settings would mislead.
  const startAfresh = (): void => {
    delay = new ControlDelay();
    hits = new HitRate();
  };
  byId("lab", HTMLElement).addEventListener("input", startAfresh, { signal });

  return (now) => {
    const { me } = game;
    const { connection } = client;
    frozen.observe(client.moment, now);
    delay.observe(controls, me, connection.rtt, now);
    if (now < plotAt) {
      return;
    }
    plotAt = (Math.floor(now / plotPeriod) + 1) * plotPeriod;
    const stats = client.state === "playing" ? connection.stats() : undefined;
    plots.rtt.add(stats?.rtt, now);
    plots.loss.add(stats && 100 * stats.loss, now);
    plots.frozen.add(me && frozen.percent, now);
    plots.delay.add(delay.latest, now);
    plots.hits.add(hits.percent, now);
    setText("carrier", connection.carrier ? carrierNotes[connection.carrier] : "");
    setText("aimed-shots", String(hits.shots));
  };
}
