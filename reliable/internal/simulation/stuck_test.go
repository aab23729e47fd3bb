package simulation

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// This file holds one contract: nothing is silently stuck. On a healed network,
// a connection either gets its messages through or ends with an error.

// drain waits until each connection has ended or has nothing left to deliver.
func (w *world) drain() {
	for _, s := range w.sides {
		s.progressAt = max(s.progressAt, w.now())
	}
	for busy := true; busy; {
		busy = false
		w.net.Advance(200 * ms)
		for _, s := range w.live() {
			owed, progress := s.outstanding(), [2]headway{s.headway(), s.peer.headway()}
			busy = busy || owed != ""
			if owed == "" || progress != s.progress {
				s.progress, s.progressAt = progress, max(s.progressAt, w.now())
			} else if limit := s.patience() + s.excused(); w.now()-s.progressAt > limit {
				s.failf("no progress for %v on a healed link: %s; %+v", limit, owed, s.conn.Stats())
			}
		}
	}
}

// checkLargeMessages covers what drain cannot: unreliable messages are not owed,
// so a path that dropped every large one would look idle. One side sends them,
// with nothing else, until one arrives or the connection ends.
func (w *world) checkLargeMessages() {
	var streams []*stream
	for _, s := range w.live() {
		for _, st := range s.out {
			if !resends(st.ours.Mode) && st.limit() > minDatagram {
				streams = append(streams, st)
			}
		}
	}
	if len(streams) == 0 {
		return
	}
	st := pick(w.dice, streams...)
	s := st.from
	if w.narrow {
		s.client.changeMTU()
	}
	size := min(st.limit(), maxDatagram)
	began := w.now()
	for before := st.arrivals; st.arrivals == before && s.err == nil; {
		if limit := s.patience() + s.excused(); w.now()-began > limit {
			s.failf("no message of %d bytes has arrived on channel %d for %v; %+v", size, st.index, limit, s.conn.Stats())
		}
		m := st.draft(size)
		s.checkSend(m, s.send(m))
		s.conn.Flush()
		w.net.Advance(slot)
	}
	w.net.Advance(2 * time.Second) // for credit, and the rest of those messages
	w.drain()
}

// checkMarkers shows that every channel still works, the unreliable ones too.
func (w *world) checkMarkers() {
	var markers []*message
	drops := map[*side]int{}
	for _, s := range w.live() {
		drops[s] = s.client.path.drops
		for _, st := range s.out[:s.common()] {
			if m := st.draft(min(4, st.limit())); m != nil {
				m.tracked = true
				err := s.send(m)
				switch {
				case err == nil:
					markers = append(markers, m)
				case !s.node.slowed() || s.conn.Stats().Queued == 0: // the markers alone can fill a small budget
					s.failf("an empty queue refused %v: %v", m, err)
				}
			}
		}
		s.conn.Flush()
	}
	w.drain()
	for _, m := range markers {
		// Together they may fill a datagram that the path is not yet known to drop. Alone, each fits.
		if s := m.stream.from; m.receipt == reliable.Lost && !resends(m.stream.ours.Mode) && s.client.path.drops > drops[s] {
			m = w.resendMarker(m)
		}
		if !m.received || m.receipt != reliable.Delivered {
			w.failf("marker %v on a healed link: received %v, receipt %v", m, m.received, m.receipt)
		}
	}
}

func (w *world) resendMarker(lost *message) *message {
	s := lost.stream.from
	m := lost.stream.draft(lost.size)
	m.tracked = true
	w.must(s.send(m))
	s.conn.Flush()
	w.drain()
	return m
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
		return patience + keepAlive + s.node.config.Timeout // there may be nobody to hear from
	}
	ours, theirs := s.conn.Stats(), s.peer.conn.Stats()
	return patience + 2*max(ours.RTT+4*ours.Jitter, theirs.RTT+4*theirs.Jitter)
}

// excused returns how much longer than its patience the side may stand still, for its path's size or for memory.
func (s *side) excused() time.Duration {
	extra := s.client.path.patience()
	if s.farewellBlocked() {
		extra += s.node.config.Timeout + s.peer.node.config.Timeout
	}
	if s.node.slowed() || s.peer.node.slowed() {
		extra += memoryPatience
	}
	return extra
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
