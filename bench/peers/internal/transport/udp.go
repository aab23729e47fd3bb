package transport

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// plain is the usual net.UDPConn server, with no encryption, acks or
// allocation: one goroutine reads into the rooms' inboxes, and each room writes.
type plain struct{}

type plainServer struct {
	conn *net.UDPConn
	// seats offers each free seat to the reader, which answers on taken.
	seats chan *plainRoom
	taken chan netip.AddrPort
}

func (plain) Listen(int) (Server, error) {
	conn, err := Socket()
	if err != nil {
		return nil, err
	}
	s := &plainServer{conn, make(chan *plainRoom), make(chan netip.AddrPort)}
	go s.read()
	return s, nil
}

func (s *plainServer) read() {
	defer close(s.taken)
	rooms := map[netip.AddrPort]*plainRoom{}
	buf := make([]byte, 1500)
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		room := rooms[from]
		switch {
		case room == nil:
			rooms[from] = <-s.seats
			s.taken <- from
		case n == InputSize:
			room.mu.Lock()
			room.inbox = append(room.inbox, [InputSize]byte(buf))
			room.mu.Unlock()
		}
	}
}

func (s *plainServer) Target() Target { return Target{Addr: AddrPort(s.conn.LocalAddr())} }

func (s *plainServer) Gather(n int) (Room, error) {
	room := &plainRoom{conn: s.conn}
	for range n {
		s.seats <- room
		client := <-s.taken
		if _, err := s.conn.WriteToUDPAddrPort(greeting, client); err != nil {
			return nil, err
		}
		room.clients = append(room.clients, client)
	}
	return room, nil
}

type plainRoom struct {
	conn    *net.UDPConn
	clients []netip.AddrPort

	mu    sync.Mutex
	inbox [][InputSize]byte
}

func (r *plainRoom) Poll(t *Tally) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.Messages += int64(len(r.inbox))
	r.inbox = r.inbox[:0]
}

func (r *plainRoom) Broadcast(state []byte) int {
	for _, client := range r.clients {
		_, _ = r.conn.WriteToUDPAddrPort(state, client)
	}
	return len(r.clients)
}

func (*plainRoom) Flush() {}

type plainPlayer struct {
	conn   net.PacketConn
	unread atomic.Int64
}

func (plain) Join(h *hub.Hub, server Target) (Player, error) {
	conn, err := h.Dial(server.Addr)
	if err != nil {
		return nil, err
	}
	p, welcome := &plainPlayer{conn: conn}, make(chan struct{})
	go func() {
		buf := make([]byte, StateSize)
		for {
			if n, _, _ := conn.ReadFrom(buf); n == StateSize {
				p.unread.Add(1)
			} else {
				close(welcome) // the server greets each client once
			}
		}
	}()
	for range 30 {
		p.Send(greeting)
		select {
		case <-welcome:
			return p, nil
		case <-time.After(time.Second):
		}
	}
	return nil, errors.New("udp: the server does not answer")
}

func (p *plainPlayer) Poll(t *Tally)     { t.Messages += p.unread.Swap(0) }
func (p *plainPlayer) Send(input []byte) { _, _ = p.conn.WriteTo(input, nil) }

// A plainReplier writes to whoever it last read from.
type plainReplier struct {
	conn *net.UDPConn
	peer netip.AddrPort
}

func (r *plainReplier) Read(b []byte) (n int, err error) {
	n, r.peer, err = r.conn.ReadFromUDPAddrPort(b)
	return n, err
}

func (r *plainReplier) Write(b []byte) (int, error) { return r.conn.WriteToUDPAddrPort(b, r.peer) }

func (plain) ListenStream() (Listener, error) {
	conn, err := Socket()
	if err != nil {
		return Listener{}, err
	}
	accept := func() (io.ReadWriter, error) { return &plainReplier{conn: conn}, nil }
	return Listener{Target{Addr: AddrPort(conn.LocalAddr())}, accept, conn.Close}, nil
}

func (plain) DialStream(server Target) (io.ReadWriteCloser, error) {
	return net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(server.Addr))
}
