package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	rivalStrikes = 3                      // cuts in a row that failed to empty the queue
	rivalBackoff = 0.7                    // CUBIC's (RFC 9438, section 4.6)
	rivalCeiling = 250 * time.Millisecond // no share is worth a longer queue
	pauseEvery   = 4 * time.Second
)

// A rivalry is the state of sharing a bottleneck with a flow that backs off
// only on loss, as TCP does. Yielding to its queue would starve us and shorten
// nothing, so we play by its rules, and pause now and then to see if it has gone.
type rivalry struct {
	active  bool
	strikes int
	before  float64 // the window before the first strike
	lost    bool    // whether the queue has overflowed yet

	queue, deepest time.Duration

	pauseAt mono.Time
	resume  float64 // during a pause, the window to return to
	samples int     // taken during the pause
}

func (r *rivalry) pausing() bool { return r.resume > 0 }

// provoked counts a queue that calls for a cut, and reports whether cuts have
// proved useless. fits is what our share of the path holds without a queue.
func (c *Controller) provoked(now mono.Time, inFlight, fits float64) bool {
	r := &c.rival
	if r.active || fits < minWindow*c.datagram {
		*r = rivalry{} // on a link this slow, our least window is itself a queue
		return false
	}
	if r.strikes == 0 {
		r.before = inFlight
	}
	if r.strikes++; r.strikes <= rivalStrikes {
		return false
	}
	*r = rivalry{active: true, before: r.before, pauseAt: now.Add(pauseEvery)}
	c.cut(max(c.window, r.before))
	return true
}

// compete takes in a sample of the queue, and runs the pauses.
func (c *Controller) compete(now mono.Time, queue, target time.Duration) {
	r := &c.rival
	r.queue, r.deepest = queue, max(r.deepest, queue)
	switch {
	case !r.pausing():
		if now >= r.pauseAt {
			r.resume, r.samples = c.window, 0
			c.cut(c.window * float64(c.delay.base()) / float64(c.delay.base()+max(queue, 0)+1) * undershoot)
		}
	case queue < target/2: // the queue was all ours
		c.ceiling, *r = c.window, rivalry{}
	default:
		if r.samples++; r.samples >= 2*minStreak {
			c.cut(r.resume)
			r.resume, r.pauseAt, r.deepest = 0, now.Add(pauseEvery), r.deepest*3/4
		}
	}
}

// rivalStep is Reno's growth, doubled at first to win back the ground given up.
func (c *Controller) rivalStep() float64 {
	if c.rival.lost {
		return c.datagram
	}
	return 2 * c.datagram
}

// yield backs off for a loss, if the queue was full enough to have caused it.
func (c *Controller) yield(p Packet) {
	r := &c.rival
	if p.Number >= c.cutAt && !r.pausing() && r.queue >= r.deepest*3/4 {
		r.lost = true
		c.cut(c.window * rivalBackoff)
	}
}
