package referee

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

// The built-in signals, as Case.Evidence names them.
const (
	SignalInputRate = "input rate"
	SignalSpeed     = "speed"
	SignalRewind    = "rewind"
)

const (
	// clockTolerance is how much faster than ours an honest client may tick, as
	// it does to get further ahead of the server.
	clockTolerance = 1.05

	// reportEvery keeps one moment's trouble from counting many times.
	reportEvery = time.Second
)

// Limits say what an honest client can do.
type Limits struct {
	// Period is the length of the client's tick, in which it makes at most one
	// input. It is required.
	Period time.Duration

	// MaxSpeed is the fastest that a player can move, by any means, in the
	// units of its positions a second. [Watch.Move] allows 5% more, which covers
	// positions rounded to a quarter of a tick's travel. Zero means no limit.
	MaxSpeed float64

	// Stall is the longest that the network may hold an honest player's inputs
	// and then deliver them at once. Keep it above the connection's timeout.
	// Zero means 15 seconds.
	Stall time.Duration
}

// A Watch checks one player's inputs in one room, and reports the built-in
// signals. Each check says whether the game should believe the input.
//
// None judges by the gaps between arrivals, which are the network's. They hold a
// client to its own ticks, and its ticks to our clock over the long run.
//
// One goroutine uses a Watch. It needs no closing, and allocates only to report.
type Watch struct {
	referee *Referee
	user    string
	limits  Limits

	inputs, ticks allowance
	motion        motion
	view          struct {
		known bool
		tick  uint64
		time  time.Duration
	}
	reported struct{ rate, speed, rewind time.Time }
}

// Watch returns a watch on a user who has just joined a room.
func (r *Referee) Watch(user string, limits Limits) (*Watch, error) {
	switch err := checkUser(user); {
	case err != nil:
		return nil, err
	case limits.Period <= 0:
		return nil, fmt.Errorf("referee: bad Limits: its Period is %v, and must be positive", limits.Period)
	case limits.Stall < 0:
		return nil, fmt.Errorf("referee: bad Limits: its Stall is negative: %v", limits.Stall)
	case !(limits.MaxSpeed >= 0) || math.IsInf(limits.MaxSpeed, 0):
		return nil, fmt.Errorf("referee: bad Limits: its MaxSpeed is %v, not finite and at least 0", limits.MaxSpeed)
	}
	limits.Stall = cmp.Or(limits.Stall, 15*time.Second)
	return &Watch{referee: r, user: user, limits: limits}, nil
}

// Input counts one input, which arrived at the given time: an Event's At. Do not
// count the copies of an input that the client repeats against loss.
//
// It reports SignalInputRate and returns false if the client has made more
// inputs than it has had ticks, by more than a stall could explain.
func (w *Watch) Input(at time.Time) bool {
	return w.inputs.spend(at, 1, &w.limits) || w.report(at, SignalInputRate, &w.reported.rate)
}

// Rewind checks the moment that a client claims to have been looking at, in its
// input of the given tick. That view and the server's present are both game time,
// from any origin. Call it for every input that has a view, and not only for
// shots, since a cheat shows in how a shot's view differs from those around it.
//
// It reports SignalRewind and returns false for a view of the future, one from
// before the view of an earlier tick, or one older than a stall. A view that is
// merely too old to honour is lag, and is for the game's own limit on rewinding.
func (w *Watch) Rewind(at time.Time, tick uint64, view, present time.Duration) bool {
	slack := 2 * w.limits.Period // for rounding to ticks, at both ends
	possible := view <= present+slack && view >= present-w.limits.Stall
	if last := &w.view; possible && last.known && tick < last.tick {
		possible = view <= last.time+slack // it was overtaken on the way
	} else if possible {
		possible = !last.known || view >= last.time-slack
		last.known, last.tick, last.time = true, tick, view // so that a clock set back counts once
	}
	return possible || w.report(at, SignalRewind, &w.reported.rewind)
}

// report adds evidence, unless it has just done so. It returns false, the verdict.
func (w *Watch) report(at time.Time, signal string, last *time.Time) bool {
	if last.IsZero() || at.Sub(*last) >= reportEvery {
		*last = at
		_ = w.referee.Report(at, w.user, signal, 1) // fails only with a backlog, and Sync's errors tell of that
	}
	return false
}

// An allowance is the time that a client has yet to account for. It grows with
// our clock, and holds at most a stall's worth. The zero value is full, since
// the first input may itself have been held up.
type allowance struct {
	used float64 // seconds
	at   time.Time
}

// spend reports whether the client can have had that many more ticks.
func (a *allowance) spend(at time.Time, ticks uint64, limits *Limits) bool {
	if at.After(a.at) {
		if !a.at.IsZero() {
			a.used -= at.Sub(a.at).Seconds() * clockTolerance
		}
		a.at = at
	}
	// The cap comes last, so that a long silence pays for the ticks that passed in it.
	used := a.used + float64(ticks)*limits.Period.Seconds()
	ok := used <= limits.Stall.Seconds()
	if ok {
		a.used = used
	}
	a.used = max(a.used, 0)
	return ok
}
