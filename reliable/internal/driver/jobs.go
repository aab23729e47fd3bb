package driver

import (
	"runtime"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/ring"
)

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
	for job := q.next(); job != nil; job = q.next() {
		ws := q.e.borrowWorkspace()
		job(ws)
		ws.release()
		runtime.Gosched() // players who are already connected come first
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
