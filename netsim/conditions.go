package netsim

import (
	"net"
	"time"
)

// SetLinks sets the links out of and into the socket. It may be called at any
// time; packets in flight keep the arrival times they were given. All peers
// share each link, so a Rate on a server's socket is a shared bottleneck.
//
// If a link is invalid, SetLinks changes neither and says why. Writes then
// fail with the same error until valid links are set, so that a test cannot
// pass on a better network than it asked for.
func (s *Socket) SetLinks(out, in Link) error {
	s.net.lock()
	defer s.net.unlock()
	s.badLinks = validatePair(out, in)
	if s.badLinks == nil {
		s.out.set(out, s.net.now)
		s.in.set(in, s.net.now)
	}
	return s.badLinks
}

// Stats returns the counters of the links out of and into the socket.
func (s *Socket) Stats() (out, in LinkStats) {
	s.net.lock()
	defer s.net.unlock()
	return s.out.stats, s.in.stats
}

// Outage makes both of the socket's links drop every packet that enters or
// leaves them for the next d. It replaces an outage in progress, so zero ends
// one.
func (s *Socket) Outage(d time.Duration) {
	s.net.lock()
	defer s.net.unlock()
	s.out.downUntil = s.net.now.add(d)
	s.in.downUntil = s.out.downUntil
}

// Freeze acts as if the socket's process were stopped for the next d: its step
// function is not called and reads find nothing. Datagrams wait in the receive
// buffer, as far as they fit, and keep their arrival times. Freeze replaces a
// freeze in progress, so zero ends one.
func (s *Socket) Freeze(d time.Duration) {
	s.net.lock()
	defer s.net.unlock()
	s.frozenUntil = s.net.now.add(d)
	s.wakeReaders()
	s.scheduleStep()
}

// Rebind gives the socket a new public address, written as for Listen, as a
// NAT does when it forgets a mapping. The old address is free at once, and
// packets sent to it reach nobody unless they are already on the socket's
// inbound link. Links, waiting datagrams and random streams carry over.
func (s *Socket) Rebind(address string) error {
	n := s.net
	n.lock()
	defer n.unlock()
	if s.closed {
		return opError("rebind", net.ErrClosed)
	}
	addr, err := n.freeAddress(address)
	if err != nil {
		return err
	}
	delete(n.sockets, s.addr)
	s.addr, n.sockets[addr] = addr, s
	return nil
}
