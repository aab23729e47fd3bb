package netsim

import "net/netip"

// lanes keeps jitter from reordering. A jittered flight names a lane instead
// of a datagram, and lands whichever datagram has been in that lane longest.
// The arrival times are thus the ones drawn, only handed out in order.
//
// Each peer has its own lane, or a busy server's clients would average one
// another's jitter away. The zero value is ready to use.
type lanes struct {
	active map[netip.AddrPort]*lane
	spare  []*lane
}

// A lane holds one peer's datagrams in flight.
type lane struct {
	fifo
	peer netip.AddrPort
}

func (ls *lanes) join(peer netip.AddrPort, d *datagram) *lane {
	l := ls.active[peer]
	if l == nil {
		l = ls.open(peer)
	}
	l.push(d)
	return l
}

func (ls *lanes) open(peer netip.AddrPort) *lane {
	if ls.active == nil {
		ls.active = make(map[netip.AddrPort]*lane)
	}
	var l *lane
	if last := len(ls.spare) - 1; last >= 0 {
		l, ls.spare = ls.spare[last], ls.spare[:last]
	} else {
		l = new(lane)
	}
	l.peer = peer
	ls.active[peer] = l
	return l
}

func (ls *lanes) leave(l *lane) *datagram {
	d := l.pop()
	if l.empty() {
		delete(ls.active, l.peer)
		ls.spare = append(ls.spare, l)
	}
	return d
}
