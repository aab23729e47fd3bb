package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// liveBurst is how many datagrams of a tick may leave at once.
	liveBurst = 10

	// paceStep is the shortest wait worth a timer. A pacer makes up for twice
	// this, since timers run late.
	paceStep = time.Millisecond

	// A backlog asks for an ack this often, or this many datagrams apart.
	ackInterval  = 2 * time.Millisecond
	maxAckStride = 32

	maxBulkDebt = 100 * time.Millisecond

	// maxTick is the longest interval that Budget will spend at once.
	maxTick = 100 * time.Millisecond
)

// A throttle applies the congestion controller to two classes of data. Live
// data answers only for itself. Bulk data answers for everything, so it gets
// what live data leaves, and never makes it wait.
type throttle struct {
	live, all congestion.Pacer
	limited   bool      // data has had to wait since the queues were last empty
	resumeAt  mono.Time // when a pacer lets waiting data go
	unasked   int       // bytes sent since the last AskNow
	flushedAt mono.Time
	control   congestion.Controller
}

// permit says which classes of data may leave now. Unflushed data and repeats
// may not, unless a packet is leaving anyway.
func (s *Session) permit(leaving bool) (live, bulk bool) {
	t := &s.throttle
	t.resumeAt = mono.Never
	wantLive, wantBulk := s.channels.Ready()
	if !wantLive && !wantBulk {
		s.sending, t.limited = false, false
	}
	if !s.sending && !leaving {
		wantLive, wantBulk = false, false
	}
	wantLive = wantLive || s.channels.RepeatAt() <= s.now
	if !wantLive && !wantBulk {
		return false, false
	}
	if s.probe {
		return true, true
	}

	all, inLive := s.ledger.InFlight()
	live = s.clear(wantLive, inLive, t.control.LiveWindow(), &t.live)
	bulk = s.clear(wantBulk, all, t.control.Window(), &t.all)
	return live && wantLive || live && bulk && wantBulk, bulk && wantBulk
}

// clear reports whether a window and a pacer both allow a packet. If one is
// wanted and they do not, it notes that, and when to try again.
func (s *Session) clear(wanted bool, inFlight, window int, pacer *congestion.Pacer) bool {
	t := &s.throttle
	// If nothing in flight asked for an ack, no ack may come to open the window.
	room := inFlight < window || !s.ledger.Awaiting()
	if room && pacer.Next() <= s.now {
		return true
	}
	if wanted {
		t.limited = true
		if room {
			t.resumeAt = min(t.resumeAt, max(pacer.Next(), s.now.Add(paceStep)))
		}
	}
	return false
}

// charge counts a packet of data. It returns how soon congestion control needs
// the ack, and whether the path is what limits the sender.
//
// A game that sends far less than the path takes needs no ack for this at all.
func (s *Session) charge(size int, bulk bool) (ask wire.Ask, limited bool) {
	t := &s.throttle
	rate, window := t.control.Rate(), t.control.Window()
	inFlight, _ := s.ledger.InFlight()
	inFlight += size
	t.control.Sent(s.ledger.Next(), inFlight)
	// Live data may go faster than bulk's rate, and must not run up its debt without limit.
	if t.all.Next() < s.now.Add(maxBulkDebt) {
		t.all.Sent(s.now, size, rate, 2*paceStep)
	}
	if !bulk {
		burst := min((liveBurst-1)*s.datagram, t.control.LiveWindow()/2)
		liveRate := t.control.LiveRate()
		t.live.Sent(s.now, size, liveRate, max(2*paceStep, liveRate.Time(burst)))
	}

	moreLive, moreBulk := s.channels.Ready()
	more := moreLive || moreBulk
	limited = t.limited || inFlight > window-window/8
	t.unasked += size
	switch {
	case inFlight >= window && t.unasked >= s.datagram/2,
		t.limited && !more && t.unasked >= s.datagram/2,
		(limited || inFlight > window/2) && more && t.unasked >= min(rate.Bytes(ackInterval), window/4, maxAckStride*s.datagram):
		t.unasked = 0
		return wire.AskNow, limited
	case inFlight > window/4:
		return wire.AskSoon, limited
	}
	return wire.AskNone, limited
}

// Budget returns how many more bytes of live data could leave by the next
// tick, taking the time since the last Flush as the length of a tick.
func (s *Session) Budget(now mono.Time) int {
	if s.state != open {
		return 0
	}
	t := &s.throttle
	_, inFlight := s.ledger.InFlight()
	_, unsent := s.channels.Queued()
	paced := max(t.control.LiveRate().Bytes(min(now.Sub(t.flushedAt), maxTick)), s.datagram)
	room := t.control.LiveWindow() - inFlight
	if !s.ledger.Awaiting() {
		room = max(room, s.datagram)
	}
	onWire := int64(min(paced, room))
	return max(0, int(onWire*int64(s.channels.FragmentSize)/int64(s.datagram))-unsent)
}
