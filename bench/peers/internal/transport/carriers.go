package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

// A Carrier is Gamewire over one kind of socket. Its clients do not use the hub, which
// has no TCP: on every carrier each has an ordinary socket that a goroutine waits on.
type Carrier string

// The carriers.
const (
	OverUDP          Carrier = "over-udp"
	OverWebTransport Carrier = "over-webtransport"
	OverWebSocket    Carrier = "over-websocket"
)

// webDatagram is the most that a browser announces on WebTransport.
const webDatagram = 1024

// The channels of a carrier's connections.
const (
	ReliableChannel   = reliableChannel
	UnreliableChannel = unreliableChannel
)

var carried = gamewire{channel: unreliableChannel, timeout: patience}

// Serve starts a server with all three carriers, and returns where this one's clients reach it.
func (c Carrier) Serve(host netip.Addr) (*reliable.Endpoint, Target, error) {
	anyPort := netip.AddrPortFrom(host, 0).String()
	cfg := carried.config()
	cfg.MaxConnsPerAddress = -1
	e, err := reliable.Listen(anyPort, cfg)
	if err != nil {
		return nil, Target{}, err
	}
	site, err := web.Listen(e, web.Config{Address: anyPort})
	if err != nil {
		return nil, Target{}, err
	}
	key := e.PublicKey()
	if c == OverUDP {
		return e, Target{AddrPort(e.LocalAddr()), key[:]}, nil
	}
	return e, Target{netip.MustParseAddrPort(site.Addr().String()), key[:]}, nil
}

// Dial returns a client once it is connected.
func (c Carrier) Dial(server Target) (*reliable.Endpoint, *reliable.Conn, error) {
	socket, err := c.open(server.Addr)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", c, err)
	}
	client := carried
	client.maxDatagram = webDatagram
	return client.dial(socket, server)
}

func (c Carrier) open(server netip.AddrPort) (net.PacketConn, error) {
	ctx := context.Background()
	switch c {
	case OverWebSocket:
		options := &websocket.DialOptions{Subprotocols: []string{"gamewire"}}
		conn, _, err := websocket.Dial(ctx, "ws://"+server.String()+web.Path, options) //nolint:bodyclose // the library does
		if err != nil {
			return nil, err
		}
		receive := func() ([]byte, error) {
			_, datagram, err := conn.Read(ctx)
			return datagram, err
		}
		send := func(datagram []byte) error { return conn.Write(ctx, websocket.MessageBinary, datagram) }
		return &tunnel{net.UDPAddrFromAddrPort(server), receive, send, conn.CloseNow}, nil
	case OverWebTransport:
		dialer := &webtransport.Transport{
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h3"}}, // the server is our own
			QUICConfig:      &quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true},
		}
		_, session, err := dialer.Dial(ctx, "https://"+server.String()+web.Path, nil) //nolint:bodyclose // it is the session
		if err != nil {
			return nil, err
		}
		receive := func() ([]byte, error) { return session.ReceiveDatagram(session.Context()) }
		end := func() error { return session.CloseWithError(0, "") }
		return &tunnel{net.UDPAddrFromAddrPort(server), receive, session.SendDatagram, end}, nil
	}
	return net.ListenUDP("udp4", nil)
}

// Listen implements [Game].
func (c Carrier) Listen(int) (Server, error) {
	e, target, err := c.Serve(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	return carrierServer{&gamewireServer{e, unreliableChannel}, target}, err
}

// Join implements [Game].
func (c Carrier) Join(_ *hub.Hub, server Target) (Player, error) {
	e, conn, err := c.Dial(server)
	if err != nil {
		return nil, err
	}
	return &gamewirePlayer{gamewireRoom{e.DefaultGroup(), unreliableChannel, 1}, conn}, nil
}

type carrierServer struct {
	*gamewireServer
	target Target
}

func (s carrierServer) Target() Target { return s.target }

// A tunnel is a WebSocket or a WebTransport session as a net.PacketConn with one peer.
type tunnel struct {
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
func (t *tunnel) LocalAddr() net.Addr                       { return &net.UDPAddr{IP: net.IPv4zero} }
func (t *tunnel) SetDeadline(time.Time) error               { return nil }
func (t *tunnel) SetReadDeadline(time.Time) error           { return nil }
func (t *tunnel) SetWriteDeadline(time.Time) error          { return nil }
