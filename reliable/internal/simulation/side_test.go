package simulation

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A side is one end of a connection, as its game has seen it.
type side struct {
	w    *world
	name string
	node *node
	peer *side
	conn *reliable.Conn // on the server, nil until Connected
	out  []*stream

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
	troubles  []badSlot

	progress   [2]headway
	progressAt time.Duration
}

func (w *world) newSide(n *node, name string) *side {
	s := &side{
		w: w, name: name, node: n, room: n.rooms[0],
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

// outstanding says what a live side still waits for, if anything.
func (s *side) outstanding() string {
	switch {
	case s.closing() || s.refused || s.peer.closing() || s.peer.err != nil || s.peer.node.closed:
		return "Closed has not come"
	case !s.connected || !s.peer.connected:
		return "Connected has not come"
	}
	for _, st := range s.out {
		if m := st.missing(); m != nil {
			return fmt.Sprintf("%v has not arrived", m)
		}
		if st.promised > 0 {
			return fmt.Sprintf("channel %d owes %d receipts", st.index, st.promised)
		}
	}
	if s.conn.Stats().Queued > 0 {
		return "the send queue has not emptied"
	}
	return ""
}

// patience returns how long the side may go without headway.
func (s *side) patience() time.Duration {
	if s.peer.conn == nil || s.peer.err != nil || s.peer.node.closed {
		return patience + s.node.config.Timeout // there may be nobody to hear from
	}
	ours, theirs := s.conn.Stats(), s.peer.conn.Stats()
	return patience + 2*max(ours.RTT+4*ours.Jitter, theirs.RTT+4*theirs.Jitter)
}

// A headway changes whenever a side's messages get any further.
type headway struct{ queued, arrivals, promised, partial int }

func (s *side) headway() (h headway) {
	if s.conn == nil || s.peer.conn == nil {
		return h
	}
	h.queued = s.conn.Stats().Queued
	for _, st := range s.out {
		done, _ := s.peer.conn.Receiving(st.index)
		h.arrivals, h.promised, h.partial = h.arrivals+st.arrivals, h.promised+st.promised, h.partial+done
	}
	return h
}
