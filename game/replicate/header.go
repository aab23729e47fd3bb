package replicate

import (
	"fmt"

	"github.com/gamewire/gamewire/bitstream"
)

// formatVersion is part of the fingerprint, so another format is another layout.
const formatVersion = 1

// A delta carries only the low bits of its tick. Its baseline is a state that
// the client has had, so a fresh delta is at most History ticks ahead of the
// client. An old one could pass for fresh only after some 64,000 ticks on the way.
const (
	tickBits = 16
	tickMask = 1<<tickBits - 1
)

// A header says which tick a message holds, and against which baseline.
type header struct {
	tick uint64
	age  uint64 // of the baseline, in ticks; zero for a full state
}

func (h header) write(w *bitstream.Writer, l *layout) {
	w.WriteBool(h.age == 0)
	if h.age == 0 {
		w.WriteBits(uint64(l.fingerprint), 32)
		w.WriteUvarint(h.tick)
		return
	}
	w.WriteBits(h.tick&tickMask, tickBits)
	writeGamma(w, h.age)
}

// readHeader reads the header for a client whose state is of tick newest.
func readHeader(r *bitstream.Reader, l *layout, newest uint64) (header, error) {
	var h header
	fingerprint, fresh := l.fingerprint, true
	if r.ReadBool() {
		fingerprint = uint32(r.ReadBits(32))
		h.tick = r.ReadUvarint()
	} else {
		ahead := (r.ReadBits(tickBits) - newest) & tickMask
		h.tick, h.age = newest+ahead, readGamma(r)
		fresh = ahead <= uint64(l.History)
	}
	switch {
	case r.Err() != nil:
		return h, malformed(r.Err())
	case fingerprint != l.fingerprint:
		return h, ErrLayout
	case !fresh || h.tick <= newest:
		return h, ErrStale
	}
	return h, nil
}

func malformed(cause error) error { return fmt.Errorf("replicate: malformed message: %w", cause) }
