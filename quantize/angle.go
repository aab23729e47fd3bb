package quantize

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

const maxAngleBits = 32

// An Angle is a codec for a value that wraps, such as a heading or a time of
// day. It divides one turn into 2^bits equal steps, so no code is spent twice
// on the seam. Zero comes back exactly, and from 2 bits so do quarter turns.
// It is safe for concurrent use.
type Angle struct {
	bits       int
	last       uint64 // the highest code, which has every bit set
	turn, step float64
}

// NewAngle returns a codec of 1 to 32 bits for angles that repeat every turn:
// 360 for degrees, 2*math.Pi for radians.
func NewAngle(turn float64, bits int) (*Angle, error) {
	if !(turn >= 1/maxMagnitude && turn <= maxMagnitude) {
		return nil, fmt.Errorf("quantize: a turn must be a positive number, such as 360 or 2π, not %v", turn)
	}
	if bits < 1 || bits > maxAngleBits {
		return nil, fmt.Errorf("quantize: an angle takes 1 to %d bits, not %d", maxAngleBits, bits)
	}
	return &Angle{bits: bits, last: 1<<bits - 1, turn: turn, step: math.Ldexp(turn, -bits)}, nil
}

// MustAngle is like [NewAngle] but panics on error.
func MustAngle(turn float64, bits int) *Angle {
	return must(NewAngle(turn, bits))
}

// Bits returns the size of a code.
func (a *Angle) Bits() int {
	return a.bits
}

// MaxError returns the furthest that an angle moves, the short way round:
// half a step, and a few units in float64's last place.
func (a *Angle) MaxError() float64 {
	return mul(a.step, 0.5) + mul(a.turn, floatNoise)
}

// Encode returns the code nearest to x, which may be negative or many turns
// from zero. NaN and the infinities encode as zero. A decoded angle keeps its
// code.
func (a *Angle) Encode(x float64) uint64 {
	if !(math.Abs(x) < a.turn) {
		x = math.Mod(x, a.turn) // exact, so the same everywhere
		if math.IsNaN(x) {
			return 0
		}
	}
	return uint64(int64(round(x/a.step))) & a.last
}

// Decode returns the angle that code stands for, from zero up to, but short
// of, one turn. Codes wrap as angles do.
func (a *Angle) Decode(code uint64) float64 {
	return mul(float64(int64(code&a.last)), a.step)
}

// Write writes the code of x.
func (a *Angle) Write(w *bitstream.Writer, x float64) {
	w.WriteBits(a.Encode(x), a.bits)
}

// Read reads what Write wrote. After an error it returns zero.
func (a *Angle) Read(r *bitstream.Reader) float64 {
	return a.Decode(r.ReadBits(a.bits))
}
