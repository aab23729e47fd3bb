import * as art from "./art.ts";
import type { Game } from "./game.ts";
import type { Vehicle } from "./gamewire_gen.ts";
import { rangeOf } from "./rules.ts";
import { type Tracer, tracerLife } from "./tracers.ts";

/** A canvas narrower than this, in CSS pixels, zooms in to so many for a metre, and follows the player. */
const narrowCanvas = 480;
const narrowScale = 3;

/** One side's idea of a battle. */
export interface Picture {
  vehicles: ReadonlyMap<number, Vehicle>;
  tracers: readonly Tracer[];
  outlines?: readonly Vehicle[];
  target?: Vehicle;
}

/** Draws a battle on a canvas, and says in its label where the player is. */
export function drawField(canvas: HTMLCanvasElement, game: Game, picture: Picture, now: number): void {
  const { world, tuning } = game;
  const me = picture.vehicles.get(game.client.controlled);
  const g = prepare(canvas, game, me);
  const radius = (v: Vehicle): number => world.classes[v.class].radius;
  if (me && me.health > 0 && tuning) {
    const figures = tuning.classes[me.class];
    art.drawSight(g, me.position, figures.sight * world.gear[me.gear].sight);
    art.drawRange(g, me.position, rangeOf(world, figures, me));
  }
  world.walls.forEach((wall) => art.drawWall(g, wall));
  picture.outlines?.forEach((v) => art.drawOutline(g, v, radius(v)));
  for (const v of picture.vehicles.values()) {
    art.drawVehicle(g, v, radius(v));
    if (v.health > 0 && tuning) {
      art.drawHealth(g, v, radius(v), v.health / tuning.classes[v.class].health);
    }
  }
  drawNames(g, game, picture);
  if (picture.target) {
    art.drawTarget(g, picture.target.position, radius(picture.target));
  }
  if (me) {
    art.drawOwnRing(g, me.position, radius(me));
    canvas.ariaLabel = `You are ${me.position.x.toFixed(0)} m from the left and ${me.position.y.toFixed(0)} m from the top`;
  }
  for (const { from, to, kind, at } of picture.tracers) {
    g.globalAlpha = Math.min(1 - (now - at) / tracerLife, 1);
    art.drawTracer(g, from, to, kind);
  }
}

/** Clears a canvas, and returns its context in metres. The field covers it, and what does not fit is cut off furthest from the player. */
function prepare(canvas: HTMLCanvasElement, { world }: Game, me: Vehicle | undefined): art.Pen {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  const leastScale = canvas.clientWidth < narrowCanvas ? narrowScale * devicePixelRatio : 0;
  const scale = Math.max(width / world.width, height / world.height, leastScale);
  const offset = (centre: number, seen: number, whole: number): number => Math.max(Math.min(seen / 2 - centre * scale, 0), seen - whole * scale);
  const g = canvas.getContext("2d")!;
  g.reset();
  g.translate(offset(me?.position.x ?? 0, width, world.width), offset(me?.position.y ?? 0, height, world.height));
  g.scale(scale, scale);
  drawGrid(g, world.width, world.height);
  return g;
}

/** Shows motion where the picture follows the player over open ground. */
function drawGrid(g: art.Pen, width: number, height: number): void {
  const spacing = 20;
  g.fillStyle = "#ffffff0a";
  for (let x = spacing; x < width; x += spacing) {
    g.fillRect(x, 0, 0.3, height);
  }
  for (let y = spacing; y < height; y += spacing) {
    g.fillRect(0, y, width, 0.3);
  }
}

/** Names the other people, so that two tabs can find each other among the bots. */
function drawNames(g: art.Pen, game: Game, { vehicles }: Picture): void {
  g.font = "4px system-ui, sans-serif";
  g.textAlign = "center";
  g.fillStyle = "#e6ebf2";
  for (const { name, vehicle } of game.board?.scores ?? []) {
    const at = vehicles.get(vehicle)?.position;
    if (at && name !== game.name && !name.startsWith("bot ")) {
      g.fillText(name, at.x, at.y + 8);
    }
  }
}
