package reliable

import (
	"sync"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A timer calls its owner's fire when its deadline comes. Its owner sets it
// under its own lock, and must set it again from fire if it is to fire again.
//
// Most deadlines recede with every packet, so the heap does not follow them.
// A timer keeps its early place, and is moved on when that comes round.
type timer struct {
	deadline atomic.Int64
	placedAt atomic.Int64 // its time in the heap, or Never; changed under timers.mu
	place    int          // in the heap, from 1; 0 if it is not there
	owner    interface{ fire(*pump) }
}

func (t *timer) init(owner interface{ fire(*pump) }) {
	t.owner = owner
	t.placedAt.Store(int64(mono.Never))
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

// set replaces t's deadline.
//
// It stores the deadline and then reads the place; run clears the place and
// then reads the deadline. So at least one of them sees what the other did.
func (ts *timers) set(t *timer, at mono.Time) {
	t.deadline.Store(int64(at))
	if int64(at) >= t.placedAt.Load() {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.put(t, at)
	if int64(at) < ts.next.Load() {
		ts.rearm()
	}
}

// put gives t a place at the given time, or none if that is Never.
func (ts *timers) put(t *timer, at mono.Time) {
	t.placedAt.Store(int64(at))
	if at == mono.Never {
		ts.heap.remove(t)
	} else {
		ts.heap.put(t, at)
	}
}

// remove lets go of t's owner.
func (ts *timers) remove(t *timer) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.put(t, mono.Never)
}

// due reports whether run may have work.
func (ts *timers) due(now mono.Time) bool { return ts.next.Load() <= int64(now) }

// run fires the timers that were due when it began.
func (ts *timers) run(p *pump) {
	now := p.now
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for len(ts.heap) > 0 && ts.heap[0].at <= now {
		t := ts.heap[0].timer
		t.placedAt.Store(int64(mono.Never))
		if deadline := mono.Time(t.deadline.Load()); deadline > now {
			ts.put(t, deadline)
			continue
		}
		ts.put(t, mono.Never)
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
