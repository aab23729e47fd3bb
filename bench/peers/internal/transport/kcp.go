package transport

import (
	"crypto/rand"
	"errors"
	"io"
	"net"

	"github.com/xtaci/kcp-go/v5"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// kcpGo uses AES-128-GCM with a shared key, and its fast mode: no delay, fast
// resend after two acks, and no congestion control. Its timer runs every 10 ms
// in that mode; at 50 ms it costs less CPU, and recovers later.
//
// Rooms poll with TryRead, which spares a goroutine a client. A stream's window
// of 128 packets fills the simulated link without overflowing its queue.
type kcpGo struct {
	interval                 int // milliseconds
	dataShards, parityShards int
}

func (k kcpGo) tune(s *kcp.UDPSession) {
	s.SetNoDelay(1, k.interval, 2, 1)
	s.SetWindowSize(4096, 4096)
}

func (k kcpGo) tuneStream(s *kcp.UDPSession) {
	k.tune(s)
	s.SetWindowSize(128, 1024)
}

type kcpServer struct {
	kcpGo
	listener *kcp.Listener
	socket   net.PacketConn
	key      []byte
}

func (k kcpGo) listen() (*kcpServer, error) {
	key := []byte(rand.Text()[:16])
	cipher, err := kcp.NewAESGCMCrypt(key)
	if err != nil {
		return nil, err
	}
	socket, err := Socket()
	if err != nil {
		return nil, err
	}
	listener, err := kcp.ServeConn(cipher, k.dataShards, k.parityShards, socket)
	return &kcpServer{k, listener, socket, key}, err
}

func (k kcpGo) dial(socket net.PacketConn, server Target) (*kcp.UDPSession, error) {
	cipher, err := kcp.NewAESGCMCrypt(server.Key)
	if err != nil {
		return nil, err
	}
	s, err := kcp.NewConn4(1, net.UDPAddrFromAddrPort(server.Addr), cipher, k.dataShards, k.parityShards, true, socket)
	if err == nil {
		k.tune(s)
	}
	return s, err
}

func (k kcpGo) Listen(int) (Server, error) { return k.listen() }

func (s *kcpServer) Target() Target { return Target{AddrPort(s.listener.Addr()), s.key} }

func (s *kcpServer) Gather(n int) (Room, error) {
	room := new(kcpRoom)
	for range n {
		session, err := s.listener.AcceptKCP()
		if err != nil {
			return nil, err
		}
		s.tune(session)
		if _, err := session.Write(greeting); err != nil {
			return nil, err
		}
		room.sessions = append(room.sessions, session)
	}
	return room, nil
}

type kcpRoom struct {
	sessions []*kcp.UDPSession
	buf      [StateSize]byte
}

func (r *kcpRoom) Poll(t *Tally) {
	for _, s := range r.sessions {
		for n, _ := s.TryRead(r.buf[:]); n > 0; n, _ = s.TryRead(r.buf[:]) {
			t.count(n)
		}
	}
}

// Broadcast could block on a full window, but that takes minutes of silence.
func (r *kcpRoom) Broadcast(state []byte) int {
	for _, s := range r.sessions {
		_, _ = s.Write(state)
	}
	return len(r.sessions)
}

func (*kcpRoom) Flush() {}

type kcpPlayer struct{ kcpRoom }

func (k kcpGo) Join(h *hub.Hub, server Target) (Player, error) {
	socket, err := h.Dial(server.Addr)
	if err != nil {
		return nil, err
	}
	s, err := k.dial(socket, server)
	if err != nil {
		return nil, err
	}
	p := &kcpPlayer{kcpRoom{sessions: []*kcp.UDPSession{s}}}
	p.Send(greeting)
	_, err = s.Read(p.buf[:])
	return p, err
}

func (p *kcpPlayer) Send(input []byte) { p.Broadcast(input) }

func (k kcpGo) ListenStream() (Listener, error) {
	s, err := k.listen()
	if err != nil {
		return Listener{}, err
	}
	accepted := make(chan *kcp.UDPSession, 1)
	accept := func() (io.ReadWriter, error) {
		session, err := s.listener.AcceptKCP()
		if err == nil {
			k.tuneStream(session)
			accepted <- session
		}
		return session, err
	}
	closeAll := func() (err error) {
		if len(accepted) > 0 {
			err = (<-accepted).Close()
		}
		return errors.Join(err, s.listener.Close(), s.socket.Close())
	}
	return Listener{s.Target(), accept, closeAll}, nil
}

func (k kcpGo) DialStream(server Target) (io.ReadWriteCloser, error) {
	socket, err := Socket()
	if err != nil {
		return nil, err
	}
	s, err := k.dial(socket, server)
	if err != nil {
		return nil, err
	}
	k.tuneStream(s)
	return s, nil
}
