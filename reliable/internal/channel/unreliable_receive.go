package channel

import (
	"cmp"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxPartials bounds the fragmented messages that a channel assembles at once.
const maxPartials = 16

// An unreliableReceiver hands the game each message that arrives whole, while
// there is room for it. Messages are ordered by the packet that they start in.
type unreliableReceiver struct {
	port
	unread, unreadBytes int

	newest uint64 // where the newest delivered message started

	partials     []partial // oldest first
	partialBytes int
	// givenUp is where the newest evicted message started. Its other fragments
	// must be reported as discarded, or the sender would believe it delivered.
	givenUp uint64
}

type partial struct {
	assembly
	first uint64
}

func (r *unreliableReceiver) Receive(at mono.Time, number uint64, f *wire.Frame) (discarded bool, err error) {
	if f.Size > r.config.Receive.MaxMessage {
		return false, ErrViolation
	}
	if f.Kind == wire.FrameUnreliableFragment {
		if f.ID >= number {
			return false, ErrViolation
		}
		return r.receiveFragment(at, number-f.ID, f)
	}
	if !r.admit(number, 1, f.Size) {
		return true, nil
	}
	r.Inbox.addMessage(r.index, at, buffer.Copy(f.Data))
	return false, nil
}

func (r *unreliableReceiver) ReceiveSeries(at mono.Time, number uint64, series *wire.Series) bool {
	if series.Kind != r.whole || series.Largest > r.config.Receive.MaxMessage || !r.admit(number, series.Count, series.Bytes) {
		return false
	}
	r.Inbox.addSeries(r.index, at, series.Frames, series.Count)
	return true
}

// admit counts messages as unread, unless they are stale or there is no room.
// It is the newcomer that gives way, because those before it have been
// promised to the game by their receipts.
func (r *unreliableReceiver) admit(first uint64, count, size int) bool {
	window := &r.config.Receive
	if r.stale(first) || count > window.WindowMessages-r.unread || size > window.Window-r.unreadBytes {
		return false
	}
	r.newest = first
	r.unread += count
	r.unreadBytes += size
	return true
}

func (r *unreliableReceiver) stale(first uint64) bool {
	return r.mode == wire.UnreliableSequenced && first < r.newest
}

func (r *unreliableReceiver) receiveFragment(at mono.Time, first uint64, f *wire.Frame) (discarded bool, err error) {
	if first <= r.givenUp || r.stale(first) {
		return true, nil
	}
	i, found := slices.BinarySearchFunc(r.partials, first, func(p partial, first uint64) int {
		return cmp.Compare(p.first, first)
	})
	if !found {
		for len(r.partials) == maxPartials || f.Size > r.config.Receive.Window-r.partialBytes {
			if i--; i < 0 { // this message is the oldest
				r.givenUp = first
				return true, nil
			}
			r.evictOldest()
		}
		r.partials = slices.Insert(r.partials, i, partial{r.assemble(f.Size), first})
		r.partialBytes += f.Size
	}
	if err := r.add(&r.partials[i].assembly, f); err != nil || r.partials[i].missing > 0 {
		return false, err
	}
	whole := r.remove(i)
	if !r.admit(first, 1, f.Size) {
		r.freeAssembly(&whole.assembly)
		return true, nil
	}
	r.deliverAssembly(at, &whole.assembly)
	return false, nil
}

func (r *unreliableReceiver) evictOldest() {
	evicted := r.remove(0)
	r.givenUp = evicted.first
	r.freeAssembly(&evicted.assembly)
}

func (r *unreliableReceiver) remove(i int) partial {
	p := r.partials[i]
	r.partials = slices.Delete(r.partials, i, i+1)
	r.partialBytes -= p.size()
	return p
}

// Release learns that the game has taken a message of the given size.
func (r *unreliableReceiver) Release(size int) {
	r.unread--
	r.unreadBytes -= size
}

// Progress reports nothing: an unfinished message here may never be finished.
func (r *unreliableReceiver) Progress() (have, size int) { return 0, 0 }

func (r *unreliableReceiver) Drop() { r.partials, r.partialBytes = nil, 0 }
