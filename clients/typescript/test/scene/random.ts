/** Returns a repeatable source of whole numbers from 0 up to a bound, which is at most 2^32. */
export function seeded(seed: number): (below: number) => number {
  let state = BigInt(seed);
  return (below) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 32n) % below;
  };
}
