package interop

import (
	"context"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

// A site serves an endpoint's WebSockets, and can cut them.
type site struct {
	*httptest.Server
	mu      sync.Mutex
	sockets []net.Conn
}

// serveWeb opens a site on a listener, or on loopback if that is nil.
func (r *rig) serveWeb(handler http.Handler, listener net.Listener) *site {
	if listener == nil {
		listener = must(new(net.ListenConfig).Listen(r.Context(), "tcp", "127.0.0.1:0"))
	}
	s := &site{}
	s.Server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ConnState: s.note}}
	s.Start()
	r.Cleanup(s.Close)
	return s
}

func (s *site) note(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateHijacked {
		s.sockets = append(s.sockets, conn)
	}
}

// cut closes every socket with no word, and returns how many there have been.
func (s *site) cut() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.sockets {
		_ = conn.Close()
	}
	return len(s.sockets)
}

// patientWeb gives a busy machine time for its handshakes.
func patientWeb(srv *reliable.Endpoint) http.Handler {
	return must(web.NewHandler(srv, web.Config{HandshakeTimeout: patience}))
}

var roamConfig = reliable.Config{Timeout: time.Minute, Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered}, {Mode: reliable.ReliableOrdered}}}

// roam has one connection play while UDP is dropped from the start, restored, and dropped again, and while its socket is cut.
func (r *rig) roam(srv *reliable.Endpoint, s *site, dropUDP func(bool)) {
	dropUDP(true)
	var reported string
	g := r.dial("roam", srv.LocalAddr().String(), srv, "web="+s.URL).accept(srv, func(ev reliable.Event) {
		if ev.Kind == reliable.Message && ev.Channel == 1 {
			reported = string(ev.Data)
		} else {
			echo(ev)
		}
	})
	playsOn := func(carrier, when string) {
		began := time.Now()
		reported = ""
		require.NoError(r, g.conn.Send(1, []byte(carrier)))
		g.play(func() bool { return reported == carrier })
		r.Logf("%s: 20 echoes by %s after %v", when, carrier, time.Since(began).Round(time.Millisecond))
	}
	playsOn("WebSocket", "UDP is dropped from the start")
	dropUDP(false)
	playsOn("Udp", "UDP is restored")
	dropUDP(true)
	playsOn("WebSocket", "UDP is dropped in mid-game")
	before := s.cut()
	playsOn("WebSocket", "the socket is cut")
	dropUDP(false)
	playsOn("Udp", "UDP is restored again")
	require.NoError(r, g.conn.Send(1, nil))
	out := g.finish()
	r.Log(out)
	assert.Contains(r, out, "connected by WebSocket")
	assert.Greater(r, s.cut(), before, "sockets")
}

// A firewall is a socket that can drop all that it sends and receives.
type firewall struct {
	net.PacketConn
	dropping atomic.Bool
}

func (f *firewall) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := f.PacketConn.ReadFrom(b); err != nil || !f.dropping.Load() {
			return n, from, err
		}
	}
}

func (f *firewall) WriteTo(b []byte, to net.Addr) (int, error) {
	if f.dropping.Load() {
		return len(b), nil
	}
	return f.PacketConn.WriteTo(b, to)
}

func roamOnLoopback(r *rig) {
	socket := &firewall{PacketConn: r.socket()}
	srv := must(reliable.NewServer(socket, roamConfig))
	r.Cleanup(func() { _ = srv.Close() })
	r.roam(srv, r.serveWeb(patientWeb(srv), nil), socket.dropping.Store)
}

func webSocketAlone(driver string) func(*rig) {
	return func(r *rig) {
		srv := r.listen(reliable.Config{})
		s := r.serveWeb(patientWeb(srv), nil)
		messages := 0
		r.dial("websocket", s.URL, srv, "driver="+driver).accept(srv, func(ev reliable.Event) {
			echo(ev)
			if messages++; messages%300 == 0 {
				s.cut()
			}
		}).finish()
		assert.GreaterOrEqual(r, s.cut(), 5, "the first socket, the client's change, and three cuts")
	}
}

func webRefusals(r *rig) {
	srv := r.listen(reliable.Config{})
	refusal := func(handler http.Handler, key reliable.PublicKey, timeout string) string {
		return r.start("web-refusal", "address="+r.serveWeb(handler, nil).URL, "key="+key.String(), "driver=pumped", "timeout="+timeout).wait()
	}
	game := patientWeb(srv)
	assert.Equal(r, "ServerKey", refusal(game, r.listen(reliable.Config{}).PublicKey(), "00:05:00"))

	// Only a browser names its origin.
	fromAnotherPage := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		req.Header.Set("Origin", "https://other.example")
		game.ServeHTTP(w, req)
	})
	assert.Regexp(r, `^Origin ".*Origins", from the server$`, refusal(fromAnotherPage, srv.PublicKey(), "00:05:00"))

	crowded := must(web.NewHandler(srv, web.Config{MaxPending: 1, HandshakeTimeout: patience}))
	occupant, _, err := websocket.Dial(r.Context(), r.serveWeb(crowded, nil).URL, nil) //nolint:bodyclose // the socket owns it
	require.NoError(r, err)
	defer func() { _ = occupant.CloseNow() }()
	assert.Regexp(r, `^TooManySockets `, refusal(crowded, srv.PublicKey(), "00:05:00"))

	assert.Regexp(r, `^Timeout "the WebSocket `, refusal(http.NotFoundHandler(), srv.PublicKey(), "00:00:06"))

	foreign := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if conn, err := websocket.Accept(w, req, nil); err == nil {
			<-conn.CloseRead(r.Context()).Done()
		}
	})
	assert.Regexp(r, `^Timeout "the WebSocket .*not a Gamewire server's`, refusal(foreign, srv.PublicKey(), "00:00:06"))
}

// A scene's client checks no key on loopback, so a proxy could pose as the server there, and take the token.
func loopbackPassesNoProxy(r *rig) {
	srv := r.listen(reliable.Config{})
	var asked atomic.Int32
	proxy := r.serveWeb(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}), nil)
	r.env = []string{"http_proxy=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "no_proxy=", "NO_PROXY="}
	s := r.serveWeb(patientWeb(srv), nil)
	otherKey := reliable.GenerateKey().Public().String()
	for _, address := range []string{s.URL, strings.Replace(s.URL, "127.0.0.1", "localhost", 1)} {
		end := r.start("web-refusal", "address="+address, "key="+otherKey, "driver=thread", "timeout=00:00:30").wait()
		require.Zero(r, asked.Load(), "requests to the proxy")
		assert.Equal(r, "ServerKey", end)
	}
}

func overTLS(r *rig) {
	srv := r.listen(reliable.Config{})
	s := httptest.NewTLSServer(patientWeb(srv))
	defer s.Close()
	assert.Regexp(r, `^Timeout "the WebSocket `, r.dial("web-refusal", s.URL, srv, "driver=thread", "timeout=00:00:06").wait())
	if r.runtime != "dotnet" || runtime.GOOS != "linux" {
		return // no other takes a root certificate from its environment
	}
	root := filepath.Join(r.TempDir(), "root.pem")
	require.NoError(r, os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	r.env = []string{"SSL_CERT_FILE=" + root}
	r.dial("websocket", s.URL, srv, "driver=thread").accept(srv, echo).finish()
}

func hiddenPumpedTab(r *rig) {
	const timeout = 5 * time.Second
	srv := must(scene.Listen("127.0.0.1:0", depot.Schema, scene.ServerConfig{Transport: reliable.Config{Timeout: timeout}}))
	must(srv.Open(scene.Config{Hold: patience}, func(s *scene.Scene) {
		s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, depot.Player{})) })
		s.OnBack(func(seat *scene.Seat) { scene.Get[depot.Player](s, seat.Controlled()).Name = "back" })
	}))
	address := strings.Replace(r.serveWeb(patientWeb(srv.Endpoint), nil).URL, "http", "ws", 1)
	ctx, stop := context.WithCancel(r.Context())
	stopped := make(chan error)
	go func() { stopped <- srv.Run(ctx) }()
	defer func() {
		stop()
		<-stopped
	}()
	r.start("hidden-tab", "address="+address, "timeout=00:00:05").wait()
}
