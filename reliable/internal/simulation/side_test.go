package simulation

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A side is one end of a connection, as its game has seen it.
type side struct {
	w      *world
	name   string
	node   *node
	client *node // this node or the peer's
	peer   *side
	conn   *reliable.Conn // on the server, nil until Connected
	out    []*stream

	// The game's habits.
	tenure    int // acts, on average, before it closes
	reticence int // acts for each one that sends
	allowance int // bytes that it may still send
	favourite *stream
	shared    []*message

	room      *room
	joining   bool
	polls     int
	due       int // events that the current Poll has yet to yield
	maxQueued int
	maxUnread int

	connected bool
	misfit    bool // an early message was beyond the peer's limits
	refused   bool // a send gave ErrClosed
	graceful  bool // Close was called while the connection was open
	farewells []reliable.CloseError
	err       error // of Closed
	endedAt   time.Duration
	seenEndAt time.Duration // when Poll yielded that
	troubles  []badSlot

	progress   [2]headway
	progressAt time.Duration
}

func (w *world) newSide(n, client *node, name string) *side {
	s := &side{
		w: w, name: name, node: n, client: client, room: n.rooms[0],
		tenure:    pick[int](w.dice, 100, 1000, 1e6, 1e6),
		reticence: pick[int](w.dice, 1, 1, 3, 20, 1e6),
		allowance: pick(w.dice, 50_000, 200_000, 200_000, 2*maxSize),
	}
	n.sides, w.sides = append(n.sides, s), append(w.sides, s)
	return s
}

// meet makes the streams to a peer, and works out the side's bounds.
func (s *side) meet(peer *side) {
	s.peer, s.maxUnread = peer, 2 // Connected and Closed
	for i := range s.node.config.Channels {
		st := newStream(s, i)
		s.out = append(s.out, st)
		s.maxQueued += max(st.ours.SendQueue, st.ours.MaxMessage)
		s.maxUnread += st.ours.WindowMessages + st.maxReceipts()
	}
}

func (s *side) adopt(conn *reliable.Conn) {
	s.conn, s.w.byConn[conn], s.progressAt = conn, s, max(s.progressAt, s.w.now())
	s.w.Conns++
}

func (s *side) common() int { return min(len(s.out), len(s.peer.out)) }

func (s *side) closing() bool { return len(s.farewells) > 0 }

func (s *side) failf(format string, args ...any) {
	s.w.failf("%s: %s", s.name, fmt.Sprintf(format, args...))
}
