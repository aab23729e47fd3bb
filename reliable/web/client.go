package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/webaddress"
	"github.com/gamewire/gamewire/reliable"
)

// Path is where a server takes the game's sockets, and what clients add to a web address that has no path.
const Path = webaddress.Path

// A Client is a server's web address, as the value of Web in reliable.ConnectOptions and scene.DialOptions.
type Client struct {
	// Address is an http or https URL, such as "https://play.example.com". With no path it means [Path].
	Address string

	// HTTPClient opens the sockets, with its proxy and its trusted certificates. Nil means
	// http.DefaultClient, which follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A browser ignores it.
	HTTPClient *http.Client
}

type clientAddr string

func (clientAddr) Network() string  { return "websocket" }
func (a clientAddr) String() string { return string(a) }

// Addr checks the address. The result's network is "websocket".
func (c Client) Addr() (net.Addr, error) {
	u, err := webaddress.Parse(c.Address)
	if err != nil {
		return nil, err
	}
	return clientAddr(u.String()), nil
}

// Dial opens one socket, as [reliable.WebDialer] describes. A connection calls it when it needs one.
func (c Client) Dial(ctx context.Context) (io.ReadWriteCloser, error) {
	u, err := webaddress.Parse(c.Address)
	if err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, u.String(), c.options()) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	s := &clientSocket{ctx: ctx, conn: conn, address: u.String()}
	if conn.Subprotocol() != subprotocol {
		_ = s.Close() // the other error is the news
		return nil, errors.New("it is a WebSocket, but not a Gamewire server's")
	}
	return s, nil
}

// Dial is reliable.Dial for a client that has only a web address, as under js/wasm.
// It plays over WebSocket, and reopens a socket that closes. It replaces opts.Web.
func Dial(ctx context.Context, address string, cfg reliable.Config, opts reliable.ConnectOptions) (*reliable.Endpoint, *reliable.Conn, error) {
	opts.Web = Client{Address: address}
	return reliable.Dial(ctx, "", cfg, opts)
}
