package lockstep

import (
	"encoding/binary"
	"time"
)

// A stalled player says whom it is waiting for, so that it is not blamed.
const (
	tellAfter  = 100 * time.Millisecond // a stall's start, or a change
	tellEvery  = 500 * time.Millisecond
	believeFor = 4 * tellEvery
)

// maxFrame is the most that the time between two Updates adds to a stall's
// length for DropAfter. A longer gap is our own pause, and no one else's fault.
const maxFrame = time.Second

// A Stall is a turn that is due and cannot run.
type Stall struct {
	// Turn is the first turn whose commands are not all in.
	Turn int

	// Players are those who are late. One who is only waiting for another is
	// not named. The slice is valid until the next call of Stall.
	Players []int

	// For is how long the stall had lasted at the last Update. It starts again
	// when a player is dropped.
	For time.Duration
}

// Stall reports whether the game is waiting, and for whom. The game can show a
// notice, and call Drop sooner than [Config.DropAfter].
func (s *Session) Stall() (Stall, bool) {
	if s.err != nil || !s.timer.stalled || s.awaited() == 0 {
		return Stall{}, false
	}
	s.late = s.late[:0]
	for i := range s.culprits().each {
		s.late = append(s.late, i)
	}
	return Stall{Turn: s.confirmed, Players: s.late, For: s.now.Sub(s.timer.since)}, true
}

// awaited returns those from whom we need a message before the first
// unconfirmed turn is complete.
func (s *Session) awaited() (late set) {
	missing := s.missing(s.confirmed)
	if missing&s.roll.gone != 0 {
		late = s.unreported()
	}
	return late | missing&s.others()
}

// culprits follows each chain of waiting players to its end.
func (s *Session) culprits() set {
	var found, seen set
	for todo := s.awaited(); todo != 0; todo &^= seen {
		seen |= todo
		for i := range todo.each {
			p := &s.players[i]
			// Waiting excuses a late turn, but not a late report.
			excused := s.now.Sub(p.awaitsAt) < believeFor && p.reported == s.roll.gone
			if theirs := p.awaits & s.others(); excused && theirs != 0 {
				todo |= theirs
			} else {
				found |= only(i)
			}
		}
	}
	if found == 0 { // they blame each other
		return seen
	}
	return found
}

// wait notes that the turn which is due cannot run.
func (s *Session) wait() {
	t := &s.timer
	if !t.stalled {
		t.stalled, t.told, t.toldAt = true, 0, s.now
		t.restartStall(s.now)
	}
	t.waited += min(max(s.now.Sub(t.waitedAt), 0), maxFrame)
	t.waitedAt = s.now
	if s.cfg.DropAfter > 0 && t.waited >= s.cfg.DropAfter {
		for i := range s.culprits().each {
			s.exclude(i, "it held up the match for DropAfter")
		}
	}
	late, quiet := s.awaited(), s.now.Sub(t.toldAt).Abs()
	if quiet >= tellEvery || quiet >= tellAfter && late != t.told {
		t.told, t.toldAt = late, s.now
		s.broadcast(binary.AppendUvarint(s.begin(kindWaiting), uint64(late)))
	}
}
