package web

import (
	"context"
	"io"
	"net"
	"net/http"

	"github.com/gamewire/gamewire/internal/webclient"
	"github.com/gamewire/gamewire/reliable"
)

// Path is where a server takes the game's sockets, and what clients add to a web address that has no path.
const Path = "/gamewire"

// A Client is a server's web address, as the value of reliable.ConnectOptions.Web.
type Client struct {
	// Address is an http or https URL, such as "https://play.example.com". With no path it means [Path].
	Address string

	// HTTPClient opens the sockets, with its proxy and its trusted certificates. Nil means
	// http.DefaultClient, which follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A browser ignores it.
	HTTPClient *http.Client
}

// Addr checks the address. The result's network is "websocket".
func (c Client) Addr() (net.Addr, error) { return webclient.Dialer(c).Addr() }

// Dial opens one socket, as [reliable.WebDialer] describes. A connection calls it when it needs one.
func (c Client) Dial(ctx context.Context) (io.ReadWriteCloser, error) {
	return webclient.Dialer(c).Dial(ctx)
}

// Dial is reliable.Dial for a client that has only a web address, as under js/wasm.
// It plays over WebSocket, and reopens a socket that closes. It replaces opts.Web.
func Dial(ctx context.Context, address string, cfg reliable.Config, opts reliable.ConnectOptions) (*reliable.Endpoint, *reliable.Conn, error) {
	opts.Web = Client{Address: address}
	return reliable.Dial(ctx, "", cfg, opts)
}
