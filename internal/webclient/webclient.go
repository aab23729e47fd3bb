// Package webclient opens a Go client's WebSockets. It stands apart from reliable/web
// so that packages scene and fleet can take a web address without linking QUIC.
package webclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/reliable"
)

// These are as docs/web-format.md gives them.
const (
	Subprotocol = "gamewire"

	defaultPath = "/gamewire"

	closeOrigin  websocket.StatusCode = 4403
	closeTooMany websocket.StatusCode = 4429
)

// Parse reads a web address, and returns it with the scheme http or https, and with a path.
// Its errors quote nothing, since a bad URL could hold a password.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, errNotWeb
	}
	switch u.Scheme {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	default:
		return nil, errNotWeb
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return nil, errors.New("web: a web address's port must be a number from 1 to 65535")
	}
	if u.User != nil {
		return nil, errors.New("web: a web address cannot have a user or a password; identify players by tokens")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = defaultPath
	}
	u.Fragment = ""
	return u, nil
}

var errNotWeb = errors.New(`web: a web address must be an http or https URL, such as "https://play.example.com"`)

// A Dialer is a reliable.WebDialer, which web.Client documents.
type Dialer struct {
	Address    string
	HTTPClient *http.Client
}

type addr string

func (addr) Network() string  { return "websocket" }
func (a addr) String() string { return string(a) }

// Addr checks the address.
func (d Dialer) Addr() (net.Addr, error) {
	u, err := Parse(d.Address)
	if err != nil {
		return nil, err
	}
	return addr(u.String()), nil
}

// Dial opens a socket that lasts no longer than ctx.
func (d Dialer) Dial(ctx context.Context) (io.ReadWriteCloser, error) {
	u, err := Parse(d.Address)
	if err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, u.String(), d.options()) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	s := &socket{ctx: ctx, conn: conn, address: u.String()}
	if conn.Subprotocol() != Subprotocol {
		_ = s.Close() // the other error is the news
		return nil, errors.New("it is a WebSocket, but not a Gamewire server's")
	}
	return s, nil
}

// A socket has one datagram in each binary message.
type socket struct {
	ctx     context.Context
	conn    *websocket.Conn
	address string
	used    bool // a datagram has come
}

func (s *socket) Read(buf []byte) (int, error) {
	kind, message, err := s.conn.Reader(s.ctx)
	if err != nil {
		return 0, s.explain(err)
	}
	if kind != websocket.MessageBinary {
		return 0, errors.New("the server sent text")
	}
	s.used = true
	// io.ReadFull would not tell a message's end from the socket's.
	for size := 0; size < len(buf); {
		n, err := message.Read(buf[size:])
		size += n
		if err == io.EOF { // a wrapped EOF is the socket's
			return size, nil
		}
		if err != nil {
			return 0, s.explain(err)
		}
	}
	return 0, errors.New("the server sent a message that is too large for a datagram")
}

func (s *socket) explain(err error) error {
	switch code := websocket.CloseStatus(err); {
	case code == closeOrigin, !s.used && originRefused(s.ctx, s.address):
		return reliable.ErrOrigin
	case code == closeTooMany:
		return fmt.Errorf("the server has too many sockets, in all or from this address: %w", err)
	}
	return err
}

func (s *socket) Write(datagram []byte) (int, error) {
	if err := s.conn.Write(s.ctx, websocket.MessageBinary, datagram); err != nil {
		return 0, err
	}
	return len(datagram), nil
}

func (s *socket) Close() error { return s.conn.Close(websocket.StatusNormalClosure, "") }
