package reliable

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/driver"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// ConnectOptions say whom a client expects to reach, and who it is.
type ConnectOptions struct {
	// ServerKey is the server's public key. Only its holder can answer.
	ServerKey PublicKey

	// InsecureSkipVerify trusts whoever answers, if ServerKey is zero. The
	// connection is still encrypted, but anyone on the path can pose as the
	// server, and so take the token.
	InsecureSkipVerify bool

	// Token is what TokenSigner.Issue returned, for a server that demands one.
	Token []byte

	// Ticket lets the client return to a seat that the server holds for it, if it
	// presents the same one each time. Zero means none. It adds 18 bytes to the handshake.
	Ticket Ticket

	// Data is at most 32 bytes of the client's own, for Config.Admit and [Conn.Data].
	// Nobody vouches for it.
	Data []byte

	// Web is the server's web address, as web.Client{Address: "https://play.example.com"} gives it.
	// The connection then uses WebSocket for as long as UDP does not work. Nil means UDP alone.
	Web WebDialer
}

// A WebDialer opens WebSockets to one server. A Client of package reliable/web is one.
// It is an interface so that a program without it links no WebSocket library.
type WebDialer interface {
	// Addr checks the dialer's settings, and returns what [Conn.Peer] is while a socket is in use.
	Addr() (net.Addr, error)

	// Dial opens a socket, on which each Read and Write is one datagram. One goroutine reads, and
	// another writes and then closes. When ctx ends, so does the socket, and every call returns.
	Dial(ctx context.Context) (io.ReadWriteCloser, error)
}

// Connect starts a connection to a server at "host:port", and returns at once.
// A Connected or Closed event follows in the default group. Messages may be
// sent in the meantime, and are queued.
//
// On a socket whose addresses are not IP, such as a Unix one, address is the server's name there.
// With opts.Web it may be empty, for WebSocket alone.
func (e *Endpoint) Connect(address string, opts ConnectOptions) (*Conn, error) {
	options := driver.ConnectOptions{Token: opts.Token, Ticket: wire.Ticket(opts.Ticket), Data: opts.Data}
	switch {
	case opts.ServerKey != PublicKey{}:
		options.ServerKey = new(handshake.Key(opts.ServerKey))
	case !opts.InsecureSkipVerify:
		return nil, errors.New("reliable: set ConnectOptions.ServerKey, or InsecureSkipVerify to trust whoever answers")
	}
	if len(opts.Token) > maxTokenSize {
		return nil, fmt.Errorf("%w: it has %d bytes, and none has more than %d", ErrTokenInvalid, len(opts.Token), maxTokenSize)
	}
	if len(opts.Data) > wire.MaxConnectData {
		return nil, fmt.Errorf("%w: ConnectOptions.Data has %d bytes, and may have %d", ErrTooLarge, len(opts.Data), wire.MaxConnectData)
	}
	if opts.Web != nil {
		if e.driver().Virtual() {
			return nil, fmt.Errorf("%w: opening a WebSocket; leave out the web address", ErrVirtual)
		}
		peer, err := opts.Web.Addr()
		if err != nil {
			return nil, err
		}
		options.Web = &driver.Web{Peer: peer, Dialer: e.driver().Streams(opts.Web.Dial)}
	}
	c, err := e.driver().Connect(address, options)
	return (*Conn)(c), err
}

// Dial is Connect, but waits for the outcome. The connection's events are still
// queued as usual: Connected, or Closed if Dial fails after it has begun.
func (e *Endpoint) Dial(ctx context.Context, address string, opts ConnectOptions) (*Conn, error) {
	if e.driver().Virtual() {
		return nil, ErrVirtual
	}
	c, err := e.Connect(address, opts)
	if err != nil {
		return nil, err
	}
	if !c.driver().Await(ctx.Done(), func(s *session.Session) bool { return !s.Connecting() }) {
		c.Abort(0, "dial cancelled")
		return nil, ctx.Err()
	}
	if !c.path().Valid() { // it never got as far as Connected
		return nil, c.Err()
	}
	return c, nil
}

// Dial opens a client on a UDP socket of its own, connects it to a server at
// "host:port", and waits for the outcome. Close the endpoint when done with the connection.
//
// With opts.Web and an empty address, the client opens no UDP socket.
func Dial(ctx context.Context, address string, cfg Config, opts ConnectOptions) (*Endpoint, *Conn, error) {
	open := newUDPClient
	if address == "" && opts.Web != nil {
		open = newWebClient
	}
	e, err := open(cfg)
	if err != nil {
		return nil, nil, err
	}
	c, err := e.Dial(ctx, address, opts)
	if err != nil {
		_ = e.Close() // the dial's failure is the news
		return nil, nil, err
	}
	return e, c, nil
}

func newUDPClient(cfg Config) (*Endpoint, error) {
	socket, err := net.ListenUDP("udp", nil)
	if err != nil {
		return nil, fmt.Errorf("reliable: %w", err)
	}
	e, err := NewClient(socket, cfg)
	if err != nil {
		_ = socket.Close() // it was never used
	}
	return e, err
}

func newWebClient(cfg Config) (*Endpoint, error) {
	e, err := newEndpoint(cfg, false, time.Now, rand.Reader)
	if err != nil {
		return nil, err
	}
	return e, e.driver().StartWithoutSocket()
}
