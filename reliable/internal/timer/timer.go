// Package timer orders an endpoint's deadlines, so that its work follows the
// timers that are due and not the number of connections.
package timer

import (
	"math"
	"math/rand/v2"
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
	placedAt atomic.Int64 // its time in the heap, or Never; changed under its shard's lock
	place    int32        // in the heap, from 1; 0 if it is not there
	shard    uint32       // from 1; 0 until it is first placed
	owner    O
}

// Init prepares a timer that is not set.
func (t *Timer[O]) Init(owner O) {
	t.owner = owner
	t.placedAt.Store(int64(mono.Never))
}

// A Queue holds timers. It is safe for concurrent use.
//
// The timers are dealt out to shards that have a lock each, so that goroutines
// seldom meet. With one shard, they fire in an order that repeats.
type Queue[O any] struct {
	shards []shard[O]
	dealt  atomic.Uint32
	next   atomic.Int64 // the earliest of the shards', for a look without a lock

	mu     sync.Mutex // for changing next
	wakeAt func(mono.Time)
}

// Init prepares an empty queue. It calls wakeAt, with a lock held, to say when
// Run is next needed, or mono.Never.
func (q *Queue[O]) Init(shards int, wakeAt func(mono.Time)) {
	q.shards = make([]shard[O], shards)
	for i := range q.shards {
		q.shards[i].publish()
	}
	q.wakeAt = wakeAt
	q.next.Store(int64(mono.Never))
}

// Set replaces t's deadline.
//
// It stores the deadline and then reads the place; Run clears the place and
// then reads the deadline. So at least one of them sees what the other did.
func (q *Queue[O]) Set(t *Timer[O], at mono.Time) {
	if t.deadline.Load() != int64(at) { // a load is the cheaper
		t.deadline.Store(int64(at))
	}
	if int64(at) >= t.placedAt.Load() {
		return
	}
	q.shardOf(t).place(t, at)
	if int64(at) < q.next.Load() {
		q.Refresh()
	}
}

// Remove lets go of t, and so of its owner.
func (q *Queue[O]) Remove(t *Timer[O]) { q.shardOf(t).place(t, mono.Never) }

func (q *Queue[O]) shardOf(t *Timer[O]) *shard[O] {
	if t.shard == 0 {
		t.shard = 1 + q.dealt.Add(1)%uint32(len(q.shards))
	}
	return &q.shards[t.shard-1]
}

// Due reports whether Run may have work.
func (q *Queue[O]) Due(now mono.Time) bool { return q.next.Load() <= int64(now) }

// Run calls fire, with no lock held, for the owner of each timer that is due.
// Calls at the same time share the work.
func (q *Queue[O]) Run(now mono.Time, fire func(O)) {
	first := rand.IntN(len(q.shards))
	for i := range q.shards {
		if s := &q.shards[(first+i)%len(q.shards)]; s.next.Load() <= int64(now) {
			s.run(now, fire)
		}
	}
	q.Refresh()
}

// Tidy moves on receded timers whose places come round by the given time, and
// fires none. A goroutine that is awake anyway can so spare another a wake-up.
func (q *Queue[O]) Tidy(by mono.Time) {
	if !q.Due(by) {
		return
	}
	for i := range q.shards {
		if s := &q.shards[i]; s.next.Load() <= int64(by) {
			s.run(math.MinInt64, nil)
		}
	}
	q.Refresh()
}

// Refresh repeats the request for a wake-up.
//
// It clears next and then reads the shards; Set changes a shard and then reads
// next. So a new deadline is either seen here, or calls for another Refresh.
func (q *Queue[O]) Refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := int64(mono.Never)
	q.next.Store(next)
	for i := range q.shards {
		next = min(next, q.shards[i].next.Load())
	}
	q.next.Store(next)
	q.wakeAt(mono.Time(next))
}

// Len returns the number of timers that the queue holds.
func (q *Queue[O]) Len() (n int) {
	for i := range q.shards {
		n += q.shards[i].len()
	}
	return n
}
