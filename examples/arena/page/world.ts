import type { Figures, Gear } from "./gamewire_gen.ts";

/** What stays the same for one run of the server, from GET /world. Lengths are in metres. */
export interface World {
  /** Whether this browser is on the server's machine, and may see the truth and change the figures. */
  local: boolean;
  width: number;
  height: number;
  walls: Wall[];
  periodMs: number;
  /** How long before its end a battle stops taking players. */
  lastCallSeconds: number;
  /** In code points. */
  chatLength: number;
  leavingCost: number;
  /** These three are indexed by Class, Gear and Quest. */
  classes: { name: string; about: string; radius: number; lobs: boolean }[];
  gear: GearSpec[];
  quests: { about: string; goal: number; reward: Gear }[];
  medals: { flag: number; name: string; about: string }[];
  figures: FigureSpec[];
}

export interface Wall {
  min: [number, number];
  max: [number, number];
}

/** A piece of equipment, and the factors by which it changes a vehicle's figures. */
export interface GearSpec {
  name: string;
  about: string;
  speed: number;
  reload: number;
  sight: number;
  range: number;
}

/** A figure that can be tuned. Its defaults are indexed by Class. */
export interface FigureSpec {
  name: keyof Figures;
  unit: string;
  min: number;
  max: number;
  defaults: number[];
}

export const teamNames = ["Blue", "Orange"];
