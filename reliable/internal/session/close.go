package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// The ways that a session fails on its own.
var (
	ErrClosed    = errors.New("reliable: the connection is closed")
	ErrTimeout   = errors.New("reliable: the peer did not answer in time")
	ErrViolation = errors.New("reliable: the protocol was violated")
	ErrReset     = errors.New("reliable: the server no longer knows this connection; it may have restarted")
)

const (
	// linger is how long an ended session still repeats its close frame, or
	// acknowledges the peer's.
	linger = 3 * time.Second

	// The close frame is repeated every round trip or so, within these bounds.
	minCloseGap = 25 * time.Millisecond
	maxCloseGap = 400 * time.Millisecond
)

// An End says how a session ended.
type End struct {
	Farewell    *wire.Farewell // the reason that one side gave, if any
	Remote      bool           // whether that side was the peer
	Err         error          // what went wrong, if anything
	Undelivered bool           // Close was called, and reliable data did not get through

	told *wire.Farewell // what the peer is sent, if not Farewell
}

// closing is the state of a session whose end is in sight.
type closing struct {
	End
	graceful   bool
	patience   time.Duration // how long it may get no nearer, if longer than the timeout
	progressAt mono.Time     // when the close last got any nearer
	sendAt     mono.Time     // when the close frame is next sent
	until      mono.Time     // when lingering ends
}

// End returns how the session ended, or nil if it has not.
func (s *Session) End() *End {
	if s.state < lingering {
		return nil
	}
	return &s.ending.End
}

// Closing reports whether Close has been called, and has yet to finish.
func (s *Session) Closing() bool { return s.ending != nil && s.state < lingering }

// Gone reports whether the session needs no more datagrams or ticks.
func (s *Session) Gone() bool { return s.state == gone }

// Close ends the session once its reliable data, and then f, have arrived.
func (s *Session) Close(now mono.Time, f wire.Farewell) {
	if s.ending != nil {
		return
	}
	s.ending = &closing{End: End{Farewell: &f}, graceful: true, progressAt: now, sendAt: mono.Never}
	switch {
	case s.state == open:
		s.state, s.sending = finishing, true
	case s.channels.Empty(): // nothing to finish the handshake for
		s.end(now, s.ending.End, gone)
	}
}

// SetCloseTimeout lets a close under way wait that long for a peer that answers but takes nothing.
func (s *Session) SetCloseTimeout(d time.Duration) {
	if s.Closing() {
		s.ending.patience = d
	}
}

// Abort ends the session at once. The peer is still told why.
func (s *Session) Abort(now mono.Time, f wire.Farewell) { s.abort(now, End{Farewell: &f}) }

// Evict is Abort on the endpoint's behalf. If the game had begun to close the
// session, its reason stands. But the peer is not given it while data is
// missing, since it would mean that the peer has everything.
func (s *Session) Evict(now mono.Time, f wire.Farewell, err error) {
	end := End{Farewell: &f, Err: err}
	if s.ending != nil {
		if s.channels.Undelivered() {
			end.told = end.Farewell
		}
		end.Farewell = s.ending.Farewell
	}
	s.abort(now, end)
}

func (s *Session) abort(now mono.Time, end End) {
	switch {
	case s.state == connecting:
		s.end(now, end, gone)
	case s.state < lingering:
		s.end(now, end, lingering)
		s.ending.sendAt = now
	}
}

// Fail ends the session without a word to the peer.
func (s *Session) Fail(now mono.Time, err error) { s.end(now, End{Err: err}, gone) }

func (s *Session) violated(now mono.Time, err error) {
	s.Evict(now, wire.Farewell{Cause: wire.CauseViolation}, fmt.Errorf("%w: %w", ErrViolation, err))
}

// timeOut gives up. The peer is told, in case it is only our side that is deaf.
func (s *Session) timeOut(now mono.Time) {
	err := ErrTimeout
	if s.state == finishing && now.Sub(s.alive.heardAt) < s.alive.timeout {
		err = fmt.Errorf("%w: it is there, but takes no more messages", ErrTimeout)
	}
	if s.resets.count > 1 {
		err = ErrReset
	}
	s.Evict(now, wire.Farewell{Cause: wire.CauseTimeout}, err)
	s.ending.until = now
}

// part moves on from the data to the close frame.
func (s *Session) part(now mono.Time) {
	s.state, s.ending.sendAt, s.ending.progressAt = parting, now, now
	s.throttle.resumeAt = mono.Never
}

func (s *Session) closeArrived(now mono.Time) { s.end(now, s.ending.End, gone) }

func (s *Session) peerClosed(now mono.Time, f wire.Farewell) {
	if s.state == parting { // the two crossed; each side keeps its own reason
		s.end(now, s.ending.End, lingering)
	} else if s.state < lingering {
		s.end(now, End{Farewell: &f, Remote: true}, lingering)
	}
}

// end gives the game its last receipts and its Closed, unless it has had them.
func (s *Session) end(now mono.Time, end End, next state) {
	if s.state < lingering {
		end.Undelivered = s.ending != nil && s.ending.graceful && s.channels.Undelivered()
		s.ending = &closing{End: end, sendAt: mono.Never, until: now.Add(linger)}
		s.channels.Drop(now)
		s.channels.Inbox.Note(channel.Closed, now)
		s.detour = nil
	}
	s.state = max(s.state, next)
}

// sayFarewell returns the next packet of a session that sends no more data.
func (s *Session) sayFarewell(sc *Scratch, buf []byte) []byte {
	due := s.now >= s.ending.sendAt || s.state == parting && s.probe
	if !due && s.acker.Due() > s.now && s.proof == nil {
		return nil
	}
	d := s.begin(sc, buf, true)
	p := &sc.packet
	if s.proof != nil {
		p.Nonce(wire.FrameProof, *s.proof)
		s.proof = nil
	}
	if due {
		p.Close(cmp.Or(s.ending.told, s.ending.Farewell))
		p.Refs = append(p.Refs, recovery.Ref{Kind: wire.FrameClose})
		d.header.Ask, s.probe = wire.AskNow, false
		s.ending.sendAt = s.now.Add(min(max(s.ledger.RTT.Overdue(), minCloseGap), maxCloseGap))
	}
	return s.finish(sc, d)
}
