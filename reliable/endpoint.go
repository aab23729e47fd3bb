package reliable

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"net"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/driver"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An Endpoint is a socket and the connections on it. It owns the socket.
// Its methods are safe from any goroutine, except that one goroutine polls.
type Endpoint driver.Endpoint

func (e *Endpoint) driver() *driver.Endpoint { return (*driver.Endpoint)(e) }

// Listen opens a server on a UDP address such as ":40000". On Linux this is the
// fastest path: it moves datagrams in batches, and under load it saves most wake-ups.
func Listen(address string, cfg Config) (*Endpoint, error) {
	e, err := newEndpoint(cfg, true, time.Now, rand.Reader)
	if err != nil {
		return nil, err
	}
	if err := e.driver().Listen(address); err != nil {
		return nil, err
	}
	return e, nil
}

// NewServer makes a server of a socket, which must not be connected, and whose
// addresses need not be IP. A server may also Connect. If NewServer fails, the
// socket is still the caller's.
//
// A *net.UDPConn gets larger buffers and, on Linux, Windows, macOS and FreeBSD,
// don't-fragment. On Linux, UDP_GRO, UDP_SEGMENT, IP_RECVERR and IPV6_RECVERR are
// cleared. A socket that then receives a bulk stream turns UDP_GRO on, and keeps 1 to
// 4 MiB of read buffers. Other kinds of socket allocate an address for each datagram.
func NewServer(pc net.PacketConn, cfg Config) (*Endpoint, error) { return adopt(pc, cfg, true) }

// NewClient is like NewServer, for an endpoint that accepts nobody.
func NewClient(pc net.PacketConn, cfg Config) (*Endpoint, error) { return adopt(pc, cfg, false) }

func adopt(pc net.PacketConn, cfg Config, server bool) (*Endpoint, error) {
	if err := checkSocket(pc); err != nil {
		return nil, err
	}
	wall := time.Now
	random := rand.Reader
	if v, virtual := driver.AsVirtual(pc); virtual {
		wall = v.Now
		random = v.Rand()
	}
	e, err := newEndpoint(cfg, server, wall, random)
	if err != nil {
		return nil, err
	}
	return e, e.driver().Adopt(pc)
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

func newEndpoint(cfg Config, server bool, wall func() time.Time, random io.Reader) (*Endpoint, error) {
	ceiling := wire.Ceiling(cmp.Or(cfg.MaxDatagram, wire.MaxDatagram))
	cfg, plan, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	instance := handshake.Secret(random)
	params := wire.Params{
		Protocol:    cfg.Protocol,
		MaxDatagram: cfg.MaxDatagram,
		Ceiling:     ceiling,
		Timestamps:  ceiling > 0, // the least datagram gets the least handshake
		AckDelay:    cfg.AckDelay,
		Timeout:     cfg.Timeout,
		Instance:    binary.LittleEndian.Uint64(instance[:]),
	}
	for _, c := range plan.Channels {
		params.Channels = append(params.Channels, c.Receive)
	}
	e := (*Endpoint)(driver.New(driver.Config{
		Session: session.Config{
			Plan:        plan,
			MaxDatagram: cfg.MaxDatagram,
			Ceiling:     ceiling,
			Timestamps:  params.Timestamps,
			AckDelay:    cfg.AckDelay,
			Timeout:     cfg.Timeout,
			Rand:        random,
			Memory:      memory.NewBudget(cfg.MaxMemory),
			Uplink:      congestion.NewUplink(congestion.Rate(cfg.MaxBulkRate)),
			MaxBulkRate: congestion.Rate(cfg.MaxConnBulkRate),
		},
		Params:  params,
		Logger:  cfg.Logger,
		Epoch:   wall(),
		Wall:    wall,
		Lookup:  net.DefaultResolver.LookupNetIP,
		Explain: endError,
	}))
	if server {
		err = e.driver().Accept(cfg.Key, e.policy(&cfg))
	}
	return e, err
}

// AddSocket makes a server listen on one more socket, such as another port or
// another kind of network, and gives it the socket to own. Its clients share the
// server's key, limits and groups, and may move between its sockets. If this
// socket fails, that is logged and the others carry on.
func (e *Endpoint) AddSocket(pc net.PacketConn) error {
	if err := checkSocket(pc); err != nil {
		return err
	}
	if !e.driver().Accepts() {
		return errors.New("reliable: only a server can have several sockets; a client changes its own with Rebind")
	}
	return e.driver().AddSocket(pc)
}

// LocalAddr returns the address of the first socket.
func (e *Endpoint) LocalAddr() net.Addr { return e.driver().LocalAddr() }

// Mode returns the mode of one of Config.Channels, or zero if there is no such channel.
func (e *Endpoint) Mode(channel int) Mode {
	channels := e.driver().Config().Params.Channels
	if channel < 0 || channel >= len(channels) {
		return 0
	}
	return Mode(channels[channel].Mode)
}

// PublicKey returns the key that clients must know, or zero if the endpoint accepts nobody.
func (e *Endpoint) PublicKey() PublicKey { return e.driver().PublicKey() }

// Now returns the time on the endpoint's clock: the process's, or a simulation's.
func (e *Endpoint) Now() time.Time { return e.driver().Config().Wall() }

// DefaultGroup returns the group that every connection starts in.
func (e *Endpoint) DefaultGroup() *Group { return (*Group)(e.driver().DefaultGroup()) }

// Poll polls the default group. See [Group.Poll].
func (e *Endpoint) Poll() iter.Seq[Event] { return e.DefaultGroup().Poll() }

// Flush flushes the default group. See [Group.Flush].
func (e *Endpoint) Flush() { e.DefaultGroup().Flush() }

// Ready signals the default group's events. See [Group.Ready].
func (e *Endpoint) Ready() <-chan struct{} { return e.DefaultGroup().Ready() }

// Rebind moves a client to another socket and closes the old one, as when a
// phone changes network. Its connections carry on, and lose nothing reliable.
// A virtual socket can be replaced only by another of its network.
func (e *Endpoint) Rebind(pc net.PacketConn) error {
	if err := checkSocket(pc); err != nil {
		return err
	}
	if e.driver().Accepts() {
		return errors.New("reliable: a server cannot change its socket, since its clients would not follow")
	}
	return e.driver().Rebind(pc)
}

// Conns yields the connections that have not ended, whatever their groups,
// oldest first. It takes time in proportion to their number, so it is for
// monitoring and not for each tick.
func (e *Endpoint) Conns() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, c := range e.driver().Conns() {
			if (*Conn)(c).Err() == nil && !yield((*Conn)(c)) {
				return
			}
		}
	}
}

// Drain makes a server refuse newcomers with ErrDraining, for good. Its
// connections carry on.
func (e *Endpoint) Drain() { e.driver().Drain() }

// Shutdown drains the endpoint, closes every connection once its reliable
// messages have arrived, and then closes the endpoint. Peers see ErrShutdown,
// unless the game had already given them a reason. If ctx ends first, Shutdown
// closes the endpoint at once and returns ctx's error.
func (e *Endpoint) Shutdown(ctx context.Context) error {
	if e.driver().Virtual() {
		return ErrVirtual
	}
	return e.driver().Shutdown(ctx)
}

// Close sends what it can without waiting, tells each peer once, and closes the
// socket. Peers see ErrShutdown. To be sure that reliable messages arrive, and
// then a reason given to Conn.Close, wait for Closed or use Shutdown.
// Polling afterwards still yields each connection's last events.
func (e *Endpoint) Close() error { return e.driver().Close() }

// Done returns a channel that is closed once the endpoint is, whether by Close
// or because its socket failed for good.
func (e *Endpoint) Done() <-chan struct{} { return e.driver().Done() }

// Err returns nil until Done is closed, and then an error that wraps
// ErrEndpointClosed, and the socket's failure if that was the cause.
func (e *Endpoint) Err() error { return e.driver().Err() }
