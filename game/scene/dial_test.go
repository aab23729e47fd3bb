package scene_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

// A site is a real server behind an HTTP server that can be taken down.
type site struct {
	*scene.Server
	url string

	mu      sync.Mutex
	down    bool
	sockets []net.Conn
}

func newSite(t *testing.T) *site {
	srv, err := scene.Listen("127.0.0.1:0", yard.Schema, scene.ServerConfig{})
	require.NoError(t, err)
	_, err = srv.Open(scene.Config{Hold: 5 * time.Minute}, func(s *scene.Scene) {
		s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, yard.Player{})) })
	})
	require.NoError(t, err)
	handler, err := web.NewHandler(srv.Endpoint, web.Config{})
	require.NoError(t, err)
	s := &site{Server: srv}
	front := httptest.NewUnstartedServer(handler)
	front.Config.ConnState = func(conn net.Conn, _ http.ConnState) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.sockets = append(s.sockets, conn); s.down {
			_ = conn.Close()
		}
	}
	front.Start()
	s.url = front.URL
	var running sync.WaitGroup
	running.Go(func() { _ = srv.Run(t.Context()) })
	t.Cleanup(running.Wait)
	t.Cleanup(front.Close)
	return s
}

func (s *site) setDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down = down; down {
		for _, conn := range s.sockets {
			_ = conn.Close()
		}
	}
}

func updateUntil(t *testing.T, c *scene.Client, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(5 * ms) {
		require.NoError(t, c.Update())
		require.Less(t, time.Since(began), time.Minute)
	}
}

func TestAClientPlaysAndRedialsByItsWebAddress(t *testing.T) {
	for _, name := range []string{"alone", "beside dead UDP"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			address, opts := "", scene.DialOptions{Web: web.Client{Address: s.url}} // on loopback it needs no key
			if name != "alone" {
				deaf, err := net.ListenPacket("udp", "127.0.0.1:0")
				require.NoError(t, err)
				defer deaf.Close()
				address = deaf.LocalAddr().String()
			}
			c, err := scene.Dial(t.Context(), address, yard.Schema, opts)
			require.NoError(t, err)
			defer c.Close()
			updateUntil(t, c, func() bool { return c.Controlled() != 0 })
			me := c.Controlled()
			assert.Equal(t, "websocket", c.Conn().Peer().Network())

			away, back := false, false
			c.OnAway(func(error) { away = true })
			c.OnBack(func() { back = true })
			s.setDown(true)
			require.NoError(t, c.Conn().SetTimeout(300*ms))
			updateUntil(t, c, func() bool { return away })
			s.setDown(false)
			updateUntil(t, c, func() bool { return back && c.Controlled() != 0 })
			assert.Equal(t, me, c.Controlled())
			assert.Positive(t, c.Stats().Redials)
		})
	}
}

func TestAWebAddressIsCheckedBeforeAnythingIsSent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct{ address, web, want string }{
		{"", "https://play.test", "ServerKey"},
		{"127.0.0.1:4000", "https://play.test", "ServerKey"},
		{"play.test:4000", "http://localhost:8080", "ServerKey"},
		{"", "https://localhost.play.test", "ServerKey"},
		{"127.0.0.1:4000", "localhost:8080", "http or https URL"},
		{"", "udp://127.0.0.1:4000", "http or https URL"},
	} {
		_, err := scene.Dial(ctx, c.address, yard.Schema, scene.DialOptions{Web: web.Client{Address: c.web}})
		require.ErrorContains(t, err, c.want, c)
	}

	socket, err := netsim.New(1).Listen("10.0.1.1:5000")
	require.NoError(t, err)
	_, err = scene.Connect(socket, address, yard.Schema, scene.DialOptions{InsecureSkipVerify: true, Web: web.Client{Address: "http://localhost:1"}})
	require.ErrorIs(t, err, reliable.ErrVirtual)
}
