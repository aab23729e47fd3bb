// Package buffer recycles the memory that holds messages. It is safe for concurrent use.
//
// The pools belong to the process, not to an endpoint. They hold nothing that a
// program can observe, and a process with a thousand clients is much faster for
// reusing a few warm buffers than a thousand cold ones.
package buffer

import (
	"math/bits"
	"sync"
	"unsafe"
)

const (
	minShift = 6  // the smallest buffer holds 64 bytes
	maxShift = 18 // beyond 256 KiB, rounding up would waste more than reuse saves
)

// pools hold a pointer to each idle buffer's first byte. Its size follows from
// the pool, so a buffer needs no header, which would cost a cache miss of its own.
var pools [maxShift - minShift + 1]sync.Pool

// Get returns n bytes with unspecified contents. It is never nil.
func Get(n int) []byte {
	if n > 1<<maxShift {
		return make([]byte, n)
	}
	c := class(n)
	if first, ok := pools[c].Get().(*byte); ok {
		return unsafe.Slice(first, 1<<(c+minShift))[:n]
	}
	return make([]byte, n, 1<<(c+minShift))
}

// Copy returns a buffer that holds a copy of data.
func Copy(data []byte) []byte {
	b := Get(len(data))
	copy(b, data)
	return b
}

// Put takes back a buffer that nothing refers to any longer. It ignores one
// that is not of a size that Get reuses.
func Put(b []byte) {
	if c := class(cap(b)); c < len(pools) && cap(b) == 1<<(c+minShift) {
		pools[c].Put(unsafe.SliceData(b))
	}
}

func class(n int) int {
	return bits.Len(uint(max(n, 1<<minShift)-1)) - minShift
}
