package bitstream

import (
	"fmt"
	"math/bits"
)

// WriteUvarint writes v in 8 to 80 bits, 8 for each 7 that it needs. On a
// byte boundary the result is that of [encoding/binary.AppendUvarint].
func (w *Writer) WriteUvarint(v uint64) {
	var groups uint64
	n := 0
	for ; v >= 0x80; v >>= 7 {
		groups |= (v&0x7f | 0x80) << (n & 63)
		if n += 8; n == 64 {
			w.WriteBits(groups, 64)
			groups, n = 0, 0
		}
	}
	w.WriteBits(groups|v<<(n&63), n+8)
}

// ReadUvarint reads what [Writer.WriteUvarint] wrote. It is an error if the
// value exceeds 64 bits or is not in its shortest form.
func (r *Reader) ReadUvarint() uint64 {
	const moreFlags = 0x8080808080808080 // the top bit of each group
	word := r.Peek(0)
	n := bits.TrailingZeros64(^word&moreFlags) + 1
	word &= 1<<(n&63) - 1
	shortest := n == 8 || word>>((n-8)&63) != 0
	if n > PeekBits || !shortest || !r.Skip(n) {
		return r.readGroups()
	}
	// Close the gaps that the flags leave: between groups, then pairs, then fours.
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	return word&0x000000000fffffff | word&0x0fffffff00000000>>4
}

// readGroups serves the longest varints, and finds errors.
func (r *Reader) readGroups() uint64 {
	start := r.pos
	var v uint64
	for shift := 0; ; shift += 7 {
		group := r.ReadBits(8)
		switch {
		case r.err != nil:
			return 0
		case shift == 63 && group > 1:
			r.failAt(start, fmt.Errorf("%w: varint exceeds 64 bits", ErrRange))
			return 0
		case shift > 0 && group == 0:
			r.failAt(start, fmt.Errorf("%w: varint is not in its shortest form", ErrRange))
			return 0
		case group < 0x80:
			return v | group<<shift
		}
		v |= group & 0x7f << shift
	}
}

// WriteVarint writes v in 8 to 80 bits, fewer the nearer it is to zero:
// -64..63 take 8.
func (w *Writer) WriteVarint(v int64) {
	w.WriteUvarint(zigzag(v))
}

// ReadVarint reads what [Writer.WriteVarint] wrote.
func (r *Reader) ReadVarint() int64 {
	return unzigzag(r.ReadUvarint())
}

// zigzag numbers the integers by size: 0, -1, 1, -2 become 0, 1, 2, 3.
func zigzag(v int64) uint64 {
	return uint64(v<<1 ^ v>>63)
}

func unzigzag(u uint64) int64 {
	return int64(u>>1) ^ -int64(u&1)
}
