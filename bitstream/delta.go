package bitstream

import (
	"fmt"
	"math/bits"
)

// WriteDelta writes v as its difference from base, a value that the reader
// also holds. No change takes 1 bit, a change of up to ±31 at most 10, one of
// up to ±8,191 at most 20, and any other at most 76. The difference wraps, so
// every pair of values is allowed.
func (w *Writer) WriteDelta(v, base int64) {
	// After Elias's delta code: the width of the difference, then the
	// difference without its top bit, which the width implies.
	diff := zigzag(v - base)
	width := bits.Len64(diff)
	w.writeGamma(uint64(width + 1))
	if width > 1 {
		w.WriteBits(diff&^(1<<(width-1)), width-1)
	}
}

// ReadDelta reads what [Writer.WriteDelta] wrote against the same base.
// After an error it returns zero.
func (r *Reader) ReadDelta(base int64) int64 {
	start := r.pos
	width := r.readGamma() - 1
	if width > 64 {
		r.failAt(start, fmt.Errorf("%w: delta exceeds 64 bits", ErrRange))
	}
	var diff uint64
	if width > 0 {
		diff = 1<<(width-1) | r.ReadBits(width-1)
	}
	if r.err != nil {
		return 0
	}
	return base + unzigzag(diff)
}

// writeGamma writes v, in 1..127, as k zeros, a one, and the k bits below v's
// top bit.
func (w *Writer) writeGamma(v uint64) {
	k := bits.Len64(v) - 1
	w.WriteBits((v&^(1<<k)<<1|1)<<k, 2*k+1)
}

// readGamma returns 128 for any value above 127.
func (r *Reader) readGamma() int {
	start := r.pos
	k := bits.TrailingZeros64(r.ReadBits(min(7, r.Remaining())) | 1<<7)
	r.pos = start
	if k == 7 {
		r.ReadBits(7) // tells a cut input from seven zeros
		return 128
	}
	return 1<<k | int(r.ReadBits(2*k+1)>>(k+1))
}
