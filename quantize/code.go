package quantize

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

// The codecs that every entity uses read all their parts as one field and then
// split it, which is faster than a read for each.

// split returns the low n bits of field, and the bits above them. n is below 64.
func split(field uint64, n int) (low, rest uint64) {
	return field & (1<<(n&63) - 1), field >> (n & 63)
}

func errCode(codec string, a, b, c uint64) error {
	return fmt.Errorf("%w: (%d, %d, %d) is no %s's code; check that both sides use the same codec",
		bitstream.ErrRange, a, b, c, codec)
}
