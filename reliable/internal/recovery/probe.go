package recovery

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// maxBackoff stops the probe interval doubling. RFC 9002 has no such cap,
	// but a player must not wait seconds for a link that has already healed.
	maxBackoff = 400 * time.Millisecond

	// maxDoublings take the shortest wait past maxBackoff.
	maxDoublings = 8

	// minProbeWait keeps a short path from heaping probes on a peer that is merely busy.
	minProbeWait = 15 * time.Millisecond

	// longWait is a wait for an ack that one loss on an ordinary path does not explain.
	longWait = 500 * time.Millisecond

	// minPatience is the least silence after which packets are abandoned.
	minPatience = time.Second
)

// A probeTimer notices that acks have stopped (RFC 9002, section 6.2).
type probeTimer struct {
	ackDelay time.Duration // the peer's
	last     mono.Time     // when the newest packet that asked for an ack left
	since    mono.Time     // when an ack last came, or the wait for one began
	awaited  int32         // unsettled packets that asked for an ack
	count    uint8         // probes since the last ack, up to maxDoublings
	held     bool          // whether the peer may hold the newest one's ack
}

func (t *probeTimer) sent(p *Packet) {
	if p.Ask == wire.AskNone {
		return
	}
	t.last, t.held = p.SentAt, p.Ask != wire.AskNow
	if t.awaited == 1 {
		t.since = p.SentAt
	}
}

// AckWait returns how long an ack that was asked for may take.
func (l *Ledger) AckWait() time.Duration { return l.RTT.Overdue() + l.probe.ackDelay }

// RecentAckWait is AckWait, or less if the latest round trip was far below the mean.
// The mean takes dozens of samples to follow a route that has become much faster.
func (l *Ledger) RecentAckWait() time.Duration {
	if !l.RTT.measured {
		return l.AckWait()
	}
	return min(l.RTT.Overdue(), 2*l.RTT.latest) + l.probe.ackDelay
}

// Unanswered reports whether a path that can lose packets has brought no ack since it was
// moved to, or none for long though one was asked for.
func (l *Ledger) Unanswered(now mono.Time) bool {
	moved := l.route > l.acked
	overdue := l.Awaiting() && now.Sub(l.probe.since) >= longWait
	return !l.lossless && (moved || overdue || l.Silent())
}

func (l *Ledger) probeAt() mono.Time {
	if l.lossless {
		return l.stallProbeAt()
	}
	t := &l.probe
	wait := max(l.RTT.Overdue(), minProbeWait)
	if t.held {
		wait += t.ackDelay
	}
	return t.last.Add(min(wait<<t.count, max(wait, maxBackoff)))
}

// abandonAt is when the silence amounts to persistent congestion (RFC 9002,
// section 7.6). Unlike the RFC's, it needs no ack, so that receipts still come
// and fresh state still leaves while the way back is cut.
func (l *Ledger) abandonAt() mono.Time {
	if l.lossless {
		return mono.Never
	}
	patience := max(minPatience, 3*l.AckWait())
	if l.RTT.measured { // packets that sat out one outage must not make us slow to see the next
		patience = min(patience, minPatience+3*(l.RTT.least+l.probe.ackDelay))
	}
	return l.probe.since.Add(patience)
}

// Deadline returns when Tick next has work.
func (l *Ledger) Deadline() mono.Time {
	if !l.Awaiting() {
		return l.loss.at
	}
	return min(l.loss.at, l.probeAt(), l.abandonAt())
}

// Tick runs the timers that are due, and reports whether a probe must be sent,
// whatever the congestion window says.
func (l *Ledger) Tick(now mono.Time) (probe bool) {
	if now >= l.loss.at {
		l.detectLoss(now)
	}
	if !l.Awaiting() {
		return false
	}
	if now >= l.abandonAt() {
		l.Abandon(now)
		return true
	}
	if now < l.probeAt() {
		return false
	}
	l.probe.count = min(l.probe.count+1, maxDoublings)
	l.probe.last = now
	if l.lossless {
		return true
	}
	for i := range l.packets.Len() {
		if p := l.packets.At(i); !p.settled && p.refs > 0 {
			l.report(p, Overdue)
			break
		}
	}
	return true
}

// Silent reports whether packets have been abandoned, and no ack has had news since.
func (l *Ledger) Silent() bool { return l.resumed == stillSilent }

// Abandon gives up on every packet in flight.
func (l *Ledger) Abandon(now mono.Time) {
	for l.packets.Len() > 0 {
		l.settle(now, l.first, Abandoned)
		l.forget()
	}
	l.loss.at = mono.Never
	l.resumed = stillSilent
}
