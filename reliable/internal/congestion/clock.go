package congestion

import "time"

const (
	// minSlack is the lateness that any timer may have (RFC 9002, section 6.1.2),
	// and as much again for the scheduler.
	minSlack = 2 * time.Millisecond

	// maxClockStep covers the coarsest clock in use, which is Windows' at 15.6 ms.
	// A timer that is later than this was stalled, and a stall earns no burst.
	maxClockStep = 20 * time.Millisecond

	// A later timer moves the estimate by one part in latenessRise, so that one
	// hiccup counts for half. A prompter one moves it by one in latenessDecay,
	// so that it stays near the top of what a stepping clock shows.
	latenessRise  = 2
	latenessDecay = 32
)

// A clockEstimator learns how coarse the sender's clock is from how late its
// timers fire. A timer looks late whether it or the reading moves in steps.
type clockEstimator struct {
	lateness time.Duration
}

func (e *clockEstimator) add(late time.Duration) {
	switch {
	case late > maxClockStep:
	case late > e.lateness:
		e.lateness += (late - e.lateness) / latenessRise
	default:
		e.lateness -= (e.lateness - late) / latenessDecay
	}
}

// step returns the clock's step, or 0 if its timers are as prompt as any.
func (e *clockEstimator) step() time.Duration {
	if e.lateness <= minSlack {
		return 0
	}
	return e.lateness
}

// TimerFired notes how late a pacer's timer was, by the sender's own clock.
func (c *Controller) TimerFired(late time.Duration) { c.delay.clock.add(late) }

// Slack returns how much unused time a pacer should make up for. A sender that
// can act only once in each step of its clock must send a step's worth then.
func (c *Controller) Slack() time.Duration { return minSlack + c.delay.clock.step() }
