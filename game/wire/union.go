package wire

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

// As returns the *T that a union holds, or nil if it holds anything else.
func As[T any](union any) *T {
	variant, _ := union.(*T)
	return variant
}

// FailUnion fails w, for a union that holds none of its variants and is not nil.
func FailUnion(w *bitstream.Writer, name string, union any) {
	w.Fail(UnionError(name, union))
}

// UnionError returns the error of [FailUnion].
func UnionError(name string, union any) error {
	return fmt.Errorf("%w: a %T is in the union %s; give it nil, or a pointer that is not nil to one of its variants",
		bitstream.ErrRange, union, name)
}
