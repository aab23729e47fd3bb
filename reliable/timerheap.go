package reliable

import "github.com/gamewire/gamewire/reliable/internal/mono"

// fanOut is the number of children of a node. Moving a timer writes to its
// connection, which is a cache miss, so the heap is wide and shallow.
const fanOut = 8

// A timerHeap has the earliest timer first. It keeps the times beside the
// timers, so that comparing them touches no connection.
type timerHeap []placement

type placement struct {
	at    mono.Time
	timer *timer
}

// put adds t, or moves it.
func (h *timerHeap) put(t *timer, at mono.Time) {
	if t.place == 0 {
		*h = append(*h, placement{})
		t.place = len(*h)
	}
	h.settle(t.place-1, placement{at, t})
}

// remove takes t out, if it is there.
func (h *timerHeap) remove(t *timer) {
	if t.place == 0 {
		return
	}
	n := len(*h) - 1
	last := (*h)[n]
	(*h)[n], *h = placement{}, (*h)[:n]
	if last.timer != t {
		h.settle(t.place-1, last)
	}
	t.place = 0
}

// settle moves a hole up or down to where p belongs, and fills it.
func (h timerHeap) settle(hole int, p placement) {
	for hole > 0 && h[(hole-1)/fanOut].at > p.at {
		parent := (hole - 1) / fanOut
		h.store(hole, h[parent])
		hole = parent
	}
	for first := hole*fanOut + 1; first < len(h); first = hole*fanOut + 1 {
		least := first
		for i := first + 1; i < min(first+fanOut, len(h)); i++ {
			if h[i].at < h[least].at {
				least = i
			}
		}
		if h[least].at >= p.at {
			break
		}
		h.store(hole, h[least])
		hole = least
	}
	h.store(hole, p)
}

func (h timerHeap) store(i int, p placement) { h[i], p.timer.place = p, i+1 }
