package driver

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A VirtualSocket belongs to a simulation, as package netsim documents.
type VirtualSocket interface {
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

// AsVirtual reports whether a socket runs on a simulation's clock.
func AsVirtual(pc net.PacketConn) (VirtualSocket, bool) {
	v, ok := pc.(VirtualSocket)
	return v, ok && v.Virtual()
}

// Virtual reports whether the endpoint runs on a simulation's clock.
func (e *Endpoint) Virtual() bool {
	_, ok := e.loop.(*virtualLoop)
	return ok
}

// A virtualLoop drives an endpoint from a simulation's steps, with no goroutine.
type virtualLoop struct {
	e      *Endpoint
	socket VirtualSocket
	jobs   ring.Queue[func(*workspace)]
	one    [1]carrier.Datagram
}

func (l *virtualLoop) start()                       { l.socket.OnStep(l.step) }
func (l *virtualLoop) now() mono.Time               { return mono.Time(l.socket.Now().Sub(l.e.config.Epoch)) }
func (l *virtualLoop) offload(job func(*workspace)) { l.jobs.Push(job) } // only a step makes jobs
func (l *virtualLoop) write(b *carrier.Batch) int   { return b.WriteEach(l.socket) }
func (l *virtualLoop) localAddr() net.Addr          { return l.socket.LocalAddr() }
func (l *virtualLoop) wait()                        {}

// step reads before it runs the timers, so that no peer is timed out while its packets wait.
func (l *virtualLoop) step() {
	if err := l.socket.Err(); err != nil {
		l.e.fail(err)
		return
	}
	ws := l.e.borrowWorkspace()
	defer ws.release()
	for {
		n, from, at, ok := l.socket.Receive(ws.inbound[:])
		if !ok {
			break
		}
		l.one[0] = carrier.Datagram{Data: ws.inbound[:n], Path: wire.Path{Remote: carrier.Canonical(from)}, At: mono.Time(at.Sub(l.e.config.Epoch))}
		l.e.receive(ws, l.one[:])
	}
	for l.jobs.Len() > 0 {
		l.jobs.Pop()(ws)
	}
	if l.e.timers.Due(ws.now) {
		l.e.runTimers(ws)
	}
}

func (l *virtualLoop) wakeAt(at mono.Time) {
	if at == mono.Never {
		l.socket.StepAt(time.Time{})
	} else {
		l.socket.StepAt(l.e.timeOf(at))
	}
}

func (l *virtualLoop) rebind(pc net.PacketConn) error {
	v, virtual := AsVirtual(pc)
	if !virtual {
		return errMixedClocks
	}
	if err := l.e.Err(); err != nil {
		return err
	}
	_ = l.stop() // a virtual socket has nothing to fail at
	l.socket = v
	l.start()
	l.e.timers.Refresh()
	return nil
}

func (l *virtualLoop) stop() error {
	l.socket.OnStep(nil)
	if l.socket.Err() != nil {
		return nil
	}
	return l.socket.Close()
}
