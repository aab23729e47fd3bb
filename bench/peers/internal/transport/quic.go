package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// quicGo runs on a *net.UDPConn, where it batches reads and uses segmentation
// offload and path MTU discovery. Flow-control windows start at their largest.
//
// Rooms use datagrams and poll for them, which spares a goroutine a client.
// They turn off MTU discovery, of no use to small messages.
type quicGo struct{}

const quicName = "peers"

func quicConfig(rooms bool) *quic.Config {
	const window = 16 << 20
	return &quic.Config{
		EnableDatagrams:                rooms,
		DisablePathMTUDiscovery:        rooms,
		HandshakeIdleTimeout:           time.Minute,
		MaxIdleTimeout:                 patience,
		InitialStreamReceiveWindow:     window,
		MaxStreamReceiveWindow:         window,
		InitialConnectionReceiveWindow: window,
		MaxConnectionReceiveWindow:     window,
	}
}

type quicServer struct {
	transport   *quic.Transport
	listener    *quic.Listener
	certificate []byte
}

func quicListen(config *quic.Config) (*quicServer, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{quicName}, NotAfter: time.Now().Add(24 * time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	socket, err := Socket()
	if err != nil {
		return nil, err
	}
	s := &quicServer{transport: &quic.Transport{Conn: socket}, certificate: der}
	s.listener, err = s.transport.Listen(&tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		NextProtos:   []string{quicName},
	}, config)
	return s, err
}

func quicDial(socket net.PacketConn, server Target, config *quic.Config) (*quic.Conn, error) {
	certificate, err := x509.ParseCertificate(server.Key)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return quic.Dial(context.Background(), socket, net.UDPAddrFromAddrPort(server.Addr), &tls.Config{
		RootCAs: roots, ServerName: quicName, NextProtos: []string{quicName},
		CurvePreferences: []tls.CurveID{tls.X25519},
	}, config)
}

func (quicGo) Listen(int) (Server, error) { return quicListen(quicConfig(true)) }

func (s *quicServer) Target() Target { return Target{AddrPort(s.listener.Addr()), s.certificate} }

func (s *quicServer) Gather(n int) (Room, error) {
	room := newQUICRoom()
	for range n {
		conn, err := s.listener.Accept(context.Background())
		if err != nil {
			return nil, err
		}
		room.conns = append(room.conns, conn)
	}
	return room, nil
}

// noWait makes ReceiveDatagram return what is waiting, or else nothing. It
// would refuse a cancelled context outright, so this one is done but has no Err.
type noWait struct {
	context.Context
	done chan struct{}
}

func (c noWait) Done() <-chan struct{} { return c.done }

type quicRoom struct {
	conns  []*quic.Conn
	noWait context.Context
}

func newQUICRoom(conns ...*quic.Conn) *quicRoom {
	done := make(chan struct{})
	close(done)
	return &quicRoom{conns, noWait{context.Background(), done}}
}

func (r *quicRoom) Poll(t *Tally) {
	for _, c := range r.conns {
		for data, _ := c.ReceiveDatagram(r.noWait); data != nil; data, _ = c.ReceiveDatagram(r.noWait) {
			t.count(len(data))
		}
	}
}

func (r *quicRoom) Broadcast(state []byte) int {
	for _, c := range r.conns {
		_ = c.SendDatagram(state)
	}
	return len(r.conns)
}

func (*quicRoom) Flush() {}

type quicPlayer struct{ *quicRoom }

func (quicGo) Join(h *hub.Hub, server Target) (Player, error) {
	socket, err := h.Dial(server.Addr)
	if err != nil {
		return nil, err
	}
	conn, err := quicDial(socket, server, quicConfig(true))
	return quicPlayer{newQUICRoom(conn)}, err
}

func (p quicPlayer) Send(input []byte) { p.Broadcast(input) }

func (quicGo) ListenStream() (Listener, error) {
	s, err := quicListen(quicConfig(false))
	if err != nil {
		return Listener{}, err
	}
	accept := func() (io.ReadWriter, error) {
		conn, err := s.listener.Accept(context.Background())
		if err != nil {
			return nil, err
		}
		return conn.AcceptStream(context.Background())
	}
	closeAll := func() error { return errors.Join(s.transport.Close(), s.transport.Conn.Close()) }
	return Listener{s.Target(), accept, closeAll}, nil
}

type quicStream struct {
	*quic.Stream
	conn   *quic.Conn
	socket net.PacketConn
}

func (quicGo) DialStream(server Target) (io.ReadWriteCloser, error) {
	socket, err := Socket()
	if err != nil {
		return nil, err
	}
	conn, err := quicDial(socket, server, quicConfig(false))
	if err != nil {
		return nil, err
	}
	stream, err := conn.OpenStream()
	return quicStream{stream, conn, socket}, err
}

func (s quicStream) Close() error { return errors.Join(s.conn.CloseWithError(0, ""), s.socket.Close()) }
