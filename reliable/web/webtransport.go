//go:build !js

package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// maxWebTransportDatagram is the largest that every browser takes.
	maxWebTransportDatagram = 1024

	// Streams carry only HTTP/3's own few and the request, so they get little room.
	maxStreams    = 8
	receiveWindow = 32 << 10

	// Once one part in retryShare of the pending places is taken, a client must prove its address
	// first (RFC 9000, section 8.1.2). So forged ones cannot use up any address's share.
	retryShare = 4 * addressShare

	// lastDatagramWait lets QUIC send the datagrams that it has queued, which closing would drop.
	lastDatagramWait = closeTimeout / 5
)

var errTooMany = errors.New("too many sockets")

// webTransport takes sessions on a UDP socket, one for each QUIC connection.
type webTransport struct {
	server   *Server
	sessions webtransport.Server
	pending  *pending      // QUIC connections that have no session
	own      *certificates // nil with a real one
	port     int
	pagePort atomic.Int32 // the TCP port on which the offer was last asked for
}

type webTransportOffer struct {
	Port   int      `json:"port"`
	Hashes [][]byte `json:"hashes,omitempty"`
}

// A visitor is a QUIC connection, which its context holds under visitorKey.
type visitor struct {
	place    *place
	conn     *quic.Conn
	deadline *time.Timer // for asking for a session
	asked    atomic.Bool
}

type visitorKey struct{}

func (v *visitor) abort() {
	_ = v.conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "")
}

// serveWebTransport takes over a socket, until the hub closes.
func (s *Server) serveWebTransport(udp net.PacketConn) error {
	t := &webTransport{
		server:  s,
		pending: newPending(s.config.MaxPending),
		port:    cmp.Or(s.config.WebTransportPort, udp.LocalAddr().(*net.UDPAddr).Port),
	}
	t.sessions.H3 = &http3.Server{Handler: t, MaxHeaderBytes: maxHeaderBytes}
	t.sessions.CheckOrigin = func(*http.Request) bool { return true } // ServeHTTP has judged it
	transport := &quic.Transport{
		Conn:                udp,
		ConnContext:         t.admit,
		VerifySourceAddress: func(net.Addr) bool { return t.pending.len() >= t.pending.limit/retryShare },
	}
	listener, err := transport.Listen(t.tlsConfig(), &quic.Config{
		HandshakeIdleTimeout:             s.config.HandshakeTimeout / 2, // the whole may take twice this
		MaxIncomingStreams:               maxStreams,
		MaxIncomingUniStreams:            maxStreams,
		InitialStreamReceiveWindow:       receiveWindow,
		MaxStreamReceiveWindow:           receiveWindow,
		InitialConnectionReceiveWindow:   receiveWindow,
		MaxConnectionReceiveWindow:       receiveWindow,
		InitialPacketSize:                wire.SafeDatagram,
		DisablePathMTUDiscovery:          true, // no datagram needs more
		EnableDatagrams:                  true,
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
	})
	if err != nil {
		return errors.Join(fmt.Errorf("web: %w", err), udp.Close())
	}
	s.webTransport = t
	s.hub.serve(func() { t.accept(listener) }, func() {
		_ = t.sessions.Close()
		_ = transport.Close()
		_ = udp.Close()
	})
	return nil
}

func (t *webTransport) tlsConfig() *tls.Config {
	config := t.server.config.TLS
	if config == nil {
		t.own = new(certificates)
		config = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			certificate, _, err := t.own.at(time.Now())
			return certificate, err
		}}
	}
	return http3.ConfigureTLSConfig(config)
}

// offer answers a request for the server's web address.
func (t *webTransport) offer(r *http.Request) *webTransportOffer {
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		t.pagePort.Store(int32(local.Port))
	}
	if t.own == nil {
		return &webTransportOffer{Port: t.port}
	}
	_, hashes, err := t.own.at(time.Now())
	if err != nil {
		t.server.logger.Error("web: no certificate could be made, so WebTransport is not offered", "err", err)
		return nil
	}
	return &webTransportOffer{Port: t.port, Hashes: hashes}
}

// admit counts a QUIC connection from its first packet.
func (t *webTransport) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	place := t.pending.enter(parseAddr(client.RemoteAddr.String()).Addr(), nil)
	if place == nil {
		return nil, errTooMany
	}
	context.AfterFunc(ctx, place.leave)
	return context.WithValue(ctx, visitorKey{}, &visitor{place: place}), nil
}

func (t *webTransport) accept(listener *quic.Listener) {
	var conns sync.WaitGroup
	defer conns.Wait()
	for {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			if t.server.hub.closing.Err() == nil {
				t.server.logger.Error("web: WebTransport failed, and takes no more clients", "err", err)
			}
			return
		}
		v := conn.Context().Value(visitorKey{}).(*visitor)
		v.conn = conn
		v.deadline = time.AfterFunc(t.server.config.HandshakeTimeout, v.abort)
		v.place.setAbort(v.abort)
		conns.Go(func() {
			_ = t.sessions.ServeQUICConn(conn) // its errors are the peer's
			v.deadline.Stop()
			v.abort()
		})
	}
}

// ServeHTTP takes a session at any path, since a proxy may have changed the one that the handler sees.
func (t *webTransport) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := t.server
	v := r.Context().Value(visitorKey{}).(*visitor)
	switch {
	case r.Method != http.MethodConnect || v.asked.Swap(true):
		w.WriteHeader(http.StatusBadRequest)
		return
	case !s.admitsOrigin(r, t.ownHosts(r)...):
		w.WriteHeader(http.StatusForbidden)
		return
	}
	session, err := t.sessions.Upgrade(w, r)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if !s.hub.begin() {
		return
	}
	defer s.hub.end()
	defer v.abort()
	v.deadline.Stop()
	v.place.leave()
	s.hub.carry(&webTransportSession{session, v}, "webtransport", parseAddr(r.RemoteAddr), wire.Link{MaxDatagram: maxWebTransportDatagram})
}

// ownHosts returns where the server's own page may be. That is the session's host, at
// its own port, at the HTTP server's, or at the default one, as behind a proxy.
func (t *webTransport) ownHosts(r *http.Request) []string {
	session := &url.URL{Host: r.Host}
	names := []string{session.Hostname()}
	if names[0] == "127.0.0.1" || names[0] == "::1" {
		names = append(names, "localhost") // such a page dials each, since a browser would try only one
	}
	hosts := []string{r.Host}
	for _, name := range names {
		for _, port := range []string{session.Port(), strconv.Itoa(int(t.pagePort.Load())), "443"} {
			hosts = append(hosts, net.JoinHostPort(name, port))
		}
	}
	return hosts
}

// A webTransportSession is a pipe with one datagram in each of WebTransport's.
type webTransportSession struct {
	session *webtransport.Session
	*visitor
}

func (p *webTransportSession) read() ([]byte, closeCode) {
	datagram, err := p.session.ReceiveDatagram(p.session.Context())
	if err != nil {
		return nil, closeGoingAway
	}
	return datagram, 0
}

func (p *webTransportSession) write(datagram []byte) {
	_ = p.session.SendDatagram(datagram) // one that is too large is lost, as on any path
}

func (p *webTransportSession) close(closeCode) {
	select {
	case <-p.session.Context().Done():
	case <-time.After(lastDatagramWait):
	}
	p.abort()
}
