// Package buffer recycles the memory that holds messages. It is safe for concurrent use.
//
// The pools belong to the process, not to an endpoint. They hold nothing that a
// program can observe, and a process with a thousand clients is much faster for
// reusing a few warm buffers than a thousand cold ones.
package buffer

import (
	"math/bits"
	"sync"
)

const (
	minShift = 6  // the smallest buffer holds 64 bytes
	maxShift = 18 // beyond 256 KiB, rounding up would waste more than reuse saves
)

var (
	// pools hold the idle buffers of each size, as *[]byte.
	pools [maxShift - minShift + 1]sync.Pool

	// headers are the *[]byte of buffers in use, kept so that Put need not allocate one.
	headers = sync.Pool{New: func() any { return new([]byte) }}
)

// Get returns n bytes with unspecified contents. It is never nil.
func Get(n int) []byte {
	if n > 1<<maxShift {
		return make([]byte, n)
	}
	c := class(n)
	header, ok := pools[c].Get().(*[]byte)
	if !ok {
		return make([]byte, n, 1<<(c+minShift))
	}
	b := *header
	*header = nil
	headers.Put(header)
	return b[:n]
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
		header := headers.Get().(*[]byte)
		*header = b
		pools[c].Put(header)
	}
}

func class(n int) int {
	return bits.Len(uint(max(n, 1<<minShift)-1)) - minShift
}
