// Package ring provides a first-in, first-out queue that allocates only to grow.
package ring

import (
	"math/bits"
	"unsafe"

	"github.com/gamewire/gamewire/reliable/internal/prefetch"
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
	head  int
	n     int
	quiet int // times it emptied since it was last a quarter full
}

// Len returns the number of items queued.
func (q *Queue[T]) Len() int { return q.n }

// Memory returns the bytes that the queue's storage takes.
func (q *Queue[T]) Memory() int {
	var item T
	return len(q.items) * int(unsafe.Sizeof(item))
}

// At returns the item i places from the front, valid until the next Push, Pop or Trim.
func (q *Queue[T]) At(i int) *T { return &q.items[(q.head+i)&(len(q.items)-1)] }

// Prefetch starts loading the front item, and the place of the next Push.
func (q *Queue[T]) Prefetch() {
	if len(q.items) > 0 {
		prefetch.Of(q.At(0))
		prefetch.Of(q.At(q.n))
	}
}

// Push adds v at the back.
func (q *Queue[T]) Push(v T) {
	if q.n == len(q.items) {
		q.resize(max(2, 2*len(q.items)))
	}
	*q.At(q.n) = v
	q.n++
	if q.n > len(q.items)/4 {
		q.quiet = 0
	}
}

// Pop removes and returns the front item. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	var zero T
	v := q.items[q.head]
	q.items[q.head] = zero
	q.head = (q.head + 1) & (len(q.items) - 1)
	q.n--
	if q.n == 0 && len(q.items) > keepCap {
		if q.quiet++; q.quiet == quietRuns {
			*q = Queue[T]{}
		}
	}
	return v
}

// Trim gives back, at once, storage that is no more than a quarter full.
func (q *Queue[T]) Trim() {
	switch {
	case q.n == 0:
		*q = Queue[T]{}
	case q.n <= len(q.items)/4:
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
