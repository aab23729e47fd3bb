package netsim

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"
)

const defaultReadBuffer = 16 << 20

// An inbox is a socket's receive buffer.
type inbox struct {
	fifo
	held, limit int   // in datagram cost
	fault       error // a wrapped socket's read error, for the next read to report
}

// fits reports whether there is room for d. An empty inbox takes anything.
func (b *inbox) fits(d *datagram) bool { return b.empty() || d.cost() <= b.limit-b.held }

func (b *inbox) add(d *datagram) {
	b.held += d.cost()
	b.push(d)
}

func (b *inbox) take() *datagram {
	d := b.pop()
	b.held -= d.cost()
	return d
}

// deliver puts a datagram that fits into the receive buffer.
func (s *Socket) deliver(d *datagram) {
	d.arrived = s.net.now
	s.inbox.add(d)
	if s.net.realTime != nil { // no read blocks on a virtual clock
		s.readable.Broadcast()
	}
	if !s.stepper.prompt {
		s.stepper.prompt = true
		s.scheduleStep()
	}
}

// SetReadBuffer bounds the datagrams that wait to be read, counting 128 bytes
// of bookkeeping for each. Those that do not fit are dropped, but one always
// fits. The default is 16 MiB.
func (s *Socket) SetReadBuffer(bytes int) error {
	if bytes <= 0 {
		return fmt.Errorf("netsim: a read buffer of %d bytes holds nothing; use a positive size", bytes)
	}
	s.net.lock()
	defer s.net.unlock()
	s.inbox.limit = bytes
	return nil
}

// Receive copies the next waiting datagram into buf, and returns its length,
// sender and arrival time. It never blocks: ok is false if nothing waits. As
// with UDP, what does not fit in buf is discarded.
func (s *Socket) Receive(buf []byte) (n int, from netip.AddrPort, at time.Time, ok bool) {
	s.net.lock()
	defer s.net.unlock()
	if !s.hasDatagram() {
		return 0, netip.AddrPort{}, time.Time{}, false
	}
	d := s.inbox.take()
	n, from, at = copy(buf, d.Data), d.From, s.net.timeAt(s.stepper.clock.read(d.arrived))
	s.net.pool.put(d)
	return n, from, at, true
}

func (s *Socket) hasDatagram() bool { return !s.inbox.empty() && s.net.now >= s.frozenUntil }

// ReadFrom is ReadFromUDPAddrPort with the sender as a new *net.UDPAddr.
func (s *Socket) ReadFrom(buf []byte) (n int, from net.Addr, err error) {
	n, addr, err := s.ReadFromUDPAddrPort(buf)
	if err != nil {
		return 0, nil, err
	}
	return n, net.UDPAddrFromAddrPort(addr), nil
}

// ReadFromUDPAddrPort copies the next datagram into buf, discarding what does
// not fit. On the process clock it waits for one. On a virtual clock it never
// blocks: if nothing waits, it returns os.ErrDeadlineExceeded, which is a
// net.Error timeout.
func (s *Socket) ReadFromUDPAddrPort(buf []byte) (n int, from netip.AddrPort, err error) {
	n, p, err := s.read(buf)
	return n, p.From, err
}

// read waits for a datagram, copies it to buf, and returns its addresses.
func (s *Socket) read(buf []byte) (int, Packet, error) {
	n := s.net
	n.lock()
	defer n.unlock()
	for {
		switch {
		case s.closed:
			return 0, Packet{}, opError("read", net.ErrClosed)
		case n.now >= s.readDeadline:
			return 0, Packet{}, opError("read", os.ErrDeadlineExceeded)
		case s.hasDatagram():
			d := s.inbox.take()
			size, p := copy(buf, d.Data), Packet{From: d.From, To: d.To}
			n.pool.put(d)
			return size, p, nil
		case s.inbox.fault != nil:
			err := s.inbox.fault
			s.inbox.fault = nil
			s.readable.Broadcast()
			return 0, Packet{}, err
		case n.realTime == nil:
			return 0, Packet{}, os.ErrDeadlineExceeded // bare, so that polling allocates nothing
		}
		s.setReadTimer()
		s.wait()
	}
}

// wait releases the lock of a process-clock network until readable is signalled.
func (s *Socket) wait() {
	s.net.setTimer()
	s.readable.Wait()
	s.net.catchUp()
}

// setReadTimer arranges to wake blocked reads at the deadline or the thaw,
// whichever is sooner.
func (s *Socket) setReadTimer() {
	due := s.readDeadline
	if s.frozenUntil > s.net.now {
		due = min(due, s.frozenUntil)
	}
	if due == never {
		return
	}
	wait := time.Duration(due - s.net.now)
	if s.readTimer != nil {
		s.readTimer.Reset(wait)
		return
	}
	s.readTimer = time.AfterFunc(wait, func() {
		s.net.lock()
		defer s.net.unlock()
		s.readable.Broadcast()
	})
}

// wakeReaders makes blocked reads look again at why they wait.
func (s *Socket) wakeReaders() {
	if s.readTimer != nil {
		s.readTimer.Stop()
	}
	s.readable.Broadcast()
}
