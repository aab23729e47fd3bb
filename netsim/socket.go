package netsim

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
)

// A Socket is a UDP socket on a simulated network. It is a net.PacketConn, and
// is safe from any goroutine. Writes copy from the caller's buffer and reads
// copy into it; the socket keeps neither.
type Socket struct {
	net    *Network
	random stream

	// The network's lock guards the rest.
	addr     netip.AddrPort
	closed   bool
	out, in  pipe
	badLinks error // why the latest SetLinks was refused
	inbox    inbox
	stepper  stepper

	frozenUntil   instant
	readDeadline  instant
	writeDeadline instant
	readable      sync.Cond   // wakes blocked reads
	readTimer     *time.Timer // signals readable at a deadline or a thaw
}

var _ net.PacketConn = (*Socket)(nil)

// Listen opens a socket with perfect links at an address such as
// "10.0.0.1:4000" or "[2001:db8::1]:4000". Port 0 picks a free port, and a
// missing or unspecified host means loopback. Any socket can reach any other,
// across IPv4 and IPv6.
func (n *Network) Listen(address string) (*Socket, error) {
	n.lock()
	defer n.unlock()
	addr, err := n.freeAddress(address)
	if err != nil {
		return nil, err
	}
	return n.open(addr), nil
}

// open makes a socket at a free address.
func (n *Network) open(addr netip.AddrPort) *Socket {
	s := &Socket{net: n, addr: addr, readDeadline: never, writeDeadline: never}
	packed := packedAddr{ip: addr.Addr().As16(), port: addr.Port()}
	s.random.seed(n.seed, packed, n.generations[packed])
	s.out = pipe{socket: s, dice: s.random.split()}
	s.in = pipe{socket: s, dice: s.random.split(), inbound: true}
	s.inbox.limit = defaultReadBuffer
	s.stepper = stepper{wake: never, alarm: alarm{ring: s.stepDue}}
	s.readable.L = &n.mu
	n.generations[packed]++
	n.sockets[addr] = s
	return s
}

// LocalAddr returns the *net.UDPAddr at which other sockets reach this one.
func (s *Socket) LocalAddr() net.Addr {
	s.net.lock()
	defer s.net.unlock()
	return net.UDPAddrFromAddrPort(s.addr)
}

// WriteTo is WriteToUDPAddrPort for a net.Addr.
func (s *Socket) WriteTo(b []byte, to net.Addr) (int, error) {
	addr, err := addrPortOf(to)
	if err != nil {
		return 0, opError("write", err)
	}
	return s.WriteToUDPAddrPort(b, addr)
}

// WriteToUDPAddrPort sends a copy of b, of at most 65,507 bytes. It never
// blocks and never calls a step function. As with UDP, a packet that is
// dropped or reaches nobody is not an error.
func (s *Socket) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	n := s.net
	n.lock()
	defer n.unlock()
	if err := s.checkWrite(len(b), to); err != nil {
		return 0, opError("write", err)
	}
	d := n.pool.get(s.addr, unmap(to), b)
	if n.keeps(d) {
		s.out.enter(d)
	} else {
		s.out.count(d)
		s.out.drop(d, &s.out.stats.Filtered)
	}
	return len(b), nil
}

func (s *Socket) checkWrite(size int, to netip.AddrPort) error {
	switch {
	case s.closed:
		return net.ErrClosed
	case s.badLinks != nil:
		return s.badLinks
	case s.net.now >= s.writeDeadline:
		return os.ErrDeadlineExceeded
	case !to.IsValid():
		return errors.New("the destination has no IP address; give one, with a port")
	case size > maxPayload:
		return fmt.Errorf("a datagram of %d bytes exceeds UDP's limit of %d; split it", size, maxPayload)
	}
	return nil
}

// Close frees the socket's address, discards what it has not read and ends
// blocked reads. Packets that it has sent travel on.
func (s *Socket) Close() error {
	s.net.lock()
	defer s.net.unlock()
	if s.closed {
		return opError("close", net.ErrClosed)
	}
	s.closed = true
	delete(s.net.sockets, s.addr)
	for !s.inbox.empty() {
		s.net.pool.put(s.inbox.take())
	}
	s.wakeReaders()
	s.stepper.prompt = true
	s.scheduleStep()
	return nil
}

// Err returns net.ErrClosed once the socket is closed, and nil until then.
func (s *Socket) Err() error {
	s.net.lock()
	defer s.net.unlock()
	if s.closed {
		return net.ErrClosed
	}
	return nil
}

// opError dresses err as package net does.
func opError(op string, err error) error {
	return &net.OpError{Op: op, Net: "udp", Err: err}
}
