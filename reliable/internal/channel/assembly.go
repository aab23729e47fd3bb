package channel

import (
	"encoding/binary"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A message above eagerSize gets its buffer only once one part in earlyShare
// of it has arrived, so that the memory a peer takes follows the bytes that it sends.
const (
	eagerSize  = 64 << 10
	earlyShare = 4
)

// An assembly is a message whose fragments are arriving.
type assembly struct {
	message []byte // empty while early is set
	have    spanSet
	missing int // bytes
	early   *earlyFragments
}

// earlyFragments are those of a large message that has no buffer yet.
type earlyFragments struct {
	size int
	log  []byte // for each fragment: its offset and its length in four bytes each, and its data
}

const logHeader = 8

// A message may be in scatterBase separate stretches, and one more for every
// scatterBytes of its size, up to maxScatter. That bounds the work of a fragment.
// No loss scatters a message as much: a fragment is cut at least 464 bytes long,
// and a sender has at most half of maxScatter packets in flight.
const (
	scatterBase  = 16
	scatterBytes = 128
	maxScatter   = 16384
)

func (p *port) assemble(size int) assembly {
	a := assembly{missing: size}
	if size > eagerSize {
		a.early = &earlyFragments{size: size}
		a.message = []byte{}
	} else {
		a.message = p.borrow(size)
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

// add copies into an assembly what it lacks of a fragment. Bytes that it has never change.
func (p *port) add(a *assembly, f *wire.Frame) error {
	if f.Size != a.size() {
		return ErrViolation
	}
	bytes := spanOf(f.Offset, len(f.Data))
	for next := a.have.firstMissing(bytes); next.len() > 0; next = a.have.firstMissing(span{next.end, bytes.end}) {
		data := f.Data[next.start-bytes.start : next.end-bytes.start]
		if a.early == nil {
			copy(a.message[next.start:], data)
		} else {
			p.addEarly(a, int(next.start), data)
		}
	}
	before := a.have.memory()
	a.missing -= a.have.add(bytes)
	p.unfinished += a.have.memory() - before
	if len(a.have.spans()) > min(scatterBase+f.Size/scatterBytes, maxScatter) {
		return ErrViolation
	}
	return nil
}

func (p *port) addEarly(a *assembly, offset int, data []byte) {
	e := a.early
	if need := len(e.log) + logHeader + len(data); need > cap(e.log) {
		grown := append(p.borrow(2 * need)[:0], e.log...)
		p.giveBack(e.log)
		e.log = grown
	}
	e.log = binary.LittleEndian.AppendUint32(e.log, uint32(offset))
	e.log = binary.LittleEndian.AppendUint32(e.log, uint32(len(data)))
	e.log = append(e.log, data...)
	if len(e.log) < e.size/earlyShare {
		return
	}
	a.message = p.borrow(e.size)
	a.early = nil
	for rest := e.log; len(rest) > 0; {
		at := binary.LittleEndian.Uint32(rest)
		end := logHeader + binary.LittleEndian.Uint32(rest[4:])
		copy(a.message[at:], rest[logHeader:end])
		rest = rest[end:]
	}
	p.giveBack(e.log)
}

// deliverAssembly hands a complete message to the game.
func (p *port) deliverAssembly(at mono.Time, a *assembly) {
	p.unfinished -= int64(cap(a.message)) + a.have.memory()
	a.have.clear()
	p.Inbox.addMessage(p.index, at, a.message)
}

// freeAssembly gives up on a message.
func (p *port) freeAssembly(a *assembly) {
	p.unfinished -= a.have.memory()
	a.have.clear()
	p.giveBack(a.message)
	if a.early != nil {
		p.giveBack(a.early.log)
	}
}
