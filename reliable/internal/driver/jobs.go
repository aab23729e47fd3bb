package driver

import (
	"runtime"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/ring"
)

// jobTurn is how long a worker runs before it makes way for the players who are already
// connected. On busy cores its next turn can be 10 ms or more away, so one handshake
// a turn would let in only a few dozen newcomers a second.
const jobTurn = time.Millisecond

// A jobQueue does a background loop's key arithmetic, on workers that last as
// long as there is any. They take at most half of the cores, so that a flood of
// handshakes leaves the rest to the players who are already connected.
type jobQueue struct {
	e *Endpoint

	mu      sync.Mutex
	waiting ring.Queue[func(*workspace)] // bounded by MaxHandshakes, and one for each dial
	workers int
}

func (q *jobQueue) add(job func(*workspace)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting.Push(job)
	if q.workers == 0 || q.waiting.Len() > q.workers && q.workers < runtime.GOMAXPROCS(0)/2 {
		q.workers++
		go q.work() // not waited for, so that Admit may call Close
	}
}

func (q *jobQueue) work() {
	turnBegan := time.Now()
	for job := q.next(); job != nil; job = q.next() {
		ws := q.e.borrowWorkspace()
		job(ws)
		ws.release()
		if time.Since(turnBegan) >= jobTurn {
			runtime.Gosched()
			turnBegan = time.Now()
		}
	}
}

// next returns a worker's next job, or nil if it should end.
func (q *jobQueue) next() func(*workspace) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting.Len() == 0 || q.e.Err() != nil {
		q.workers--
		return nil
	}
	return q.waiting.Pop()
}
