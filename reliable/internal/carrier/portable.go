package carrier

import (
	"net"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxUDP holds any datagram at all. Windows reports one that does not fit as a
// read error, so with less room a stranger could make the socket look broken.
const maxUDP = 1 << 16

// Portable returns a Carrier that uses nothing but pc's own methods.
//
// Only a *net.UDPConn itself gets the shortcuts. A caller's type that embeds
// one has them too, but may mean its own ReadFrom and WriteTo to be called.
func Portable(pc net.PacketConn, opt Options) Carrier {
	_ = pc.SetDeadline(time.Time{}) // one that its last owner left would fail every call
	udp, ok := pc.(*net.UDPConn)
	if !ok {
		return newPacketConn(pc, opt)
	}
	growBuffers(udp, opt.Server)
	if raw, err := udp.SyscallConn(); err == nil {
		_ = raw.Control(forbidFragments) // fails only once closed
	}
	s := &portable{udp: udp, inbox: newInbox(opt)}
	if opt.Server && isWildcard(udp.LocalAddr()) {
		return newWildcard(s)
	}
	return s
}

// A portable is a UDP socket that moves one datagram a call, on any system.
type portable struct {
	udp *net.UDPConn
	inbox
}

func (s *portable) Read() ([]Datagram, bool, error) {
	n, from, err := s.udp.ReadFromUDPAddrPort(s.buf)
	if err != nil {
		return nil, false, err
	}
	return s.arrived(n, wire.Path{Remote: Canonical(from)}), false, nil
}

func (s *portable) Write(b *Batch) int  { return b.WriteEach(s.udp) }
func (s *portable) Close() error        { return s.udp.Close() }
func (s *portable) LocalAddr() net.Addr { return s.udp.LocalAddr() }

// An inbox is the memory of a carrier that reads one datagram a call.
type inbox struct {
	epoch time.Time
	one   [1]Datagram
	buf   []byte
}

func newInbox(opt Options) inbox { return inbox{epoch: opt.Epoch, buf: make([]byte, maxUDP)} }

// arrived returns the first n bytes of the buffer as a datagram.
func (in *inbox) arrived(n int, path wire.Path) []Datagram {
	in.one[0] = Datagram{in.buf[:min(n, ReadSize)], path, mono.Time(time.Since(in.epoch))}
	return in.one[:]
}
