// Package congestion decides how much a connection may have in flight, and how
// fast it may send it.
//
// The window grows until a queue forms, and is then cut to a little less than
// the path holds without one. So the queue stays short and empties in every
// cycle, which lets each flow see the true base delay and makes flows converge
// on equal shares. Two things need more than that: loss without delay (see
// lossJudge), and a rival that fills the queue whatever we do (see rivalry).
package congestion

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// Windows, in datagrams.
const (
	initialWindow = 16
	minWindow     = 2
	minLiveWindow = 4 // for what is not bulk data
	maxWindow     = 4096
)

const (
	undershoot = 0.9 // the share of the path that a cut aims for
	minStreak  = 3   // delayed samples in a row that make a queue
	minRTT     = 50 * time.Microsecond
)

// A Packet is what the controller needs to know of one that was sent.
type Packet struct {
	Number   uint64
	Size     int
	InFlight int  // once it had left
	Limited  bool // the path, not the game, set the pace
}

// A Controller holds a connection's congestion window.
type Controller struct {
	datagram float64
	window   float64
	rate     Rate
	next     uint64 // the number of the next packet
	peak     int    // the most in flight, this round and the last
	lastPeak int

	step     float64 // growth in a round trip
	starting bool    // doubling each round trip, until the first sign of congestion
	ceiling  float64 // the window that last proved too large
	cutAt    uint64  // packets before this one predate the last cut
	roundEnd uint64
	calm     bool // whether this round has seen the queue empty

	streak   int // samples in a row above the target
	streakAt mono.Time
	undo     struct {
		window, ceiling float64
		starting        bool
	}

	delay delayGauge
	loss  lossJudge
	rival rivalry
}

// Init starts afresh, on a new path whose first packet is numbered next.
func (c *Controller) Init(datagram int, rttGuess time.Duration, next uint64) {
	*c = Controller{datagram: float64(datagram), next: next, cutAt: next, starting: true}
	c.delay.guess(rttGuess)
	c.loss.restart(next)
	c.resize(initialWindow * c.datagram)
}

// Window returns the bytes that may be in flight.
func (c *Controller) Window() int { return int(c.window) }

// LiveWindow returns the bytes other than bulk data that may be in flight.
// Bulk data is not counted against it, which is how it gets only what is left.
func (c *Controller) LiveWindow() int { return int(max(c.window, minLiveWindow*c.datagram)) }

// Rate returns the pace to send at.
func (c *Controller) Rate() Rate { return c.rate }

// Sent notes a packet that has left.
func (c *Controller) Sent(number uint64, inFlight int) {
	c.next, c.peak = number+1, max(c.peak, inFlight)
}

// Measured takes in a packet's round trip.
func (c *Controller) Measured(now mono.Time, p Packet, rtt time.Duration) {
	c.delay.add(now, rtt, p.Size)
	c.resize(c.window)
	if p.Number < c.cutAt {
		return
	}
	// The packet's own time on a slow link is not a queue.
	own := time.Duration(float64(rtt) * float64(p.Size) / max(c.window, float64(p.InFlight)))
	queue, target := rtt-own-c.delay.base(), c.delay.target()
	if queue < target/2 {
		c.calm, c.rival.strikes = true, 0
	}
	if c.rival.active {
		c.compete(now, queue, target)
		target = rivalCeiling
	}
	if queue <= target {
		c.streak = 0
		return
	}
	if c.streak++; c.streak == 1 {
		c.streakAt = now
	}
	if c.streak >= minStreak && now.Sub(c.streakAt) >= min(rtt/4, 2*target) {
		c.drain(now, p, rtt)
	}
}

// drain answers a standing queue.
func (c *Controller) drain(now mono.Time, p Packet, rtt time.Duration) {
	if !p.Limited {
		// The queue is hardly ours, but a window that is not in use is no longer proven.
		c.cut(max(c.window/2, min(c.window, initialWindow*c.datagram)))
		return
	}
	// By Little's law, what was in flight crossed the bottleneck in one round
	// trip; in the base round trip, this much would.
	inFlight := max(float64(p.InFlight), c.window/2)
	fits := inFlight * float64(c.delay.base()) / float64(rtt)
	if c.provoked(now, inFlight, fits) {
		return
	}
	c.ceiling, c.starting = inFlight, false
	c.cut(min(c.window, fits) * undershoot)
}

// Acked notes a packet that arrived.
func (c *Controller) Acked(p Packet) {
	c.judge(p, false)
	if p.Number >= c.roundEnd {
		c.nextRound()
	}
	// A window stops growing at twice what has really been in flight (RFC 7661).
	proven := c.window < 2*float64(max(c.peak, c.lastPeak))
	if p.Limited && proven && p.Number >= c.cutAt && !c.loss.testing() && !c.rival.pausing() {
		step := c.step
		if c.starting {
			step = c.window
		}
		c.resize(c.window + step*float64(p.Size)/c.window)
	}
}

// nextRound sets the growth for the coming round trip.
func (c *Controller) nextRound() {
	switch {
	case c.rival.active:
		c.step = c.rivalStep()
	case c.calm && c.window > c.ceiling:
		c.step = min(2*max(c.step, c.gentleStep()), c.window/2) // the path has widened
	default:
		c.step = c.gentleStep()
	}
	c.roundEnd, c.calm = c.next, false
	c.lastPeak, c.peak = c.peak, 0
}

// gentleStep is a few milliseconds' worth of a slow link, and a few datagrams
// on a fast one. It grows more slowly than the rate, so shares converge.
func (c *Controller) gentleStep() float64 {
	perMillisecond := float64(c.rate) / 1000 / c.datagram
	return c.datagram * min(max(math.Sqrt(perMillisecond), 0.25), 4)
}

// Lost notes a packet that later ones overtook.
func (c *Controller) Lost(p Packet) {
	if c.rival.active {
		c.yield(p)
	}
	c.judge(p, true)
}

func (c *Controller) judge(p Packet, lost bool) {
	testing := c.loss.testing()
	switch verdict, share := c.loss.add(p, lost, c.next); verdict {
	case lossRose:
		if !testing {
			c.undo.window, c.undo.ceiling, c.undo.starting = c.window, c.ceiling, c.starting
		}
		used := min(c.window, float64(max(p.InFlight, int(c.window/2))))
		c.ceiling, c.starting = used, false
		c.cut(used * (1 - share) * undershoot)
		c.loss.restart(c.next)
	case lossRandom:
		if c.cutAt == c.loss.from { // no queue has called for a cut since
			c.ceiling, c.starting = c.undo.ceiling, c.undo.starting
			c.resize(c.undo.window)
		}
	}
}

// Abandoned notes a packet that was given up on because the peer fell silent.
// Whatever the path is like when it comes back, it is measured anew.
func (c *Controller) Abandoned(p Packet) {
	if p.Number < c.cutAt && c.starting {
		return
	}
	c.starting, c.rival, c.loss.suspect = true, rivalry{}, 0
	c.cut(min(c.window, minLiveWindow*c.datagram))
	c.loss.restart(c.next)
}

func (c *Controller) cut(window float64) {
	c.cutAt, c.roundEnd, c.streak, c.calm = c.next, c.next, 0, false
	c.resize(window)
	c.step = c.gentleStep()
}

func (c *Controller) resize(window float64) {
	c.window = min(max(window, minWindow*c.datagram), maxWindow*c.datagram)
	// A little faster than the window allows, so that the window is what limits.
	gain := 1.15
	if c.starting {
		gain = 2
	}
	c.rate = max(1, Rate(gain*c.window*float64(time.Second)/float64(max(c.delay.current(), minRTT))))
}
