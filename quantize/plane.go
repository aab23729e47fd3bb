package quantize

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

// A Plane is a codec for points on a flat rectangle that both sides know,
// such as a wall or a ramp. It sends two numbers in place of three.
// It is safe for concurrent use.
type Plane struct {
	corner vector
	u, v   span
	reach  float64
}

// NewPlane returns a codec for the rectangle that has one edge from corner to
// u, and whose opposite edge lies on a line through v. Usually v is the other
// corner next to corner. Each edge is divided into the fewest equal steps no
// longer than step. Both sides must pass identical arguments.
func NewPlane(corner, u, v [3]float32, step float64) (*Plane, error) {
	p := &Plane{corner: widen(corner)}
	first, toV := widen(u).minus(p.corner), widen(v).minus(p.corner)
	second := toV.minus(first.times(toV.dot(first) / first.dot(first)))
	p.reach = reach(p.corner, widen(u), p.corner.plus(second), widen(u).plus(second))
	// An edge shorter than the finest step is only float32's rounding.
	if !(min(first.length(), second.length()) > p.reach/maxReach) {
		return nil, fmt.Errorf("quantize: %v, %v and %v span no plane; give three finite points that are not in line", corner, u, v)
	}
	if err := checkStep(step, p.reach); err != nil {
		return nil, fmt.Errorf("quantize: plane through %v, %v and %v: %w", corner, u, v, err)
	}
	p.u, p.v = newSpan(first, step), newSpan(second, step)
	return p, nil
}

// MustPlane is like [NewPlane] but panics on error.
func MustPlane(corner, u, v [3]float32, step float64) *Plane {
	return must(NewPlane(corner, u, v, step))
}

// Bits returns the size of a code.
func (p *Plane) Bits() int {
	return p.u.steps.Bits() + p.v.steps.Bits()
}

// MaxError returns the furthest that a point on the rectangle moves: half the
// diagonal of a step, and float32's rounding.
func (p *Plane) MaxError() float64 {
	return mul(p.u.stride().plus(p.v.stride()).length(), 0.5) + mul(p.reach, 2*float32Error)
}

// Encode returns the steps along each edge that come nearest to point, which
// need not be on the rectangle. A point with a NaN in it encodes as the corner.
func (p *Plane) Encode(point [3]float32) [2]uint64 {
	offset := widen(point).minus(p.corner)
	return [2]uint64{p.u.encode(offset), p.v.encode(offset)}
}

// Decode returns the point that code stands for. Steps beyond an edge clamp.
func (p *Plane) Decode(code [2]uint64) [3]float32 {
	return p.corner.plus(p.u.offset(code[0])).plus(p.v.offset(code[1])).narrow()
}

// Write writes the code of point.
func (p *Plane) Write(w *bitstream.Writer, point [3]float32) {
	code := p.Encode(point)
	w.WriteBits(code[0], p.u.steps.Bits())
	w.WriteBits(code[1], p.v.steps.Bits())
}

// Read reads what Write wrote. A step beyond an edge is an error. After any
// error it still returns a point on the rectangle.
func (p *Plane) Read(r *bitstream.Reader) [3]float32 {
	return p.Decode([2]uint64{p.u.steps.readCode(r), p.v.steps.readCode(r)})
}
