package bitstream

import (
	"fmt"
	"iter"
	"math/bits"
)

// A Mask is a set of small integers, such as the fields of an entity that
// have changed. Member i is bit i%64 of word i/64. Like any slice it belongs
// to whoever made it, and it is not safe to change concurrently.
type Mask []uint64

// NewMask returns an empty Mask with room for members 0 to n-1.
func NewMask(n int) Mask {
	return make(Mask, maskWords(n))
}

// Set adds i to m, which must have room for it.
func (m Mask) Set(i int) {
	m[uint(i)/64] |= 1 << (uint(i) % 64)
}

// Has reports whether i is in m.
func (m Mask) Has(i int) bool {
	return uint(i)/64 < uint(len(m)) && m[i/64]>>(i%64)&1 != 0
}

// All yields the members of m in increasing order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// WriteMask writes m in n bits, member 0 first. It is an error if m has no
// room for n members, or has a member of n or above.
func (w *Writer) WriteMask(m Mask, n int) {
	if err := m.checkRoom(n); err != nil {
		w.Fail(err)
		return
	}
	for i := n / 64; i < len(m); i++ {
		if m[i]>>wordWidth(i, n) != 0 {
			w.Fail(fmt.Errorf("%w: mask has a member outside 0..%d; write more bits", ErrRange, n-1))
			return
		}
	}
	for i, word := range m {
		w.WriteBits(word, wordWidth(i, n))
	}
}

// ReadMask replaces the members of m with what [Writer.WriteMask] wrote.
// After an error m is empty.
func (r *Reader) ReadMask(m Mask, n int) {
	r.Fail(m.checkRoom(n))
	if !r.has(n) {
		clear(m)
		return
	}
	for i := range m {
		m[i] = r.ReadBits(wordWidth(i, n))
	}
}

func (m Mask) checkRoom(n int) error {
	if n < 0 || maskWords(n) > len(m) {
		return fmt.Errorf("%w: a mask of %d words cannot hold %d members; make it with NewMask", ErrRange, len(m), n)
	}
	return nil
}

func maskWords(n int) int {
	return int((uint(n) + 63) / 64)
}

// wordWidth returns how many of a mask's n bits are in word i.
func wordWidth(i, n int) int {
	return min(max(n-i*64, 0), 64)
}
