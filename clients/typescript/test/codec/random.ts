/** Returns a seeded source of whole numbers below its argument. */
export function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Returns a copy of some bytes that is cut short, lengthened, or has a few changed. */
export function damage(data: Uint8Array, random: (below: number) => number): Uint8Array {
  const bytes = [...data];
  for (let edits = 1 + random(3); edits > 0; edits--) {
    bytes.splice(random(bytes.length + 1), random(3), ...Array.from({ length: random(3) }, () => [0xff, random(256)][random(2)]));
  }
  return Uint8Array.from(bytes);
}
