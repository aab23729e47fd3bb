package quantize

import "math"

const (
	// maxDigits bounds a decimal's digits, as a whole number. float32 holds
	// about seven, so a longer decimal would match by chance.
	maxDigits = 1e7
	// maxPower is the largest power of ten that a float64 holds exactly.
	maxPower = 1e22
	// maxPerUnit bounds the n of 1/n. Beyond it most float32s are close to some 1/n.
	maxPerUnit = 1e6
	// lowBits is the lower half of a float32's significand. A number that
	// leaves it clear, such as 360/65536, was not rounded.
	lowBits = 1<<12 - 1
	// maxShift is how far, in steps, an end may lie from its level and still
	// keep its code.
	maxShift = 0.25
)

// A ladder is the three numbers that place a Float's levels.
type ladder struct{ lo, hi, step float64 }

// intended returns the ladder that l was before its numbers passed through
// float32, or l if nothing shows that they did. It shows if the step changes,
// zero becomes a level, or the range is then a whole number of steps. But if
// either was whole only as given, the ends were computed from the step as it is.
func (l ladder) intended() ladder {
	m := ladder{unrounded(l.lo), unrounded(l.hi), unrounded(l.step)}
	zeroWas, zeroIs := l.whole(l.lo), m.whole(m.lo)
	rangeWas, rangeIs := l.whole(l.hi-l.lo), m.whole(m.hi-m.lo)
	spoiled := zeroWas && !zeroIs || rangeWas && !rangeIs
	shown := m.step != l.step || zeroIs != zeroWas || rangeIs
	if spoiled || !shown || l.shift(m) > mul(m.step, maxShift) {
		return l
	}
	return m
}

// whole reports whether a length is a whole number of steps.
func (l ladder) whole(length float64) bool {
	return math.Abs(mul(round(length/l.step), l.step)-length) <= l.noise()
}

// shift returns how far an end of l is from that of m, at most.
func (l ladder) shift(m ladder) float64 {
	return max(math.Abs(l.lo-m.lo), math.Abs(l.hi-m.hi))
}

func (l ladder) magnitude() float64 {
	return max(math.Abs(l.lo), math.Abs(l.hi))
}

// noise returns the error that float64's rounding can explain.
func (l ladder) noise() float64 {
	return mul(l.magnitude(), floatNoise)
}

// unrounded returns the 1/n or the short decimal of which x is the float32, or
// x if there is none.
func unrounded(x float64) float64 {
	narrow := float32(x)
	if float64(narrow) != x || math.Float32bits(narrow)&lowBits == 0 {
		return x
	}
	if n := round(1 / x); n != 0 && math.Abs(n) < maxPerUnit && float32(1/n) == narrow {
		return 1 / n
	}
	for power := 1.0; power <= maxPower; power = mul(power, 10) {
		digits := round(mul(x, power))
		if math.Abs(digits) < maxDigits && float32(digits/power) == narrow {
			return digits / power
		}
	}
	return x
}
