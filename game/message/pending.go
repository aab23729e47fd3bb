package message

import (
	"container/heap"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// sweepEvery is how often the pending table drops calls that are overdue by as
// long. A router that is still polled has expired its own long before.
const sweepEvery = time.Minute

// A call is a request that has yet to end.
type call struct {
	conn     *reliable.Conn
	number   uint64
	request  *Type
	deadline time.Time
	done     func(error)
	owner    *callQueue
	index    int // in owner.byDeadline, or -1

	// Written only by whoever takes the call from the pending table.
	reply Message
	err   error
}

func (k *call) timeout() error { return fmt.Errorf("calling %s: %w", k.request.Name, ErrTimeout) }

// A pendingTable lists a family's calls. Whoever takes one out decides how it
// ends, which is what makes each end exactly once.
type pendingTable struct {
	mu     sync.Mutex
	last   uint64
	swept  time.Time
	byConn map[*reliable.Conn][]*call // oldest first
}

// add numbers a call, unless its connection already has too many.
func (p *pendingTable) add(k *call, limit int, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byConn == nil {
		p.byConn = map[*reliable.Conn][]*call{}
	}
	if now.Sub(p.swept) >= sweepEvery {
		p.swept = now
		for c := range p.byConn {
			p.expire(c, now.Add(-sweepEvery))
		}
	}
	if len(p.byConn[k.conn]) >= limit {
		p.expire(k.conn, now)
	}
	calls := p.byConn[k.conn]
	if len(calls) >= limit {
		return false
	}
	p.last++
	k.number = p.last
	p.byConn[k.conn] = append(calls, k)
	return true
}

// expire ends a connection's calls that were due by a time. They may belong to
// the router of a room that has closed, which expires nothing. It needs the lock.
func (p *pendingTable) expire(c *reliable.Conn, by time.Time) {
	p.byConn[c] = slices.DeleteFunc(p.byConn[c], func(k *call) bool {
		if k.deadline.After(by) {
			return false
		}
		k.err = k.timeout()
		k.owner.post(k)
		return true
	})
	if len(p.byConn[c]) == 0 {
		delete(p.byConn, c)
	}
}

func (p *pendingTable) take(c *reliable.Conn, number uint64) *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.byConn[c]
	i := slices.IndexFunc(calls, func(k *call) bool { return k.number == number })
	if i < 0 {
		return nil
	}
	k := calls[i]
	if p.byConn[c] = slices.Delete(calls, i, i+1); len(calls) == 1 {
		delete(p.byConn, c)
	}
	return k
}

func (p *pendingTable) takeAll(c *reliable.Conn) []*call {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.byConn[c]
	delete(p.byConn, c)
	return calls
}

// A callQueue holds the calls that one router has made.
type callQueue struct {
	byDeadline deadlineHeap // touched by the router's goroutine alone

	mu    sync.Mutex
	ended []*call // by other routers; their callbacks have yet to run
}

func (q *callQueue) remove(k *call) {
	if k.index >= 0 {
		heap.Remove(&q.byDeadline, k.index)
	}
}

func (q *callQueue) post(k *call) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ended = append(q.ended, k)
}

func (q *callQueue) collect() []*call {
	q.mu.Lock()
	defer q.mu.Unlock()
	ended := q.ended
	q.ended = nil
	return ended
}

type deadlineHeap []*call

func (h deadlineHeap) Len() int { return len(h) }

func (h deadlineHeap) Less(i, j int) bool {
	if h[i].deadline.Equal(h[j].deadline) {
		return h[i].number < h[j].number
	}
	return h[i].deadline.Before(h[j].deadline)
}

func (h deadlineHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *deadlineHeap) Push(x any) {
	k := x.(*call)
	k.index = len(*h)
	*h = append(*h, k)
}

func (h *deadlineHeap) Pop() any {
	last := len(*h) - 1
	k := (*h)[last]
	k.index = -1
	*h = slices.Delete(*h, last, last+1)
	return k
}
