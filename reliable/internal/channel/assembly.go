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

// An assembly is a message whose fragments are arriving.
type assembly struct {
	message *buffer.Buffer
	have    bitset
	missing int // bytes
}

func (p *port) assemble(size int) assembly {
	return assembly{message: p.Pool.Get(size), have: newBitset(p.fragments(size)), missing: size}
}

func (a *assembly) size() int { return len(a.message.Data) }

func (a *assembly) progress() (have, size int) { return a.size() - a.missing, a.size() }

// add copies in a fragment, unless it is a repeat.
func (a *assembly) add(f *wire.Frame, fragmentSize int) error {
	if f.Size != a.size() {
		return ErrViolation
	}
	if !a.have.has(f.Index) {
		a.have.set(f.Index)
		a.missing -= copy(a.message.Data[f.Index*fragmentSize:], f.Data)
	}
	return nil
}
