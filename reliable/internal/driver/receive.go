package driver

import (
	"crypto/subtle"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A dropCounter counts the reason that a datagram was dropped for. It is nil for one that was used.
type dropCounter = *atomic.Uint64

func (c *counters) ofVerdict(v handshake.Verdict) dropCounter {
	switch v {
	case handshake.Forged:
		return &c.forged
	case handshake.Overloaded:
		return &c.overload
	case handshake.Replayed:
		return &c.replayed
	case handshake.Unknown:
		return &c.unknown
	default:
		return nil
	}
}

func countDrop(dropped dropCounter) {
	if dropped != nil {
		dropped.Add(1)
	}
}

// A dropTally counts a run of drops for one reason, so that a flood does not
// make every reader write to one counter for every datagram.
type dropTally struct {
	counter dropCounter
	n       uint64
}

func (t *dropTally) add(dropped dropCounter) {
	if dropped == nil {
		return
	}
	if dropped != t.counter {
		t.flush()
		t.counter = dropped
	}
	t.n++
}

func (t *dropTally) flush() {
	if t.n > 0 {
		t.counter.Add(t.n)
		t.n = 0
	}
}

// receive takes each datagram to whatever it is for. from is needed only for those with no link.
func (e *Endpoint) receive(ws *workspace, from *attachment, datagrams []carrier.Datagram) {
	size := 0
	var drops dropTally
	for i := range datagrams {
		d := &datagrams[i]
		size += len(d.Data)
		if d.Path.Link == nil {
			d.Path.Link = from.udpLink
		}
		drops.add(e.handleDatagram(ws, d))
	}
	drops.flush()
	e.counters.packetsReceived.Add(uint64(len(datagrams)))
	e.counters.bytesReceived.Add(uint64(size))
}

func (e *Endpoint) handleDatagram(ws *workspace, d *carrier.Datagram) dropCounter {
	if len(d.Data) == 0 || len(d.Data) > wire.MaxDatagram {
		return &e.counters.malformed
	}
	if !wire.IsData(d.Data[0]) {
		return e.handleHandshake(ws, d)
	}
	in := &ws.arrival
	if len(d.Data) > max(e.config.Params.MaxDatagram, e.config.Params.Ceiling) || !in.Header.Parse(d.Data) {
		return &e.counters.malformed
	}
	in.Data = d.Data
	in.Path = d.Path
	in.At = d.At

	if in.Header.FromServer {
		// A server's packets name no connection. Several to one address are
		// rare, and are told apart by whose key opens the packet.
		dropped := &e.counters.unknown
		for _, c := range e.routes.DialledTo(d.Path) {
			if dropped = c.receive(ws, in); dropped == nil {
				break
			}
		}
		return dropped
	}
	if c := e.routes.WithID(in.Header.ConnID); c != nil {
		return c.receive(ws, in)
	}
	if e.acceptor == nil {
		return &e.counters.unknown
	}
	return e.acceptor.handleUnknownConn(ws, in)
}

func (e *Endpoint) handleHandshake(ws *workspace, d *carrier.Datagram) dropCounter {
	var (
		hello    wire.Hello
		init     wire.Init
		reply    wire.Reply
		response wire.Response
		reset    wire.Reset
	)
	switch {
	case hello.Parse(d.Data):
		if e.acceptor != nil {
			e.acceptor.handleHello(ws, d.Path, &hello)
			return nil
		}
	case init.Parse(d.Data):
		if e.acceptor != nil {
			return e.acceptor.handleInit(ws, d.Path, &init)
		}
	case reply.Parse(d.Data):
		return e.offerToDialled(ws, d, func(c *Conn) bool { return c.takeReply(d, &reply) })
	case response.Parse(d.Data):
		return e.offerToDialled(ws, d, func(c *Conn) bool { return c.takeResponse(d, &response) })
	case reset.Parse(d.Data):
		return e.offerToDialled(ws, d, func(c *Conn) bool { return c.takeReset(ws, d.Path, &reset) })
	default:
		return &e.counters.malformed
	}
	return &e.counters.unknown
}

// offerToDialled shows a server's datagram to each connection that was dialled
// to its address, locked, until one takes it.
func (e *Endpoint) offerToDialled(ws *workspace, d *carrier.Datagram, take func(*Conn) bool) dropCounter {
	for _, c := range e.routes.DialledTo(d.Path) {
		c.mu.Lock()
		if take(c) {
			c.finish(ws)
			return nil
		}
		c.mu.Unlock()
	}
	return &e.counters.unknown
}

func (c *Conn) takeReset(ws *workspace, from wire.Path, reset *wire.Reset) bool {
	if c.dial != nil || subtle.ConstantTimeCompare(c.reset[:], reset[:]) != 1 {
		return false
	}
	if c.web == nil || c.web.Believes(ws.now, from) {
		c.session.Reset(ws.now)
	}
	return true
}

func (c *Conn) receive(ws *workspace, in *session.Arrival) dropCounter {
	c.mu.Lock()
	if ws.inCrew && c.hold(ws, in) {
		c.mu.Unlock()
		return nil
	}
	if dropped := c.take(ws, in); dropped != nil {
		c.mu.Unlock()
		return dropped
	}
	c.releaseHeld(ws, 0)
	c.finish(ws)
	return nil
}

// take gives the session a packet. The connection is locked.
func (c *Conn) take(ws *workspace, in *session.Arrival) dropCounter {
	elsewhere := c.session.Path() != in.Path
	switch c.session.Receive(ws.now, &ws.scratch, in) {
	case session.Replayed:
		return &c.e.counters.replayed
	case session.Forged:
		return &c.e.counters.forged
	}
	if c.web != nil {
		c.web.Heard(ws.now, in.Path)
	}
	if elsewhere && c.seat != nil && c.session.Path() == in.Path {
		c.e.acceptor.moved(c.seat, in.Path)
		c.useSocket(in.Path.Socket())
	}
	return nil
}
