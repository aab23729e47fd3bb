package replicate

import (
	"encoding/binary"
	"math/bits"
)

// A buffer packs bits as a bitstream.Writer does, but in words, so that a string of
// bits is cheap to copy to any position. The zero value is empty.
type buffer struct {
	words []uint64 // the one that holds bit n is zero from there up; later ones are left over
	n     int      // bits written
	start int      // of the span that is being written
}

// A span is a string of a buffer's bits. It begins a word, and the rest of its last word is zero.
type span struct{ word, n int32 }

func (b *buffer) reset() {
	b.n = 0
	b.start = 0
	b.reserve(0)
	b.words[0] = 0
}

// reserve makes room for some more bits.
func (b *buffer) reserve(bits int) {
	if need := (b.n+bits)>>6 + 2; need > len(b.words) {
		b.grow(need)
	}
}

func (b *buffer) grow(words int) {
	b.words = resize(b.words, words)
	b.words = b.words[:cap(b.words)]
}

// write appends v, which must fit in n bits, of at most 64.
func (b *buffer) write(v uint64, n int) {
	b.reserve(0)
	b.writeReserved(v, n)
}

// writeReserved is write for bits that there is room for.
func (b *buffer) writeReserved(v uint64, n int) {
	put(b.words, b.n, v)
	b.n += n
}

// put stores v at the end of some bits. Whether it spills into the next word cannot be
// predicted, so that word is always written.
func put(words []uint64, at int, v uint64) {
	spill, low := bits.Mul64(v, 1<<(at&63)) // a shift into two words
	words[at>>6+1] = spill
	words[at>>6] |= low
}

func (b *buffer) writeBool(set bool) {
	var v uint64
	if set {
		v = 1
	}
	b.write(v, 1)
}

func (b *buffer) writeBytes(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		b.write(binary.LittleEndian.Uint64(data), 64)
	}
	for _, v := range data {
		b.write(uint64(v), 8)
	}
}

// cut ends the span that is being written.
func (b *buffer) cut() span {
	s := span{int32(b.start >> 6), int32(b.n - b.start)}
	b.n = (b.n + 63) &^ 63
	b.reserve(0)
	b.words[b.n>>6] = 0
	b.start = b.n
	return s
}

// writeSpan appends a span of another buffer.
func (b *buffer) writeSpan(from *buffer, s span) {
	b.reserve(int(s.n))
	b.n = putSpan(b.words, b.n, from.words, s)
}

// putSpan is put for a span of other words, and returns the new end.
func putSpan(words []uint64, at int, from []uint64, s span) (end int) {
	end = at + int(s.n)
	for word := int(s.word); at < end; word++ {
		put(words, at, from[word])
		at += 64
	}
	return end
}

// drain appends the bits to data, padded with zeros to whole bytes, and empties the buffer.
func (b *buffer) drain(data []byte) []byte {
	first := len(data)
	data = resize(data, first+(b.n+7)/8)
	rest := data[first:]
	whole := b.words[:len(rest)/8]
	for i, word := range whole {
		binary.LittleEndian.PutUint64(rest[8*i:8*i+8], word)
	}
	for i := 8 * len(whole); i < len(rest); i++ {
		rest[i] = byte(b.words[len(whole)] >> (8 * (i & 7)))
	}
	b.reset()
	return data
}
