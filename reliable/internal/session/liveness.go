package session

import (
	"math/bits"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// maxKeepAlive keeps a NAT's mapping open however long the timeout is.
	maxKeepAlive = 5 * time.Second

	// An idle peer is asked for a sign of life after this many hundredths of the
	// timeout. One whose messages have just stopped is asked much sooner, since
	// its timeout is already running.
	idlePercent = 40
	busyPercent = 8

	// A peer is idle between its messages once this many in a row have each come
	// after a busy peer would have been asked. Asking would double its packets.
	sparseMessages = 3

	// A timer this late means that our own process stood still. The peer then
	// gets stallGrace, for its waiting packets to be read.
	stallThreshold = 250 * time.Millisecond
	stallGrace     = 500 * time.Millisecond

	// The round trip is measured at least this often while data flows, and
	// while only keep-alives do.
	busyRemeasure = 4 * time.Second
	idleRemeasure = 20 * time.Second

	// maxUnasked bounds the packets between acks, so that an ack can cover them all.
	maxUnasked = 32
)

// liveness is what a session knows about whether its peer is still there.
type liveness struct {
	heardAt     mono.Time
	messageAt   mono.Time // when the peer last sent something on a channel
	askedAt     mono.Time // when it was first asked for an ack since it was heard, or Never
	measuredAt  mono.Time // when the round trip was last sampled, or a sample asked for
	lastAsk     uint64    // the newest packet that asked for an ack
	timeout     time.Duration
	peerTimeout time.Duration
	graceUntil  mono.Time // no timeout comes before it
	excused     bool      // a stall has earned this silence its grace
	sparse      uint8     // messages in a row that came after a long gap, up to sparseMessages
}

func (l *liveness) start(now mono.Time, peerTimeout time.Duration) {
	l.peerTimeout = peerTimeout
	l.messageAt = now
	l.heard(now)
}

func (l *liveness) heard(now mono.Time) {
	l.heardAt = now
	l.askedAt = mono.Never
	l.excused = false
}

// gotMessage notes that the peer sent something on a channel.
func (l *liveness) gotMessage(now mono.Time) {
	switch gap := now.Sub(l.messageAt); {
	case gap == 0:
	case gap > l.percent(busyPercent):
		l.sparse = min(l.sparse+1, sparseMessages)
	default:
		l.sparse = 0
	}
	l.messageAt = now
}

func (l *liveness) asked(now mono.Time, number uint64) {
	l.measuredAt = now
	l.askedAt = min(l.askedAt, now)
	l.lastAsk = number
}

func (l *liveness) excuseStall(now, deadline mono.Time) {
	if now.Sub(deadline) > stallThreshold && !l.excused {
		l.graceUntil, l.excused = max(l.graceUntil, now.Add(stallGrace)), true
	}
}

// interval is the silence after which the peer is asked for a sign of life.
// That is then repeated like any packet that wants an ack.
func (l *liveness) interval() time.Duration {
	if l.idle() {
		return l.percent(idlePercent)
	}
	return l.percent(busyPercent)
}

func (l *liveness) percent(n time.Duration) time.Duration {
	return min(min(l.timeout, l.peerTimeout)*n/100, maxKeepAlive)
}

// idle reports whether the peer's messages had stopped when it was last heard, or are sparse.
func (l *liveness) idle() bool {
	return l.sparse == sparseMessages || l.heardAt.Sub(l.messageAt) > l.percent(busyPercent)/2
}

// remeasure is the longest that data goes without asking for a sample of the round trip.
func (l *liveness) remeasure() time.Duration {
	if l.sparse == sparseMessages {
		return idleRemeasure // each ack would need a packet of its own
	}
	return busyRemeasure
}

// SetTimeout sets how long a silence ends the connection. The peer gets all of
// that to answer in, since it may have had no reason to speak so far.
func (s *Session) SetTimeout(now mono.Time, d time.Duration) {
	if d < s.alive.timeout {
		s.alive.graceUntil = now.Add(d)
	}
	s.alive.timeout = d
}

// Timeout returns how long a silence ends the connection.
func (s *Session) Timeout() time.Duration { return s.alive.timeout }

// Ping sends a packet at once, so that the peer learns of a new address.
func (s *Session) Ping() { s.probe = true }

// Awaiting reports whether a packet that asked for an ack is unsettled.
func (s *Session) Awaiting() bool { return s.ledger.Awaiting() }

// LargestAcked returns the highest packet number that the peer has acknowledged, or 0.
// The ack is stale if the peer had then received nothing for longer than it may hold an ack.
func (s *Session) LargestAcked() (number uint64, stale bool) {
	return s.ledger.LargestAcked(), s.staleAck
}

// RTT returns the smoothed round trip.
func (s *Session) RTT() time.Duration { return s.ledger.RTT.Smoothed }

// ActiveAt returns when a message last came, or the game last flushed its own.
func (s *Session) ActiveAt() mono.Time { return max(s.alive.messageAt, s.throttle.flushedAt) }

func (s *Session) timeoutAt() mono.Time {
	since := s.alive.heardAt
	if s.alive.idle() {
		// It had no reason to speak until it was asked (RFC 9000, section 10.1).
		// Otherwise the wait for a keep-alive would shorten the outage that is survived.
		since = max(since, min(s.alive.askedAt, s.keepAliveAt()))
	}
	if s.ending != nil {
		// A peer that answers but takes no data must not hold a close open for ever.
		since = min(since, s.ending.progressAt.Add(max(0, s.ending.patience-s.alive.timeout)))
	}
	return max(since.Add(s.alive.timeout), s.alive.graceUntil)
}

// keepAliveAt returns when to send a packet just to get one back. A server
// waits a little longer than a client, so that one exchange serves both.
func (s *Session) keepAliveAt() mono.Time {
	wait := s.alive.interval()
	switch {
	case s.ledger.LargestAcked() == 0: // the peer may not know that the handshake is done
		return s.alive.heardAt
	case s.server:
		// On a coarse grid, the timers of thousands of idle connections share a few wake-ups.
		grid := mono.Time(1) << (bits.Len64(uint64(wait)) - 5)
		return s.alive.heardAt.Add(wait+wait/4) &^ (grid - 1)
	}
	return s.alive.heardAt.Add(wait)
}

// wantsNews reports whether a packet that needs no ack for its own sake should
// ask for one anyway.
func (s *Session) wantsNews(bare bool) bool {
	l := &s.alive
	if bare {
		return s.now.Sub(l.measuredAt) > idleRemeasure
	}
	// The peer cannot know that a gap held reliable data, so every packet after
	// some asks, and the first to arrive reveals the gap at once.
	return s.ledger.HasRefs() || s.resets.count > 0 ||
		s.ledger.Next()-max(l.lastAsk, s.ledger.LargestAcked()) >= maxUnasked ||
		s.now.Sub(l.measuredAt) > l.remeasure() ||
		s.now.Sub(l.heardAt) > l.interval()*3/4 && !s.ledger.Awaiting()
}
