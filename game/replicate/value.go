package replicate

import (
	"math"
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
)

// Whole floats of up to this many bits, with the sign, can go as integers.
const wholeBits = 16

// writeChange writes a code that differs from base.
func (f *Field) writeChange(w *bitstream.Writer, code, base uint64) {
	if from, ok := f.whole(base); ok {
		to, ok := f.whole(code)
		if w.WriteBool(ok); ok {
			writeDifference(w, to-from, wholeBits)
			return
		}
	}
	writeDifference(w, code-base, f.Bits)
}

func (f *Field) readChange(r *bitstream.Reader, base uint64) uint64 {
	if from, ok := f.whole(base); ok && r.ReadBool() {
		return uint64(math.Float32bits(float32(int16(from + readDifference(r, wholeBits)))))
	}
	return (base + readDifference(r, f.Bits)) & f.mask()
}

// whole returns the int16 that a Float field's code stands for, if there is one.
func (f *Field) whole(code uint64) (uint64, bool) {
	v := math.Float32frombits(uint32(code))
	if !f.Float || !(v >= math.MinInt16 && v <= math.MaxInt16) {
		return 0, false
	}
	return uint64(int16(v)), math.Float32bits(float32(int16(v))) == uint32(code)
}

// writeDifference writes d, a signed number of the given width and not zero, as
// the length of its zigzag form and then all of that but the leading 1.
func writeDifference(w *bitstream.Writer, d uint64, width int) {
	signed := int64(d<<(64-width)) >> (64 - width)
	zigzag := uint64(signed<<1 ^ signed>>63)
	n := bits.Len64(zigzag) - 1
	w.WriteRange(int64(n), 0, int64(width-1))
	w.WriteBits(zigzag-1<<n, n)
}

func readDifference(r *bitstream.Reader, width int) uint64 {
	n := int(r.ReadRange(0, int64(width-1)))
	zigzag := 1<<n | r.ReadBits(n)
	return zigzag>>1 ^ -(zigzag & 1)
}

// writeGamma writes v, at least 1, in Elias's gamma code: a 0 for each bit
// below its leading 1, then a 1, then those bits.
func writeGamma(w *bitstream.Writer, v uint64) {
	n := bits.Len64(v) - 1
	w.WriteBits(1<<n, n+1)
	w.WriteBits(v-1<<n, n)
}

func gammaBits(v int) int { return 2*bits.Len(uint(v)) - 1 }

func readGamma(r *bitstream.Reader) uint64 {
	for n := 0; n < 64 && r.Err() == nil; n++ {
		if r.ReadBool() {
			return 1<<n | r.ReadBits(n)
		}
	}
	r.Fail(bitstream.ErrRange)
	return 1
}
