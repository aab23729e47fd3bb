import type { EntityType, MessageType, Ref, RequestType, ValueType, Vec3 } from "../codec/types.ts";
import type { CallOptions, MessageResult } from "../messages/router.ts";
import type { Connection } from "../transport/connection.ts";
import type { EntityHandler } from "./entity.ts";
import type { SceneEvent, SceneStats, Stage } from "./stage.ts";

/** How a client stands. While it is "away" its connection is lost, and it is dialling again. */
export type SceneState = "connecting" | "playing" | "away" | "closed";

/** An entity's id, or a reference's. */
export type EntityId = number | bigint;

/** Where a client's frames come from: a server, or a demo. */
export interface Source {
  readonly connection?: Connection;
  readonly away?: boolean;
  /** Runs a frame, and reports whether more may follow. */
  update(): boolean;
  serverTick(): number | undefined;
  close(): void;
}

/** Bounds a chain of parents, which also ends one that runs in a circle. */
const maxDepth = 8;

/**
 * One player's side of a game, in whichever scene the server has put it. Get one from `dial`, say how to handle things,
 * and call `update` each frame. Each method that takes a handler returns a function that removes it.
 *
 * The entities that it gives out are its own, and change in each frame. Do not change them. Times are in milliseconds.
 */
export class SceneClient<C extends Connection | undefined = Connection | undefined> {
  readonly #stage: Stage;
  readonly #source: Source;

  /** For `dial` and `openDemo`. */
  constructor(stage: Stage, source: Source) {
    this.#stage = stage;
    this.#source = source;
  }

  /**
   * Is one frame. It takes what has arrived, makes and sends the inputs that are due, works out what to draw, and calls
   * the handlers. It returns false once the client has ended. What a handler throws is thrown when the frame is complete.
   *
   * If it is not called for half a second, as in a hidden tab, the client runs frames by itself, in which it calls the handlers but makes no inputs.
   */
  update(): boolean {
    this.#stage.attended = true;
    return !this.#stage.error && this.#source.update();
  }

  /** Gives up the player's seat, and closes the connection. What was last drawn stays as it is. */
  close(): void {
    this.#source.close();
  }

  /** How the client stands with its server. */
  get state(): SceneState {
    if (this.#stage.error) {
      return "closed";
    }
    return this.#stage.current ? "playing" : this.#source.away ? "away" : "connecting";
  }

  /** Why the client has ended for good: a ConnectionError, or in a demo a DemoError. */
  get error(): Error | undefined {
    return this.#stage.error;
  }

  /** The name of the scene that the player is in, or was in when it went away. */
  get room(): string {
    return (this.#stage.current ?? this.#stage.drawn)?.name ?? "";
  }

  /** The time between the scene's ticks when it is not overloaded, or 0 unless the client is playing. */
  get period(): number {
    return this.#stage.current?.period ?? 0;
  }

  /** How many times slower than usual the scene runs, which is 1 unless its server is overloaded. */
  get dilation(): number {
    const view = this.#stage.current;
    return view ? view.dilated / view.period : 1;
  }

  /** The server's tick that is being drawn, with its fraction. */
  get moment(): number {
    return this.#stage.drawn?.frame.moment ?? 0;
  }

  /** Returns the tick that the server has reached just now, for a countdown. The first call starts four pings a second, and it returns undefined until one is answered. */
  serverTick(): number | undefined {
    return this.#source.serverTick();
  }

  /** The latest connection, for its round trip and its stats. A demo has none. */
  get connection(): C {
    return this.#source.connection as C;
  }

  /** The client's totals. */
  get stats(): Readonly<SceneStats> {
    return this.#stage.stats;
  }

  /** Returns the entities of a kind by id, oldest first, as they are to be drawn in this frame. */
  shown<T>(type: EntityType<T>): ReadonlyMap<number, T> {
    return this.#stage.kindOf(type).shown as Map<number, T>;
  }

  /** Returns an entity as it is drawn, if one of that kind is shown with that id. */
  get<T>(type: EntityType<T>, id: EntityId | undefined): T | undefined {
    return this.shown(type).get(Number(id));
  }

  /** Returns an entity after the player's last input if it is predicted, and otherwise as the server last had it. The next input acts on that, so aim by it. */
  latest<T>(type: EntityType<T>, id: EntityId | undefined): T | undefined {
    const entity = this.#stage.drawn?.shown(Number(id));
    return entity?.kind === this.#stage.kindOf(type) ? ((entity.prediction?.state ?? entity.newest?.value) as T) : undefined;
  }

  /** Returns where an entity is drawn in the world, which is its own position plus its parents'. */
  position(id: EntityId): Vec3 | undefined {
    let sum: Vec3 | undefined;
    let entity = this.#stage.drawn?.shown(Number(id));
    for (let depth = 0; entity && depth < maxDepth; depth++) {
      const own: Partial<Vec3> | undefined = entity.kind.type.position?.(entity.value);
      if (own) {
        sum ??= { x: 0, y: 0, z: 0 };
        sum.x += own.x ?? 0;
        sum.y += own.y ?? 0;
        sum.z += own.z ?? 0;
      }
      entity = this.#stage.drawn?.shown(entity.parent);
    }
    return sum;
  }

  /** Returns a reference to an entity, for a message, or null if none of that kind is shown with that id, or the schema has no reference to one. */
  refTo<T>(type: EntityType<T>, id: EntityId): Ref<T> | null {
    return this.get(type, id) ? this.#stage.drawn!.replica.refTo(id) : null;
  }

  /** The id of the entity that the player has controlled longest, of those that are shown, or 0. */
  get controlled(): number {
    return this.#stage.controlled;
  }

  /** Reports whether the player's inputs act on an entity. */
  controls(id: EntityId): boolean {
    return this.#stage.drawn?.controlled.includes(Number(id)) ?? false;
  }

  /** Has `read` called once for each of the server's ticks, and sends what it returns. The player's entities move when the server's word comes back. */
  sendInputs<I>(input: ValueType<I>, read: () => NoInfer<I>): void {
    const known = this.#stage.controls?.type ?? input;
    if (known !== input) {
      throw new TypeError(`a game has one type of input, and here are ${known.name} and ${input.name}`);
    }
    this.#stage.attended = true;
    this.#stage.controls = { type: known, read };
  }

  /**
   * Is `sendInputs`, and also applies each input at once to every entity of a kind that the player controls. `step` must change
   * the entity as the server's OnInput does. When the server disagrees, it is called again for the inputs since: see `replaying`.
   */
  predict<T, I>(type: EntityType<T>, input: ValueType<I>, read: () => NoInfer<I>, step: (entity: T, input: I) => void): void {
    this.sendInputs(input, read);
    this.#stage.kindOf(type).step = step as (entity: unknown, input: unknown) => void;
  }

  /** Says which inputs may lead to a shot. Each carries what the player was drawing, in about 7 bytes; after this, only those do. */
  aimsWhen<I>(_input: ValueType<I>, aims: (input: I) => boolean): void {
    this.#stage.aims = aims as (input: unknown) => boolean;
  }

  /** Whether a step is being called for an input that it has had before. Start sounds and flashes only if it is not. */
  get replaying(): boolean {
    return this.#stage.replaying;
  }

  /** Predicts a spawn, from a step, and returns its id. It is shown at once. If the server's handler of that input spawns one too, that takes over. If not, it leaves. */
  spawn<T>(type: EntityType<T>, fields?: Partial<T>): number {
    if (!this.#stage.spawn) {
      throw new Error("a client may spawn only in the step that it gave to predict");
    }
    return this.#stage.spawn(this.#stage.kindOf(type), type.copy(type.create(fields)));
  }

  /** Says how an entity that the player has spawned moves in a tick, as the server's OnTick moves it. Without this it follows the server's word. */
  predictMotion<T>(type: EntityType<T>, move: (entity: T) => void): void {
    this.#stage.kindOf(type).move = move as (entity: unknown) => void;
  }

  /** Has a kind drawn where it probably is now, and not where it was. It overshoots at each turn. A demo has no need to guess. */
  extrapolate<T>(type: EntityType<T>): void {
    this.#stage.kindOf(type).extrapolated = this.connection !== undefined;
  }

  /** Whether `predict` has effect, from the next snapshot on. Inputs are sent either way. */
  get prediction(): boolean {
    return this.#stage.prediction;
  }

  set prediction(on: boolean) {
    this.#stage.prediction = on;
  }

  /** Whether to draw between snapshots. If not, each frame shows the newest, which is jerky but earlier, as suits a bot. */
  get interpolation(): boolean {
    return this.#stage.interpolation;
  }

  set interpolation(on: boolean) {
    this.#stage.interpolation = on;
  }

  /** Sends a message to the scene that the player is in, with the next frame. With any result but "queued", such as "away", nothing was sent. */
  send<T>(type: MessageType<T>, message: NoInfer<T>): MessageResult {
    return this.#stage.router.send(type, message);
  }

  /** Sends a request, and resolves to its reply. It is rejected with a RequestError, as when the client is away or loses its connection first. */
  call<T, R>(type: RequestType<T, R>, request: NoInfer<T>, options?: CallOptions): Promise<R> {
    this.#stage.attended = true;
    return this.#stage.router.call(type, request, options);
  }

  /** Handles each message of a type, in the frame that draws its tick. By then what the server spawned in that tick is shown. */
  on<T>(type: MessageType<T>, handler: (message: T, event: SceneEvent) => void): () => void {
    const stage = this.#stage;
    stage.attended = true;
    return stage.router.on(type, (message) => stage.guard(handler, message, stage.event));
  }

  /** Hears when an entity of a kind is first shown, or comes back into view. */
  onSpawn<T>(type: EntityType<T>, handler: EntityHandler<T>): () => void {
    return this.#listen(this.#stage.kindOf(type).onSpawn, handler as EntityHandler);
  }

  /** Hears when an entity of a kind is no longer shown, with how it was last drawn. */
  onLeave<T>(type: EntityType<T>, handler: EntityHandler<T>): () => void {
    return this.#listen(this.#stage.kindOf(type).onLeave, handler as EntityHandler);
  }

  /** Hears each time that the player enters a scene, after the last one's entities have left. */
  onRoom(handler: (name: string) => void): () => void {
    return this.#listen(this.#stage.onRoom, handler);
  }

  /** Hears when the connection is lost. The scene then stands still, while the client dials again. */
  onAway(handler: (cause: Error) => void): () => void {
    return this.#listen(this.#stage.onAway, handler);
  }

  /** Hears when the player has its seat again. Every entity then leaves and spawns anew, within one frame. */
  onBack(handler: () => void): () => void {
    return this.#listen(this.#stage.onBack, handler);
  }

  /** Hears when the client has ended for good, with its `error`. */
  onEnd(handler: (cause: Error) => void): () => void {
    return this.#listen(this.#stage.onEnd, handler);
  }

  #listen<H>(handlers: Set<H>, handler: H): () => void {
    this.#stage.attended = true;
    handlers.add(handler);
    return () => void handlers.delete(handler);
  }
}
