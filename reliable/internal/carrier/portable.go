package carrier

import (
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxUDP holds any datagram at all. Windows reports one that does not fit as a
// read error, so with less room a stranger could make the socket look broken.
const maxUDP = 1 << 16

// addrPortConn is the part of *net.UDPConn that does not allocate.
type addrPortConn interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
}

// A portable socket moves one datagram a call, on any system.
type portable struct {
	net.PacketConn
	direct addrPortConn
	epoch  time.Time
	one    [1]Datagram
	buf    []byte
}

// Portable returns a Carrier that uses nothing but pc's own methods.
//
// Only a *net.UDPConn itself gets the shortcuts. A caller's type that embeds
// one has them too, but may mean its own ReadFrom and WriteTo to be called.
func Portable(pc net.PacketConn, opt Options) Carrier {
	_ = pc.SetDeadline(time.Time{}) // one that its last owner left would fail every call
	s := &portable{PacketConn: pc, direct: plainConn{pc}, epoch: opt.Epoch, buf: make([]byte, maxUDP)}
	udp, ok := pc.(*net.UDPConn)
	if !ok {
		return s
	}
	s.direct = udp
	growBuffers(udp, opt.Server)
	if opt.Server && isWildcard(udp.LocalAddr()) {
		return newWildcard(s, udp)
	}
	return s
}

func (s *portable) Read() ([]Datagram, bool, error) {
	n, from, err := s.direct.ReadFromUDPAddrPort(s.buf)
	if err != nil {
		return nil, false, err
	}
	return s.arrived(n, wire.Path{Remote: Canonical(from)}), false, nil
}

// arrived returns the first n bytes of the buffer as a datagram.
func (s *portable) arrived(n int, path wire.Path) []Datagram {
	s.one[0] = Datagram{s.buf[:min(n, ReadSize)], path, mono.Time(time.Since(s.epoch))}
	return s.one[:]
}

func (s *portable) Write(b *Batch) int { return b.WriteEach(s.direct) }

// WriteEach sends the batch a datagram at a time, and returns how many failed.
func (b *Batch) WriteEach(w interface {
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
}) (failed int) {
	for _, e := range b.entries {
		if _, err := w.WriteToUDPAddrPort(b.data[e.start:e.end], e.path.Remote); err != nil {
			failed++
		}
	}
	return failed
}

// plainConn gives any net.PacketConn the methods of addrPortConn.
type plainConn struct{ net.PacketConn }

func (c plainConn) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	n, from, err := c.ReadFrom(b)
	if err != nil || from == nil {
		return 0, netip.AddrPort{}, err
	}
	if udp, ok := from.(*net.UDPAddr); ok {
		return n, udp.AddrPort(), nil
	}
	addr, err := netip.ParseAddrPort(from.String())
	return n, addr, err
}

func (c plainConn) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	return c.WriteTo(b, net.UDPAddrFromAddrPort(to))
}
