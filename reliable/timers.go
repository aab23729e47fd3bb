package reliable

import (
	"container/heap"
	"sync"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A timer is one owner's place in an endpoint's timers.
//
// It is only ever moved earlier. Most deadlines recede with every packet, and
// it is cheaper to fire now and then for nothing than to follow them.
type timer struct {
	owner interface{ fire(*pump) }
	set   mono.Time // guarded by the owner's lock; Never once it has fired

	at    mono.Time // guarded by timers.mu
	place int       // in the heap, from 1; 0 if it is not there
}

// timers orders all of an endpoint's deadlines, so that the work follows the
// timers that are due and not the number of connections.
type timers struct {
	mu     sync.Mutex
	heap   timerHeap
	next   atomic.Int64 // the earliest, for a look without the lock
	wakeAt func(mono.Time)
}

func (ts *timers) init() { ts.next.Store(int64(mono.Never)) }

// advance makes t fire no later than at. The caller holds the owner's lock.
func (ts *timers) advance(t *timer, at mono.Time) {
	if at >= t.set {
		return
	}
	t.set = at
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t.at = at; t.place == 0 {
		heap.Push(&ts.heap, t)
	} else {
		heap.Fix(&ts.heap, t.place-1)
	}
	if int64(at) < ts.next.Load() {
		ts.rearm()
	}
}

// remove lets go of t's owner. The caller holds the owner's lock.
func (ts *timers) remove(t *timer) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t.place != 0 {
		heap.Remove(&ts.heap, t.place-1)
	}
}

// due reports whether run would have work.
func (ts *timers) due(now mono.Time) bool { return ts.next.Load() <= int64(now) }

// run fires the timers that were due when it began. Each owner must set its
// timer's set to Never, and then advance it to its next deadline.
func (ts *timers) run(p *pump) {
	now := p.now
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for len(ts.heap) > 0 && ts.heap[0].at <= now {
		t := heap.Pop(&ts.heap).(*timer)
		ts.mu.Unlock()
		t.owner.fire(p)
		ts.mu.Lock()
	}
	ts.rearm()
}

// refresh repeats the request for a wake-up, after the driver has changed.
func (ts *timers) refresh() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.rearm()
}

func (ts *timers) rearm() {
	next := mono.Never
	if len(ts.heap) > 0 {
		next = ts.heap[0].at
	}
	ts.next.Store(int64(next))
	ts.wakeAt(next)
}

type timerHeap []*timer

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].at < h[j].at }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place, h[j].place = i+1, j+1
}

func (h *timerHeap) Push(x any) {
	*h = append(*h, x.(*timer))
	x.(*timer).place = len(*h)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h, t.place = nil, (*h)[:last], 0
	return t
}
