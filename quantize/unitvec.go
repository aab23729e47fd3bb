package quantize

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	minUnitVecBits = 2
	maxUnitVecBits = 20 // float32 cannot hold finer steps
)

// A UnitVec is a codec for directions in 3D, such as aim or a surface normal.
// It projects the sphere onto an octahedron and unfolds that into a square.
// The six axis directions come back exactly. For a direction in 2D, use
// [Angle]. It is safe for concurrent use.
type UnitVec struct {
	bits   int   // of each coordinate
	radius int64 // of the octahedron, in steps; also the code of 0
}

// NewUnitVec returns a codec that spends the given bits, 2 to 20, on each of
// two coordinates. At 8 bits a direction takes 16 and is at most 0.96° off.
func NewUnitVec(bits int) (*UnitVec, error) {
	if bits < minUnitVecBits || bits > maxUnitVecBits {
		return nil, fmt.Errorf("quantize: a unit vector takes %d to %d bits a coordinate, not %d",
			minUnitVecBits, maxUnitVecBits, bits)
	}
	return &UnitVec{bits: bits, radius: 1<<(bits-1) - 1}, nil
}

// MustUnitVec is like [NewUnitVec] but panics on error.
func MustUnitVec(bits int) *UnitVec {
	return must(NewUnitVec(bits))
}

// Bits returns the size of a code.
func (c *UnitVec) Bits() int {
	return 2 * c.bits
}

// MaxError returns the largest angle, in radians, between a direction and its
// decoded form.
func (c *UnitVec) MaxError() float64 {
	// At worst x and y are each half a step off and z a whole one, √1.5 steps
	// in all, at the middle of a face, which is radius/√3 from the centre.
	return math.Sqrt(4.5)/float64(c.radius) + 2*float32Error
}

// Encode returns the code of v's direction; v need not have unit length. If v
// is all zero, or has a NaN or infinite part, it encodes as +z. A decoded
// direction keeps its code.
func (c *UnitVec) Encode(v [3]float32) [2]uint64 {
	x, y := split(c.Pack(&v), c.bits)
	return [2]uint64{x, y}
}

// Pack returns the code of v as the one field that Write writes.
func (c *UnitVec) Pack(v *[3]float32) uint64 {
	px, py, pz := float64(v[0]), float64(v[1]), float64(v[2])
	sum := math.Abs(px) + math.Abs(py) + math.Abs(pz)
	if !normalizable(sum) {
		return c.join(0, 0)
	}
	scale := float64(c.radius) / sum
	x := int64(round(mul(px, scale)))
	y := int64(round(mul(py, scale)))
	room := c.radius - abs(x)
	y = min(max(y, -room), room) // on the equator, both may have rounded outwards
	if foldedX, foldedY := c.fold(x, y); pz < 0 {
		x, y = foldedX, foldedY
	}
	return c.join(x, y)
}

// join makes one field of two coordinates, in steps from zero.
func (c *UnitVec) join(x, y int64) uint64 {
	return uint64(x+c.radius) | uint64(y+c.radius)<<(c.bits&63)
}

// Decode returns the unit vector that code stands for. Each coordinate runs
// from 0 to 2^bits-2, and clamps above that.
func (c *UnitVec) Decode(code [2]uint64) (v [3]float32) {
	last := uint64(2 * c.radius)
	c.Unpack(&v, min(code[0], last)|min(code[1], last)<<c.bits)
	return v
}

// Unpack undoes [UnitVec.Pack], and ignores any bits above the code's. If a
// coordinate is above its range, it returns false and leaves v alone.
func (c *UnitVec) Unpack(v *[3]float32, field uint64) bool {
	mask := 2*c.radius + 1
	x := int64(field)&mask - c.radius
	y := int64(field>>(c.bits&63))&mask - c.radius
	if max(x, y) > c.radius {
		return false
	}
	z := c.radius - abs(x) - abs(y)
	if foldedX, foldedY := c.fold(x, y); z < 0 {
		x, y = foldedX, foldedY
	}
	scale := 1 / math.Sqrt(float64(x*x+y*y+z*z))
	v[0] = float32(mul(float64(x), scale))
	v[1] = float32(mul(float64(y), scale))
	v[2] = float32(mul(float64(z), scale))
	return true
}

// fold mirrors a point in the equator's outline, which moves the lower
// faces to the corners of the square, and back.
func (c *UnitVec) fold(x, y int64) (int64, int64) {
	fx, fy := c.radius-abs(y), c.radius-abs(x)
	if x < 0 {
		fx = -fx
	}
	if y < 0 {
		fy = -fy
	}
	return fx, fy
}

// Write writes the code of v.
func (c *UnitVec) Write(w *bitstream.Writer, v [3]float32) {
	w.WriteBits(c.Pack(&v), c.Bits())
}

// Read reads what Write wrote. A coordinate above its range is an error.
// After any error it returns +z.
func (c *UnitVec) Read(r *bitstream.Reader) (v [3]float32) {
	x, y := r.ReadRange(-c.radius, c.radius), r.ReadRange(-c.radius, c.radius)
	if r.Err() != nil {
		return [3]float32{2: 1}
	}
	c.Unpack(&v, c.join(x, y))
	return v
}
