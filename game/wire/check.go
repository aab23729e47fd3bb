package wire

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

// These functions find the values of an entity that have no code.

type float interface{ ~float32 | ~float64 }

// CheckRange returns an error unless v is within lo..hi.
func CheckRange[T integer](v, lo, hi T) error {
	if v < lo || v > hi {
		return fmt.Errorf("%w: %d is outside %d..%d", bitstream.ErrRange, v, lo, hi)
	}
	return nil
}

// CheckEnum returns an error unless v is in members, which are sorted.
func CheckEnum[T integer](v T, members []T) error {
	if _, found := indexOf(v, members); !found {
		return errEnum(v)
	}
	return nil
}

// CheckFlags returns an error unless v has only the bits of mask.
func CheckFlags(v, mask uint64) error {
	if v&^mask != 0 {
		return errFlags(v, mask)
	}
	return nil
}

// CheckNumbers returns an error if a part is NaN. Any other has a nearest level.
func CheckNumbers[T float](parts ...T) error {
	for _, x := range parts {
		if math.IsNaN(float64(x)) {
			return errFloat(float64(x))
		}
	}
	return nil
}

// CheckFinite returns an error if a part of an angle or direction is NaN or infinite.
func CheckFinite[T float](parts ...T) error {
	for _, x := range parts {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return errFloat(float64(x))
		}
	}
	return nil
}

func errFloat(x float64) error {
	return fmt.Errorf("%w: %v cannot be quantized", bitstream.ErrRange, x)
}

// InField says where an error was found: in a field, at some indexes of its arrays.
func InField(err error, name string, indexes ...int) error {
	for _, i := range indexes {
		name += fmt.Sprintf("[%d]", i)
	}
	return fmt.Errorf("field %s: %w", name, err)
}
