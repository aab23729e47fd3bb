// How each thing on the field looks. The field and the legend both draw with these, in metres.
import type { Vec2 } from "gamewire";
import type { Vehicle } from "./gamewire_gen.ts";
import { along } from "./rules.ts";
import type { TracerKind } from "./tracers.ts";
import type { Wall } from "./world.ts";

export type Pen = CanvasRenderingContext2D;

const teamColours = ["#5aa9ff", "#ff9d4d"];
const tracerColours: Record<TracerKind, string> = { flash: "#ffffff", miss: "#8592a6", hit: "#ffe066", repair: "#6ee7a0" };

/** Each class's hull, on a unit circle, pointing along x. */
const hulls = [
  [[1.2, 0], [-0.9, 0.85], [-0.45, 0], [-0.9, -0.85]],
  [[1, 0.45], [0.7, 0.75], [-0.85, 0.75], [-0.85, -0.75], [0.7, -0.75], [1, -0.45]],
  [[1.2, 0], [-0.2, 0.85], [-1, 0], [-0.2, -0.85]],
  [[1.1, 0], [0.4, 0.9], [-0.8, 0.65], [-0.8, -0.65], [0.4, -0.9]],
];

export function drawWall(g: Pen, { min, max }: Wall): void {
  g.fillStyle = "#3b485c";
  g.beginPath();
  g.roundRect(min[0], min[1], max[0] - min[0], max[1] - min[1], 0.8);
  g.fill();
}

/** Draws a vehicle with its turret, or its wreck. */
export function drawVehicle(g: Pen, v: Vehicle, radius: number): void {
  const { x, y } = v.position;
  g.fillStyle = v.health > 0 ? teamColours[v.team] : "#4a525e";
  traceHull(g, v, radius);
  g.fill();
  if (v.health > 0) {
    line(g, v.position, along(v.position, v.turret, 1.5 * radius), "#f2f5f9", 0.7);
    return;
  }
  const arm = 0.6 * radius;
  line(g, { x: x - arm, y: y - arm }, { x: x + arm, y: y + arm }, "#aab4c2", 0.45);
  line(g, { x: x - arm, y: y + arm }, { x: x + arm, y: y - arm }, "#aab4c2", 0.45);
}

export function drawHealth(g: Pen, v: Vehicle, radius: number, share: number): void {
  const left = v.position.x - radius;
  const top = v.position.y - radius - 1.8;
  g.fillStyle = "#ffffff30";
  g.fillRect(left, top, 2 * radius, 0.7);
  g.fillStyle = teamColours[v.team];
  g.fillRect(left, top, 2 * radius * Math.min(share, 1), 0.7);
}

/** Marks where the server has a vehicle. */
export function drawOutline(g: Pen, v: Vehicle, radius: number): void {
  g.strokeStyle = "#c5cedbb0";
  g.lineWidth = 0.3;
  traceHull(g, v, radius);
  g.stroke();
}

export function drawOwnRing(g: Pen, at: Vec2, radius: number): void {
  ring(g, at, radius + 2.8, "#ffffff", []);
}

export function drawSight(g: Pen, at: Vec2, sight: number): void {
  g.fillStyle = "#9cc8ff12";
  ring(g, at, sight, "#9cc8ff40", []);
  g.fill();
}

export function drawRange(g: Pen, at: Vec2, range: number): void {
  ring(g, at, range, "#ffe06670", [1.2, 1.6]);
}

/** Marks what the turret is on. */
export function drawTarget(g: Pen, at: Vec2, radius: number): void {
  for (let corner = 0; corner < 4; corner++) {
    const angle = (corner + 0.5) * (Math.PI / 2);
    line(g, along(at, angle, radius + 1.2), along(at, angle, radius + 3.4), "#ff6b7a", 0.7);
  }
}

export function drawTracer(g: Pen, from: Vec2, to: Vec2, kind: TracerKind): void {
  line(g, from, to, tracerColours[kind], kind === "flash" ? 0.9 : 0.45);
  if (kind === "hit" || kind === "repair") {
    ring(g, to, 1, tracerColours[kind], []);
  }
}

function traceHull(g: Pen, v: Vehicle, radius: number): void {
  const cos = radius * Math.cos(v.heading);
  const sin = radius * Math.sin(v.heading);
  g.beginPath();
  for (const [x, y] of hulls[v.class]) {
    g.lineTo(v.position.x + x * cos - y * sin, v.position.y + x * sin + y * cos);
  }
  g.closePath();
}

function line(g: Pen, from: Vec2, to: Vec2, colour: string, width: number): void {
  g.strokeStyle = colour;
  g.lineWidth = width;
  g.beginPath();
  g.moveTo(from.x, from.y);
  g.lineTo(to.x, to.y);
  g.stroke();
}

function ring(g: Pen, at: Vec2, radius: number, colour: string, dashes: number[]): void {
  g.strokeStyle = colour;
  g.lineWidth = 0.4;
  g.setLineDash(dashes);
  g.beginPath();
  g.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  g.stroke();
  g.setLineDash([]);
}
