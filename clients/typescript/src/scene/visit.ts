import { BitReader } from "../codec/reader.ts";
import { BitWriter } from "../codec/writer.ts";
import { InputSender } from "../predict/sender.ts";
import { Stamp } from "../predict/stamp.ts";
import { Playout } from "../timeline/playout.ts";
import type { Span } from "../timeline/track.ts";
import { type Welcome, readSnapshotAck, snapshotHead } from "./frames.ts";
import { Predictions } from "./prediction.ts";
import type { Controls, Stage } from "./stage.ts";
import { View } from "./view.ts";

/** How far past its newest state an entity is extrapolated. */
const longestGuess = 250;
/** Half of an input's bytes are room for a stamp. */
const inputLimits = { window: 64, maxInput: 1024 };

/** What a live client keeps for one epoch. It takes snapshots, makes inputs, and chooses the times of each frame. */
export class Visit {
  readonly welcome: Welcome;
  readonly view: View;
  readonly inputs: InputSender;
  readonly predictions: Predictions;
  readonly #stage: Stage;
  readonly #playout: Playout;
  /** The snapshots that the last frame lay between. */
  #span: Span | undefined;

  constructor(stage: Stage, welcome: Welcome) {
    const { name, period, interval, maxEntities, salt } = welcome;
    this.#stage = stage;
    this.#playout = new Playout({ period, interval });
    this.welcome = welcome;
    this.view = new View(stage, name, period, stage.newReplica({ maxEntities }));
    this.inputs = new InputSender(period, inputLimits);
    this.predictions = new Predictions(stage, this.view, salt, (number) => stage.controls?.type.read(new BitReader(this.inputs.input(number))));
  }

  /** Says that ticks are a new period apart from the given one on. */
  setPeriod(tick: number, period: number): void {
    this.inputs.setPeriod(period);
    this.#playout.setPeriod(tick, period);
    this.view.dilated = period;
  }

  /** Takes a snapshot of this epoch, and returns what is wrong with it, or "". */
  receive(data: Uint8Array, at: number): string {
    const { view, predictions } = this;
    const { replica } = view;
    const ack = readSnapshotAck(data, predictions.applied);
    if (replica.decode(data.subarray(snapshotHead)) !== "taken") {
      return replica.fault && `a snapshot was refused: ${replica.fault}`;
    }
    if (!this.inputs.ack(ack)) {
      return "a snapshot acknowledges an input that was never made";
    }
    if (this.#stage.drawn !== view) {
      this.#stage.show(view);
      view.frame.moment = replica.tick;
    }
    this.#stage.stats.snapshots++;
    this.#playout.arrived(replica.tick, at);
    if (replica.complete) {
      view.whole.push(replica.tick);
    }
    view.record();
    predictions.applied = ack.applied;
    predictions.reconcile();
    return "";
  }

  /** Reads the controls for one tick, and predicts what they do. It throws if they cannot be sent. */
  makeInput({ type, read }: Controls): void {
    const input = read();
    const w = new BitWriter();
    type.write(w, input);
    const span = this.welcome.rewinds && this.#stage.aims(input) ? this.#span : undefined;
    w.bool(span !== undefined);
    if (span) {
      this.#writeAim(w, span);
    }
    this.predictions.apply(this.inputs.add(w.finish()));
    this.#stage.stats.inputs++;
  }

  /** Chooses the times of a frame, and draws it. */
  draw(now: number, rtt: number): void {
    const { frame, replica, dilated } = this.view;
    frame.at = now;
    frame.moment = Math.max(this.#playout.tick(now), frame.moment);
    this.#span = this.#playout.span;
    if (!this.#stage.interpolation) {
      frame.moment = replica.tick;
      this.#span = spanAt(replica.tick);
    }
    frame.fraction = this.inputs.fraction(now);
    frame.present = frame.moment + (this.#playout.delay + rtt / 2) / dilated;
    frame.longestGuess = longestGuess / dilated;
    this.view.draw();
  }

  /** Says what the last frame drew. */
  #writeAim(w: BitWriter, span: Span): void {
    const { view } = this;
    const stamp = new Stamp(span);
    for (const entities of view.byKind) {
      for (const entity of entities) {
        if (entity.visible && !entity.prediction) {
          // Its newest state is the nearest that the server has to a guess.
          stamp.add(entity.id, entity.kind.extrapolated ? spanAt(entity.knownAt) : entity.ticks);
        }
      }
    }
    const parent = view.byId.get(view.shown(this.#stage.controlled)?.parent ?? 0);
    w.bool(parent?.prediction !== undefined);
    stamp.write(w);
  }
}

function spanAt(tick: number): Span {
  return { from: tick, to: tick, fraction: 0 };
}
