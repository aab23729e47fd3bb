//go:build !js

package web

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// Config sets up a [Server].
type Config struct {
	// Address is where to listen, such as ":8080": for HTTP and WebSocket on that TCP
	// port, and for WebTransport on that UDP port, which cannot be the endpoint's own.
	// [NewHandler] opens only the UDP port, and none if Address is empty.
	Address string

	// Files is the game's page, which [Listen] serves to anyone at every path but [Path].
	// Names that begin with a dot are hidden, and folders are not listed. Nil means none.
	Files fs.FS

	// Page handles every request that Files has no file for, such as a login. Nil means none.
	Page http.Handler

	// TLS has a certificate that browsers trust, for HTTPS and WebTransport. Nil means plain
	// HTTP, as on localhost or behind a proxy, and WebTransport makes its own certificates.
	TLS *tls.Config

	// Origins lists the pages that may connect besides the server's own, such as
	// "https://example.com", "https://*.example.com" or "http://localhost:*". "*" is any page.
	Origins []string

	// Proxies lists the reverse proxies whose X-Forwarded-For is believed, such as
	// "127.0.0.1", "10.0.0.0/8", or "unix" for any on a Unix socket. The clients of
	// a proxy that is not listed count as one address.
	Proxies []string

	// NoWebTransport offers WebSocket alone, and opens no UDP port.
	NoWebTransport bool

	// WebTransportPort is the UDP port that clients are told, where a router or a
	// container maps it to another. Zero means the one that is listened on.
	WebTransportPort int

	// MaxPending bounds the sockets that carry no connection, at each stage: HTTP, QUIC,
	// open, and being refused. One address may have a quarter of them. Zero means 1,024.
	MaxPending int

	// HandshakeTimeout is how long a socket may take over TLS, QUIC or a request's
	// headers, and how long it may then carry no connection. Zero means ten seconds.
	HandshakeTimeout time.Duration
}

// Attach is [Listen], and returns the TCP address. It makes a Config a scene's Web setting.
func (c Config) Attach(e *reliable.Endpoint) (net.Addr, error) {
	s, err := Listen(e, c)
	if err != nil {
		return nil, err
	}
	return s.Addr(), nil
}

// resolve checks a config, and returns a copy with the defaults filled in.
func (c Config) resolve() (Config, error) {
	c.MaxPending = cmp.Or(c.MaxPending, 1024)
	c.HandshakeTimeout = cmp.Or(c.HandshakeTimeout, 10*time.Second)
	switch {
	case c.TLS != nil && len(c.TLS.Certificates) == 0 && c.TLS.GetCertificate == nil && c.TLS.GetConfigForClient == nil:
		return c, errors.New("TLS has no certificate")
	case c.WebTransportPort < 0 || c.WebTransportPort > math.MaxUint16:
		return c, fmt.Errorf("WebTransportPort is %d, and must be from 0 to 65535", c.WebTransportPort)
	case c.MaxPending < 0:
		return c, fmt.Errorf("MaxPending is %d, and must not be negative", c.MaxPending)
	case c.HandshakeTimeout < time.Millisecond:
		return c, fmt.Errorf("HandshakeTimeout is %v, and must be at least 1ms", c.HandshakeTimeout)
	}
	return c, nil
}
