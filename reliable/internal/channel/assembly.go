package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A bitset marks fragments. The first 64 need no allocation.
type bitset struct {
	first uint64
	rest  []uint64
}

func newBitset(n int) bitset {
	if n <= 64 {
		return bitset{}
	}
	return bitset{rest: make([]uint64, (n-1)/64)}
}

func (b *bitset) word(i int) *uint64 {
	if i < 64 {
		return &b.first
	}
	return &b.rest[i/64-1]
}

func (b *bitset) has(i int) bool { return *b.word(i)&(1<<(i%64)) != 0 }
func (b *bitset) set(i int)      { *b.word(i) |= 1 << (i % 64) }
func (b *bitset) unset(i int)    { *b.word(i) &^= 1 << (i % 64) }

// A message above eagerSize gets its buffer only once one part in earnestShare
// of it has arrived. Such buffers are not pooled, so a peer could otherwise have
// a megabyte allocated and cleared for every ten bytes that it sends.
const (
	eagerSize    = 256 << 10
	earnestShare = 16
)

// An assembly is a message whose fragments are arriving.
type assembly struct {
	message []byte // empty while early is set
	have    bitset
	missing int // bytes
	early   *earnest
}

// An earnest is the fragments of a large message that has no buffer yet.
type earnest struct {
	size    int
	offsets []int
	data    []byte
}

func (p *port) assemble(size int) assembly {
	a := assembly{have: newBitset(p.fragments(size)), missing: size}
	if size > eagerSize {
		a.early, a.message = &earnest{size: size}, []byte{}
	} else {
		a.message = buffer.Get(size)
	}
	return a
}

func (a *assembly) size() int {
	if a.early != nil {
		return a.early.size
	}
	return len(a.message)
}

func (a *assembly) progress() (have, size int) { return a.size() - a.missing, a.size() }

// add copies in a fragment, unless it is a repeat.
func (a *assembly) add(f *wire.Frame, fragmentSize int) error {
	if f.Size != a.size() {
		return ErrViolation
	}
	if a.have.has(f.Index) {
		return nil
	}
	a.have.set(f.Index)
	a.missing -= len(f.Data)
	e := a.early
	if e == nil {
		copy(a.message[f.Index*fragmentSize:], f.Data)
		return nil
	}
	e.offsets, e.data = append(e.offsets, f.Index*fragmentSize), append(e.data, f.Data...)
	if len(e.data) >= e.size/earnestShare {
		a.message, a.early = make([]byte, e.size), nil
		for _, at := range e.offsets {
			e.data = e.data[copy(a.message[at:min(at+fragmentSize, e.size)], e.data):]
		}
	}
	return nil
}
