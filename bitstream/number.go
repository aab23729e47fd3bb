package bitstream

import (
	"fmt"
	"math"
	"math/bits"
)

// RangeBits returns the width of a field in lo..hi: the fewest bits that hold
// hi-lo. A range of one value takes none.
func RangeBits(lo, hi int64) int {
	return bits.Len64(uint64(hi - lo))
}

// WriteRange writes v-lo in [RangeBits] bits. It is an error if v is outside
// lo..hi, which includes both ends.
func (w *Writer) WriteRange(v, lo, hi int64) {
	if v < lo || v > hi {
		w.Fail(errOutside(v, lo, hi))
		return
	}
	w.WriteBits(uint64(v-lo), RangeBits(lo, hi))
}

// ReadRange reads what [Writer.WriteRange] wrote. A value above hi is an
// error. After any error it returns lo.
func (r *Reader) ReadRange(lo, hi int64) int64 {
	if lo > hi {
		r.Fail(errEmptyRange(lo, hi))
		return lo
	}
	start := r.pos
	n := RangeBits(lo, hi)
	offset := r.Peek(0) & (1<<uint(n) - 1)
	if n > PeekBits || !r.Skip(n) {
		offset = r.readChecked(n)
	}
	if offset > uint64(hi-lo) {
		r.failAt(start, fmt.Errorf("%w: %d+%d is outside %d..%d; check that both sides use the same range",
			ErrRange, lo, offset, lo, hi))
		return lo
	}
	return lo + int64(offset)
}

// WriteSigned writes v in n bits of two's complement. It is an error if n is
// outside 0..64 or v does not fit.
func (w *Writer) WriteSigned(v int64, n int) {
	field := uint64(v) & (1<<uint(n) - 1)
	if uint(n) < 64 && signExtend(field, n) != v {
		w.Fail(fmt.Errorf("%w: %d does not fit in %d signed bits; clamp it or widen the field", ErrRange, v, n))
		return
	}
	w.WriteBits(field, n)
}

// ReadSigned reads what [Writer.WriteSigned] wrote.
func (r *Reader) ReadSigned(n int) int64 {
	return signExtend(r.ReadBits(n), n)
}

func signExtend(field uint64, n int) int64 {
	spare := uint(64 - n)
	return int64(field<<spare) >> spare
}

// WriteFloat32 writes the 32 IEEE 754 bits of v, so that every value comes
// back exactly, -0 and NaN included.
func (w *Writer) WriteFloat32(v float32) {
	w.WriteBits(uint64(math.Float32bits(v)), 32)
}

// ReadFloat32 reads what [Writer.WriteFloat32] wrote. A peer can send NaN or
// an infinity this way; package quantize has codecs that cannot carry them.
func (r *Reader) ReadFloat32() float32 {
	return math.Float32frombits(uint32(r.ReadBits(32)))
}

// WriteFloat64 writes the 64 IEEE 754 bits of v.
func (w *Writer) WriteFloat64(v float64) {
	w.WriteBits(math.Float64bits(v), 64)
}

// ReadFloat64 reads what [Writer.WriteFloat64] wrote.
func (r *Reader) ReadFloat64() float64 {
	return math.Float64frombits(r.ReadBits(64))
}
