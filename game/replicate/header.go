package replicate

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/gamewire/gamewire/bitstream"
)

// formatVersion is part of the fingerprint, so another format is another layout.
const formatVersion = 3

// A short header carries only the low bits of its tick. It is used up to
// shortReach ticks after one that the client has acknowledged, so an old message
// could pass for fresh only after some 32,000 ticks on the way.
const (
	tickBits   = 15
	tickMask   = 1<<tickBits - 1
	shortReach = 1024
)

// A message's position is its tick and its part, and so grows with every message.
const (
	partBits = 20
	maxTick  = 1<<(64-partBits) - 1
)

// errSkipped means that a chained message follows one that was lost. It is as good as lost too.
var errSkipped = errors.New("skipped")

// A header begins a message.
type header struct {
	long   bool // has the fingerprint and the whole tick
	tick   uint64
	part   int    // of the tick's messages, from 0
	first  int    // the slot at which the runs begin
	parcel bool   // a piece of that slot's parcel takes the place of runs
	odd    bool   // whether the model in use is the client's first, third, fifth...
	age    uint64 // of the baselines of opUpdate, in ticks; or 1 more than that of the parcel

	// A chained message is taken only straight after the one before it. For a tick's
	// first, that one is age ticks older, and its part is after.
	chained bool
	after   int

	// A piece of the next model's description, if size is not zero. Its bytes
	// follow the header.
	offset, size int
}

func (h *header) position() uint64 { return h.tick<<partBits | uint64(h.part) }

// follows reports whether a client whose last message had some position may take this one.
func (h *header) follows(last uint64) bool {
	switch {
	case !h.chained:
		return true
	case h.part > 0:
		return last == h.position()-1
	}
	return last == (h.tick-h.age)<<partBits|uint64(h.after)
}

// replicaTag returns what a client sends to acknowledge a message. The checksum
// tells it from another World's message of the same tick.
func replicaTag(tick uint64, part int, message []byte) uint64 {
	checksum := crc32.ChecksumIEEE(message) >> 8
	return uint64(uint16(tick))<<32 | uint64(uint8(part))<<24 | uint64(checksum)
}

func (h *header) write(w *buffer, l *layout) {
	w.write(h.tick&tickMask, tickBits)
	w.writeBool(h.chained)
	w.writeBool(h.odd)
	writeGamma(w, h.age)
	more := h.long || h.part > 0 || h.after > 0 || h.size > 0
	if w.writeBool(more); !more {
		return
	}
	if w.writeBool(h.long); h.long {
		w.write(uint64(l.fingerprint), 32)
		writeGamma(w, h.tick>>tickBits+1)
	}
	if writeCount(w, h.part); h.part > 0 {
		if writeCount(w, h.first); l.lists {
			w.writeBool(h.parcel)
		}
	} else if h.chained {
		writeCount(w, h.after)
	}
	if writeCount(w, h.size); h.size > 0 {
		writeCount(w, h.offset)
	}
}

// readHeader reads the header for a client whose last message had the position newest.
func readHeader(r *bitstream.Reader, l *layout, newest uint64) (header, error) {
	var h header
	low, fingerprint := r.ReadBits(tickBits), l.fingerprint
	ahead := (low - newest>>partBits) & tickMask
	h.tick = newest>>partBits + ahead
	h.chained = r.ReadBool()
	h.odd = r.ReadBool()
	h.age = readGamma(r)
	if r.ReadBool() {
		if h.long = r.ReadBool(); h.long {
			fingerprint = uint32(r.ReadBits(32))
			h.tick = min(readGamma(r)-1, maxTick)<<tickBits | low
		}
		if h.part = readCount(r, 1<<partBits-1); h.part > 0 {
			h.first = readCount(r, maxMaxEntities)
			h.parcel = l.lists && r.ReadBool()
		} else if h.chained {
			h.after = readCount(r, 1<<partBits-1)
		}
		if h.size = readCount(r, maxModel); h.size > 0 {
			h.offset = readCount(r, maxModel-h.size)
		}
	}
	if h.tick > maxTick {
		r.Fail(bitstream.ErrRange)
	}
	switch {
	case r.Err() != nil:
		return h, malformed(r.Err())
	case fingerprint != l.fingerprint:
		return h, ErrLayout
	case !h.long && newest == 0:
		return h, malformed(errBaseline)
	case h.position() <= newest || h.tick == 0 || !h.long && ahead > shortReach:
		return h, ErrStale
	case !h.follows(newest):
		return h, errSkipped
	}
	return h, nil
}

func malformed(cause error) error { return fmt.Errorf("%w: %w", ErrMalformed, cause) }
