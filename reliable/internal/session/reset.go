package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// Any server with the same key can make a valid reset, and sends one when a
// packet strays to it. So a reset ends a session only if the server that has
// the session does not answer.
const (
	// resetsToEnd resets must come with no authentic packet among them.
	resetsToEnd = 3

	// resetGrace is the least time from the first of them to the last. It
	// outlasts a load balancer's change of route.
	resetGrace = 500 * time.Millisecond
)

// resets counts the valid resets since the last authentic packet. While there
// are any, every packet asks for an ack.
type resets struct {
	count   int
	firstAt mono.Time
}

// Reset takes in a valid stateless reset.
func (s *Session) Reset(now mono.Time) {
	r := &s.resets
	if r.count == 0 {
		r.firstAt = now
		s.probe = true
	}
	r.count++
	if r.count < resetsToEnd || now.Sub(r.firstAt) < max(resetGrace, 2*s.ledger.RTT.Smoothed) {
		return
	}
	if s.state == parting {
		// A server that has taken our close frame and moved on answers its repeats this way.
		s.closeArrived(now)
	} else {
		s.Fail(now, ErrReset)
	}
}
