import { type Bits, check, classes } from "./bits.ts";
import { unzigzag } from "./int64.ts";
import type { Column, Kind } from "./layout.ts";
import { isRotation } from "./rotation.ts";
import { type Table, readTable } from "./table.ts";

/** The sizes of the alphabets of runs and of ids. */
export const runSymbols = 152;
export const idSymbols = 69;
/** How many symbols a column has after the classes of its miss. */
export const shortcuts = 4;
/** How many ways a record can relate to its baseline. */
export const modes = 3;

/** What a rule takes its column to be. */
export const numberRole = 0;
export const realRole = 1;
export const angleRole = 2;
export const rotationRole = 3;

/** The features of terms. A turn is followed by those of a rotation's other two parts. */
export const trendFeature = 0;
export const changeFeature = 1;
export const rateFeature = 2;
export const ageFeature = 3;
export const turnFeature = 4;

/** One addend of a prediction. */
export interface Term {
  feature: number;
  column: number;
  weight: number;
}

/** How one column is predicted, and which tables code the miss. */
export interface Rule {
  /** Whether the column is in every row. */
  dense: boolean;
  /** Whether it has a rate or a turn, and so is read after the columns that have none. */
  late: boolean;
  /** Whether it is a position, whose miss tells the time. */
  paces: boolean;
  role: number;
  /** Of an angle. */
  period: number;
  terms: Term[];
  signals: [number, number];
  /** By context, with the general one in place of any that is absent. */
  tables: Table[];
}

/** How rows of one shape are coded. */
export interface Plan {
  noise: number;
  rules: Rule[];
  /** For the list of coded columns, by the number of the last one named. */
  lists: Table[];
}

/** All that the server has taught about coding its world. It never changes. */
export interface Model {
  /** By the op of the run before. */
  runs: Table[];
  ids: Table;
  /** By kind, and within that by mode. */
  plans: Plan[];
}

function absent(count: number): Table[] {
  return Array.from({ length: count });
}

/** Returns the plan that has no terms and no tables. */
export function plainPlan(columns: number): Plan {
  const rule: Rule = { dense: false, late: false, paces: false, role: numberRole, period: 0, terms: [], signals: [0, 0], tables: absent(16) };
  return { noise: 0, rules: Array.from({ length: columns }, () => rule), lists: absent(columns + 1) };
}

/** Returns the model that a client begins with. */
export function plainModel(kinds: readonly Kind[]): Model {
  const plans = kinds.flatMap((kind) => Array.from({ length: modes }, () => plainPlan(kind.open.columns.length)));
  return { runs: absent(8), ids: undefined, plans };
}

/** Reads a model that is described against the one before. */
export function readModel(bits: Bits, kinds: readonly Kind[], before: Model): Model {
  const table = (old: Table, size: number): Table => (bits.flag() ? readTable(bits, size) : old);
  const plan = (old: Plan, columns: readonly Column[]): Plan => ({
    noise: bits.index(32),
    rules: old.rules.map((rule, i) => (bits.flag() ? readRule(bits, columns, i) : rule)),
    lists: old.lists.map((list) => table(list, columns.length + 1)),
  });
  return {
    runs: before.runs.map((old) => table(old, runSymbols)),
    ids: table(before.ids, idSymbols),
    plans: before.plans.map((old, i) => (bits.flag() ? plan(old, kinds[Math.floor(i / modes)].open.columns) : old)),
  };
}

function readRule(bits: Bits, columns: readonly Column[], i: number): Rule {
  const n = columns.length;
  const dense = bits.flag() === 1;
  const role = bits.count(rotationRole);
  const period = role === angleRole ? 1 + bits.count(2 ** 32 - 1) : 0;
  const terms = Array.from({ length: bits.count(7) }, (): Term => ({
    feature: bits.index(7),
    column: bits.index(n),
    weight: unzigzag(bits.small(bits.index(32))) as number,
  }));
  const turns = terms.filter((term) => term.feature >= turnFeature);
  const turnsFit = turns.every((term) => term.column + 3 <= n && isRotation(columns, i - 1 - (term.feature - turnFeature)));
  const roleFits = role === realRole ? columns[i].float : role !== rotationRole || isRotation(columns, i);
  check(turnsFit && roleFits, "a rule does not suit its column");

  const rated = terms.some((term) => term.feature === rateFeature);
  const signals: [number, number] = [bits.index(2 + 2 * n), bits.index(2 + 2 * n)];
  const size = classes(columns[i].width) + shortcuts;
  const general = readTable(bits, size);
  const tables = absent(16).map(() => readTable(bits, size) ?? general);
  return { dense, late: rated || turns.length > 0, paces: rated && role === numberRole, role, period, terms, signals, tables };
}
