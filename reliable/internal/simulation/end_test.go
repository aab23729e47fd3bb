package simulation

import (
	"errors"
	"slices"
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
	} {
		if s.is(err) {
			*count++
		}
	}
}

func (s *side) is(err error) bool { return errors.Is(s.err, err) }

// explained reports whether something that the run did accounts for the side's Closed.
func (s *side) explained() bool {
	var said *reliable.CloseError
	switch {
	case s.is(reliable.ErrViolation):
		return false
	case s.is(reliable.ErrEndpointClosed):
		return s.node.closed
	case s.is(reliable.ErrShutdown):
		return s.peer.node.closed
	case s.is(reliable.ErrTooLarge), s.is(reliable.ErrChannel):
		return s.misfit && !s.connected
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
		kinds |= peerStalled
	}
	return s.suffered(kinds, s.endedAt-timeout, s.endedAt) >= timeout/4
}

// missedFarewell reports whether the peer ended first, and may have had no way to say so.
func (s *side) missedFarewell() bool {
	p := s.peer
	switch {
	case p.node.closed: // it says so once
		return true
	case p.err == nil || p.endedAt > s.endedAt:
		return false
	case p.is(reliable.ErrTimeout):
		return p.starved()
	}
	// It repeats itself for three seconds, to an address that may be a keep-alive out of date.
	return s.suffered(badPath, p.endedAt-settling, p.endedAt+3*time.Second) > 0
}
