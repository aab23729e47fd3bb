//go:build enet

package transport

import (
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// enet has no encryption. Its host has as many slots as there are clients and
// is serviced once at each room's tick, so it never wakes for a datagram. A
// room's clients share one packet. Its throttle, which discards messages when
// the round trip varies, is off. It is called through cgo, a few times a
// tick and once a message.
type enet struct{ reliable bool }

// enetRest is the longest that a server goes unserviced, when no room ticks.
const enetRest = 10 * time.Millisecond

type enetServer struct {
	*enetHost
	arrivals chan enetPeer
	rooms    []*enetRoom // by peer
	serviced time.Time
}

func (e enet) Listen(clients int) (Server, error) {
	h, err := e.newHost(max(clients, 1))
	if err != nil {
		return nil, err
	}
	s := &enetServer{enetHost: h, arrivals: make(chan enetPeer, clients), rooms: make([]*enetRoom, clients)}
	h.onConnect = func(p enetPeer) { s.arrivals <- p }
	h.onMessage = func(p enetPeer, data []byte) { s.rooms[h.index(p)].unread.count(len(data)) }
	go func() {
		for range time.Tick(enetRest) {
			s.Lock()
			if time.Since(s.serviced) > enetRest {
				s.service()
			}
			s.Unlock()
		}
	}()
	return s, nil
}

func (s *enetServer) Target() Target { return s.target() }

func (s *enetServer) Gather(n int) (Room, error) {
	room := &enetRoom{server: s}
	for range n {
		peer := <-s.arrivals
		s.Lock()
		s.rooms[s.index(peer)], room.peers = room, append(room.peers, peer)
		s.Unlock()
	}
	return room, nil
}

type enetRoom struct {
	server *enetServer
	peers  []enetPeer
	unread Tally
}

func (r *enetRoom) Poll(t *Tally) {
	r.server.Lock()
	defer r.server.Unlock()
	t.Messages, r.unread = t.Messages+r.unread.Messages, Tally{}
}

func (r *enetRoom) Broadcast(state []byte) int {
	r.server.Lock()
	defer r.server.Unlock()
	r.server.send(r.peers, state)
	return len(r.peers)
}

func (r *enetRoom) Flush() {
	r.server.Lock()
	defer r.server.Unlock()
	r.server.service()
	r.server.serviced = time.Now()
}

// An enetPlayer is serviced when it sends, and when the hub finds it readable.
type enetPlayer struct {
	*enetHost
	hub    *hub.Hub
	server []enetPeer
	unread Tally
}

func (e enet) Join(sockets *hub.Hub, server Target) (Player, error) {
	h, err := e.newHost(1)
	if err != nil {
		return nil, err
	}
	p, connected := &enetPlayer{enetHost: h, hub: sockets}, make(chan struct{})
	h.onConnect = func(peer enetPeer) {
		p.server = []enetPeer{peer}
		close(connected)
	}
	h.onMessage = func(_ enetPeer, data []byte) { p.unread.count(len(data)) }
	h.connect(server)
	if err := sockets.Watch(h.fd(), p.receive); err != nil {
		return nil, err
	}
	<-connected
	return p, nil
}

func (p *enetPlayer) receive() {
	p.Lock()
	defer p.Unlock()
	p.service()
	p.report()
}

func (p *enetPlayer) report() {
	in, out := p.takeCounts()
	p.hub.In.Add(in)
	p.hub.Out.Add(out)
}

func (p *enetPlayer) Poll(t *Tally) {
	p.Lock()
	defer p.Unlock()
	t.Messages, p.unread = t.Messages+p.unread.Messages, Tally{}
}

func (p *enetPlayer) Send(input []byte) {
	p.Lock()
	defer p.Unlock()
	p.send(p.server, input)
	p.service() // which also resends
	p.report()
}
