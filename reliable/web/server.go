//go:build !js

package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/driver"
)

const (
	// portTries is how often port 0 is drawn before one is free for both TCP and UDP.
	portTries = 16

	// warningInterval keeps strangers from filling the log.
	warningInterval = time.Minute
)

// A Server is the web side of an endpoint, and closes with it. It is safe for concurrent use.
type Server struct {
	config       Config
	logger       *slog.Logger
	origins      origins
	proxies      proxies
	hub          *hub
	refusing     *pending
	webTransport *webTransport // nil if it is not offered
	addr         net.Addr

	originWarning, proxyWarning atomic.Int64 // when each was last logged, in Unix nanoseconds
}

// Listen serves HTTP, WebSocket and WebTransport at cfg.Address, until the endpoint closes.
func Listen(e *reliable.Endpoint, cfg Config) (*Server, error) {
	if cfg.Address == "" {
		return nil, errors.New(`web: bad Config: Address is empty; give one such as ":8080"`)
	}
	s, err := newServer(e, cfg)
	if err != nil {
		return nil, err
	}
	tcp, udp, err := listenBoth(cfg.Address, !cfg.NoWebTransport)
	if err != nil {
		return nil, err
	}
	if err := s.start(e, udp); err != nil {
		return nil, errors.Join(err, tcp.Close())
	}
	s.addr = tcp.Addr()
	s.serveHTTP(tcp)
	return s, nil
}

// NewHandler returns a server to mount on a mux of your own, usually at [Path].
// If cfg.Address is set, it also takes WebTransport on that UDP port.
// Sockets that have yet to reach the handler are your HTTP server's to bound.
func NewHandler(e *reliable.Endpoint, cfg Config) (*Server, error) {
	if cfg.Files != nil || cfg.Page != nil {
		return nil, errors.New("web: bad Config: Files and Page are for Listen; serve the page from your own mux")
	}
	s, err := newServer(e, cfg)
	if err != nil {
		return nil, err
	}
	var udp net.PacketConn
	if cfg.Address != "" && !cfg.NoWebTransport {
		if udp, err = listenUDP(cfg.Address); err != nil {
			return nil, err
		}
		s.addr = udp.LocalAddr()
	}
	if err := s.start(e, udp); err != nil {
		return nil, err
	}
	return s, nil
}

func newServer(e *reliable.Endpoint, cfg Config) (*Server, error) {
	d := (*driver.Endpoint)(e)
	switch {
	case d == nil || !d.Accepts():
		return nil, errors.New("web: the endpoint is not a server")
	case d.Virtual():
		return nil, errors.New("web: an endpoint on a simulated network cannot take real sockets")
	}
	cfg, err := cfg.resolve()
	s := &Server{config: cfg, logger: d.Config().Logger, refusing: newPending(cfg.MaxPending)}
	s.hub = newHub(newPending(cfg.MaxPending), cfg.HandshakeTimeout)
	if err = errors.Join(err, s.origins.parse(cfg.Origins), s.proxies.parse(cfg.Proxies)); err != nil {
		return nil, fmt.Errorf("web: bad Config: %w", err)
	}
	return s, nil
}

// start joins the endpoint, and serves WebTransport if there is a socket for it, which it takes over.
func (s *Server) start(e *reliable.Endpoint, udp net.PacketConn) error {
	err := (*driver.Endpoint)(e).AddCarrier(s.hub.open)
	switch {
	case udp == nil:
		return err
	case err != nil:
		return errors.Join(err, udp.Close())
	}
	return s.serveWebTransport(udp)
}

func listenBoth(address string, withUDP bool) (net.Listener, net.PacketConn, error) {
	for try := 1; ; try++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, nil, fmt.Errorf("web: %w", err)
		}
		if !withUDP {
			return tcp, nil, nil
		}
		udp, err := listenUDP(tcp.Addr().String())
		if err == nil {
			return tcp, udp, nil
		}
		_ = tcp.Close() // the other error is the news
		if !strings.HasSuffix(address, ":0") || try == portTries {
			return nil, nil, err
		}
	}
}

func listenUDP(address string) (net.PacketConn, error) {
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, fmt.Errorf("web: WebTransport needs a UDP port of its own, apart from the endpoint's: %w", err)
	}
	return udp, nil
}

// Addr returns the TCP address of [Listen], or the UDP address of [NewHandler], which may be nil.
func (s *Server) Addr() net.Addr { return s.addr }

// An offer is the answer to a plain GET.
type offer struct {
	Gamewire     int                `json:"gamewire"`
	Refused      string             `json:"refused,omitempty"`
	WebTransport *webTransportOffer `json:"webTransport,omitempty"`
}

// ServeHTTP takes a WebSocket, or answers a plain GET with what the server offers.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "a Gamewire server takes only GET", http.StatusMethodNotAllowed)
	case !s.hub.begin():
		http.Error(w, "the game's server has closed", http.StatusServiceUnavailable)
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		defer s.hub.end()
		s.serveWebSocket(w, r)
	default:
		s.hub.end()
		s.serveOffer(w, r)
	}
}

func (s *Server) serveOffer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	answer := offer{Gamewire: 1}
	if !s.admitsOrigin(r, s.ownHosts(r)...) {
		answer.Refused = "origin"
		w.WriteHeader(http.StatusForbidden)
	} else if s.webTransport != nil {
		answer.WebTransport = s.webTransport.offer(r)
	}
	_ = json.NewEncoder(w).Encode(answer) // fails only if the client has gone
}

// warn logs what any stranger can cause, at most once in a warningInterval.
func (s *Server) warn(last *atomic.Int64, message string, args ...any) {
	now := time.Now().UnixNano()
	before := last.Load()
	if time.Duration(now-before).Abs() >= warningInterval && last.CompareAndSwap(before, now) {
		s.logger.Warn(message, args...)
	}
}
