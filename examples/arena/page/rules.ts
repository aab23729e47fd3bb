// The part of ../rules that a client needs: driving, to predict its own vehicle, and lines of fire, to aim.
import type { Vec2 } from "gamewire";
import type { Figures, Input, Vehicle } from "./gamewire_gen.ts";
import type { Wall, World } from "./world.ts";

/** The most that a vehicle's speed changes in a tick, in metres a second. */
const acceleration = 1;
/** Its speed in reverse, as a share of its speed forwards. */
const reverse = 0.4;

/** Applies one tick's input to a vehicle, and reports whether it has fired. It must match rules.Drive to the bit. */
export function drive(world: World, figures: Figures, v: Vehicle, input: Input): boolean {
  if (v.health === 0) {
    return false;
  }
  const gear = world.gear[v.gear];
  const { radius } = world.classes[v.class];
  const seconds = world.periodMs / 1000;
  const want = Math.max(input.throttle, -reverse) * (figures.speed * gear.speed);
  const speed = v.speed + Math.min(Math.max(want - v.speed, -acceleration), acceleration);
  const heading = v.heading + input.steer * figures.turn * ((Math.PI / 180) * seconds);

  // One axis at a time, so that it slides along a wall.
  const x = v.position.x + Math.cos(heading) * speed * seconds;
  const y = v.position.y + Math.sin(heading) * speed * seconds;
  if (fits(world, x, v.position.y, radius)) {
    v.position.x = Math.fround(x);
  }
  if (fits(world, v.position.x, y, radius)) {
    v.position.y = Math.fround(y);
  }
  v.speed = Math.fround(speed);
  v.heading = Math.fround(heading);
  v.turret = input.aim;

  v.reload = Math.max(v.reload - 1, 0);
  const fired = input.fire && v.reload === 0;
  if (fired) {
    v.reload = reloadTicks(world, figures, v);
    v.shots = (v.shots + 1) & 0xff;
  }
  return fired;
}

export function reloadTicks(world: World, figures: Figures, v: Vehicle): number {
  return Math.ceil(figures.reload * world.gear[v.gear].reload);
}

export function rangeOf(world: World, figures: Figures, v: Vehicle): number {
  return figures.range * world.gear[v.gear].range;
}

/** Returns the nearest of some vehicles that a shot would reach and affect. `classes` has the figures of each class. */
export function pickTarget(world: World, classes: readonly Figures[], me: Vehicle, others: readonly Vehicle[]): Vehicle | undefined {
  const figures = classes[me.class];
  let nearest = rangeOf(world, figures, me);
  let target: Vehicle | undefined;
  for (const other of others) {
    const repairable = figures.repair > 0 && other.health < classes[other.class].health;
    const affected = other.health > 0 && (other.team !== me.team || repairable);
    const distance = Math.hypot(other.position.x - me.position.x, other.position.y - me.position.y);
    if (affected && distance < nearest && inLineOfFire(world, me, other.position)) {
      nearest = distance;
      target = other;
    }
  }
  return target;
}

export function bearing(from: Vec2, to: Vec2): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

export function along(from: Vec2, angle: number, distance: number): Vec2 {
  return { x: from.x + Math.cos(angle) * distance, y: from.y + Math.sin(angle) * distance };
}

function fits(world: World, x: number, y: number, radius: number): boolean {
  const inWall = world.walls.some(({ min, max }) => x > min[0] - radius && x < max[0] + radius && y > min[1] - radius && y < max[1] + radius);
  return !inWall && x >= radius && x <= world.width - radius && y >= radius && y <= world.height - radius;
}

function inLineOfFire(world: World, shooter: Vehicle, to: Vec2): boolean {
  return world.classes[shooter.class].lobs || !world.walls.some((wall) => crosses(wall, shooter.position, to));
}

/** The slab test of a segment against a box. */
function crosses({ min, max }: Wall, a: Vec2, b: Vec2): boolean {
  let enter = 0;
  let leave = 1;
  for (const [axis, from, to] of [[0, a.x, b.x], [1, a.y, b.y]]) {
    if (Math.max(from, to) < min[axis] || Math.min(from, to) > max[axis]) {
      return false;
    }
    if (from !== to) {
      const near = (min[axis] - from) / (to - from);
      const far = (max[axis] - from) / (to - from);
      enter = Math.max(enter, Math.min(near, far));
      leave = Math.min(leave, Math.max(near, far));
    }
  }
  return enter <= leave;
}
