package quantize

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	minRotationBits = 4
	maxRotationBits = 20 // float32 cannot hold finer steps

	// tieMargin is how much larger a part must be than an earlier one to count
	// as the largest. It lets quarter turns, whose two parts are equal but for
	// rounding, share one exact code.
	tieMargin = 1 + 0x1p-22
	// tieSteps is how far the omitted part must clear the others, once they are
	// rounded, to prove that none was within tieMargin of it. That margin is at
	// most 1/8 of a step, and rounding lowers a sent part by at most 1/2 and so
	// lifts the omitted one by at most 3/2.
	tieSteps = 3
)

// A Rotation is a codec for quaternions in x, y, z, w order. It sends the
// three smallest parts and derives the largest from unit length.
// The identity, and quarter and half turns about an axis, come back exactly.
// It is safe for concurrent use.
//
// q and -q are one rotation and have one code. The largest part decodes as
// positive, so successive values may differ in sign: interpolate along the
// shorter arc.
type Rotation struct {
	bits   int     // of each part
	zero   int64   // the code of 0; ±1/√2 are as many steps away
	square int64   // of unit length, in steps
	middle uint64  // the field whose parts are all zero
	scale  float64 // steps per unit
	step   float64
}

// A RotationCode is an encoded rotation. Codes can be compared with ==.
type RotationCode struct {
	// Largest is the index, 0 to 3, of the part that is left out.
	Largest uint8
	// Parts are the others, in order, each from 0 to 2^bits-2.
	// The middle of that range stands for zero.
	Parts [3]uint32
}

// NewRotation returns a codec that spends the given bits, 4 to 20, on each of
// three parts. At 10 bits a rotation takes 32 and is at most 0.28° off.
func NewRotation(bits int) (*Rotation, error) {
	if bits < minRotationBits || bits > maxRotationBits {
		return nil, fmt.Errorf("quantize: a rotation takes %d to %d bits a part, not %d", minRotationBits, maxRotationBits, bits)
	}
	zero := int64(1)<<(bits-1) - 1
	c := &Rotation{bits: bits, zero: zero, square: 2 * zero * zero}
	c.middle = uint64(zero|zero<<bits|zero<<(2*bits)) << 2
	c.scale = math.Sqrt(float64(c.square))
	c.step = 1 / c.scale
	return c, nil
}

// MustRotation is like [NewRotation] but panics on error.
func MustRotation(bits int) *Rotation {
	return must(NewRotation(bits))
}

// Bits returns the size of a code: two bits and three parts.
func (c *Rotation) Bits() int {
	return 2 + 3*c.bits
}

// MaxError returns the largest angle, in radians, between a rotation and its
// decoded form.
func (c *Rotation) MaxError() float64 {
	// At worst the three parts are each half a step off, and the derived one
	// three halves: √3 steps in all. A rotation turns by twice its quaternion's
	// angle. The other terms cover the sphere's curve and float32.
	steps := mul(math.Sqrt(3), c.step) + mul(c.step, c.step)
	return mul(2, steps+4*float32Error)
}

// Encode returns the code of q, which need not have unit length. If q is all
// zero, or has a NaN or infinite part, it encodes as the identity.
// A decoded rotation keeps its code.
func (c *Rotation) Encode(q [4]float32) RotationCode {
	largest, first, second, third := c.split(c.Pack(&q))
	return RotationCode{Largest: uint8(largest), Parts: [3]uint32{uint32(first), uint32(second), uint32(third)}}
}

// Pack returns the code of q as the one field that Write writes.
func (c *Rotation) Pack(q *[4]float32) uint64 {
	x, y, z, w := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	square := mul(x, x) + mul(y, y) + mul(z, z) + mul(w, w)
	if !normalizable(square) {
		return c.join(3, 0, 0, 0)
	}
	// Which part is largest is hard to predict, so no branch depends on it.
	largest := uint64(larger(larger(sizeKey(q, 0), sizeKey(q, 1)), larger(sizeKey(q, 2), sizeKey(q, 3))) & 3)
	sent := &sentParts[largest]
	scale := math.Copysign(c.scale, float64(q[largest])) / math.Sqrt(square)
	first := int64(round(mul(float64(q[sent[0]&3]), scale)))
	second := int64(round(mul(float64(q[sent[1]&3]), scale)))
	third := int64(round(mul(float64(q[sent[2]&3]), scale)))

	bar := max(abs(first), abs(second), abs(third)) + tieSteps
	if c.omittedSquare(first, second, third) < bar*bar {
		return c.packNearTie(q, math.Abs(scale))
	}
	return c.join(largest, first, second, third)
}

// sizeKey returns a number that orders q's parts by size, and has i in its low two bits.
func sizeKey(q *[4]float32, i int64) int64 {
	return int64(math.Float32bits(q[i])<<1)<<1 | i
}

// larger is max with no branch. Go compiles max to one when the result picks what to load.
func larger(a, b int64) int64 {
	return a - (a-b)&((a-b)>>63)
}

// packNearTie is Pack for any q that has a length, given its steps per unit.
func (c *Rotation) packNearTie(q *[4]float32, scale float64) uint64 {
	largest := largestPart(q)
	scale = math.Copysign(scale, float64(q[largest]))
	var parts [3]int64
	for i, sent := range sentParts[largest] {
		parts[i] = int64(round(mul(float64(q[sent]), scale)))
	}
	c.settle(largest, &parts)
	return c.join(largest, parts[0], parts[1], parts[2])
}

// settle keeps the omitted part the largest. Near a tie, rounding can lift a
// sent part above it, and the decoded rotation would then encode differently
// and drift. Lowering that part by a step does not raise the worst error.
func (c *Rotation) settle(largest uint64, parts *[3]int64) {
	for {
		top := max(abs(parts[0]), abs(parts[1]), abs(parts[2]))
		if c.omittedSquare(parts[0], parts[1], parts[2]) >= (top+1)*(top+1) {
			return // clear by a whole step, so there is no need to decode
		}
		var q [4]float32
		c.Unpack(&q, c.join(largest, parts[0], parts[1], parts[2]))
		if largestPart(&q) == largest {
			return
		}
		i := 0
		for abs(parts[i]) != top {
			i++
		}
		parts[i] -= parts[i] / top
	}
}

// Decode returns the unit quaternion that code stands for. Fields above their
// range clamp.
func (c *Rotation) Decode(code RotationCode) (q [4]float32) {
	steps := func(i int) int64 { return min(int64(code.Parts[i])-c.zero, c.zero) }
	c.Unpack(&q, c.join(uint64(min(code.Largest, 3)), steps(0), steps(1), steps(2)))
	return q
}

// Unpack undoes [Rotation.Pack], and ignores any bits above the code's. If a
// part is above its range, it returns false and leaves q alone.
func (c *Rotation) Unpack(q *[4]float32, field uint64) bool {
	largest, first, second, third := c.split(field)
	if max(first, second, third) > 2*c.zero {
		return false
	}
	first -= c.zero
	second -= c.zero
	third -= c.zero
	step, omitted := c.step, c.omittedSquare(first, second, third)
	if omitted < 0 {
		// No encoder sends this: the three parts alone exceed unit length.
		step, omitted = 1/math.Sqrt(float64(c.square-omitted)), 0
	}
	sent := &sentParts[largest&3]
	q[sent[0]&3] = float32(mul(float64(first), step))
	q[sent[1]&3] = float32(mul(float64(second), step))
	q[sent[2]&3] = float32(mul(float64(third), step))
	q[largest&3] = float32(mul(math.Sqrt(float64(omitted)), step))
	return true
}

// omittedSquare returns the square of the omitted part, in steps.
func (c *Rotation) omittedSquare(first, second, third int64) int64 {
	return c.square - first*first - second*second - third*third
}

// join makes one field of a code whose parts are in steps from zero.
func (c *Rotation) join(largest uint64, first, second, third int64) uint64 {
	n := c.bits & 63
	return uint64((third<<n+second)<<n+first)<<2 + c.middle + largest
}

// split returns the fields of a code. Its parts count from the low end of their range.
func (c *Rotation) split(field uint64) (largest uint64, first, second, third int64) {
	n, mask, parts := c.bits&63, 2*c.zero+1, int64(field>>2)
	return field & 3, parts & mask, parts >> n & mask, parts >> n >> n & mask
}

// Write writes the code of q.
func (c *Rotation) Write(w *bitstream.Writer, q [4]float32) {
	w.WriteBits(c.Pack(&q), c.Bits())
}

// Read reads what Write wrote. A part above its range is an error. After any
// error it returns the identity.
func (c *Rotation) Read(r *bitstream.Reader) (q [4]float32) {
	field := r.ReadBits(c.Bits())
	if !c.Unpack(&q, field) {
		_, first, second, third := c.split(field)
		r.Fail(errCode("rotation", uint64(first), uint64(second), uint64(third)))
	}
	if r.Err() != nil {
		return [4]float32{3: 1}
	}
	return q
}

func largestPart(q *[4]float32) (largest uint64) {
	bar := -1.0
	for i, part := range q {
		if size := math.Abs(float64(part)); size > bar {
			largest, bar = uint64(i), mul(size, tieMargin)
		}
	}
	return largest
}

// sentParts holds, for each largest part, the indexes of the other three. It never changes.
var sentParts = [4][3]uint8{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}
