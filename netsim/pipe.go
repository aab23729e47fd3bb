package netsim

import "net/netip"

// A pipe is a Link in operation: one direction of one socket. The network's
// lock guards it.
type pipe struct {
	link    Link
	socket  *Socket
	inbound bool

	dice      dice
	loss      lossChain
	fade      fader
	rate      rateQueue
	trace     traceQueue
	lanes     lanes
	downUntil instant
	held      int // cost of the datagrams in flight
	stats     LinkStats
}

// set changes the link. Packets in flight keep the times they were given.
func (p *pipe) set(l Link, now instant) {
	if l.Trace != p.link.Trace {
		p.trace = traceQueue{start: now}
	}
	p.loss.set(l.Loss, l.Burst)
	p.fade.set(l.Loss, l.Fade, now, &p.dice)
	p.link = l
}

// loses reports whether the packet that enters now is lost by chance.
func (p *pipe) loses(now instant) bool {
	if p.link.Fade > 0 {
		return p.fade.covers(now)
	}
	return p.loss.next(&p.dice)
}

// count records a packet as offered to the link.
func (p *pipe) count(d *datagram) {
	p.stats.Sent++
	p.stats.SentBytes += uint64(len(d.Data))
}

// drop ends a datagram's journey and counts it under cause.
func (p *pipe) drop(d *datagram, cause *uint64) {
	*cause++
	p.socket.net.pool.put(d)
}

// enter takes ownership of a datagram at the near end of the link.
func (p *pipe) enter(d *datagram) {
	n := p.socket.net
	p.count(d)
	switch {
	case n.now < p.downUntil:
		p.drop(d, &p.stats.Outage)
	case p.link.MTU > 0 && len(d.Data) > p.link.MTU:
		p.drop(d, &p.stats.TooBig)
	case p.loses(n.now):
		p.drop(d, &p.stats.Lost)
	case p.dice.chance(p.link.Duplicate):
		p.stats.Duplicated++
		twin := n.pool.get(d.From, d.To, d.Data)
		p.carry(d)
		p.carry(twin)
	default:
		p.carry(d)
	}
}

// carry queues a datagram at the bottleneck and books its exit.
func (p *pipe) carry(d *datagram) {
	n := p.socket.net
	departs, ok := p.admit(d)
	if !ok {
		p.drop(d, &p.stats.QueueFull)
		return
	}
	if len(d.Data) > 0 && p.dice.chance(p.link.Corrupt) {
		p.stats.Corrupted++
		bit := p.dice.below(uint64(len(d.Data)) * 8)
		d.Data[bit/8] ^= 1 << (bit % 8)
	}

	at := departs.add(p.link.Delay)
	p.held += d.cost()
	if p.dice.chance(p.link.Reorder) {
		p.stats.Reordered++
		hold := max(p.link.Delay, minHoldBack)
		at = at.add(p.dice.between(hold, 2*hold))
	} else if spread := min(p.link.Jitter, p.link.Delay); spread > 0 {
		at = departs.add(p.dice.between(p.link.Delay-spread, p.link.Delay+spread))
		n.flights.push(at, cargo{pipe: p, lane: p.lanes.join(p.peer(d), d)})
		return
	}
	if at == n.now {
		p.exit(d)
	} else {
		n.flights.push(at, cargo{pipe: p, datagram: d})
	}
}

// admit reports when d clears the bottleneck, or false if there is no room.
func (p *pipe) admit(d *datagram) (instant, bool) {
	n := p.socket.net
	size := len(d.Data) + headerBytes
	switch {
	case p.held+d.cost() > n.linkCapacity:
		return 0, false
	case p.link.Trace != nil:
		return p.trace.admit(n.now, size, p.link.Trace, p.link.Queue)
	case p.link.Rate > 0:
		return p.rate.admit(n.now, size, p.link.Rate, p.link.Queue)
	}
	return n.now, true
}

// peer returns the address at the other end of d's journey.
func (p *pipe) peer(d *datagram) netip.AddrPort {
	if p.inbound {
		return d.From
	}
	return d.To
}

// exit passes on a datagram that has reached the far end.
func (p *pipe) exit(d *datagram) {
	n := p.socket.net
	p.held -= d.cost()

	to := p.socket
	if !p.inbound {
		to = n.route(d.To)
	}
	switch {
	case n.now < p.downUntil:
		p.drop(d, &p.stats.Outage)
	case to == nil || to.closed:
		p.drop(d, &p.stats.Unreachable)
	case p.inbound && !to.inbox.fits(d):
		p.drop(d, &p.stats.BufferFull)
	default:
		p.stats.Delivered++
		p.stats.DeliveredBytes += uint64(len(d.Data))
		if p.inbound {
			to.deliver(d)
		} else {
			to.in.enter(d)
		}
	}
}
