// Package buffer recycles the memory that holds messages.
package buffer

import (
	"math/bits"
	"sync"
)

const (
	minShift = 6  // the smallest buffer holds 64 bytes
	maxShift = 18 // beyond 256 KiB, rounding up would waste more than reuse saves
)

// A Buffer holds one message.
type Buffer struct{ Data []byte }

// A Pool keeps idle buffers by size. The zero value is ready, and it is safe
// for concurrent use.
type Pool struct {
	classes [maxShift - minShift + 1]sync.Pool
}

// Get returns a buffer of n bytes, with unspecified contents.
func (p *Pool) Get(n int) *Buffer {
	if n > 1<<maxShift {
		return &Buffer{Data: make([]byte, n)}
	}
	c := class(n)
	if b, ok := p.classes[c].Get().(*Buffer); ok {
		b.Data = b.Data[:n]
		return b
	}
	return &Buffer{Data: make([]byte, n, 1<<(c+minShift))}
}

// Copy returns a buffer that holds a copy of data.
func (p *Pool) Copy(data []byte) *Buffer {
	b := p.Get(len(data))
	copy(b.Data, data)
	return b
}

// Put takes back a buffer that nothing refers to any longer. It may be nil.
func (p *Pool) Put(b *Buffer) {
	if b != nil && cap(b.Data) <= 1<<maxShift {
		p.classes[class(cap(b.Data))].Put(b)
	}
}

func class(n int) int {
	return bits.Len(uint(max(n, 1<<minShift)-1)) - minShift
}
