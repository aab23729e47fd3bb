package replicate

import (
	"encoding/binary"

	"github.com/gamewire/gamewire/bitstream"
)

// An arena holds strings of bits, each in whole 64-bit words.
type arena struct {
	w     bitstream.Writer
	start int // of the string that is being written, in bits
}

// A span is one of an arena's strings.
type span struct{ word, n int32 }

func (a *arena) reset() {
	a.w.Reset(a.w.Bytes())
	a.start = 0
}

// cut ends the string that is being written.
func (a *arena) cut() span {
	s := span{int32(a.start / 64), int32(a.w.Len() - a.start)}
	a.w.WriteBits(0, int(-s.n&63))
	a.start = a.w.Len()
	return s
}

// bytes returns the strings that have been cut. It is valid until the next write.
func (a *arena) bytes() []byte { return a.w.Bytes() }

// copy writes the string, given its arena's bytes.
func (s span) copy(w *bitstream.Writer, arena []byte) {
	data := arena[8*int(s.word):]
	for n := int(s.n); n > 0; n, data = n-64, data[8:] {
		w.WriteBits(binary.LittleEndian.Uint64(data), min(n, 64))
	}
}
