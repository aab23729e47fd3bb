package timer

import "github.com/gamewire/gamewire/reliable/internal/mono"

// fanOut is the number of children of a node. Moving a timer writes to its
// connection, which is a cache miss, so the heap is wide and shallow.
const fanOut = 8

// A heap has the earliest timer first. It keeps the times beside the timers, so
// that comparing them touches no connection.
type heap[O any] []placement[O]

type placement[O any] struct {
	at    mono.Time
	timer *Timer[O]
}

// put adds t, or moves it.
func (h *heap[O]) put(t *Timer[O], at mono.Time) {
	if t.place == 0 {
		*h = append(*h, placement[O]{})
		t.place = int32(len(*h))
	}
	h.settle(int(t.place)-1, placement[O]{at, t})
}

// remove takes t out, if it is there.
func (h *heap[O]) remove(t *Timer[O]) {
	if t.place == 0 {
		return
	}
	n := len(*h) - 1
	last := (*h)[n]
	(*h)[n] = placement[O]{}
	*h = (*h)[:n]
	if last.timer != t {
		h.settle(int(t.place)-1, last)
	}
	t.place = 0
}

// settle moves a hole up or down to where p belongs, and fills it.
func (h heap[O]) settle(hole int, p placement[O]) {
	for hole > 0 && h[(hole-1)/fanOut].at > p.at {
		parent := (hole - 1) / fanOut
		h.store(hole, h[parent])
		hole = parent
	}
	for first := hole*fanOut + 1; first < len(h); first = hole*fanOut + 1 {
		children := h[first:min(first+fanOut, len(h))]
		earliest := p.at
		for _, child := range children {
			earliest = min(earliest, child.at) // with no branch to mispredict
		}
		if earliest == p.at {
			break
		}
		least := first
		for h[least].at != earliest {
			least++
		}
		h.store(hole, h[least])
		hole = least
	}
	h.store(hole, p)
}

func (h heap[O]) store(i int, p placement[O]) {
	h[i] = p
	p.timer.place = int32(i + 1)
}
