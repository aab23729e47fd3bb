package simulation

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// checkEnd judges a side once the run is over.
func (s *side) checkEnd() {
	if s.conn == nil {
		return
	}
	if !s.explained() {
		s.failf("nothing explains its end at %v: %v (the peer's, at %v: %v)", s.endedAt, s.err, s.peer.endedAt, s.peer.err)
	}
	undelivered := s.is(reliable.ErrUndelivered)
	if undelivered && !s.graceful {
		s.failf("%v, though Close was not called", s.err)
	}
	for _, st := range s.out {
		st.checkReceipts()
		if m := st.missing(); m != nil && s.graceful && !undelivered {
			s.failf("%v never arrived, and Close said only: %v", m, s.err)
		}
	}
	for err, count := range map[error]*int{
		reliable.ErrTimeout: &s.w.Timeouts, reliable.ErrReset: &s.w.Resets, reliable.ErrUndelivered: &s.w.Undelivered,
		reliable.ErrServerFull: &s.w.Full, reliable.ErrAddressLimit: &s.w.AddressLimit, reliable.ErrUserLimit: &s.w.UserLimit,
		reliable.ErrMemory: &s.w.Memory, reliable.ErrPathMTU: &s.w.PathMTU,
	} {
		if s.is(err) {
			*count++
		}
	}
}

func (s *side) is(err error) bool { return errors.Is(s.err, err) }

// explained reports whether something that the run did accounts for the side's Closed.
func (s *side) explained() bool {
	for _, q := range s.w.quotas() {
		if s.is(q.err) {
			return s.crowdedOut(q)
		}
	}
	var said *reliable.CloseError
	switch {
	case s.is(reliable.ErrViolation):
		return false
	case s.is(reliable.ErrReplaced):
		return s.relaunched()
	case s.is(reliable.ErrEndpointClosed):
		return s.node.closed
	case s.is(reliable.ErrShutdown):
		return s.peer.node.closed
	case s.is(reliable.ErrTooLarge), s.is(reliable.ErrChannel):
		return s.misfit && !s.connected
	case s.is(reliable.ErrMemory):
		return s.node.slowed() || s.peer.node.slowed()
	case s.is(reliable.ErrPathMTU):
		return s.client.path.blocked() || !s.connected && (s.client.path.refused > 0 || s.starved())
	case s.is(reliable.ErrTimeout) && s.peer.is(reliable.ErrPathMTU) && datagram(s.node, s.peer.node, 1200) == minDatagram:
		return strings.Contains(s.err.Error(), "MTU") // a side with only one size is told in words
	case s.is(reliable.ErrTimeout) && !s.connected && s.client.path.blocked():
		return true // a handshake that small looks the same as heavy loss
	case s.is(reliable.ErrTimeout):
		return s.starved() || s.peer.is(reliable.ErrTimeout) && s.peer.starved() || s.missedFarewell()
	case s.is(reliable.ErrReset):
		return s.missedFarewell() || s.peer.conn == nil && s.starved()
	case errors.As(s.err, &said):
		by := s
		if said.Remote {
			by = s.peer
		}
		return slices.Contains(by.farewells, reliable.CloseError{Code: said.Code, Reason: said.Reason})
	}
	return false
}

// starved reports whether trouble took up a good part of the side's last timeout.
func (s *side) starved() bool {
	kinds, timeout := badPath, s.node.config.Timeout
	if s.graceful {
		kinds |= heldUp
	}
	from := s.endedAt - timeout
	if !s.connected { // a connect does not count the time that its process stood still
		from = s.client.dialledAt
	}
	return s.suffered(kinds, from, s.endedAt) >= timeout/4
}

// missedFarewell reports whether the peer ended first, and may have had no way to say so.
func (s *side) missedFarewell() bool {
	p := s.peer
	switch {
	case p.node.closed: // it says so once
		return true
	case s.farewellBlocked():
		return true
	case p.err == nil || p.endedAt > s.endedAt:
		return false
	case p.is(reliable.ErrTimeout):
		return p.starved()
	}
	// It repeats itself for three seconds, to an address that may be a keep-alive out of date.
	return s.suffered(badPath, p.endedAt-settling, p.endedAt+3*time.Second) > 0
}
