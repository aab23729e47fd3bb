package replicate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// A column is a field as the coder sees it: a number that wraps at some width.
// That is the code itself, except that a Float's whole values are moved above
// all bit patterns, where neighbours differ by one.
type column struct {
	field   int   // index in the kind
	classes int   // of its numbers
	unused  uint8 // 64 less its width
	float   bool
	levels  uint64 // its Field's, which only a World knows
}

const (
	wholeZero = 3 << 31 // the number of a Float's 0
	maxWhole  = 1 << 24
)

func newColumn(field int, f Field) column {
	width := f.Bits
	if f.Float {
		width = 33
	}
	return column{field, classes(width), uint8(64 - width), f.Float, f.Levels}
}

func (c *column) width() int { return 64 - int(c.unused) }

func (c *column) number(code uint64) uint64 {
	if c.float {
		v := math.Float32frombits(uint32(code))
		if v >= -maxWhole && v <= maxWhole && math.Float32bits(float32(int32(v))) == uint32(code) {
			return uint64(wholeZero + int64(v))
		}
	}
	return code
}

// valid reports whether a number of the column's width stands for a code.
func (c *column) valid(n uint64) bool {
	return !c.float || n>>32 == 0 || n-(wholeZero-maxWhole) <= 2*maxWhole
}

func (c *column) code(n uint64) uint64 {
	if c.float && n>>32 != 0 {
		return uint64(math.Float32bits(float32(int64(n - wholeZero))))
	}
	return n
}

func (c *column) wrap(n uint64) uint64 { return n << (c.unused & 63) >> (c.unused & 63) }

// diff returns the shortest way from b to a.
func (c *column) diff(a, b uint64) int64 { return int64((a-b)<<(c.unused&63)) >> (c.unused & 63) }

func (c *column) distance(a, b uint64) uint8 { return lengthOf(c.diff(a, b)) }

// lengthOf returns the length in bits of a difference's zigzag form.
func lengthOf(d int64) uint8 { return uint8(bits.Len64(zigzag(d))) }

func zigzag(d int64) uint64   { return uint64(d<<1 ^ d>>63) }
func unzigzag(z uint64) int64 { return int64(z>>1 ^ -(z & 1)) }

// An unsigned number travels as a class, which is entropy coded, and then the
// bits that place it within the class. Numbers below 8 have a class each, and
// the others one for each length.
const exactClasses = 8

// classes returns how many classes the numbers of some width have.
func classes(width int) int {
	if width < 3 {
		return 1 << width
	}
	return width + 5
}

func classOf(v uint64) int {
	if v < exactClasses {
		return int(v)
	}
	return bits.Len64(v) + 4
}

// extraBits returns how many bits follow a class.
func extraBits(class int) int {
	if class < exactClasses {
		return 0
	}
	return class - 5
}

func writeExtra(w *buffer, v uint64) {
	if v >= exactClasses {
		n := bits.Len64(v) - 1
		w.write(v-1<<n, n)
	}
}

func readExtra(r *bitstream.Reader, class int) uint64 {
	if class < exactClasses {
		return uint64(class)
	}
	return 1<<extraBits(class) | r.ReadBits(extraBits(class))
}

// writeGamma writes v, at least 1, in Elias's gamma code: a 0 for each bit
// below its leading 1, then a 1, then those bits.
func writeGamma(w *buffer, v uint64) {
	n := bits.Len64(v) - 1
	w.write(1<<n, n+1)
	w.write(v-1<<n, n)
}

func gammaBits(v uint64) int { return 2*bits.Len64(v) - 1 }

func readGamma(r *bitstream.Reader) uint64 {
	for n := 0; n < 64 && r.Err() == nil; n++ {
		if r.ReadBool() {
			return 1<<n | r.ReadBits(n)
		}
	}
	r.Fail(bitstream.ErrRange)
	return 1
}

// writeCount writes a number that is likely to be small.
func writeCount(w *buffer, n int) { writeGamma(w, uint64(n)+1) }

// readCount fails, and returns 0, if the number exceeds most.
func readCount(r *bitstream.Reader, most int) int {
	n := readGamma(r) - 1
	if most < 0 || n > uint64(most) {
		r.Fail(bitstream.ErrRange)
		return 0
	}
	return int(n)
}

// writeIndex writes one of n choices in the fewest bits that hold them all.
func writeIndex(w *buffer, i, n int) { w.write(uint64(i), indexBits(n)) }

func readIndex(r *bitstream.Reader, n int) int { return int(r.ReadRange(0, int64(n-1))) }

func indexBits(n int) int { return bits.Len(uint(n - 1)) }

// resize returns a slice of n elements whose values are left over.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}

// reserve returns s with a capacity of at least n.
func reserve[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0)) }
