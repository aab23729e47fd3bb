package recovery

import (
	"math"
	"math/bits"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	windowWords = 16

	// windowSpan is how far behind the largest packet another may still
	// arrive. One word is kept spare, so that moving on clears whole words.
	windowSpan = (windowWords - 1) * 64
)

// A Window remembers which recent packets arrived, both to refuse replays and
// to write acks. Packet numbers start at 1. The zero value is empty.
type Window struct {
	largest uint64
	words   *bitmap // nil for as long as every packet has arrived in turn, and been kept
}

type bitmap [windowWords]struct{ arrived, discarded uint64 }

// newBitmap returns the bitmap of a window that lacks nothing up to largest.
func newBitmap(largest uint64) *bitmap {
	b := new(bitmap)
	for i := range min(largest/64, windowWords-1) {
		b[(largest/64-1-i)%windowWords].arrived = math.MaxUint64
	}
	b[largest/64%windowWords].arrived = math.MaxUint64 >> (63 - largest%64)
	return b
}

// Largest returns the highest packet number that arrived, or 0.
func (w *Window) Largest() uint64 { return w.largest }

// Fresh reports whether packet n is neither a repeat nor too old to tell.
func (w *Window) Fresh(n uint64) bool {
	if n > w.largest {
		return true
	}
	return w.words != nil && n > 0 && w.largest-n < windowSpan && w.words[n/64%windowWords].arrived&(1<<(n%64)) == 0
}

// Add records a fresh, authentic packet, and whether a message in it was thrown away.
func (w *Window) Add(n uint64, discarded bool) {
	if w.words == nil {
		if n == w.largest+1 && !discarded {
			w.largest = n
			return
		}
		w.words = newBitmap(w.largest)
	}
	if n > w.largest {
		for i := range min(n/64-w.largest/64, windowWords) {
			word := &w.words[(n/64-i)%windowWords]
			word.arrived, word.discarded = 0, 0
		}
		w.largest = n
	}
	word := &w.words[n/64%windowWords]
	word.arrived |= 1 << (n % 64)
	if discarded {
		word.discarded |= 1 << (n % 64)
	}
}

// appendRuns describes the packets from the largest down to floor, and on to
// the end of the run that floor is in, since that costs nothing.
func (w *Window) appendRuns(runs []byte, floor uint64) []byte {
	left := min(w.largest, windowSpan)
	for top := w.largest; ; {
		kind, n := w.run(top, min(left, wire.MaxRunLength))
		top, left = top-n, left-n
		last := top < floor || left == 0 || len(runs) >= wire.MaxRuns-2
		switch {
		case !last:
			runs = append(runs, byte(kind)|byte(n))
		case kind == wire.RunArrived:
			return append(runs, byte(wire.RunFinal)|byte(n))
		case kind == wire.RunDiscarded:
			return append(runs, byte(kind)|byte(n), byte(wire.RunFinal))
		default: // what an ack leaves out is missing anyway
			if end := len(runs) - 1; wire.Run(runs[end]).Kind() == wire.RunArrived {
				runs[end] &= wire.MaxRunLength
				return runs
			}
			return append(runs, byte(wire.RunFinal))
		}
	}
}

// run returns the fate of packet top, and how many packets from it downwards
// share that fate, up to limit.
func (w *Window) run(top, limit uint64) (kind wire.Run, n uint64) {
	if w.words == nil {
		return wire.RunArrived, limit
	}
	// Gather the 64 packets that end at top, with top in the highest bit.
	hi, lo := &w.words[top/64%windowWords], &w.words[(top/64-1)%windowWords]
	shift := 63 - top%64
	arrived := hi.arrived<<shift | lo.arrived>>(64-shift)
	discarded := hi.discarded<<shift | lo.discarded>>(64-shift)

	kind, same := wire.RunMissing, ^arrived
	if discarded>>63 != 0 {
		kind, same = wire.RunDiscarded, discarded
	} else if arrived>>63 != 0 {
		kind, same = wire.RunArrived, arrived&^discarded
	}
	return kind, min(uint64(bits.LeadingZeros64(^same)), limit)
}
