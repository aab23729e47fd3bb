package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// liveBurst is how many datagrams of a tick may leave at once (RFC 9002, section 7.7).
	liveBurst = 10

	// minPacingWait is the shortest wait worth a timer.
	minPacingWait = time.Millisecond

	// A backlog asks for an ack every ackInterval, so that a queue is seen as it
	// forms. It asks at least acksPerWindow times a window, so that a lost ack
	// does not stall it, and at most maxAckStride datagrams apart.
	ackInterval   = 2 * time.Millisecond
	acksPerWindow = 4
	maxAckStride  = 32

	// A window with less than one part in fullWindowMargin to spare counts as full.
	fullWindowMargin = 8

	// maxBulkDebt is the longest that bulk data waits for live data that went
	// faster than its rate.
	maxBulkDebt = 100 * time.Millisecond

	// silentSpurt is the time between spurts to a silent peer, which is about the
	// longest that a game's state stands still once the peer hears us again.
	silentSpurt = 400 * time.Millisecond

	// maxTick is the longest interval that Budget will spend at once.
	maxTick = 100 * time.Millisecond
)

// A throttle applies the congestion controller to two classes of data. Live
// data answers only for itself. Bulk data answers for everything, so it gets
// what live data leaves, and never makes it wait.
type throttle struct {
	livePacer   congestion.Pacer
	allPacer    congestion.Pacer
	limited     bool      // data has had to wait since the queues were last empty
	pathLimited bool      // and for the window or its pace, not only for a short queue
	rationed    bool      // bulk data waits for its share of the uplink, or for its cap
	resumeAt    mono.Time // when a pacer lets waiting data go
	unasked     int       // bytes sent since the last AskNow
	unpaced     int       // bytes of the present spurt to a silent peer
	flushedAt   mono.Time
	control     congestion.Controller
	share       congestion.Share
}

// hasNothingToSend is permit for the usual case after a packet, in or out: no data
// waits, and none has been held back. If it reports false, permit must decide.
func (s *Session) hasNothingToSend() bool {
	t := &s.throttle
	if !s.channels.Quiet() || t.limited || t.rationed {
		return false
	}
	t.resumeAt = mono.Never
	t.pathLimited = false
	s.sending = false
	return true
}

// permit says which classes of data may leave now. Unflushed data and repeats
// may not, unless a packet is leaving anyway.
func (s *Session) permit(leaving bool) (live, bulk bool) {
	t := &s.throttle
	if (t.limited || t.rationed) && t.resumeAt <= s.now {
		t.control.TimerFired(s.now.Sub(t.resumeAt))
	}
	t.resumeAt = mono.Never
	t.rationed = false
	wantLive, wantBulk := s.channels.Ready()
	if !wantLive && !wantBulk {
		s.sending = false
		t.limited = false
		t.pathLimited = false
	}
	if !s.sending && !leaving {
		wantLive = false
		wantBulk = false
	}
	wantLive = wantLive || s.channels.RepeatAt() <= s.now
	if !wantLive && !wantBulk {
		return false, false
	}
	if s.path.Link != nil && s.waitsForSocket() {
		return false, false
	}
	if s.probe {
		return true, wantBulk && s.mayShare(wantLive)
	}

	all, inLive := s.ledger.InFlight()
	live = s.maySend(wantLive, inLive, t.control.LiveWindow(), &t.livePacer) && s.mayBurst(wantLive)
	all += max(s.mtu.Size()-s.datagram, 0) // a larger datagram may overrun the window no further than the usual one
	bulk = s.maySend(wantBulk, all, t.control.Window(), &t.allPacer)
	bulk = bulk && wantBulk && s.mayShare(wantLive)
	return live && (wantLive || bulk), bulk
}

// maySend reports whether a window and a pacer both allow a packet. If one is
// wanted and they do not, it notes that, and when to try again.
func (s *Session) maySend(wanted bool, inFlight, window int, pacer *congestion.Pacer) bool {
	t := &s.throttle
	// If nothing in flight asked for an ack, no ack may come to open the window.
	room := inFlight < window || !s.ledger.Awaiting()
	if room && pacer.Next() <= s.now {
		return true
	}
	if wanted {
		t.limited = true
		t.pathLimited = true
		if room {
			s.resumeBy(pacer.Next())
		}
	}
	return false
}

// mayBurst is maySend for the limit on bursts. Waiting for that is no sign
// that the window is full.
func (s *Session) mayBurst(wanted bool) bool {
	t := &s.throttle
	next := t.control.NextLive()
	if next > s.now && wanted {
		t.limited = true
		s.resumeBy(next)
	}
	return next <= s.now
}

// mayShare is maySend for the uplink and the caps, once the path has room for bulk data.
func (s *Session) mayShare(liveWaits bool) bool {
	t := &s.throttle
	next := t.share.NextBulk(s.now, s.mtu.Size(), t.control.Slack())
	if next <= s.now {
		return true
	}
	t.rationed = true
	s.resumeBy(next)
	if !liveWaits { // the path is not what holds this connection back
		t.limited = false
		t.pathLimited = false
	}
	if s.state == finishing && !s.ledger.Awaiting() { // nor is the peer what holds up the close
		s.ending.progressAt = max(s.ending.progressAt, next)
	}
	return false
}

// SetMaxBulkRate caps bulk data, in bytes a second. Zero is no cap.
func (s *Session) SetMaxBulkRate(rate congestion.Rate) { s.throttle.share.SetCap(rate) }

// chargeBulk counts the bytes of a packet that are there for bulk data.
func (s *Session) chargeBulk(size int) {
	_, more := s.channels.Ready()
	s.throttle.share.SentBulk(s.now, size, more, s.throttle.control.Slack())
}

func (s *Session) resumeBy(at mono.Time) {
	t := &s.throttle
	t.resumeAt = min(t.resumeAt, max(at, s.now.Add(minPacingWait)))
}

// charge counts a packet of data. It returns how soon congestion control needs
// the ack, and whether the path is what limits the sender.
//
// A game that sends far less than the path takes needs no ack for this at all.
func (s *Session) charge(size int, bulk bool) (ask wire.Ask, limited bool) {
	t := &s.throttle
	inFlight, _ := s.ledger.InFlight()
	inFlight += size
	t.control.Sent(s.ledger.Next(), inFlight)
	s.pace(size, bulk)
	window := t.control.Window()
	limited = t.pathLimited || inFlight > window-window/fullWindowMargin
	return s.chooseAsk(size, inFlight, limited), limited
}

// pace charges a packet to the pacers.
func (s *Session) pace(size int, bulk bool) {
	t := &s.throttle
	if t.allPacer.Next() < s.now.Add(maxBulkDebt) {
		t.allPacer.Sent(s.now, size, t.control.Rate(), t.control.Slack())
	}
	if !bulk {
		more, _ := s.channels.Ready()
		t.control.SentLive(s.now, size, more)
		if s.seesUplink() {
			t.share.SentLive()
		}
		if t.control.Silent() {
			s.paceSilent(size, more)
			return
		}
		burst := min((liveBurst-1)*s.datagram, t.control.LiveWindow()/2)
		rate := t.control.LiveRate()
		t.livePacer.Sent(s.now, size, rate, max(t.control.Slack(), rate.Time(burst)))
	}
}

// paceSilent charges live data that goes to a silent peer, a spurt at a time. An even
// pace would make every message wait, and in a spurt most leave as they are sent.
func (s *Session) paceSilent(size int, more bool) {
	t := &s.throttle
	rate := t.control.LiveRate()
	spurt := rate.Bytes(silentSpurt)
	t.unpaced += size
	if t.unpaced >= 2*spurt || t.unpaced >= spurt && !more { // half a message is of no use
		t.livePacer.Sent(s.now, t.unpaced, rate, silentSpurt)
		t.unpaced = 0
	}
}

// chooseAsk returns how soon congestion control needs the ack of a packet.
func (s *Session) chooseAsk(size, inFlight int, limited bool) wire.Ask {
	t := &s.throttle
	window := t.control.Window()
	moreLive, moreBulk := s.channels.Ready()
	more := moreLive || moreBulk
	t.unasked += size

	var askNow bool
	switch {
	case inFlight >= window, t.limited && !more: // the last packet for a while
		askNow = t.unasked >= s.datagram/2 || more && t.unasked >= s.ackStride()
	case more && (limited || inFlight > window/2):
		askNow = t.unasked >= s.ackStride()
	}
	switch {
	case askNow:
		t.unasked = 0
		return wire.AskNow
	case inFlight > window/acksPerWindow, t.control.TimingTrain():
		return wire.AskSoon
	}
	return wire.AskNone
}

// ackStride returns the bytes of a backlog between two asks.
func (s *Session) ackStride() int {
	control := &s.throttle.control
	byTime := control.Rate().Bytes(ackInterval)
	byWindow := control.Window() / acksPerWindow
	return min(byTime, byWindow, maxAckStride*s.datagram)
}

// Budget returns how many more bytes of live data could leave by the next
// tick, taking the time since the last Flush as the length of a tick.
func (s *Session) Budget(now mono.Time) int {
	if s.state != open || s.ledger.Stalled() {
		return 0
	}
	t := &s.throttle
	_, inFlight := s.ledger.InFlight()
	unsent := s.channels.LiveUnsent()
	tick := min(now.Sub(t.flushedAt), maxTick)
	paced := max(t.control.LiveRate().Bytes(tick), s.datagram)
	room := t.control.LiveWindow() - inFlight
	if !s.ledger.Awaiting() {
		room = max(room, s.datagram)
	}
	onWire := int64(min(paced, room))
	payload := int(onWire * int64(s.channels.FragmentSize) / int64(s.mtu.Size()))
	return max(0, payload-unsent)
}
