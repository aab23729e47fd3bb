package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/mono"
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

func (b *bitset) memory() int64 { return 8 * int64(len(b.rest)) }

func (b *bitset) has(i int) bool { return *b.word(i)&(1<<(i%64)) != 0 }
func (b *bitset) set(i int)      { *b.word(i) |= 1 << (i % 64) }
func (b *bitset) unset(i int)    { *b.word(i) &^= 1 << (i % 64) }

// A message above eagerSize gets its buffer only once one part in earlyShare
// of it has arrived, so that the memory a peer takes follows the bytes that it sends.
const (
	eagerSize  = 64 << 10
	earlyShare = 4
)

// An assembly is a message whose fragments are arriving.
type assembly struct {
	message []byte // empty while early is set
	have    bitset
	missing int // bytes
	early   *earlyFragments
}

// earlyFragments are those of a large message that has no buffer yet.
type earlyFragments struct {
	size    int
	offsets []int
	data    []byte
}

func (p *port) assemble(size int) assembly {
	a := assembly{have: newBitset(p.fragments(size)), missing: size}
	if size > eagerSize {
		a.early = &earlyFragments{size: size}
		a.message = []byte{}
	} else {
		a.message = p.borrow(size)
	}
	p.held.Unfinished += a.have.memory()
	return a
}

func (a *assembly) size() int {
	if a.early != nil {
		return a.early.size
	}
	return len(a.message)
}

func (a *assembly) progress() (have, size int) { return a.size() - a.missing, a.size() }

// add copies a fragment into an assembly, unless it is a repeat.
func (p *port) add(a *assembly, f *wire.Frame) error {
	if f.Size != a.size() {
		return ErrViolation
	}
	if a.have.has(f.Index) {
		return nil
	}
	a.have.set(f.Index)
	a.missing -= len(f.Data)
	if a.early == nil {
		copy(a.message[f.Index*p.FragmentSize:], f.Data)
	} else {
		p.addEarly(a, f)
	}
	return nil
}

func (p *port) addEarly(a *assembly, f *wire.Frame) {
	e := a.early
	if need := len(e.data) + len(f.Data); need > cap(e.data) {
		grown := append(p.borrow(2 * need)[:0], e.data...)
		p.giveBack(e.data)
		e.data = grown
	}
	e.offsets = append(e.offsets, f.Index*p.FragmentSize)
	e.data = append(e.data, f.Data...)
	if len(e.data) < e.size/earlyShare {
		return
	}
	a.message = p.borrow(e.size)
	a.early = nil
	rest := e.data
	for _, at := range e.offsets {
		rest = rest[copy(a.message[at:min(at+p.FragmentSize, e.size)], rest):]
	}
	p.giveBack(e.data)
}

// deliverAssembly hands a complete message to the game.
func (p *port) deliverAssembly(at mono.Time, a *assembly) {
	p.held.Unfinished -= int64(cap(a.message)) + a.have.memory()
	p.deliver(at, a.message)
}

// freeAssembly gives up on a message.
func (p *port) freeAssembly(a *assembly) {
	p.held.Unfinished -= a.have.memory()
	p.giveBack(a.message)
	if a.early != nil {
		p.giveBack(a.early.data)
	}
}
