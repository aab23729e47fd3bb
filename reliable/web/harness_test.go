//go:build !js

package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/reliable"
)

// patience bounds a wait for what must happen. No test depends on its length.
const patience = 20 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a server on loopback.
type rig struct {
	*testing.T
	ctx      context.Context
	endpoint *reliable.Endpoint
	server   *Server
	host     string
	events   map[*reliable.Endpoint][]reliable.Event
}

func newEndpoint(t *testing.T, transport reliable.Config) *rig {
	if transport.Logger == nil {
		transport.Logger = slog.New(slog.DiscardHandler)
	}
	endpoint, err := reliable.Listen("127.0.0.1:0", transport)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, endpoint.Close()) })
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return &rig{T: t, ctx: ctx, endpoint: endpoint, events: map[*reliable.Endpoint][]reliable.Event{}}
}

func newRig(t *testing.T, transport reliable.Config, cfg Config) *rig {
	r := newEndpoint(t, transport)
	cfg.Address = "127.0.0.1:0"
	var err error
	r.server, err = Listen(r.endpoint, cfg)
	require.NoError(t, err)
	r.host = r.server.Addr().String()
	return r
}

func (r *rig) eventually(cond func() bool) {
	r.Helper()
	require.Eventually(r, cond, patience, time.Millisecond)
}

func (r *rig) offer() (answer struct {
	WebTransport *struct {
		Port   int
		Hashes [][]byte
	}
}) {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, "http://"+r.host+Path, nil)
	require.NoError(r, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(r, err)
	defer response.Body.Close()
	require.NoError(r, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

func (r *rig) webSocket(header http.Header) *websocket.Conn {
	conn, _, err := websocket.Dial(r.ctx, "ws://"+r.host+Path, &websocket.DialOptions{Subprotocols: []string{"gamewire"}, HTTPHeader: header}) //nolint:bodyclose // the library does
	require.NoError(r, err)
	r.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// quicConfigs trust the published hashes, as a browser does.
func (r *rig) quicConfigs() (address string, _ *tls.Config, _ *quic.Config) {
	offer := r.offer().WebTransport
	verify := func(state tls.ConnectionState) error {
		sum := sha256.Sum256(state.PeerCertificates[0].Raw)
		if !slices.ContainsFunc(offer.Hashes, func(hash []byte) bool { return bytes.Equal(hash, sum[:]) }) {
			return errors.New("the certificate's hash was not published")
		}
		return nil
	}
	return fmt.Sprint("127.0.0.1:", offer.Port),
		&tls.Config{InsecureSkipVerify: true, VerifyConnection: verify, NextProtos: []string{"h3"}},
		&quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true}
}

func (r *rig) session(header http.Header) (*webtransport.Session, error) {
	address, tlsConfig, quicConfig := r.quicConfigs()
	dialer := &webtransport.Transport{TLSClientConfig: tlsConfig, QUICConfig: quicConfig}
	r.Cleanup(func() { _ = dialer.Close() })
	_, session, err := dialer.Dial(r.ctx, "https://"+address+Path, header) //nolint:bodyclose // it is the session
	if err == nil {
		r.Cleanup(func() { _ = session.CloseWithError(0, "") })
	}
	return session, err
}

// A tunnel is a web socket as a client's endpoint takes one. Every datagram is to or from the server's UDP address.
type tunnel struct {
	net.PacketConn
	server  net.Addr
	receive func() ([]byte, error)
	send    func([]byte) error
	close   func() error
}

func (t *tunnel) ReadFrom(b []byte) (int, net.Addr, error) {
	datagram, err := t.receive()
	if err != nil {
		return 0, nil, net.ErrClosed
	}
	return copy(b, datagram), t.server, nil
}

func (t *tunnel) WriteTo(b []byte, _ net.Addr) (int, error) { return len(b), t.send(b) }
func (t *tunnel) Close() error                              { return t.close() }
func (t *tunnel) LocalAddr() net.Addr                       { return &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)} }
func (t *tunnel) SetDeadline(time.Time) error               { return nil }

func (r *rig) overWebSocket(conn *websocket.Conn) *tunnel {
	return &tunnel{
		server: r.endpoint.LocalAddr(),
		send:   func(b []byte) error { return conn.Write(r.ctx, websocket.MessageBinary, b) },
		close:  conn.CloseNow,
		receive: func() ([]byte, error) {
			_, b, err := conn.Read(r.ctx)
			return b, err
		},
	}
}

var carriers = []string{"websocket", "webtransport"}

func (r *rig) socket(carrier string) net.PacketConn {
	switch carrier {
	case "websocket":
		return r.overWebSocket(r.webSocket(nil))
	case "udp":
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		require.NoError(r, err)
		return udp
	}
	session, err := r.session(nil)
	require.NoError(r, err)
	return &tunnel{
		server:  r.endpoint.LocalAddr(),
		send:    session.SendDatagram,
		close:   func() error { return session.CloseWithError(0, "") },
		receive: func() ([]byte, error) { return session.ReceiveDatagram(session.Context()) },
	}
}

// next returns an endpoint's next event.
func (r *rig) next(e *reliable.Endpoint) reliable.Event {
	r.Helper()
	for {
		for event := range e.Poll() {
			event.Data = bytes.Clone(event.Data)
			r.events[e] = append(r.events[e], event)
		}
		if events := r.events[e]; len(events) > 0 {
			r.events[e] = events[1:]
			return events[0]
		}
		select {
		case <-e.Ready():
		case <-r.ctx.Done():
			r.Fatal("no event came")
		}
	}
}

// dial returns a client on a socket, and the event that its handshake ends with.
func (r *rig) dial(socket net.PacketConn) (*reliable.Endpoint, reliable.Event) {
	client, err := reliable.NewClient(socket, reliable.Config{MaxDatagram: 1024, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(r, err)
	r.Cleanup(func() { _ = client.Close() })
	_, err = client.Connect(r.endpoint.LocalAddr().String(), reliable.ConnectOptions{ServerKey: r.endpoint.PublicKey()})
	require.NoError(r, err)
	return client, r.next(client)
}

// connect returns a client, and its connection at each end.
func (r *rig) connect(socket net.PacketConn) (client *reliable.Endpoint, near, far *reliable.Conn) {
	r.Helper()
	client, event := r.dial(socket)
	require.Equal(r, reliable.Connected, event.Kind, event.Err)
	accepted := r.next(r.endpoint)
	require.Equal(r, reliable.Connected, accepted.Kind)
	return client, event.Conn, accepted.Conn
}

func (r *rig) tcp() net.Conn {
	conn, err := net.Dial("tcp", r.host)
	require.NoError(r, err)
	r.Cleanup(func() { _ = conn.Close() })
	return conn
}

// quic returns a connection that asks for no session.
func (r *rig) quic() *quic.Conn {
	address, tlsConfig, quicConfig := r.quicConfigs()
	conn, err := quic.DialAddr(r.ctx, address, tlsConfig, quicConfig)
	require.NoError(r, err)
	r.Cleanup(func() { _ = conn.CloseWithError(0, "") })
	return conn
}

func (r *rig) expectClosed(conn net.Conn) {
	r.Helper()
	require.NoError(r, conn.SetReadDeadline(time.Now().Add(patience)))
	_, err := io.Copy(io.Discard, conn)
	require.NotErrorIs(r, err, os.ErrDeadlineExceeded)
}

// closeCode reads a WebSocket to its end.
func (r *rig) closeCode(conn *websocket.Conn) websocket.StatusCode {
	for {
		if _, _, err := conn.Read(r.ctx); err != nil {
			return websocket.CloseStatus(err)
		}
	}
}
