package driver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/route"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/timer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// The errors that package reliable documents under the same names.
var (
	ErrEndpointClosed = fmt.Errorf("reliable: the endpoint is closed: %w", net.ErrClosed)
	ErrVirtual        = errors.New("reliable: a blocking call cannot run on a virtual clock")
)

// Config describes an endpoint. It must not change once the endpoint is in use.
type Config struct {
	Session session.Config
	Params  wire.Params // what every handshake announces
	Logger  *slog.Logger

	Epoch  time.Time        // the zero of mono.Time
	Wall   func() time.Time // for the game and for tokens; no timer goes by it
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)

	// Explain returns the error that the game is given for a connection's end.
	Explain func(*session.End) error
}

// An Endpoint is a set of connections and the carriers that they travel on.
// Its methods are safe from any goroutine.
type Endpoint struct {
	config       Config
	loop         loop
	carriers     carriers
	defaultGroup *Group
	acceptor     *acceptor // nil if it accepts nobody

	routes    route.Table[Conn]
	timers    timer.Queue[timerOwner]
	counters  counters
	reclaimer reclaimer
	streams   sync.WaitGroup // its connections' own sockets

	nextWarning atomic.Int64 // the mono.Time from which a peer may cause another

	closing  sync.Once
	done     chan struct{}
	err      error // set before done is closed
	closeErr error
}

// A timerOwner is what has a deadline: a connection, a group, the acceptor or the reclaimer.
type timerOwner interface{ fire(*workspace) }

// A loop gives an endpoint a clock and a source of goroutines: the real ones, or a simulation's.
type loop interface {
	now() mono.Time
	wakeAt(at mono.Time) // run the timers then
	timerShards() int
	shareTimers()                 // have one more core run the timers that are due, if there is one
	offload(job func(*workspace)) // run key arithmetic, with no lock held
	adopt(pc net.PacketConn, opt carrier.Options) (carrier.Carrier, error)
	startReading(a *attachment)
	wait() // for the goroutines to end
}

// New returns an endpoint that accepts nobody, and has yet to be started.
func New(config Config) *Endpoint {
	e := &Endpoint{config: config, done: make(chan struct{})}
	e.defaultGroup = e.NewGroup()
	e.reclaimer.e = e
	e.reclaimer.timer.Init(&e.reclaimer)
	return e
}

// Listen starts the endpoint on a UDP socket of its own.
func (e *Endpoint) Listen(address string) error {
	e.setLoop(newBackground(e))
	if err := e.AddCarrier(func(opt carrier.Options) (carrier.Carrier, error) { return carrier.Listen(address, opt) }); err != nil {
		return fmt.Errorf("reliable: %w", err)
	}
	return nil
}

// Adopt starts the endpoint on the caller's socket, which may be a simulation's.
func (e *Endpoint) Adopt(pc net.PacketConn) error {
	if _, virtual := AsVirtual(pc); virtual {
		e.setLoop(&virtualLoop{e: e, epoch: e.config.Epoch.UnixNano()})
	} else {
		e.setLoop(newBackground(e))
	}
	return e.AddSocket(pc)
}

func (e *Endpoint) setLoop(l loop) {
	e.loop = l
	e.timers.Init(l.timerShards(), l.wakeAt)
}

func (e *Endpoint) secret() handshake.Key { return handshake.Secret(e.config.Session.Rand) }

func (e *Endpoint) timeOf(t mono.Time) time.Time { return e.config.Epoch.Add(time.Duration(t)) }

// Config returns what the endpoint was made with.
func (e *Endpoint) Config() *Config { return &e.config }

// Now returns the time that sessions go by.
func (e *Endpoint) Now() mono.Time { return e.loop.now() }

// LocalAddr returns the first carrier's address.
func (e *Endpoint) LocalAddr() net.Addr { return e.carriers.first().LocalAddr() }

// DefaultGroup returns the group that every connection starts in.
func (e *Endpoint) DefaultGroup() *Group { return e.defaultGroup }

// Conns returns the connections that may still need datagrams, oldest first.
func (e *Endpoint) Conns() []*Conn { return e.routes.All() }

// Rebind moves a client to another socket, and closes the old one.
func (e *Endpoint) Rebind(pc net.PacketConn) error {
	if err := e.replaceFirstCarrier(pc); err != nil {
		return err
	}
	e.actOnAll(func(_ mono.Time, s *session.Session) {
		s.NewRoute()
		s.Ping()
	})
	return nil
}

// actOnAll is Conn.Act for every connection.
func (e *Endpoint) actOnAll(f func(now mono.Time, s *session.Session)) {
	ws := e.borrowWorkspace()
	defer ws.release()
	for _, c := range e.routes.All() {
		c.mu.Lock()
		f(ws.now, &c.session)
		c.finish(ws)
	}
}

// timersPerHelper is how many timers a goroutine fires in a row before it calls
// for another. That is about a millisecond's work, if each sends a packet.
const timersPerHelper = 256

// runTimers fires the timers that were due when it began.
func (e *Endpoint) runTimers(ws *workspace) {
	var fired uint64
	e.timers.Run(ws.now, func(owner timerOwner) {
		fired++
		if fired%timersPerHelper == 0 {
			e.loop.shareTimers()
		}
		owner.fire(ws)
	})
	e.counters.timersFired.Add(fired)
}

// errorFor returns the error that stands for what one side told the other.
func (e *Endpoint) errorFor(f *wire.Farewell, remote bool) error {
	return e.config.Explain(&session.End{Farewell: f, Remote: remote})
}
