package quantize

import (
	"errors"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	// maxMagnitude bounds a range and its step, so that nothing overflows.
	maxMagnitude = 1e100
	// maxSteps bounds how many steps from zero a range may reach, which keeps
	// float64's own rounding far below a step.
	maxSteps = 1 << 46
	// floatNoise is the share of a range's magnitude that rounding can explain.
	floatNoise = 0x1p-50
)

// A Float is a fixed-point codec for a range of numbers. Its levels are lo,
// lo+step, and so on, and hi; if whole steps do not reach hi, the last step is
// short. Both ends come back exactly, and so does zero if it is a level.
// It is safe for concurrent use.
type Float struct {
	lo, hi float64 // as given
	ladder ladder  // as intended
	scale  float64 // 1/step
	last   int64   // hi's code
	zero   uint64  // the code of 0, clamped
	bits   int
	inner  float64 // values from here to top are nearest to the level before hi
	top    float64 // values from here up are nearest to hi

	// Level k is origin + (first+k)*numerator/denominator. Counting from zero
	// where the levels allow it, and dividing by 10 in place of multiplying by
	// 0.1, makes 0.3 come back as 0.3.
	origin, first          float64
	numerator, denominator float64
}

// NewFloat returns a codec for lo..hi in the given step. The number of steps
// forgives float64 rounding in the arguments: 0..0.3 by 0.1 has 4 levels.
//
// It also forgives float32 rounding of a decimal of up to seven digits, or of
// 1/n: a step of float64(float32(0.1)) gives the levels of 0.1. The two ends
// still come back just as they were given.
func NewFloat(lo, hi, step float64) (*Float, error) {
	given := ladder{lo, hi, step}
	return newFloat(given, given.intended())
}

// NewExactFloat is like [NewFloat], for arguments that never were float32 and
// mean every digit, as those in a schema do.
func NewExactFloat(lo, hi, step float64) (*Float, error) {
	given := ladder{lo, hi, step}
	return newFloat(given, given)
}

func newFloat(given, l ladder) (*Float, error) {
	if err := given.check(); err != nil {
		return nil, fmt.Errorf("quantize: %v..%v by %v: %w", given.lo, given.hi, given.step, err)
	}
	f := &Float{lo: given.lo, hi: given.hi, ladder: l, scale: 1 / l.step, origin: l.lo, numerator: l.step, denominator: 1}
	if perUnit := round(f.scale); 1/perUnit == l.step {
		f.numerator, f.denominator = 1, perUnit
	}
	if first := round(l.lo / l.step); math.Abs(mul(first, f.numerator)/f.denominator-l.lo) <= l.noise() {
		f.origin, f.first = 0, first
	}
	f.last = int64(round((l.hi - l.lo) / l.step))
	if min(l.hi, f.hi)-f.level(f.last) > l.noise() || (f.last == 0 && f.hi > f.lo) {
		f.last++
	}
	f.bits = bitstream.RangeBits(0, f.last)
	below := l.lo
	if f.last > 1 {
		below = f.level(f.last - 1)
	}
	f.top = min(mul(below+l.hi, 0.5), f.hi)
	f.inner = min(below, f.top)
	f.zero = f.Encode(0)
	return f, nil
}

// MustFloat is like [NewFloat] but panics on error. It suits constants.
func MustFloat(lo, hi, step float64) *Float {
	return must(NewFloat(lo, hi, step))
}

// MustExactFloat is like [NewExactFloat] but panics on error.
func MustExactFloat(lo, hi, step float64) *Float {
	return must(NewExactFloat(lo, hi, step))
}

func (l ladder) check() error {
	switch {
	case !(l.magnitude() <= maxMagnitude):
		return fmt.Errorf("both ends must be numbers within ±%g", maxMagnitude)
	case l.lo > l.hi:
		return errors.New("the range is empty; give the low end first")
	case !(l.step >= 1/maxMagnitude && l.step <= maxMagnitude):
		return fmt.Errorf("the step must be a positive number, from %g to %g", 1/maxMagnitude, maxMagnitude)
	case l.magnitude()/l.step > maxSteps:
		return fmt.Errorf("the step is too fine for float64; use one above %g, or narrow the range", l.magnitude()/maxSteps)
	}
	return nil
}

func (f *Float) level(k int64) float64 {
	return f.origin + mul(f.first+float64(k), f.numerator)/f.denominator
}

// Levels returns the number of codes, which run from 0 to Levels-1.
func (f *Float) Levels() uint64 {
	return uint64(f.last) + 1
}

// Bits returns the size of a code.
func (f *Float) Bits() int {
	return f.bits
}

// MaxError returns the furthest that a value in range moves: half a step,
// and a few units in the last place of the arguments.
func (f *Float) MaxError() float64 {
	shift := f.ladder.shift(ladder{lo: f.lo, hi: f.hi})
	return mul(f.ladder.step, 0.5) + mul(f.ladder.noise(), 2) + shift
}

// FitsFloat32 reports whether float32 can tell all the levels apart, so that
// a decoded value keeps its code when it is stored in one.
func (f *Float) FitsFloat32() bool {
	if f.ladder.magnitude() > math.MaxFloat32 {
		return false
	}
	end := float32(f.ladder.magnitude())
	spacing := float64(max(end-math.Nextafter32(end, 0), math.SmallestNonzeroFloat32))
	survives := func(code int64) bool {
		return f.Encode(float64(float32(f.Decode(uint64(code))))) == uint64(code)
	}
	// Whole steps need a little room for float64's rounding. The last step
	// may be short, so its ends are tried.
	return spacing <= mul(f.ladder.step, 0.99) && survives(f.last) && survives(max(f.last-1, 0))
}

// Encode returns the code of the level nearest to x. Values outside the range
// clamp, and NaN encodes as zero does. A decoded value keeps its code.
func (f *Float) Encode(x float64) uint64 {
	switch {
	case x > f.lo && x < f.inner:
		return uint64(int64(mul(x-f.ladder.lo, f.scale) + 0.5))
	case x <= f.lo:
		return 0
	case x < f.top:
		return uint64(f.last - 1)
	case x >= f.top:
		return uint64(f.last)
	default:
		return f.zero // x is NaN
	}
}

// Decode returns the level that code stands for. Codes above the last give hi.
func (f *Float) Decode(code uint64) float64 {
	if code >= uint64(f.last) {
		return f.hi
	}
	if code == 0 {
		return f.lo
	}
	return f.level(int64(code))
}

// Write writes the code of x.
func (f *Float) Write(w *bitstream.Writer, x float64) {
	w.WriteBits(f.Encode(x), f.Bits())
}

// Read reads what Write wrote. A code above the last is an error. After any
// error it returns lo.
func (f *Float) Read(r *bitstream.Reader) float64 {
	return f.Decode(f.readCode(r))
}

func (f *Float) readCode(r *bitstream.Reader) uint64 {
	return uint64(r.ReadRange(0, f.last))
}

// WriteDefault writes one clear bit if x has the same code as def, and
// otherwise a set bit and the code of x. def may be a constant or a baseline.
func (f *Float) WriteDefault(w *bitstream.Writer, x, def float64) {
	w.WriteBitsDefault(f.Encode(x), f.Encode(def), f.Bits())
}

// ReadDefault reads what WriteDefault wrote. The default comes back quantized,
// like any other value. After an error it returns lo.
func (f *Float) ReadDefault(r *bitstream.Reader, def float64) float64 {
	return f.Decode(uint64(r.ReadRangeDefault(int64(f.Encode(def)), 0, f.last)))
}
