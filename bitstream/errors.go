package bitstream

import (
	"errors"
	"fmt"
)

// The errors of a Writer or Reader wrap one of these, or the cause given to
// Fail. Test for them with [errors.Is].
var (
	// ErrTruncated means that the input ended inside a field.
	ErrTruncated = errors.New("input ends early")
	// ErrRange means that a value, a length or a width is outside its bounds.
	ErrRange = errors.New("out of range")
)

// A missingBitError is the position at which ReadBool found the input ended.
type missingBitError uint

func (e missingBitError) Error() string {
	return fmt.Sprintf("bitstream: read at bit %d: %v: 1 bits wanted, 0 left", uint(e), ErrTruncated)
}

func (missingBitError) Unwrap() error { return ErrTruncated }

func errWidth(n int) error {
	return fmt.Errorf("%w: a field is 0 to 64 bits wide, not %d", ErrRange, n)
}

func errOutside(v, lo, hi int64) error {
	if lo > hi {
		return errEmptyRange(lo, hi)
	}
	return fmt.Errorf("%w: %d is outside %d..%d; clamp it or widen the range", ErrRange, v, lo, hi)
}

func errEmptyRange(lo, hi int64) error {
	return fmt.Errorf("%w: %d..%d is empty; give the low end first", ErrRange, lo, hi)
}
