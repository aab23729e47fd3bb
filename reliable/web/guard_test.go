//go:build !js

package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestAPageOfAnotherOriginIsToldSoOnEachCarrier(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{})
	foreign := http.Header{"Origin": {"https://other.example"}}
	response, body := get(t, http.DefaultClient, "http://"+r.host+Path, foreign)
	assert.Equal(t, http.StatusForbidden, response.StatusCode)
	assert.JSONEq(t, `{"gamewire": 1, "refused": "origin"}`, body)
	assert.EqualValues(t, 4403, r.closeCode(r.webSocket(foreign)))
	_, err := r.session(foreign)
	require.ErrorContains(t, err, "403")

	own := http.Header{"Origin": {"http://" + r.host}}
	r.connect(r.overWebSocket(r.webSocket(own)))
	_, err = r.session(own)
	require.NoError(t, err)
}

func TestOriginsMatchWholeNames(t *testing.T) {
	listed := []string{"https://Friend.example:443/", "https://*.games.example", "http://localhost:*"}
	handler, err := NewHandler(newEndpoint(t, reliable.Config{}).endpoint, Config{Origins: listed})
	require.NoError(t, err)
	for origin, want := range map[string]bool{
		"https://own.example":                 true,
		"https://friend.example":              true,
		"https://a.b.games.example":           true,
		"http://localhost:5173":               true,
		"http://own.example":                  false,
		"https://own.example:8443":            false,
		"http://friend.example":               false,
		"https://friend.example.evil.example": false,
		"https://evilgames.example":           false,
		"http://localhost.evil.example":       false,
		"null":                                false,
	} {
		request := httptest.NewRequest(http.MethodGet, "https://own.example/", nil)
		request.Header.Set("Origin", origin)
		request.Header.Set("X-Forwarded-Host", strings.TrimPrefix(origin, "https://"))
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, request)
		assert.Equal(t, want, answer.Code == http.StatusOK, origin)
	}
}

func TestAForwardedAddressIsBelievedOnlyFromNamedProxies(t *testing.T) {
	s, err := NewHandler(newEndpoint(t, reliable.Config{}).endpoint, Config{Proxies: []string{"10.0.0.0/8", "::1"}})
	require.NoError(t, err)
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.7", "192.0.2.1"},
		{"127.0.0.1:1", "198.51.100.7", "0.0.0.0"},
		{"10.0.0.1:1", "198.51.100.7", "198.51.100.7"},
		{"[::1]:1", "[2001:db8::1]:77", "2001:db8::1"},
		{"10.0.0.1:1", "127.0.0.1, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"10.0.0.1:1", "127.0.0.1\n::ffff:198.51.100.7", "198.51.100.7"},
		{"10.0.0.1:1", "198.51.100.7, junk", "0.0.0.0"},
		{"@", "198.51.100.7", "0.0.0.0"},
	} {
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": strings.Split(c.forwarded, "\n")}}
		assert.Equal(t, c.want, s.clientAddr(request).Addr().String(), c)
	}
}

func TestLimitsAndBansGoByTheClientsOwnAddress(t *testing.T) {
	ban := func(request reliable.Request) error {
		if request.Addr.Addr().String() == "192.0.2.66" {
			return &reliable.CloseError{Reason: "banned"}
		}
		return nil
	}
	r := newRig(t, reliable.Config{MaxConnsPerAddress: 2, Admit: ban}, Config{Proxies: []string{"127.0.0.1"}})
	from := func(address string) net.PacketConn {
		return r.overWebSocket(r.webSocket(http.Header{"X-Forwarded-For": {address}}))
	}
	_, _, first := r.connect(from("192.0.2.1"))
	_, _, second := r.connect(from("192.0.2.1"))
	assert.NotEqual(t, first.Peer().String(), second.Peer().String())
	_, event := r.dial(from("192.0.2.1"))
	require.ErrorIs(t, event.Err, reliable.ErrAddressLimit)
	_, event = r.dial(from("192.0.2.66"))
	require.ErrorContains(t, event.Err, "banned")
	r.connect(from("192.0.2.2"))
}

func TestAnUnnamedProxyOnLoopbackIsNotExemptFromTheLimits(t *testing.T) {
	for _, header := range []http.Header{nil, {"X-Forwarded-For": {"192.0.2.1"}}} {
		r := newRig(t, reliable.Config{MaxConnsPerAddress: 1}, Config{})
		r.connect(r.overWebSocket(r.webSocket(header)))
		_, event := r.dial(r.overWebSocket(r.webSocket(header)))
		require.ErrorIs(t, event.Err, reliable.ErrAddressLimit)
	}
}

func TestBadMessagesCloseAWebSocketWithTheirCodes(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{})
	conn := r.webSocket(nil)
	require.NoError(t, conn.Write(r.ctx, websocket.MessageBinary, nil))
	require.NoError(t, conn.Write(r.ctx, websocket.MessageBinary, make([]byte, 1452)))
	require.NoError(t, conn.Write(r.ctx, websocket.MessageText, []byte("hello")))
	assert.EqualValues(t, 1003, r.closeCode(conn))
	r.eventually(func() bool { return r.endpoint.Stats().PacketsReceived == 2 })
	for _, size := range []int{1453, 100_000} {
		conn = r.webSocket(nil)
		require.NoError(t, conn.Write(r.ctx, websocket.MessageBinary, make([]byte, size)))
		assert.EqualValues(t, 1009, r.closeCode(conn))
	}
}

func TestSocketsWithNoConnectionAreClosedInTime(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{HandshakeTimeout: 2 * time.Second})
	client, _, far := r.connect(r.socket("websocket"))
	silent, halfway := r.tcp(), r.tcp()
	_, err := io.WriteString(halfway, "GET /gamewire HTTP/1.1\r\n")
	require.NoError(t, err)
	idle := r.webSocket(nil)
	conn := r.quic()
	session, err := r.session(nil)
	require.NoError(t, err)
	outliving := r.webSocket(nil)
	tunnel := r.overWebSocket(outliving)
	ended := make(chan error, 1)
	receive := tunnel.receive
	tunnel.receive = func() ([]byte, error) {
		datagram, err := receive()
		if err != nil {
			ended <- err
		}
		return datagram, err
	}
	_, _, leaver := r.connect(tunnel)
	leaver.Close(0, "")

	r.expectClosed(silent)
	r.expectClosed(halfway)
	assert.EqualValues(t, 4408, r.closeCode(idle))
	assert.EqualValues(t, 4408, websocket.CloseStatus(<-ended))
	r.eventually(func() bool { return conn.Context().Err() != nil && session.Context().Err() != nil })
	r.eventually(func() bool { return r.server.hub.unconnected.len()+r.server.webTransport.pending.len() == 0 })

	require.NoError(t, far.Send(0, []byte("still here")))
	assert.Equal(t, "still here", string(r.next(client).Data))
}

func TestAnAddressHasFewSocketsWithNoConnection(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{MaxPending: 8, HandshakeTimeout: time.Hour})
	for range 3 { // those with one do not count
		r.connect(r.socket("websocket"))
		r.connect(r.socket("webtransport"))
	}
	r.webSocket(nil)
	r.webSocket(nil)
	r.eventually(func() bool { return r.server.hub.unconnected.len() == 2 })
	assert.EqualValues(t, 4429, r.closeCode(r.webSocket(nil)))

	r.quic()
	r.quic()
	address, tlsConfig, quicConfig := r.quicConfigs()
	_, err := quic.DialAddr(r.ctx, address, tlsConfig, quicConfig)
	require.ErrorContains(t, err, "CONNECTION_REFUSED")

	r.tcp()
	r.tcp()
	r.expectClosed(r.tcp())
}

func TestTheOldestPendingSocketGivesWayOnceItHasHadItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPending(4)
		var aborted []string
		enter := func(from string) *place {
			return p.enter(netip.MustParseAddr(from), func() { aborted = append(aborted, from) })
		}
		oldest := enter("2001:db8::1")
		require.Nil(t, enter("2001:db8::2"), "a /64 is one address")
		for _, from := range []string{"192.0.2.1", "192.0.2.2", "192.0.2.3"} {
			require.NotNil(t, enter(from))
		}
		require.Nil(t, enter("192.0.2.4"))
		time.Sleep(minStay)
		require.NotNil(t, enter("192.0.2.4"))
		synctest.Wait()
		assert.Equal(t, []string{"2001:db8::1"}, aborted)
		oldest.leave()
		assert.Equal(t, 4, p.len())
		assert.Len(t, p.byAddress, 4)
	})
}

// A deafSocket sends, and hears nothing.
type deafSocket struct{ net.PacketConn }

func (s deafSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if _, _, err := s.PacketConn.ReadFrom(b); err != nil {
			return 0, nil, err
		}
	}
}

func TestAQUICHandshakeThatNeverFinishesIsCountedAndThenForgotten(t *testing.T) {
	r := newRig(t, reliable.Config{}, Config{HandshakeTimeout: 2 * time.Second})
	address, tlsConfig, quicConfig := r.quicConfigs()
	socket := r.socket("udp")
	defer socket.Close()
	ctx, cancel := context.WithCancel(r.ctx)
	var dialing sync.WaitGroup
	defer dialing.Wait()
	defer cancel()
	dialing.Go(func() {
		_, _ = quic.Dial(ctx, deafSocket{socket}, net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)), tlsConfig, quicConfig)
	})
	r.eventually(func() bool { return r.server.webTransport.pending.len() == 1 })
	cancel()
	r.eventually(func() bool { return r.server.webTransport.pending.len() == 0 })
}

func TestAProxyOnAUnixSocketIsBelievedOnlyIfNamed(t *testing.T) {
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.UnixAddr{Name: "game.sock"})
	request := (&http.Request{RemoteAddr: "@", Header: http.Header{"X-Forwarded-For": {"192.0.2.1"}}}).WithContext(ctx)
	for proxy, want := range map[string]string{"unix": "192.0.2.1", "0.0.0.0/0": "0.0.0.0"} {
		s, err := NewHandler(newEndpoint(t, reliable.Config{}).endpoint, Config{Proxies: []string{proxy}})
		require.NoError(t, err)
		assert.Equal(t, want, s.clientAddr(request).Addr().String())
	}
}
