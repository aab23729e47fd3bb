package timer

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// maxEarlyMoves is how many receded timers a run moves on before their places
// come round. Each would otherwise cost a wake-up that finds nothing to do.
const maxEarlyMoves = 128

// A shard is some of a queue's timers.
type shard[O any] struct {
	mu   sync.Mutex
	heap heap[O]
	next atomic.Int64 // the earliest place, for a look without the lock
	_    cpu.CacheLinePad
}

// place gives t a place at the given time, or none if that is Never.
func (s *shard[O]) place(t *Timer[O], at mono.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(t, at)
	s.publish()
}

func (s *shard[O]) put(t *Timer[O], at mono.Time) {
	t.placedAt.Store(int64(at))
	if at == mono.Never {
		s.heap.remove(t)
	} else {
		s.heap.put(t, at)
	}
}

func (s *shard[O]) publish() {
	next := mono.Never
	if len(s.heap) > 0 {
		next = s.heap[0].at
	}
	s.next.Store(int64(next))
}

// run fires the timers that are due, and moves on those that have receded.
func (s *shard[O]) run(now mono.Time, fire func(O)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for earlyMoves := 0; len(s.heap) > 0; {
		first := s.heap[0]
		t := first.timer
		if first.at > now {
			earlyMoves++
			if earlyMoves > maxEarlyMoves || t.deadline.Load() <= int64(first.at) {
				break
			}
		}
		t.placedAt.Store(int64(mono.Never))
		if deadline := mono.Time(t.deadline.Load()); deadline > now {
			s.put(t, deadline)
			continue
		}
		s.put(t, mono.Never)
		s.mu.Unlock()
		fire(t.owner)
		s.mu.Lock()
	}
	s.publish()
}

func (s *shard[O]) len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.heap)
}
