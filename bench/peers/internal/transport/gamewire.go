package transport

import (
	"net"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
	"github.com/gamewire/gamewire/reliable"
)

const (
	reliableChannel = iota
	unreliableChannel
	urgentChannel
	bulkChannel
)

// gamewire has the default settings, 1,200-byte datagrams among them, but for
// room for more clients and a map. Every connection has all four channels.
type gamewire struct {
	channel   int
	timeout   time.Duration
	ownSocket bool // NewServer on a *net.UDPConn, in place of Listen

	maxDatagram int // zero means the default
}

func (g gamewire) config() reliable.Config {
	return reliable.Config{
		Timeout:     g.timeout,
		MaxConns:    1 << 16,
		MaxDatagram: g.maxDatagram,
		Channels: []reliable.Channel{
			reliableChannel:   {Mode: reliable.ReliableOrdered},
			unreliableChannel: {Mode: reliable.Unreliable},
			urgentChannel:     {Mode: reliable.ReliableOrdered, Urgent: true},
			bulkChannel:       {Mode: reliable.ReliableOrdered, Bulk: true, MaxMessage: MapSize},
		},
	}
}

func (g gamewire) listen() (*gamewireServer, error) {
	if !g.ownSocket {
		e, err := reliable.Listen("127.0.0.1:0", g.config())
		return &gamewireServer{e, g.channel}, err
	}
	conn, err := Socket()
	if err != nil {
		return nil, err
	}
	e, err := reliable.NewServer(conn, g.config())
	return &gamewireServer{e, g.channel}, err
}

func (g gamewire) dial(socket net.PacketConn, server Target) (*reliable.Endpoint, *reliable.Conn, error) {
	e, err := reliable.NewClient(socket, g.config())
	if err != nil {
		return nil, nil, err
	}
	options := reliable.ConnectOptions{ServerKey: reliable.PublicKey(server.Key)}
	conn, err := e.Connect(server.Addr.String(), options)
	if err == nil {
		_, err = awaitEvent(e, reliable.Connected)
	}
	return e, conn, err
}

type gamewireServer struct {
	*reliable.Endpoint
	channel int
}

func (g gamewire) Listen(int) (Server, error) { return g.listen() }

func (s *gamewireServer) Target() Target {
	key := s.PublicKey()
	return Target{AddrPort(s.LocalAddr()), key[:]}
}

func (s *gamewireServer) accept() (*reliable.Conn, error) {
	ev, err := awaitEvent(s.Endpoint, reliable.Connected)
	return ev.Conn, err
}

func (s *gamewireServer) Gather(n int) (Room, error) {
	room := &gamewireRoom{s.NewGroup(), s.channel, n}
	for range n {
		conn, err := s.accept()
		if err == nil {
			err = conn.MoveTo(room.group)
		}
		if err != nil {
			return nil, err
		}
	}
	return room, nil
}

// awaitEvent polls up to the next event of a kind, and fails if a connection ends first.
func awaitEvent(e *reliable.Endpoint, kind reliable.Kind) (reliable.Event, error) {
	for {
		for ev := range e.Poll() {
			if ev.Kind == kind || ev.Kind == reliable.Closed {
				return ev, ev.Err
			}
		}
		select {
		case <-e.Ready():
		case <-e.Done():
			return reliable.Event{}, e.Err()
		}
	}
}

type gamewireRoom struct {
	group   *reliable.Group
	channel int
	size    int
}

func (r *gamewireRoom) Poll(t *Tally) {
	for ev := range r.group.Poll() {
		t.count(len(ev.Data))
		if ev.Kind == reliable.Closed {
			t.Ended = ev.Err
		}
	}
}

func (r *gamewireRoom) Broadcast(state []byte) int {
	_ = r.group.Broadcast(r.channel, state)
	return r.size
}

func (r *gamewireRoom) Flush() { r.group.Flush() }

func (r *gamewireRoom) Share(data []byte) error {
	for conn := range r.group.Conns() {
		if _, err := conn.SendShared(bulkChannel, data, 0); err != nil {
			return err
		}
	}
	return nil
}

// A gamewirePlayer is a room of one, on the client's side.
type gamewirePlayer struct {
	gamewireRoom
	conn *reliable.Conn
}

func (g gamewire) Join(h *hub.Hub, server Target) (Player, error) {
	socket, err := h.DialStepped(server.Addr)
	if err != nil {
		return nil, err
	}
	e, conn, err := g.dial(socket, server)
	if err != nil {
		return nil, err
	}
	return &gamewirePlayer{gamewireRoom{e.DefaultGroup(), g.channel, 1}, conn}, nil
}

func (p *gamewirePlayer) Send(input []byte) {
	_ = p.conn.Send(p.channel, input)
	p.Flush()
}
