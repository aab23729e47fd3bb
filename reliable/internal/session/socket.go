package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// This file has the rules for a path that is a WebSocket or a WebTransport
// session. Either has queues and congestion control of its own, beneath ours.

const (
	// backlogWait is how soon a socket with a backlog is looked at again.
	backlogWait = 4 * time.Millisecond

	// TCP mends a loss within repairRounds round trips, or else within minRepairTime.
	repairRounds  = 2
	minRepairTime = 50 * time.Millisecond
)

// waitsForSocket reports whether data must stay in its channel, where what goes stale is dropped.
// Acks show a stall in any queue on the way, a proxy's too, and the next one ends it.
func (s *Session) waitsForSocket() bool {
	socket := s.path.Socket()
	switch {
	case s.ledger.Stalled():
	case socket != nil && socket.Backlogged():
		s.resumeBy(s.now.Add(backlogWait))
	default:
		return false
	}
	s.throttle.limited = true
	return true
}

// watchesForStall reports whether a packet must ask for an ack so that a stall would show.
func (s *Session) watchesForStall(bare bool) bool {
	return s.ledger.Lossless() && !bare && !s.ledger.Awaiting()
}

// seesUplink reports whether the path's delays and losses are evidence about the endpoint's uplink.
// A socket's are mostly its own, and a proxy's stall shows in many at once.
func (s *Session) seesUplink() bool { return s.path.Socket() == nil }

// changeSocket prepares for a move to another path. What is in flight on a socket that the peer has left is lost.
func (s *Session) changeSocket(to wire.Path) {
	if s.path.Socket() != nil || to.Socket() != nil {
		s.ledger.Abandon(s.now)
		s.ledger.SetLossless(to.Via().Lossless)
	}
}

// A repairFilter takes out of round trips the time that packets waited for TCP to mend
// a loss ahead of them. That passes, and a queue stays, so it keeps the least of late.
type repairFilter struct {
	current, previous time.Duration // the least in this period, and in the last
	least             time.Duration // ever
	endsAt            mono.Time
}

func (f *repairFilter) filter(now mono.Time, rtt time.Duration) time.Duration {
	if f.endsAt == 0 {
		f.current = rtt
		f.least = rtt
	}
	f.least = min(f.least, rtt)
	if now >= f.endsAt {
		f.previous = f.current
		f.current = rtt
		f.endsAt = now.Add(max(repairRounds*f.least, minRepairTime))
	}
	f.current = min(f.current, rtt)
	return min(f.current, f.previous)
}
