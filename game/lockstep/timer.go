package lockstep

import "time"

// maxCatchUp is how much lost time is made up by running turns back to back.
const maxCatchUp = 250 * time.Millisecond

// A timer says when the next turn is due. It keeps a steady beat across uneven
// frames, but time spent in a stall is not made up: that moves the beat later,
// to where the slowest link can keep up with it.
type timer struct {
	// grace is how much of a stall is made up all the same. It is a turn if
	// commands have no time to travel, since every turn then starts with a stall.
	grace time.Duration

	started  bool
	due      time.Time
	stalled  bool
	since    time.Time     // when the stall began
	waited   time.Duration // since then, without our own pauses
	waitedAt time.Time     // when that was last added to
	told     set           // whom we last said that we are waiting for
	toldAt   time.Time
}

func (t *timer) update(now time.Time, length time.Duration) {
	if !t.started {
		t.started, t.due = true, now
	}
	if oldest := now.Add(-maxCatchUp); t.due.Before(oldest) {
		t.due = oldest
	} else if t.due.Sub(now) > 2*length { // the caller's clock has stepped back
		t.due = now.Add(length)
	}
}

func (t *timer) restartStall(now time.Time) {
	t.since, t.waited, t.waitedAt = now, 0, now
}

func (t *timer) advance(now time.Time, length time.Duration) {
	if t.stalled && now.Sub(t.due) > t.grace {
		t.due = now
	}
	t.stalled, t.due = false, t.due.Add(length)
}

// Fraction returns how much of the current turn had passed at the last Update,
// from 0 to 1, for drawing between one turn's state and the next.
func (s *Session) Fraction() float64 {
	return min(max(1-float64(s.timer.due.Sub(s.now))/float64(s.cfg.TurnLength), 0), 1)
}

// lead is how many more turns we have sent than we have of the slowest player.
func (s *Session) lead() int {
	lead := 0
	for i := range s.others().each {
		lead = max(lead, s.self.have-s.players[i].have)
	}
	return lead
}

// turnLength stretches the turn while our clock is ahead of another player's.
// With rollback nothing else would hold us back, and we would do all the guessing.
// Latency adds to both sides' leads alike, so their difference shows the clocks'.
func (s *Session) turnLength() time.Duration {
	const noise = 2 // each lead is rounded to a turn
	for i := range s.others().each {
		if p := &s.players[i]; s.restorer != nil && s.self.have-p.have > p.lead+noise {
			return s.cfg.TurnLength + s.cfg.TurnLength/8
		}
	}
	return s.cfg.TurnLength
}
