package demo

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
)

// A Queue carries a demo's bytes from the goroutine that makes them, which never waits
// for the disk, to the one that calls Drain.
type Queue struct {
	limit int
	wake  chan struct{}

	mu      sync.Mutex
	pending []byte
	closed  bool
	failed  bool
}

// queueRoom is what each of a queue's two buffers starts with, so that a small game's never grow.
const queueRoom = 16 << 10

// NewQueue returns a queue that is full when some bytes wait, besides those being written.
func NewQueue(limit int) *Queue {
	return &Queue{limit: limit, wake: make(chan struct{}, 1), pending: make([]byte, 0, queueRoom)}
}

// State reports whether to add nothing for now, and whether Drain has given up.
func (q *Queue) State() (full, failed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.pending) >= q.limit, q.failed
}

// Add copies bytes into the queue, even if it is full. The last ones close it.
func (q *Queue) Add(data []byte, last bool) {
	q.mu.Lock()
	q.pending = append(q.pending, data...)
	q.closed = last
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Drain opens a file, and writes its start and then the queue to it, until the queue is closed,
// a write fails, or the producer is gone. It then closes the file, and returns how many bytes that has.
func (q *Queue) Drain(open func() (io.WriteCloser, error), start []byte, gone <-chan struct{}) (written int64, err error) {
	defer q.giveUp()
	file, err := open()
	if err != nil {
		return 0, err
	}
	written, err = q.copyTo(file, start, gone)
	q.giveUp()
	if syncer, ok := file.(interface{ Sync() error }); ok && err == nil {
		if err = syncer.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			err = nil // as for a pipe
		}
	}
	return written, errors.Join(err, file.Close())
}

func (q *Queue) giveUp() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failed = true
	q.pending = nil
}

func (q *Queue) copyTo(w io.Writer, start []byte, gone <-chan struct{}) (written int64, err error) {
	batch := append(make([]byte, 0, queueRoom), start...)
	for closed, abandoned := false, false; ; {
		if len(batch) > 0 {
			n, err := w.Write(batch)
			written += int64(n)
			if err == nil && n < len(batch) {
				err = io.ErrShortWrite
			}
			if err != nil {
				return written, err
			}
		}
		switch {
		case closed:
			return written, nil
		case abandoned:
			return written, fmt.Errorf("%w, since its game ended without closing it", ErrCut)
		}

		select {
		case <-q.wake:
		case <-gone:
			abandoned = true
		}
		q.mu.Lock()
		batch, q.pending = q.pending, batch[:0]
		closed = q.closed
		q.mu.Unlock()
	}
}
