import * as art from "./art.ts";
import { byId, make } from "./dom.ts";
import { type Class, Vehicle } from "./gamewire_gen.ts";
import type { TracerKind } from "./tracers.ts";
import type { World } from "./world.ts";

/** An icon's width and height in metres, and its pixels for each. */
const iconMetres = 12;
const iconScale = 4 * Math.ceil(devicePixelRatio);
const centre = { x: 0, y: 0 };

/** Returns a small picture, drawn around the origin as on the field. */
function icon(draw: (g: art.Pen) => void): HTMLCanvasElement {
  const size = iconMetres * iconScale;
  const canvas = make("canvas", { className: "icon", width: size, height: size, ariaHidden: "true" });
  const g = canvas.getContext("2d")!;
  g.translate(size / 2, size / 2);
  g.scale(iconScale, iconScale);
  draw(g);
  return canvas;
}

function sample(fields: Partial<Vehicle>): Vehicle {
  return Vehicle.create({ health: 1, position: centre, ...fields });
}

export function vehicleIcon(kind: Class): HTMLCanvasElement {
  return icon((g) => art.drawVehicle(g, sample({ class: kind }), 3.8));
}

function tracerIcon(kind: TracerKind): HTMLCanvasElement {
  return icon((g) => art.drawTracer(g, { x: -5, y: 3 }, { x: 4, y: -2.5 }, kind));
}

function entry(picture: HTMLCanvasElement, name: string, about: string, className = ""): HTMLElement {
  return make("li", { className }, picture, make("span", {}, make("b", {}, name), " ", make("span", { className: "about" }, about)));
}

/** Explains each thing on the field, and the medals. */
export function showLegend(world: World): void {
  const ownRing = icon((g) => {
    art.drawVehicle(g, sample({}), 2.4);
    art.drawOwnRing(g, centre, 2.4);
  });
  const health = icon((g) => {
    const enemy = sample({ team: 1, position: { x: 0, y: 1.5 } });
    art.drawVehicle(g, enemy, 3.4);
    art.drawHealth(g, enemy, 3.4, 0.6);
  });
  const outline = entry(icon((g) => art.drawOutline(g, sample({}), 3.8)), "Outline", "its place on the server");
  byId("legend-list", HTMLElement).replaceChildren(
    ...world.classes.map(({ name, about }, kind) => entry(vehicleIcon(kind as Class), name, about, "class")),
    entry(ownRing, "White ring", "you"),
    entry(icon((g) => art.drawSight(g, centre, 5.4)), "Pale disc", "how far you see"),
    entry(icon((g) => art.drawRange(g, centre, 5.4)), "Dashed ring", "how far you shoot"),
    entry(icon((g) => art.drawTarget(g, centre, 2.4)), "Red marks", "your target"),
    entry(health, "Bar", "health"),
    entry(icon((g) => art.drawVehicle(g, sample({ health: 0 }), 3.8)), "Wreck", "back soon"),
    entry(tracerIcon("hit"), "Yellow tracer", "a hit"),
    entry(tracerIcon("miss"), "Grey tracer", "a miss"),
    entry(tracerIcon("repair"), "Green tracer", "a repair"),
    entry(tracerIcon("flash"), "White flash", "your shot, predicted"),
    entry(icon((g) => art.drawWall(g, { min: [-2, -5], max: [2, 5] })), "Wall", "cover"),
    ...(world.local ? [outline] : []),
  );
  byId("medals", HTMLElement).replaceChildren(
    ...world.medals.map(({ name, about }) => make("li", {}, make("span", { className: "medal" }, name), ` ${about}`)),
  );
}
