import { type Bits, check, classes } from "./bits.ts";
import { fromReal, isFloatNumber, realOne, toReal } from "./floats.ts";
import { type Int, add, bitLength, cut, diff, divide, multiply, powers, shift, subtract, unzigzag, zigzagLength } from "./int64.ts";
import type { Column, Shape } from "./layout.ts";
import { type Plan, type Rule, type Term } from "./model.ts";
import { ageFeature, angleRole, changeFeature, realRole, rotationRole, shortcuts, trendFeature, turnFeature } from "./model.ts";
import { reframe, turn } from "./rotation.ts";
import { readSymbol } from "./table.ts";

/** A number for each of a shape's columns. Once it is read it never changes, so versions may share it. */
export type Row = readonly Int[];

const elapsedShift = 12;
const maxPacedStep = 2 ** 24;
const maxHalfAngle = 2 * realOne;

/** Reads rows, as "Rows" in docs/replication-format.md has them. Its fields are scratch for one row. */
export class RowReader {
  readonly #signals = [0, 0];
  readonly #coded: boolean[] = [];
  readonly #halfAngles = [0, 0, 0];
  #columns: readonly Column[] = [];
  #defaults: Row = [];
  #row: Int[] = [];
  #base: Row = [];
  #older: Row = [];
  #age = 1;
  #gap = 1;
  #elapsed: Int = 0;
  #evidence: Int = 0;

  /** Reads a row against a basis. */
  read(bits: Bits, shape: Shape, plan: Plan, base: Row, older = base, age = 1, gap = 1): Row {
    const n = base.length;
    this.#columns = shape.columns;
    this.#defaults = shape.defaults;
    this.#row = base.slice();
    this.#base = base;
    this.#older = older;
    this.#age = age;
    this.#gap = gap;
    this.#elapsed = age << elapsedShift;
    this.#evidence = 0;
    this.#signals[1] = 2 * bitLength(age);

    const coded = this.#coded;
    let listed = false;
    for (let i = 0; i < n; i++) {
      this.#measure(i);
      this.#signals[3 + 2 * i] = 0;
      coded[i] = plan.rules[i].dense || base[i] !== older[i];
      listed ||= !coded[i];
    }
    for (let after = 0; listed; ) {
      const step = readSymbol(bits, plan.lists[after], n + 1);
      after += step;
      check(after <= n, "a row names a column that it lacks");
      listed = step > 0;
      if (listed) {
        coded[after - 1] = true;
      }
    }
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < n; i++) {
        if (coded[i] && plan.rules[i].late === (pass === 1)) {
          this.#readValue(bits, plan, i);
        }
      }
    }
    return this.#row;
  }

  /** Sets the signal of how far a column moved before its base. */
  #measure(i: number): void {
    const base = this.#base[i];
    const older = this.#older[i];
    this.#signals[2 + 2 * i] = base === older ? 0 : zigzagLength(diff(base, older, this.#columns[i].width));
  }

  #readValue(bits: Bits, plan: Plan, i: number): void {
    const rule = plan.rules[i];
    const { width, float } = this.#columns[i];
    const signals = this.#signals;
    const predicted = this.#predict(rule, i);
    const context = Math.min(Math.floor((signals[rule.signals[0]] + signals[rule.signals[1]] + 2) / 3), 15);
    const k = classes(width);
    const symbol = readSymbol(bits, rule.tables[context], k + shortcuts);
    let value: Int;
    if (symbol < k) {
      value = add(predicted, unzigzag(bits.number(symbol)));
      value = rule.role === angleRole ? modulo(value, rule.period) : value;
    } else if (symbol === k) {
      value = this.#base[i];
    } else if (symbol === k + 1) {
      value = this.#defaults[i];
    } else if (symbol === k + 2) {
      value = this.#older[i];
    } else {
      value = add(this.#defaults[i], unzigzag(bits.number(bits.index(k))));
    }
    value = cut(value, width);
    check(!float || isFloatNumber(value as number), "a number stands for no float");
    this.#row[i] = value;

    const miss = rule.role === angleRole ? fold(subtract(value, predicted), rule.period) : diff(value, predicted, width);
    signals[3 + 2 * i] = zigzagLength(miss);
    if (rule.role === rotationRole) {
      this.#base = reframe(this.#columns, this.#base, i, value as number);
      this.#older = reframe(this.#columns, this.#older, i, value as number);
      for (let part = 1; part <= 3; part++) {
        this.#measure(i + part);
      }
    } else if (plan.noise > 0 && rule.paces) {
      this.#pace(Number(diff(predicted, this.#base[i], width)), Number(miss), plan.noise);
    }
  }

  #predict(rule: Rule, i: number): Int {
    let sum: Int = 1 << 15;
    for (const term of rule.terms) {
      const addend = term.feature >= turnFeature ? multiply(this.#turn(term, i), 1 << 16) : multiply(term.weight, this.#feature(rule, term, i));
      sum = add(sum, addend);
    }
    const step = shift(sum, 16) as number;
    const base = this.#base[i];
    return rule.role === realRole && step !== 0 ? fromReal(toReal(base as number) + step) : add(base, step);
  }

  #feature(rule: Rule, { feature, column: j }: Term, i: number): Int {
    const real = rule.role === realRole && this.#columns[j].float && feature !== ageFeature;
    let value: Int = this.#age;
    if (feature === trendFeature) {
      const folds = rule.role === angleRole && j === i;
      const way = folds ? fold(subtract(this.#base[j], this.#older[j]), rule.period) : this.#way(this.#base, this.#older, j, real);
      value = divide(multiply(way, this.#age), this.#gap);
    } else if (feature === changeFeature) {
      value = this.#way(this.#row, this.#base, j, real);
    } else if (feature !== ageFeature) {
      value = this.#rate(j, real);
    }
    return rule.role === realRole && !real ? multiply(value, realOne) : value;
  }

  /** Returns one row less another in a column: by their floats' values if `real`, and otherwise by their numbers. */
  #way(to: Row, from: Row, j: number, real: boolean): Int {
    return real ? toReal(to[j] as number) - toReal(from[j] as number) : diff(to[j], from[j], this.#columns[j].width);
  }

  /** Returns twice the distance that a column has covered since the baseline, if it is a velocity. */
  #rate(j: number, real: boolean): Int {
    const now = this.#row[j];
    const base = this.#base[j];
    const sum = real ? toReal(now as number) + toReal(base as number) : subtract(add(now, base), multiply(2, this.#defaults[j]));
    return shift(multiply(sum, this.#elapsed), elapsedShift);
  }

  #turn({ feature, column, weight }: Term, i: number): number {
    for (let axis = 0; axis < 3; axis++) {
      const rate = this.#rate(column + axis, this.#columns[column + axis].float);
      const half = shift(multiply(weight, rate), 16) as number;
      this.#halfAngles[axis] = Math.min(Math.max(half, -maxHalfAngle), maxHalfAngle);
    }
    const part = feature - turnFeature;
    const first = i - 1 - part;
    return turn(this.#columns, this.#base, first, this.#row[first] as number, part, this.#halfAngles);
  }

  /** Corrects the time since the baseline, from how far a position was to move and how far that missed. */
  #pace(step: number, miss: number, noise: number): void {
    const size = Math.abs(step);
    if (size > 0 && size < maxPacedStep && Math.abs(miss) <= size / 2) {
      this.#evidence = add(this.#evidence, step * step);
      const stretch = divide(multiply(step * miss, 1 << elapsedShift), add(this.#evidence, powers[noise]));
      this.#elapsed = add(this.#elapsed, shift(multiply(this.#elapsed, stretch), elapsedShift));
    }
  }
}

function modulo(value: Int, period: number): number {
  const rest = typeof value === "number" ? value % period : Number(value % BigInt(period));
  return rest < 0 ? rest + period : rest;
}

/** Returns the shorter way round that comes to the same as d. */
function fold(d: Int, period: number): number {
  const half = Math.floor(period / 2);
  return modulo(add(d, half), period) - half;
}
