//go:build !js

package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/driver"
)

func newWebSocketRig(t *testing.T) *rig {
	return newRig(t, reliable.Config{}, Config{NoWebTransport: true})
}

func (r *rig) dialWith(address string, dialer reliable.WebDialer) (client *reliable.Endpoint, near, far *reliable.Conn) {
	r.Helper()
	client, near, err := reliable.Dial(r.ctx, address, reliable.Config{}, reliable.ConnectOptions{ServerKey: r.endpoint.PublicKey(), Web: dialer})
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, client.Close()) })
	require.Equal(r, reliable.Connected, r.next(client).Kind)
	return client, near, r.next(r.endpoint).Conn
}

// echo sends a message of many datagrams each way.
func (r *rig) echo(client *reliable.Endpoint, near, far *reliable.Conn) {
	r.Helper()
	message := []byte(strings.Repeat("0123456789", 30_000))
	for to, from := range map[*reliable.Endpoint]*reliable.Conn{r.endpoint: near, client: far} {
		require.NoError(r, from.Send(0, message))
		from.Flush()
		event := r.next(to)
		require.Equal(r, reliable.Message, event.Kind, event.Err)
		require.Equal(r, message, event.Data)
	}
}

// deadUDP returns the address of a socket that never answers.
func deadUDP(t *testing.T) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket.LocalAddr().String()
}

// A tap is an HTTP client that keeps its TCP connections.
type tap struct {
	mu    sync.Mutex
	conns []net.Conn
}

func (p *tap) client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.conns = append(p.conns, conn)
		}
		return conn, err
	}}}
}

func (p *tap) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
}

func TestAGoClientPlaysOverWebSocketAndReopensIt(t *testing.T) {
	for name, address := range map[string]string{"alone": "", "beside dead UDP": deadUDP(t)} {
		t.Run(name, func(t *testing.T) {
			r := newWebSocketRig(t)
			var sockets tap
			client, near, far := r.dialWith(address, Client{Address: "http://" + r.host, HTTPClient: sockets.client()})
			for range 3 {
				r.echo(client, near, far)
				assert.Equal(t, "websocket", far.Peer().Network())
				assert.Equal(t, "websocket", near.Peer().Network())
				assert.Equal(t, "http://"+r.host+Path, near.Peer().String())
				sockets.cut()
			}
			r.echo(client, near, far)
			require.NoError(t, client.Close())
			require.ErrorIs(t, r.next(r.endpoint).Err, reliable.ErrShutdown, "Close lets its last datagram leave")
		})
	}
}

func TestDialTakesAnyFormOfWebAddress(t *testing.T) {
	r := newWebSocketRig(t)
	options := reliable.ConnectOptions{ServerKey: r.endpoint.PublicKey()}
	for _, address := range []string{"http://" + r.host + "/", "ws://" + r.host, "HTTP://" + r.host + Path + "?room=1#top"} {
		client, _, err := Dial(r.ctx, address, reliable.Config{}, options)
		require.NoError(t, err, address)
		_, err = client.Connect(r.host, options)
		require.ErrorContains(t, err, "WebSocket alone")
		require.NoError(t, client.Close())
	}
	for _, address := range []string{"", r.host, "localhost:80", "ftp://" + r.host, "http://", "http://127.0.0.1:65536", "http://ada:secret@" + r.host} {
		_, _, err := Dial(r.ctx, address, reliable.Config{}, options)
		require.ErrorContains(t, err, "web address", address)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, _, err := reliable.Dial(r.ctx, "http://"+r.host, reliable.Config{}, options)
	require.ErrorContains(t, err, "web.Dial")

	options.ServerKey[0]++
	_, _, err = Dial(r.ctx, "http://"+r.host, reliable.Config{}, options)
	require.ErrorIs(t, err, reliable.ErrServerKey)
}

func TestAClientReachesHTTPSThroughAProxy(t *testing.T) {
	r := newEndpoint(t, reliable.Config{})
	handler, err := NewHandler(r.endpoint, Config{})
	require.NoError(t, err)
	site := httptest.NewUnstartedServer(handler)
	site.EnableHTTP2 = true
	site.StartTLS()
	defer site.Close()

	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		tunnels.Add(1)
		assert.Equal(t, http.MethodConnect, request.Method)
		server, err := net.Dial("tcp", site.Listener.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}))
	defer proxy.Close()
	proxyURL, err := url.Parse(proxy.URL)
	require.NoError(t, err)
	site.Client().Transport.(*http.Transport).Proxy = http.ProxyURL(proxyURL)

	r.echo(r.dialWith("", Client{Address: site.URL, HTTPClient: site.Client()}))
	assert.Positive(t, tunnels.Load())
}

func TestAFailedDialSaysWhatBecameOfEachCarrier(t *testing.T) {
	answer := func(protocol string, kind websocket.MessageType, size int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{protocol}}); err == nil {
				_ = conn.Write(r.Context(), kind, make([]byte, size))
				for err == nil {
					_, _, err = conn.Read(context.Background())
				}
			}
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"404":                     http.NotFound,
		"not a Gamewire server's": answer("chat", websocket.MessageBinary, 1),
		"sent text":               answer("gamewire", websocket.MessageText, 1),
		"too large":               answer("gamewire", websocket.MessageBinary, 5000),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			site := httptest.NewServer(handler)
			defer site.Close()
			options := reliable.ConnectOptions{InsecureSkipVerify: true, Web: Client{Address: site.URL, HTTPClient: site.Client()}}
			_, _, err := reliable.Dial(t.Context(), deadUDP(t), reliable.Config{Timeout: 3 * time.Second}, options)
			require.ErrorIs(t, err, reliable.ErrTimeout)
			require.ErrorContains(t, err, "over UDP: no answer; over WebSocket to "+site.URL)
			require.ErrorContains(t, err, want)
		})
	}
}

type fromPage struct{ origin string }

func (p fromPage) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Origin", p.origin)
	return new(http.Transport).RoundTrip(r)
}

func TestARefusedOriginEndsTheDial(t *testing.T) {
	r := newWebSocketRig(t)
	dialer := Client{Address: "http://" + r.host, HTTPClient: &http.Client{Transport: fromPage{"https://other.test"}}}
	_, _, err := reliable.Dial(r.ctx, "", reliable.Config{}, reliable.ConnectOptions{InsecureSkipVerify: true, Web: dialer})
	require.ErrorIs(t, err, reliable.ErrOrigin)
	require.NotErrorIs(t, err, reliable.ErrTimeout)
}

func TestAUDPNameThatFailsOrHangsLeavesTheSocket(t *testing.T) {
	for _, hangs := range []bool{false, true} {
		r := newWebSocketRig(t)
		client, err := reliable.NewClient(r.socket("udp"), reliable.Config{})
		require.NoError(t, err)
		(*driver.Endpoint)(client).Config().Lookup = func(ctx context.Context, _, _ string) ([]netip.Addr, error) {
			if hangs {
				<-ctx.Done()
			}
			return nil, errors.New("no such host")
		}
		conn, err := client.Dial(r.ctx, "game.test:40000", reliable.ConnectOptions{InsecureSkipVerify: true, Web: Client{Address: "http://" + r.host}})
		require.NoError(t, err)
		assert.Equal(t, "websocket", conn.Peer().Network())
		require.NoError(t, client.Close())
	}
}

// A stuckDialer's sockets stop taking datagrams once stuck is set.
type stuckDialer struct {
	Client
	stuck atomic.Bool
}

type stuckSocket struct {
	io.ReadWriteCloser
	stuck *atomic.Bool
	ended <-chan struct{}
}

func (d *stuckDialer) Dial(ctx context.Context) (io.ReadWriteCloser, error) {
	socket, err := d.Client.Dial(ctx)
	return stuckSocket{socket, &d.stuck, ctx.Done()}, err
}

func (s stuckSocket) Write(datagram []byte) (int, error) {
	if s.stuck.Load() {
		<-s.ended
	}
	return s.ReadWriteCloser.Write(datagram)
}

func TestASocketThatTakesNothingBlocksNeitherFlushNorClose(t *testing.T) {
	r := newWebSocketRig(t)
	dialer := &stuckDialer{Client: Client{Address: "http://" + r.host}}
	client, conn, err := reliable.Dial(r.ctx, "", reliable.Config{}, reliable.ConnectOptions{InsecureSkipVerify: true, Web: dialer})
	require.NoError(t, err)
	dialer.stuck.Store(true)
	for err == nil {
		err = conn.Send(0, make([]byte, 1000))
		conn.Flush()
	}
	require.ErrorIs(t, err, reliable.ErrQueueFull)
	require.NoError(t, client.Close())
}
