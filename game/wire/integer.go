package wire

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Narrow converts a value that r has read to a type of the same signedness.
// It is an error if the value does not fit.
func Narrow[T integer, V int64 | uint64](r *bitstream.Reader, v V) T {
	if V(T(v)) != v {
		r.Fail(fmt.Errorf("%w: %d does not fit in %T", bitstream.ErrRange, v, T(0)))
		return 0
	}
	return T(v)
}

// indexOf returns v's index in members, which are sorted, and whether it has one.
func indexOf[T integer](v T, members []T) (int, bool) {
	// Most enums count up from zero.
	if i := uint64(v); i < uint64(len(members)) && members[i] == v {
		return int(i), true
	}
	return slices.BinarySearch(members, v)
}

// WriteEnum writes v's index in members, which are sorted.
func WriteEnum[T integer](w *bitstream.Writer, v T, members []T) {
	i, found := indexOf(v, members)
	if !found {
		w.Fail(errEnum(v))
	}
	w.WriteRange(int64(i), 0, int64(len(members)-1))
}

// ReadEnum reads what [WriteEnum] wrote. After an error it returns the first member.
func ReadEnum[T integer](r *bitstream.Reader, members []T) T {
	return members[r.ReadRange(0, int64(len(members)-1))]
}

// WriteFlags writes v, which may have only the bits of mask.
func WriteFlags(w *bitstream.Writer, v, mask uint64) {
	if v&^mask != 0 {
		w.Fail(errFlags(v, mask))
	}
	w.WriteBits(v, bits.Len64(mask))
}

// ReadFlags reads what [WriteFlags] wrote. After an error it returns zero.
func ReadFlags(r *bitstream.Reader, mask uint64) uint64 {
	v := r.ReadBits(bits.Len64(mask))
	if v&^mask != 0 {
		r.Fail(errFlags(v, mask))
		return 0
	}
	return v
}

func errEnum[T integer](v T) error {
	return fmt.Errorf("%w: %d is not a member of %T", bitstream.ErrRange, v, v)
}

func errFlags(v, mask uint64) error {
	return fmt.Errorf("%w: the bits %#x are not among the flags %#x", bitstream.ErrRange, v&^mask, mask)
}
