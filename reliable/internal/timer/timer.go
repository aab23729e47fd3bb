// Package timer orders an endpoint's deadlines, so that its work follows the
// timers that are due and not the number of connections.
package timer

import (
	"sync"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A Timer is one deadline of an owner of type O. The owner sets it under its own
// lock, and must set it again each time it fires.
//
// Most deadlines recede with every packet, so the heap does not follow them.
// A timer keeps its early place, and is moved on when that comes round.
type Timer[O any] struct {
	deadline atomic.Int64
	placedAt atomic.Int64 // its time in the heap, or Never; changed under Queue.mu
	place    int          // in the heap, from 1; 0 if it is not there
	owner    O
}

// Init prepares a timer that is not set.
func (t *Timer[O]) Init(owner O) {
	t.owner = owner
	t.placedAt.Store(int64(mono.Never))
}

// A Queue holds timers. It is safe for concurrent use.
type Queue[O any] struct {
	mu     sync.Mutex
	heap   heap[O]
	next   atomic.Int64 // the earliest, for a look without the lock
	wakeAt func(mono.Time)
}

// Init prepares an empty queue. It calls wakeAt, with its lock held, to say when
// Run is next needed, or mono.Never.
func (q *Queue[O]) Init(wakeAt func(mono.Time)) {
	q.wakeAt = wakeAt
	q.next.Store(int64(mono.Never))
}

// Set replaces t's deadline.
//
// It stores the deadline and then reads the place; Run clears the place and
// then reads the deadline. So at least one of them sees what the other did.
func (q *Queue[O]) Set(t *Timer[O], at mono.Time) {
	t.deadline.Store(int64(at))
	if int64(at) >= t.placedAt.Load() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.put(t, at)
	if int64(at) < q.next.Load() {
		q.rearm()
	}
}

// put gives t a place at the given time, or none if that is Never.
func (q *Queue[O]) put(t *Timer[O], at mono.Time) {
	t.placedAt.Store(int64(at))
	if at == mono.Never {
		q.heap.remove(t)
	} else {
		q.heap.put(t, at)
	}
}

// Remove lets go of t, and so of its owner.
func (q *Queue[O]) Remove(t *Timer[O]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.put(t, mono.Never)
}

// Due reports whether Run may have work.
func (q *Queue[O]) Due(now mono.Time) bool { return q.next.Load() <= int64(now) }

// Run calls fire, with no lock held, for the owner of each timer that is due.
func (q *Queue[O]) Run(now mono.Time, fire func(O)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.heap) > 0 && q.heap[0].at <= now {
		t := q.heap[0].timer
		t.placedAt.Store(int64(mono.Never))
		if deadline := mono.Time(t.deadline.Load()); deadline > now {
			q.put(t, deadline)
			continue
		}
		q.put(t, mono.Never)
		q.mu.Unlock()
		fire(t.owner)
		q.mu.Lock()
	}
	q.rearm()
}

// Refresh repeats the request for a wake-up.
func (q *Queue[O]) Refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.rearm()
}

// Len returns the number of timers that the queue holds.
func (q *Queue[O]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.heap)
}

func (q *Queue[O]) rearm() {
	next := mono.Never
	if len(q.heap) > 0 {
		next = q.heap[0].at
	}
	q.next.Store(int64(next))
	q.wakeAt(next)
}
