package simulation

import (
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A room is a group, as its game knows it.
type room struct {
	*reliable.Group
	stalledUntil time.Duration
	lent         []loan // by the last Poll
}

// A loan is a message's Data, which must last until its group is polled again.
type loan struct {
	message *message
	data    []byte
}

// unknown is the events due of a connection that Poll has only just revealed.
const unknown = -1

// poll takes a group's events, acts on some, and now and then breaks off.
func (n *node) poll(r *room) {
	w := n.w
	for _, l := range r.lent {
		if !l.message.matches(l.data) {
			w.failf("the Data of %v changed before the next Poll", l.message)
		}
	}
	r.lent = r.lent[:0]
	for _, s := range n.sides {
		if s.room == r && s.conn != nil {
			s.beginPoll()
		}
	}
	for ev := range r.Poll() {
		s := n.sideOf(ev)
		s.take(r, ev)
		if w.playing && w.oneIn(10) {
			s.act()
		}
		if w.playing && w.oneIn(30) {
			return
		}
	}
	for _, s := range n.sides {
		if s.room == r && s.due > 0 {
			s.failf("Poll left out %d events that were queued when it began", s.due)
		}
	}
}

func (n *node) sideOf(ev reliable.Event) *side {
	w := n.w
	if s := w.byConn[ev.Conn]; s != nil {
		return s
	}
	if n != w.server || ev.Kind != reliable.Connected {
		w.failf("%s had %v of an unknown connection", n.name, ev.Kind)
	}
	s := w.byAddr[ev.Conn.RemoteAddr()].sides[0].peer
	if s.conn != nil {
		s.failf("one Connect made two connections")
	}
	s.adopt(ev.Conn)
	s.checkSeat()
	s.due = unknown
	return s
}

// beginPoll notes what a Poll must yield, and holds the queues to the config.
func (s *side) beginPoll() {
	stats := s.conn.Stats()
	if stats.Queued < 0 || stats.Queued > s.maxQueued || stats.Unread > s.maxUnread || stats.InFlight < 0 {
		s.failf("over its bounds of %d bytes queued and %d events unread: %+v", s.maxQueued, s.maxUnread, stats)
	}
	if s.due = stats.Unread; s.joining {
		s.due++
	}
	s.polls++
}

// take checks an event against the connection's life so far.
func (s *side) take(r *room, ev reliable.Event) {
	at := ev.At.Sub(s.w.began)
	if *narrate {
		s.logf("has %v: channel %d, %d bytes, tag %d, error %v, at %v", ev.Kind, ev.Channel, len(ev.Data), ev.Tag, ev.Err, at)
	}
	s.w.record(nil, uint64(at)^ev.Tag<<16^uint64(ev.Channel)<<8^uint64(ev.Kind))
	switch {
	case s.err != nil:
		s.failf("%v came after Closed", ev.Kind)
	case r != s.room:
		s.failf("%v came in a group that the connection has left", ev.Kind)
	case s.joining != (ev.Kind == reliable.Joined):
		s.failf("%v came, and a Joined being due is %v", ev.Kind, s.joining)
	case s.due == 0:
		s.failf("Poll yielded %v, which was not queued when it began", ev.Kind)
	case at > s.w.now():
		s.failf("%v is dated %v", ev.Kind, at)
	case s.connected && ev.Kind == reliable.Connected:
		s.failf("Connected came twice")
	case !s.connected && (ev.Kind == reliable.Message || ev.Kind == reliable.Delivered):
		s.failf("%v came before Connected", ev.Kind)
	}
	s.due--

	switch ev.Kind {
	case reliable.Joined:
		s.joining = false
	case reliable.Connected:
		s.connected = true
	case reliable.Message:
		r.lent = append(r.lent, loan{s.peer.out[ev.Channel].receive(ev.Data), ev.Data})
	case reliable.Delivered, reliable.Lost:
		s.out[ev.Channel].receipt(ev.Tag, ev.Kind, at)
	case reliable.Closed:
		s.seenEndAt = s.w.now()
		if s.err, s.endedAt = ev.Err, at; ev.Err == nil {
			s.failf("Closed has no Err")
		}
	}
}
