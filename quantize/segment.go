package quantize

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

// A Segment is a codec for points on a line segment that both sides know,
// such as a rail or a lift shaft. It sends one number in place of three. For
// 2D, leave z zero. It is safe for concurrent use.
type Segment struct {
	start vector
	along span
	reach float64
}

// NewSegment returns a codec that divides the segment from a to b into the
// fewest equal steps no longer than step. Both sides must pass identical
// arguments: if the ends came over the network, the sender too must use their
// decoded values.
func NewSegment(a, b [3]float32, step float64) (*Segment, error) {
	start, end := widen(a), widen(b)
	s := &Segment{start: start, reach: reach(start, end)}
	if err := checkStep(step, s.reach); err != nil {
		return nil, fmt.Errorf("quantize: segment from %v to %v: %w", a, b, err)
	}
	s.along = newSpan(end.minus(start), step)
	return s, nil
}

// MustSegment is like [NewSegment] but panics on error.
func MustSegment(a, b [3]float32, step float64) *Segment {
	return must(NewSegment(a, b, step))
}

// Bits returns the size of a code.
func (s *Segment) Bits() int {
	return s.along.steps.Bits()
}

// MaxError returns the furthest that a point on the segment moves: half a
// step, and float32's rounding.
func (s *Segment) MaxError() float64 {
	return mul(s.along.stride().length(), 0.5) + mul(s.reach, 2*float32Error)
}

// Encode returns the code of the step nearest to p, which need not be on the
// segment. Code 0 is a, and so is a point with a NaN in it.
func (s *Segment) Encode(p [3]float32) uint64 {
	return s.along.encode(widen(p).minus(s.start))
}

// Decode returns the point that code stands for. Codes above the last give b.
func (s *Segment) Decode(code uint64) [3]float32 {
	return s.start.plus(s.along.offset(code)).narrow()
}

// Write writes the code of p.
func (s *Segment) Write(w *bitstream.Writer, p [3]float32) {
	w.WriteBits(s.Encode(p), s.Bits())
}

// Read reads what Write wrote. A code above the last is an error. After any
// error it returns a.
func (s *Segment) Read(r *bitstream.Reader) [3]float32 {
	return s.Decode(s.along.steps.readCode(r))
}
