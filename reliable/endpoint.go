package reliable

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An Endpoint is a socket and the connections on it. It owns the socket.
// Its methods are safe from any goroutine, except that one goroutine polls.
type Endpoint struct {
	config   Config
	core     session.Config
	params   wire.Params // what every handshake announces
	epoch    time.Time   // the zero of mono.Time
	driver   driver
	lobby    *Group
	acceptor *acceptor // nil if it accepts nobody
	lookup   lookupFunc

	conns     registry
	timers    timers
	counters  counters
	reclaimer reclaimer

	nextWarning atomic.Int64 // the mono.Time from which a peer may cause another

	closing  sync.Once
	done     chan struct{}
	err      error // set before done is closed
	closeErr error
}

// A driver connects an endpoint to a socket, a clock and a source of
// goroutines: the real ones, or a simulation's.
type driver interface {
	start()
	wall() time.Time
	now() mono.Time
	wakeAt(at mono.Time)  // run the timers then
	work(job func(*pump)) // run key arithmetic, one job at a time, with no lock held
	write(b *socket.Batch) (failed int)
	localAddr() net.Addr
	rebind(pc net.PacketConn) error
	stop() error // close the socket
	wait()       // for the goroutines to end
}

// Listen opens a server on a UDP address such as ":40000". On Linux this is the
// fastest path: it moves datagrams in batches, and under load it saves most wake-ups.
func Listen(address string, cfg Config) (*Endpoint, error) {
	e, err := newEndpoint(cfg, true, time.Now(), rand.Reader)
	if err != nil {
		return nil, err
	}
	sock, err := socket.Listen(address, e.socketOptions())
	if err != nil {
		return nil, fmt.Errorf("reliable: %w", err)
	}
	return e.start(newBackground(e, sock)), nil
}

// NewServer makes a server of a socket, which must not be connected. A server
// may also Connect. If NewServer fails, the socket is still the caller's.
func NewServer(pc net.PacketConn, cfg Config) (*Endpoint, error) { return adopt(pc, cfg, true) }

// NewClient is like NewServer, for an endpoint that accepts nobody.
func NewClient(pc net.PacketConn, cfg Config) (*Endpoint, error) { return adopt(pc, cfg, false) }

func adopt(pc net.PacketConn, cfg Config, server bool) (*Endpoint, error) {
	if err := checkSocket(pc); err != nil {
		return nil, err
	}
	epoch, random := time.Now(), rand.Reader
	v, virtual := asVirtual(pc)
	if virtual {
		epoch, random = v.Now(), v.Rand()
	}
	e, err := newEndpoint(cfg, server, epoch, random)
	switch {
	case err != nil:
		return nil, err
	case virtual:
		return e.start(&stepped{e: e, sock: v}), nil
	}
	return e.start(newBackground(e, socket.Adopt(pc, e.socketOptions()))), nil
}

func checkSocket(pc net.PacketConn) error {
	udp, isUDP := pc.(*net.UDPConn)
	switch {
	case pc == nil || isUDP && udp == nil:
		return errors.New("reliable: the socket is nil")
	case isUDP && udp.RemoteAddr() != nil:
		return errors.New("reliable: the socket is connected; open it with net.ListenPacket, not net.Dial")
	}
	return nil
}

func newEndpoint(cfg Config, server bool, epoch time.Time, random io.Reader) (*Endpoint, error) {
	cfg, plan, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	e := &Endpoint{config: cfg, epoch: epoch, done: make(chan struct{}), lookup: net.DefaultResolver.LookupNetIP}
	e.core = session.Config{
		Plan:        plan,
		MaxDatagram: cfg.MaxDatagram,
		AckDelay:    cfg.AckDelay,
		Timeout:     cfg.Timeout,
		Rand:        random,
		Memory:      memory.NewBudget(cfg.MaxMemory),
	}
	e.reclaimer.e = e
	e.reclaimer.timer.init(&e.reclaimer)
	seed := e.secret()
	e.params = wire.Params{
		Protocol:    cfg.Protocol,
		MaxDatagram: cfg.MaxDatagram,
		AckDelay:    cfg.AckDelay,
		Timeout:     cfg.Timeout,
		Instance:    binary.LittleEndian.Uint64(seed[:]),
	}
	for _, c := range plan.Channels {
		e.params.Channels = append(e.params.Channels, c.Receive)
	}
	e.lobby = e.NewGroup()
	e.conns.init()
	e.timers.init()
	if server {
		e.acceptor, err = newAcceptor(e)
	}
	return e, err
}

func (e *Endpoint) start(d driver) *Endpoint {
	e.driver, e.timers.wakeAt = d, d.wakeAt
	d.start()
	return e
}

func (e *Endpoint) socketOptions() socket.Options {
	return socket.Options{Epoch: e.epoch, Server: e.acceptor != nil}
}

// secret returns 32 random bytes.
func (e *Endpoint) secret() (key handshake.Key) {
	if _, err := io.ReadFull(e.core.Rand, key[:]); err != nil {
		panic(err) // as crypto/rand does: nothing is safe without randomness
	}
	return key
}

// LocalAddr returns the socket's address.
func (e *Endpoint) LocalAddr() net.Addr { return e.driver.localAddr() }

// Mode returns the mode of one of Config.Channels, or zero if there is no such channel.
func (e *Endpoint) Mode(channel int) Mode {
	if channel < 0 || channel >= len(e.params.Channels) {
		return 0
	}
	return Mode(e.params.Channels[channel].Mode)
}

// PublicKey returns the key that clients must know, or zero if the endpoint accepts nobody.
func (e *Endpoint) PublicKey() PublicKey {
	if e.acceptor == nil {
		return PublicKey{}
	}
	return e.acceptor.key.Public
}

// Now returns the time on the endpoint's clock: the process's, or a simulation's.
func (e *Endpoint) Now() time.Time { return e.driver.wall() }

// DefaultGroup returns the group that every connection starts in.
func (e *Endpoint) DefaultGroup() *Group { return e.lobby }

// Poll polls the default group. See [Group.Poll].
func (e *Endpoint) Poll() iter.Seq[Event] { return e.lobby.Poll() }

// Flush flushes the default group. See [Group.Flush].
func (e *Endpoint) Flush() { e.lobby.Flush() }

// Ready signals the default group's events. See [Group.Ready].
func (e *Endpoint) Ready() <-chan struct{} { return e.lobby.Ready() }

// Rebind moves a client to another socket and closes the old one, as when a
// phone changes network. Its connections carry on, and lose nothing reliable.
// A virtual socket can be replaced only by another of its network.
func (e *Endpoint) Rebind(pc net.PacketConn) error {
	if err := checkSocket(pc); err != nil {
		return err
	}
	if e.acceptor != nil {
		return errors.New("reliable: a server cannot change its socket, since its clients would not follow")
	}
	if err := e.driver.rebind(pc); err != nil {
		return err
	}
	e.eachConn(func(c *Conn, _ *pump) {
		c.session.NewRoute()
		c.session.Ping()
	})
	return nil
}

// eachConn calls f on every connection, locked, and sends what that calls for.
func (e *Endpoint) eachConn(f func(*Conn, *pump)) {
	p := e.pump()
	defer p.finish()
	for _, c := range e.conns.snapshot() {
		c.mu.Lock()
		f(c, p)
		c.unlock(p)
	}
}

func (e *Endpoint) timeOf(t mono.Time) time.Time { return e.epoch.Add(time.Duration(t)) }
