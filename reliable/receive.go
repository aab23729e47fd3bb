package reliable

import (
	"crypto/subtle"
	"sync/atomic"

	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A drop is the counter of the reason that a datagram was dropped for, or nil
// if it was used.
type drop = *atomic.Uint64

// receive takes each datagram to whatever it is for.
func (e *Endpoint) receive(p *pump, datagrams []socket.Datagram) {
	size := 0
	if len(datagrams) > 1 {
		e.conns.prefetch(datagrams)
	}
	for i := range datagrams {
		d := &datagrams[i]
		size += len(d.Data)
		if dropped := e.route(p, d); dropped != nil {
			dropped.Add(1)
		}
	}
	e.counters.packetsReceived.Add(uint64(len(datagrams)))
	e.counters.bytesReceived.Add(uint64(size))
}

func (e *Endpoint) route(p *pump, d *socket.Datagram) drop {
	if len(d.Data) == 0 || len(d.Data) > e.config.MaxDatagram && wire.IsData(d.Data[0]) || len(d.Data) > wire.MaxDatagram {
		return &e.counters.malformed
	}
	if !wire.IsData(d.Data[0]) {
		return e.routeHandshake(p, d)
	}
	in := &p.arrival
	if !in.Header.Parse(d.Data) {
		return &e.counters.malformed
	}
	in.Data, in.Path, in.At = d.Data, d.Path, d.At

	if in.Header.FromServer {
		// A server's packets name no connection. Several to one address are
		// rare, and are told apart by whose key opens the packet.
		dropped := &e.counters.unknown
		for _, c := range e.conns.dialledTo(d.Path.Remote) {
			if dropped = c.receive(p, in); dropped == nil {
				break
			}
		}
		return dropped
	}
	if c := e.conns.withID(in.Header.ConnID); c != nil {
		return c.receive(p, in)
	}
	if e.acceptor == nil {
		return &e.counters.unknown
	}
	return e.acceptor.stranger(p, in)
}

func (e *Endpoint) routeHandshake(p *pump, d *socket.Datagram) drop {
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
			e.acceptor.hello(p, d.Path, &hello)
			return nil
		}
	case init.Parse(d.Data):
		if e.acceptor != nil {
			return e.acceptor.init(p, d.Path, &init)
		}
	case reply.Parse(d.Data):
		return e.offer(p, d, func(c *Conn) bool { return c.takeReply(d, &reply) })
	case response.Parse(d.Data):
		return e.offer(p, d, func(c *Conn) bool { return c.takeResponse(d, &response) })
	case reset.Parse(d.Data):
		return e.offer(p, d, func(c *Conn) bool {
			if c.dial != nil || subtle.ConstantTimeCompare(c.reset[:], reset[:]) != 1 {
				return false
			}
			c.session.Reset(p.now)
			return true
		})
	default:
		return &e.counters.malformed
	}
	return &e.counters.unknown
}

// offer shows a server's datagram to each connection that was dialled to its
// address, locked, until one takes it.
func (e *Endpoint) offer(p *pump, d *socket.Datagram, take func(*Conn) bool) drop {
	for _, c := range e.conns.dialledTo(d.Path.Remote) {
		c.mu.Lock()
		if take(c) {
			c.unlock(p)
			return nil
		}
		c.mu.Unlock()
	}
	return &e.counters.unknown
}

func (c *Conn) receive(p *pump, in *session.Arrival) drop {
	c.mu.Lock()
	switch c.session.Receive(p.now, &p.scratch, in) {
	case session.Replayed:
		c.mu.Unlock()
		return &c.e.counters.replayed
	case session.Forged:
		c.mu.Unlock()
		return &c.e.counters.forged
	}
	if c.dialled == nil && c.addr != in.Path.Remote && c.session.Path() == in.Path && !c.retired {
		c.e.conns.moved(c, in.Path.Remote)
	}
	c.unlock(p)
	return nil
}
