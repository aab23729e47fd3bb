package netsim

import (
	"errors"
	"net"
	"net/netip"
	"time"
)

const (
	wrappedCapacity = 8 << 20     // the bound on each link and buffer of a Wrapped
	linger          = time.Second // how long Close waits for the outbound link
)

// A Wrapped is a real socket behind two simulated links. It is a
// net.PacketConn, and is safe from any goroutine. Writes copy from the caller's
// buffer and reads copy into it.
type Wrapped struct {
	conn net.PacketConn

	// A private network joins two sockets. The user reads and writes front.
	// Whatever leaves its outbound link lands in gateway, on its way to conn.
	front, gateway    *Socket
	sending, fetching chan struct{} // closed as each goroutine ends
}

var _ net.PacketConn = (*Wrapped)(nil)

// Wrap puts a pair of links, perfect at first, between its caller and pc, whose
// addresses must be IP addresses and ports. It takes pc over, and runs two
// goroutines until either it or pc is closed.
func Wrap(pc net.PacketConn, seed uint64) *Wrapped {
	n := NewRealTime(seed)
	n.linkCapacity = wrappedCapacity
	w := &Wrapped{
		conn:     pc,
		front:    n.open(netip.AddrPortFrom(netip.IPv4Unspecified(), 1)),
		gateway:  n.open(netip.AddrPortFrom(netip.IPv4Unspecified(), 2)),
		sending:  make(chan struct{}),
		fetching: make(chan struct{}),
	}
	n.gateway = w.gateway
	w.front.inbox.limit, w.gateway.inbox.limit = wrappedCapacity, wrappedCapacity
	go w.send()
	go w.fetch()
	return w
}

// SetLinks sets the links out of and into the socket, as [Socket.SetLinks] does.
func (w *Wrapped) SetLinks(out, in Link) error { return w.front.SetLinks(out, in) }

// Outage makes both links drop everything for d, as [Socket.Outage] does.
func (w *Wrapped) Outage(d time.Duration) { w.front.Outage(d) }

// Stats returns the counters of the links out of and into the socket. A packet
// that the real socket refuses to send counts as Unreachable.
func (w *Wrapped) Stats() (out, in LinkStats) { return w.front.Stats() }

// WriteTo puts a copy of b on the outbound link. It never blocks. The real
// write comes later, so its failure shows only in Stats.
func (w *Wrapped) WriteTo(b []byte, to net.Addr) (int, error) { return w.front.WriteTo(b, to) }

// ReadFrom waits for a datagram to come off the inbound link. An error from the
// real socket is passed on to one read.
func (w *Wrapped) ReadFrom(buf []byte) (n int, from net.Addr, err error) {
	return w.front.ReadFrom(buf)
}

// ReadFromUDPAddrPort is ReadFrom without the allocation of an address.
func (w *Wrapped) ReadFromUDPAddrPort(buf []byte) (n int, from netip.AddrPort, err error) {
	return w.front.ReadFromUDPAddrPort(buf)
}

// LocalAddr returns the real socket's address.
func (w *Wrapped) LocalAddr() net.Addr { return w.conn.LocalAddr() }

// SetDeadline sets the read and write deadlines, as on a net.Conn.
func (w *Wrapped) SetDeadline(t time.Time) error { return w.front.SetDeadline(t) }

// SetReadDeadline sets when reads, blocked ones too, start to time out.
func (w *Wrapped) SetReadDeadline(t time.Time) error { return w.front.SetReadDeadline(t) }

// SetWriteDeadline sets when writes start to time out.
func (w *Wrapped) SetWriteDeadline(t time.Time) error { return w.front.SetWriteDeadline(t) }

// Close ends blocked reads and closes the real socket. It first waits up to a
// second for packets still on the outbound link, so that a goodbye sent just
// before Close arrives, as it would over a real network.
func (w *Wrapped) Close() error {
	_ = w.front.Close()                                 // if it is closed already, conn will say so
	_ = w.conn.SetWriteDeadline(time.Now().Add(linger)) // in case send is stuck
	w.front.net.AdvanceUntil(linger, w.drained)
	_ = w.gateway.Close()
	<-w.sending
	err := w.conn.Close()
	<-w.fetching
	return err
}

func (w *Wrapped) drained() bool {
	w.front.net.lock()
	defer w.front.net.unlock()
	return w.gateway.closed || w.front.out.held == 0 && w.gateway.inbox.empty()
}

// send writes what leaves the outbound link to the real socket.
func (w *Wrapped) send() {
	defer close(w.sending)
	buf := make([]byte, maxPayload)
	for {
		size, p, err := w.gateway.read(buf)
		if err != nil {
			return
		}
		if udp, ok := w.conn.(*net.UDPConn); ok {
			_, err = udp.WriteToUDPAddrPort(buf[:size], p.To)
		} else {
			_, err = w.conn.WriteTo(buf[:size], net.UDPAddrFromAddrPort(p.To))
		}
		if err != nil {
			w.countUnsent(size)
		}
	}
}

func (w *Wrapped) countUnsent(size int) {
	w.front.net.lock()
	defer w.front.net.unlock()
	stats := &w.front.out.stats
	stats.Delivered--
	stats.DeliveredBytes -= uint64(size)
	stats.Unreachable++
}

// fetch puts what the real socket receives on the inbound link.
func (w *Wrapped) fetch() {
	defer close(w.fetching)
	buf := make([]byte, 1<<16)
	for {
		size, from, err := w.readReal(buf)
		if errors.Is(err, net.ErrClosed) {
			_, _ = w.front.Close(), w.gateway.Close()
			return
		}
		if !w.pass(Packet{From: from, Data: buf[:size]}, err) {
			return
		}
	}
}

func (w *Wrapped) readReal(buf []byte) (int, netip.AddrPort, error) {
	if udp, ok := w.conn.(*net.UDPConn); ok {
		size, from, err := udp.ReadFromUDPAddrPort(buf)
		return max(size, 0), unmap(from), err
	}
	size, addr, err := w.conn.ReadFrom(buf)
	if err != nil {
		return 0, netip.AddrPort{}, err
	}
	from, err := addrPortOf(addr)
	return size, from, err
}

// pass hands the result of a real read to the front socket, and reports whether
// that is still open. It waits until an error has been read, so a socket that
// fails for good is polled no faster than its user polls.
func (w *Wrapped) pass(p Packet, err error) bool {
	s := w.front
	s.net.lock()
	defer s.net.unlock()
	if err == nil {
		s.in.enter(s.net.pool.get(p.From, p.To, p.Data))
		return !s.closed
	}
	s.inbox.fault = err
	s.readable.Broadcast()
	for s.inbox.fault != nil && !s.closed {
		s.wait()
	}
	return !s.closed
}
