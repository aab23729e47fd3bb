package reliable

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A virtualSocket belongs to a simulation, as package netsim documents.
type virtualSocket interface {
	net.PacketConn
	Virtual() bool
	Now() time.Time
	Rand() io.Reader
	Receive(buf []byte) (n int, from netip.AddrPort, at time.Time, ok bool)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
	OnStep(step func())
	StepAt(t time.Time)
	Err() error
}

var errMixedClocks = errors.New("reliable: an endpoint cannot move between a virtual clock and a real one")

func asVirtual(pc net.PacketConn) (virtualSocket, bool) {
	v, ok := pc.(virtualSocket)
	return v, ok && v.Virtual()
}

func (e *Endpoint) virtual() bool {
	_, ok := e.driver.(*stepped)
	return ok
}

// A stepped drives an endpoint from a simulation's steps, with no goroutine.
type stepped struct {
	e    *Endpoint
	sock virtualSocket
	jobs ring.Queue[func(*pump)]
	one  [1]socket.Datagram
}

func (s *stepped) start()                    { s.sock.OnStep(s.step) }
func (s *stepped) wall() time.Time           { return s.sock.Now() }
func (s *stepped) now() mono.Time            { return mono.Time(s.sock.Now().Sub(s.e.epoch)) }
func (s *stepped) work(job func(*pump))      { s.jobs.Push(job) } // only a step makes jobs
func (s *stepped) write(b *socket.Batch) int { return b.WriteEach(s.sock) }
func (s *stepped) localAddr() net.Addr       { return s.sock.LocalAddr() }
func (s *stepped) wait()                     {}

// step reads before it runs the timers, so that no peer is timed out while its packets wait.
func (s *stepped) step() {
	if err := s.sock.Err(); err != nil {
		s.e.socketFailed(err)
		return
	}
	p := s.e.pump()
	defer p.finish()
	for {
		n, from, at, ok := s.sock.Receive(p.inbound[:])
		if !ok {
			break
		}
		s.one[0] = socket.Datagram{Data: p.inbound[:n], Path: wire.Path{Remote: socket.Canonical(from)}, At: mono.Time(at.Sub(s.e.epoch))}
		s.e.receive(p, s.one[:])
	}
	for s.jobs.Len() > 0 {
		s.jobs.Pop()(p)
	}
	if s.e.timers.due(p.now) {
		s.e.timers.run(p)
	}
}

func (s *stepped) wakeAt(at mono.Time) {
	if at == mono.Never {
		s.sock.StepAt(time.Time{})
	} else {
		s.sock.StepAt(s.e.timeOf(at))
	}
}

func (s *stepped) rebind(pc net.PacketConn) error {
	v, virtual := asVirtual(pc)
	if !virtual {
		return errMixedClocks
	}
	if err := s.e.Err(); err != nil {
		return err
	}
	_ = s.stop() // a virtual socket has nothing to fail at
	s.sock = v
	s.start()
	s.e.timers.refresh()
	return nil
}

func (s *stepped) stop() error {
	s.sock.OnStep(nil)
	if s.sock.Err() != nil {
		return nil
	}
	return s.sock.Close()
}
