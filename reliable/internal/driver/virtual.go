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

var errMixedClocks = errors.New("reliable: an endpoint cannot have both a virtual clock and a real one")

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

// A virtualCarrier is a simulation's socket, which only a virtualLoop reads.
type virtualCarrier struct{ VirtualSocket }

func (virtualCarrier) Read() ([]carrier.Datagram, bool, error) { return nil, false, ErrVirtual }
func (c virtualCarrier) Write(b *carrier.Batch) int            { return b.WriteEach(c.VirtualSocket) }

func (c virtualCarrier) Close() error {
	c.OnStep(nil)
	if c.Err() != nil {
		return nil
	}
	return c.VirtualSocket.Close()
}

// A virtualLoop drives an endpoint from a simulation's steps, with no goroutine.
type virtualLoop struct {
	e     *Endpoint
	epoch int64         // Config.Epoch, in Unix nanoseconds
	clock VirtualSocket // the first carrier's
	jobs  ring.Queue[func(*workspace)]
	one   [1]carrier.Datagram
}

func (l *virtualLoop) now() mono.Time               { return l.since(l.clock.Now()) }
func (l *virtualLoop) offload(job func(*workspace)) { l.jobs.Push(job) } // whatever delivers a datagram runs them
func (l *virtualLoop) timerShards() int             { return 1 }
func (l *virtualLoop) shareTimers()                 {}
func (l *virtualLoop) wait()                        {}

// since is Time.Sub without its costly check for overflow.
func (l *virtualLoop) since(t time.Time) mono.Time { return mono.Time(t.UnixNano() - l.epoch) }

func (l *virtualLoop) adopt(pc net.PacketConn, _ carrier.Options) (carrier.Carrier, error) {
	v, virtual := AsVirtual(pc)
	if !virtual {
		return nil, errMixedClocks
	}
	return virtualCarrier{v}, nil
}

func (l *virtualLoop) startReading(a *attachment) {
	socket := a.Carrier.(virtualCarrier).VirtualSocket
	socket.OnStep(func() { l.step(a, socket) })
	if a.links.Carrier == 0 {
		l.clock = socket
		l.e.timers.Refresh()
	}
}

// step reads before it runs the timers, so that no peer is timed out while its packets wait.
func (l *virtualLoop) step(a *attachment, socket VirtualSocket) {
	if err := socket.Err(); err != nil {
		l.e.carrierFailed(a, err)
		return
	}
	ws := l.e.borrowWorkspace()
	defer ws.release()
	for {
		n, from, at, ok := socket.Receive(ws.inbound[:])
		if !ok {
			break
		}
		l.one[0] = carrier.Datagram{
			Data: ws.inbound[:n],
			Path: wire.Path{Remote: carrier.Canonical(from)},
			At:   l.since(at),
		}
		l.e.receive(ws, a, l.one[:])
	}
	l.runJobs(ws)
	if l.e.timers.Due(ws.now) {
		l.e.runTimers(ws)
	}
}

func (l *virtualLoop) runJobs(ws *workspace) {
	for l.jobs.Len() > 0 {
		l.jobs.Pop()(ws)
	}
}

func (l *virtualLoop) wakeAt(at mono.Time) {
	if at == mono.Never {
		l.clock.StepAt(time.Time{})
	} else {
		l.clock.StepAt(l.e.timeOf(at))
	}
}
