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
	bits  int     // of each part
	zero  int64   // the code of 0; ±1/√2 are as many steps away
	scale float64 // steps per unit
	step  float64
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
	scale := math.Sqrt(float64(2 * zero * zero))
	return &Rotation{bits: bits, zero: zero, scale: scale, step: 1 / scale}, nil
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
	var parts [3]int64
	largest := c.roundParts(&q, &parts)
	return RotationCode{
		Largest: uint8(largest),
		Parts:   [3]uint32{uint32(parts[0] + c.zero), uint32(parts[1] + c.zero), uint32(parts[2] + c.zero)},
	}
}

// roundParts sets parts to q's three smallest, in steps from zero, and returns
// the index of the fourth.
func (c *Rotation) roundParts(q *[4]float32, parts *[3]int64) (largest int) {
	x, y, z, w := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	square := mul(x, x) + mul(y, y) + mul(z, z) + mul(w, w)
	if !normalizable(square) {
		*parts = [3]int64{}
		return 3
	}
	largest = largestPart(q)
	scale := math.Copysign(c.scale/math.Sqrt(square), float64(q[largest]))
	for i := range parts {
		parts[i] = int64(round(mul(float64(q[sentPart(i, largest)]), scale)))
	}
	c.settle(largest, parts)
	return largest
}

// settle keeps the omitted part the largest. Near a tie, rounding can lift a
// sent part above it, and the decoded rotation would then encode differently
// and drift. Lowering that part by a step does not raise the worst error.
func (c *Rotation) settle(largest int, parts *[3]int64) {
	for {
		top := max(abs(parts[0]), abs(parts[1]), abs(parts[2]))
		if c.omittedSquare(parts) >= (top+1)*(top+1) {
			return // clear by a whole step, so there is no need to decode
		}
		q := c.quaternion(largest, parts)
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
func (c *Rotation) Decode(code RotationCode) [4]float32 {
	var parts [3]int64
	for i, part := range code.Parts {
		parts[i] = min(int64(part)-c.zero, c.zero)
	}
	return c.quaternion(int(min(code.Largest, 3)), &parts)
}

func (c *Rotation) quaternion(largest int, parts *[3]int64) (q [4]float32) {
	step, omitted := c.step, c.omittedSquare(parts)
	if omitted < 0 {
		// No encoder sends this: the three parts alone exceed unit length.
		step, omitted = 1/math.Sqrt(float64(2*c.zero*c.zero-omitted)), 0
	}
	for i, part := range parts {
		q[sentPart(i, largest)] = float32(mul(float64(part), step))
	}
	q[largest] = float32(mul(math.Sqrt(float64(omitted)), step))
	return q
}

// omittedSquare returns the square of the omitted part, in steps.
func (c *Rotation) omittedSquare(parts *[3]int64) int64 {
	return 2*c.zero*c.zero - parts[0]*parts[0] - parts[1]*parts[1] - parts[2]*parts[2]
}

// Write writes the code of q.
func (c *Rotation) Write(w *bitstream.Writer, q [4]float32) {
	var parts [3]int64
	largest := int64(c.roundParts(&q, &parts))
	packed := (parts[0] + c.zero) | (parts[1]+c.zero)<<c.bits | (parts[2]+c.zero)<<(2*c.bits)
	w.WriteBits(uint64(largest|packed<<2), c.Bits())
}

// Read reads what Write wrote. A part above its range is an error. After any
// error it returns the identity.
func (c *Rotation) Read(r *bitstream.Reader) [4]float32 {
	largest, parts := split(r.ReadBits(c.Bits()), 2)
	first, parts := split(parts, c.bits)
	second, third := split(parts, c.bits)
	if int64(max(first, second, third)) > 2*c.zero {
		r.Fail(errCode("rotation", first, second, third))
	}
	if r.Err() != nil {
		return [4]float32{3: 1}
	}
	return c.quaternion(int(largest), &[3]int64{int64(first) - c.zero, int64(second) - c.zero, int64(third) - c.zero})
}

func largestPart(q *[4]float32) int {
	largest, bar := 0, -1.0
	for i, part := range q {
		if size := math.Abs(float64(part)); size > bar {
			largest, bar = i, mul(size, tieMargin)
		}
	}
	return largest
}

// sentPart returns the index in the quaternion of the i'th part that is sent.
func sentPart(i, largest int) int {
	if i >= largest {
		i++
	}
	return i
}
