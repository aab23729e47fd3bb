package quantize

import "math"

// decimal returns the number that x was written as, if x is a widened float32
// such as 0.01f, and otherwise x. It tries up to nine decimal places and six
// digits, the most that float32 always tells apart.
func decimal(x float64) float64 {
	for unit := 1.0; unit <= 1e9; unit *= 10 {
		if n := round(mul(x, unit)); math.Abs(n) < 1e6 && float64(float32(n/unit)) == x {
			return n / unit
		}
	}
	return x
}
