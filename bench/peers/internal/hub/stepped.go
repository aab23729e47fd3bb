package hub

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxStepped = 1 << 15

	// sweepFactor is how many deadlines Drain looks at, for each socket that it may serve.
	sweepFactor = 32
)

// A stepped socket has the stepping methods that package netsim documents, on
// the process clock. A Gamewire client on it sends the same datagrams, but does
// its work inside Drain, with no goroutine or timer. Thousands then fit on one
// core, as plain UDP's clients do.
type stepped struct {
	*socket
	remote netip.AddrPort
	step   atomic.Pointer[func()]
	due    *atomic.Int64 // since the hub's epoch
}

// steppers are a hub's stepped sockets. Their deadlines lie together, for a quick sweep.
type steppers struct {
	epoch   time.Time
	count   atomic.Int32
	next    int
	due     [maxStepped]atomic.Int64
	sockets [maxStepped]atomic.Pointer[stepped]
}

// DialStepped is Dial, for a client that can be stepped.
func (h *Hub) DialStepped(server netip.AddrPort) (net.PacketConn, error) {
	plain, err := h.open(server)
	if err != nil {
		return nil, err
	}
	i := h.steppers.count.Add(1) - 1
	if i >= maxStepped {
		return nil, errors.New("hub: too many clients")
	}
	s := &stepped{socket: plain, remote: server, due: &h.steppers.due[i]}
	h.steppers.sockets[i].Store(s)
	return s, h.Watch(s.fd, s.run)
}

// sweep steps up to limit sockets whose time has come, and returns how many.
func (ss *steppers) sweep(limit int) (stepped int) {
	n, now := min(int(ss.count.Load()), maxStepped), int64(time.Since(ss.epoch))
	for left := min(n, limit*sweepFactor); left > 0 && stepped < limit; left-- {
		if ss.next++; ss.next >= n {
			ss.next = 0
		}
		if due := ss.due[ss.next].Load(); due != 0 && due <= now && ss.due[ss.next].CompareAndSwap(due, 0) {
			ss.sockets[ss.next].Load().run()
			stepped++
		}
	}
	return stepped
}

func (s *stepped) run() {
	if step := s.step.Load(); step != nil && *step != nil {
		(*step)()
	}
}

func (s *stepped) StepAt(t time.Time) {
	if t.IsZero() {
		s.due.Store(0)
		return
	}
	s.due.Store(max(int64(t.Sub(s.hub.steppers.epoch)), 1))
}

func (s *stepped) Receive(buf []byte) (n int, from netip.AddrPort, at time.Time, ok bool) {
	n, err := unix.Read(s.fd, buf)
	if err != nil {
		return 0, from, at, false
	}
	s.hub.In.Add(1)
	return n, s.remote, time.Now(), true
}

func (s *stepped) WriteToUDPAddrPort(b []byte, _ netip.AddrPort) (int, error) {
	return s.WriteTo(b, nil)
}

func (s *stepped) OnStep(step func()) { s.step.Store(&step) }
func (*stepped) Virtual() bool        { return true }
func (*stepped) Now() time.Time       { return time.Now() }
func (*stepped) Rand() io.Reader      { return rand.Reader }
func (*stepped) Err() error           { return nil }
