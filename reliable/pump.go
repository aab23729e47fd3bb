package reliable

import (
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A pump is what one goroutine needs to drive connections: a recent reading of
// the clock, scratch memory, and a batch that gathers their datagrams.
type pump struct {
	e       *Endpoint
	now     mono.Time
	batch   socket.Batch
	conns   []*Conn // spare memory for a group's list
	arrival session.Arrival
	scratch session.Scratch
	inbound [socket.ReadSize]byte // for a driver that has no buffers of its own
}

// pumps are shared by the whole process, for the reason that package buffer gives.
var pumps sync.Pool

// pump borrows a pump, until its finish.
func (e *Endpoint) pump() *pump {
	p, ok := pumps.Get().(*pump)
	if !ok {
		p = new(pump)
	}
	p.e, p.now = e, e.driver.now()
	return p
}

func (p *pump) finish() {
	p.write()
	p.e = nil
	pumps.Put(p)
}

// send adds a datagram that no connection made. The caller holds no lock.
func (p *pump) send(datagram []byte, to wire.Path) {
	if p.batch.Add(datagram, to); p.batch.Full() {
		p.write()
	}
}

// write empties the batch. The caller holds no lock, since a socket can be anyone's code.
func (p *pump) write() {
	if p.batch.Len() == 0 {
		return
	}
	counters := &p.e.counters
	if failed := p.e.driver.write(&p.batch); failed > 0 {
		counters.sendErrors.Add(uint64(failed))
	}
	counters.packetsSent.Add(uint64(p.batch.Len()))
	counters.bytesSent.Add(uint64(p.batch.Size()))
	p.batch.Reset()
	p.now = p.e.driver.now()
}
