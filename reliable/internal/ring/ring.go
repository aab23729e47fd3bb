// Package ring provides a first-in, first-out queue that allocates only to grow.
package ring

import (
	"math/bits"
	"unsafe"
)

const (
	keepCap   = 256 // a queue this small is never worth freeing
	quietRuns = 64  // runs of light use after which a larger one is
)

// A Queue is a growable circular buffer. The zero value is empty.
//
// It gives its memory back once a burst has long passed, so that one large
// transfer does not weigh on a connection for life.
type Queue[T any] struct {
	items []T // its length is zero or a power of two
	head  uint32
	n     uint32
	quiet uint32 // times it emptied since it was last a quarter full
}

// Len returns the number of items queued.
func (q *Queue[T]) Len() int { return int(q.n) }

// Memory returns the bytes that the queue's storage takes.
func (q *Queue[T]) Memory() int {
	var item T
	return len(q.items) * int(unsafe.Sizeof(item))
}

// At returns the item i places from the front, valid until the queue next changes.
func (q *Queue[T]) At(i int) *T { return &q.items[(int(q.head)+i)&(len(q.items)-1)] }

// Front is At(0).
func (q *Queue[T]) Front() *T { return &q.items[q.head] }

// Add adds a zero item at the back, for the caller to fill in. That is faster
// than Push for a large item.
func (q *Queue[T]) Add() *T {
	if q.Full() {
		q.resize(max(1, 2*len(q.items)))
	}
	return q.AddInRoom()
}

// Full reports whether the next item would make the queue grow.
func (q *Queue[T]) Full() bool { return int(q.n) == len(q.items) }

// AddInRoom is Add for a queue that is not Full. It is small enough to be inlined.
func (q *Queue[T]) AddInRoom() *T {
	size := uint32(len(q.items))
	item := &q.items[(q.head+q.n)&(size-1)]
	q.n++
	if q.n > size/4 {
		q.quiet = 0
	}
	return item
}

// Reserve makes room for n items in all.
func (q *Queue[T]) Reserve(n int) {
	if n > len(q.items) {
		q.resize(1 << bits.Len(uint(n-1)))
	}
}

// Extend adds zero items at the back until there are at least n.
func (q *Queue[T]) Extend(n int) {
	q.Reserve(n)
	q.n = max(q.n, uint32(n))
	if q.Len() > len(q.items)/4 {
		q.quiet = 0
	}
}

// Push adds v at the back.
func (q *Queue[T]) Push(v T) { *q.Add() = v }

// Pop removes and returns the front item. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	v := *q.Front()
	q.Drop()
	return v
}

// Drop removes the front item. The queue must not be empty.
func (q *Queue[T]) Drop() {
	var zero T
	q.items[q.head] = zero
	q.advance(1)
}

// DropN removes the n items at the front.
func (q *Queue[T]) DropN(n int) {
	front := q.items[q.head:]
	if n > len(front) {
		clear(q.items[:n-len(front)])
	}
	clear(front[:min(n, len(front))])
	q.advance(uint32(n))
}

func (q *Queue[T]) advance(n uint32) {
	q.head = (q.head + n) & uint32(len(q.items)-1)
	if q.n -= n; q.n > 0 {
		return
	}
	q.head = 0 // a queue that keeps emptying then stays in the same cache lines
	if q.quiet++; q.quiet >= quietRuns && len(q.items) > keepCap {
		*q = Queue[T]{}
	}
}

// Delete removes the item i places from the front. It moves those behind it.
func (q *Queue[T]) Delete(i int) {
	q.n--
	for ; i < q.Len(); i++ {
		*q.At(i) = *q.At(i + 1)
	}
	var zero T
	*q.At(i) = zero
}

// Trim gives back, at once, storage that is no more than a quarter full.
func (q *Queue[T]) Trim() {
	switch {
	case q.n == 0:
		*q = Queue[T]{}
	case q.Len() <= len(q.items)/4:
		q.resize(1 << bits.Len(uint(q.n)))
	}
}

// resize moves the items to storage of the given length, which is a power of two.
func (q *Queue[T]) resize(size int) {
	items := make([]T, size)
	n := copy(items[:q.n], q.items[q.head:])
	copy(items[n:q.n], q.items)
	q.items, q.head = items, 0
}
