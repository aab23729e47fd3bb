package simulation

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/reliable"
)

// tick is a node's game: it polls, acts and flushes.
func (n *node) tick() {
	w := n.w
	if !w.playing {
		n.rest()
		return
	}
	if n.frozen() {
		return
	}
	n.checkMemory()
	now := w.now()
	for _, r := range n.rooms {
		if now >= r.stalledUntil {
			n.poll(r)
		}
	}
	for _, s := range n.sides {
		if s.conn != nil {
			s.act()
		}
	}
	for _, r := range n.rooms {
		if now >= r.stalledUntil && !w.oneIn(8) {
			r.Flush()
		}
	}
}

// rest is a tick of a game that has nothing to say. It polls only when Ready signals.
func (n *node) rest() {
	for _, r := range n.rooms {
		select {
		case <-r.Ready():
			n.poll(r)
		default:
		}
	}
}

// act does what a game might with a connection, in a tick or inside Poll.
func (s *side) act() {
	w := s.w
	switch {
	case !w.healed && w.oneIn(s.tenure):
		s.close(w.oneIn(3))
	case w.oneIn(60):
		s.move(pick(w.dice, s.node.rooms...))
	case w.oneIn(10) && len(s.shared) > 0:
		s.cancel(s.shared[max(0, len(s.shared)-1-w.IntN(3))])
	case w.oneIn(100):
		s.conn.Flush()
	case w.oneIn(s.reticence):
		s.chatter()
	}
}

// chatter sends a few messages, or now and then a flood of small ones.
func (s *side) chatter() {
	w := s.w
	if s.favourite == nil || w.oneIn(50) {
		s.favourite = pick(w.dice, s.out...)
	}
	st, count := pick(w.dice, s.favourite, pick(w.dice, s.out...)), pick(w.dice, 1, 1, 1, 2, 5)
	flood := w.oneIn(40)
	if flood {
		count = w.IntN(400)
	}
	for ; count > 0 && s.allowance > 0; count-- {
		limit := st.limit()
		if !s.connected && w.oneIn(20) {
			limit = st.ours.MaxMessage
		}
		size := w.size(max(limit, 0), datagram(s.node, s.peer.node, 1200))
		if flood {
			size = w.IntN(12)
		}
		// An early message that the peer cannot take ends the connect, so few do.
		if size > limit && !s.connected || limit < 0 && !w.oneIn(10) || size > s.allowance || st.backedUp() {
			continue
		}
		if m := st.draft(size); m != nil {
			m.tracked = w.oneIn(2)
			m.shared = m.tracked && w.oneIn(3) && (resends(st.ours.Mode) || w.oneIn(20))
			err := s.send(m)
			if s.checkSend(m, err); err != nil && w.oneIn(3) {
				return
			}
		}
	}
}

func (s *side) send(m *message) (err error) {
	st := m.stream
	data := m.appendTo(s.w.scratch[:0])
	switch {
	case m.shared:
		m.lent = m.appendTo(nil)
		m.transfer, err = s.conn.SendShared(st.index, m.lent, m.tag)
	case m.tracked:
		err = s.conn.SendTracked(st.index, data, m.tag)
	default:
		err = s.conn.Send(st.index, data)
	}
	clear(data)
	s.w.scratch = data
	s.logf("sends %v: %v", m, err)
	if err != nil {
		return err
	}
	st.accept(m)
	s.allowance -= m.size + 50
	if m.shared {
		s.shared = append(s.shared, m)
	}
	return nil
}

// checkSend checks that a message was refused if it had to be, and only for a true reason.
func (s *side) checkSend(m *message, err error) {
	st := m.stream
	unsuited := m.shared && !resends(st.ours.Mode)
	var right bool
	switch {
	case err == nil:
		right = !s.closing() && s.err == nil && !unsuited && m.size <= st.ours.MaxMessage &&
			(m.size <= st.limit() || !s.connected)
		s.misfit = s.misfit || m.size > st.limit()
	case errors.Is(err, reliable.ErrQueueFull):
		right = len(st.sent) > 0 || s.node.slowed()
		s.w.QueueFull++
	case errors.Is(err, reliable.ErrTooLarge):
		right = m.size > st.limit()
	case errors.Is(err, reliable.ErrChannel):
		right = unsuited || st.theirs == nil
	case errors.Is(err, reliable.ErrClosed):
		right, s.refused = true, true
	}
	if !right {
		s.failf("sending %v gave %v", m, err)
	}
}

func (s *side) cancel(m *message) {
	if done, size := m.transfer.Progress(); done < 0 || done > size || size != m.size ||
		m.receipt == reliable.Delivered && done != size {
		s.failf("%v has progress %d of %d, with receipt %v", m, done, size, m.receipt)
	}
	s.logf("cancels %v", m)
	m.transfer.Cancel()
	m.cancelled = true
	s.w.Cancels++
}

func (s *side) move(to *room) {
	err := s.conn.MoveTo(to.Group)
	if (err != nil) != (s.err != nil) {
		s.failf("MoveTo gave %v, with Closed %v", err, s.err)
	}
	if err == nil && to != s.room {
		s.logf("moves")
		s.room, s.joining, s.due = to, true, 0
		s.w.Moves++
	}
}

func (s *side) close(abort bool) {
	said := reliable.CloseError{Code: s.w.Uint32(), Reason: strings.Repeat("x", pick(s.w.dice, 0, 10, 255))}
	s.farewells = append(s.farewells, said)
	s.logf("closes with code %d, abort %v", said.Code, abort)
	if abort {
		s.conn.Abort(said.Code, said.Reason)
		return
	}
	// No channel is numbered -1, so this only asks whether the connection is still open.
	s.graceful = s.graceful || !errors.Is(s.conn.Send(-1, nil), reliable.ErrClosed)
	s.conn.Close(said.Code, said.Reason)
}

func (s *side) logf(format string, args ...any) {
	if *narrate {
		s.w.logf("%s %s", s.name, fmt.Sprintf(format, args...))
	}
}
