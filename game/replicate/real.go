package replicate

import (
	"math"
	"math/bits"
)

// A Float's bit pattern is a poor thing to predict from: its steps double at each power
// of two, and it leaps at zero. So a rule may work on values in units of 2^-20 instead.
const realShift = 20

// maxReal bounds the values that have such a form. NaN and all beyond count as zero.
const maxReal = 1 << 31

// toReal returns the value of a Float's number, rounded toward zero.
func toReal(n uint64) int64 {
	if n>>32 != 0 {
		return int64(n-wholeZero) << realShift
	}
	if v := float64(math.Float32frombits(uint32(n))); math.Abs(v) < maxReal {
		return int64(v * (1 << realShift))
	}
	return 0
}

// fromReal returns the number of the float32 that is nearest to a value on the side of zero.
func (c *column) fromReal(v int64) uint64 {
	const precision = 24       // of a float32, in bits
	size := uint64(max(v, -v)) // of the lowest int64 too
	excess := max(bits.Len64(size)-precision, 0)
	f := float32(size>>excess<<excess) / (1 << realShift)
	if v < 0 {
		f = -f
	}
	return c.number(uint64(math.Float32bits(f)))
}

// realValue is value for a rule that works on values.
func (t *term) realValue(s *shape, b *basis, row []uint64) int64 {
	i := t.column
	switch {
	case t.feature == featureAge || !s.columns[i].float:
		return t.value(s, b, row) << realShift
	case t.feature == featureTrend:
		return (toReal(b.base[i]) - toReal(b.older[i])) * b.age / b.gap
	case t.feature == featureChange:
		return toReal(row[i]) - toReal(b.base[i])
	}
	return b.realRate(row, i)
}

func (b *basis) realRate(row []uint64, i int) int64 {
	return (toReal(row[i]) + toReal(b.base[i])) * b.elapsed >> elapsedShift
}
