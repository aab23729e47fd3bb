package quantize

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

// A Vec2 is a codec for 2D vectors: a [Float] for each axis, x first.
// It is safe for concurrent use.
type Vec2 struct {
	x, y *Float
}

// NewVec2 returns a codec with the given axes, which may be one Float twice.
// It is an error if an axis has levels too fine for float32.
func NewVec2(x, y *Float) (*Vec2, error) {
	if err := checkAxes(x, y); err != nil {
		return nil, err
	}
	return &Vec2{x, y}, nil
}

// MustVec2 is like [NewVec2] but panics on error.
func MustVec2(x, y *Float) *Vec2 {
	return must(NewVec2(x, y))
}

// Bits returns the size of a code: the sum of its axes'.
func (c *Vec2) Bits() int {
	return c.x.Bits() + c.y.Bits()
}

// MaxError returns the furthest that a vector in range moves: half the
// diagonal of a step, and float32's rounding.
func (c *Vec2) MaxError() float64 {
	return vector{axisError(c.x), axisError(c.y)}.length()
}

// Encode returns each axis's code, as [Float.Encode] does.
func (c *Vec2) Encode(v [2]float32) [2]uint64 {
	return [2]uint64{c.x.Encode(float64(v[0])), c.y.Encode(float64(v[1]))}
}

// Decode returns the vector that code stands for.
func (c *Vec2) Decode(code [2]uint64) [2]float32 {
	return [2]float32{float32(c.x.Decode(code[0])), float32(c.y.Decode(code[1]))}
}

// Write writes the code of v.
func (c *Vec2) Write(w *bitstream.Writer, v [2]float32) {
	c.x.Write(w, float64(v[0]))
	c.y.Write(w, float64(v[1]))
}

// Read reads what Write wrote. A code above its axis's last is an error.
// After any error it returns the low end of every axis.
func (c *Vec2) Read(r *bitstream.Reader) [2]float32 {
	code := [2]uint64{c.x.readCode(r), c.y.readCode(r)}
	if r.Err() != nil {
		code = [2]uint64{}
	}
	return c.Decode(code)
}

// A Vec3 is a codec for 3D vectors: a [Float] for each axis, x first.
// It is safe for concurrent use.
type Vec3 struct {
	x, y, z *Float
	bits    int
}

// NewVec3 returns a codec with the given axes, which may share a Float.
// It is an error if an axis has levels too fine for float32.
func NewVec3(x, y, z *Float) (*Vec3, error) {
	if err := checkAxes(x, y, z); err != nil {
		return nil, err
	}
	return &Vec3{x, y, z, x.bits + y.bits + z.bits}, nil
}

// MustVec3 is like [NewVec3] but panics on error.
func MustVec3(x, y, z *Float) *Vec3 {
	return must(NewVec3(x, y, z))
}

// Bits returns the size of a code: the sum of its axes'.
func (c *Vec3) Bits() int {
	return c.bits
}

// MaxError returns the furthest that a vector in range moves: half the
// diagonal of a step, and float32's rounding.
func (c *Vec3) MaxError() float64 {
	return vector{axisError(c.x), axisError(c.y), axisError(c.z)}.length()
}

// Encode returns each axis's code, as [Float.Encode] does.
func (c *Vec3) Encode(v [3]float32) [3]uint64 {
	return [3]uint64{c.x.Encode(float64(v[0])), c.y.Encode(float64(v[1])), c.z.Encode(float64(v[2]))}
}

// Decode returns the vector that code stands for.
func (c *Vec3) Decode(code [3]uint64) [3]float32 {
	return [3]float32{float32(c.x.Decode(code[0])), float32(c.y.Decode(code[1])), float32(c.z.Decode(code[2]))}
}

// Write writes the code of v.
func (c *Vec3) Write(w *bitstream.Writer, v [3]float32) {
	w.WriteBits(c.x.Encode(float64(v[0])), c.x.bits)
	w.WriteBits(c.y.Encode(float64(v[1])), c.y.bits)
	w.WriteBits(c.z.Encode(float64(v[2])), c.z.bits)
}

// Read reads what Write wrote. A code above its axis's last is an error.
// After any error it returns the low end of every axis.
func (c *Vec3) Read(r *bitstream.Reader) [3]float32 {
	var x, y, z uint64
	if c.bits <= 64 {
		all := r.ReadBits(c.bits)
		x, all = split(all, c.x.bits)
		y, z = split(all, c.y.bits)
	} else {
		x, y, z = r.ReadBits(c.x.bits), r.ReadBits(c.y.bits), r.ReadBits(c.z.bits)
	}
	if x > uint64(c.x.last) || y > uint64(c.y.last) || z > uint64(c.z.last) {
		r.Fail(errCode("vector", x, y, z))
	}
	if r.Err() != nil {
		x, y, z = 0, 0, 0
	}
	return [3]float32{float32(c.x.Decode(x)), float32(c.y.Decode(y)), float32(c.z.Decode(z))}
}

func checkAxes(axes ...*Float) error {
	for i, f := range axes {
		if f == nil {
			return fmt.Errorf("quantize: axis %c is nil; make it with NewFloat", "xyz"[i])
		}
		if !f.FitsFloat32() {
			return fmt.Errorf("quantize: axis %c: float32 cannot tell apart the levels of %v..%v by %v; "+
				"use a larger step or a narrower range, of whole steps", "xyz"[i], f.lo, f.hi, f.ladder.step)
		}
	}
	return nil
}

func axisError(f *Float) float64 {
	return f.MaxError() + mul(f.ladder.magnitude(), float32Error) + math.SmallestNonzeroFloat32
}
