// Package congestion decides how much a connection may have in flight, and how
// fast it may send it. docs/congestion.md gives the design and its results.
//
// The window grows until the round trip rises. It is then cut by this flow's
// part of that rise, and by a little more, so that the queue empties. Equal
// growth and proportional cuts bring flows to equal shares.
//
// The rise is measured from the lowest round trip since the last cut, not from
// the lowest ever. So a queue that cutting does not shift, because a loss-based
// flow keeps it full or the route has changed, is not yielded to twice.
package congestion

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// Windows, in datagrams.
const (
	initialWindow = 16
	minWindow     = 1
	minLiveWindow = 4 // for what is not bulk data
	maxWindow     = 4096
)

const minRTT = 50 * time.Microsecond

// A Packet is what the controller needs to know of one that was sent.
type Packet struct {
	Number   uint64
	SentAt   mono.Time
	Size     int
	InFlight int  // once it had left
	Limited  bool // the path, not the game, set the pace
}

// A Controller holds a connection's congestion window.
type Controller struct {
	datagram float64
	window   float64
	perByte  float64 // the rate that each byte of window allows
	next     uint64  // the number of the next packet
	peak     int     // the most in flight, this round and the last
	lastPeak int

	step     float64 // growth in a round trip
	starting bool    // doubling each round trip, until the first sign of congestion
	fits     float64 // the window that the path last seemed to hold
	cutAt    uint64  // packets before this one predate the last cut
	roundEnd uint64
	calm     bool // whether this round has seen the queue empty

	silent bool // the peer has not been heard since packets were abandoned

	delay   delayGauge
	queue   queueState
	loss    lossJudge
	policer policerState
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

// Rate returns the pace to send at.
func (c *Controller) Rate() Rate { return max(1, Rate(c.window*c.perByte)) }

// LiveWindow is Window for what is not bulk data. Bulk data is not counted
// against it, which is how it gets only what is left.
func (c *Controller) LiveWindow() int {
	if c.silent { // perhaps only the way back is cut, so the game's state keeps going
		return int(initialWindow * c.datagram)
	}
	return int(max(c.window, minLiveWindow*c.datagram))
}

// LiveRate is Rate for what is not bulk data.
func (c *Controller) LiveRate() Rate { return max(1, Rate(float64(c.LiveWindow())*c.perByte)) }

// Sent notes a packet that has left.
func (c *Controller) Sent(number uint64, inFlight int) {
	c.next, c.peak = number+1, max(c.peak, inFlight)
}

// busy reports whether the window mattered when p left.
func (c *Controller) busy(p Packet) bool { return p.Limited || 2*float64(p.InFlight) > c.window }

// used returns how much of the window was in use when p left.
func (c *Controller) used(p Packet) float64 { return max(float64(p.InFlight), c.window/2) }

// Acked notes a packet that arrived.
func (c *Controller) Acked(p Packet) {
	c.silent = false
	c.queue.passed += p.Size
	c.judge(p, false)
	if p.Number >= c.roundEnd {
		c.nextRound()
	}
	// A window stops growing at twice what has really been in flight (RFC 7661).
	proven := c.window < 2*float64(max(c.peak, c.lastPeak))
	if c.busy(p) && proven && p.Number >= c.cutAt && !c.loss.testing() && !c.queue.dipping {
		step := c.step
		if c.starting {
			step = c.window
		}
		c.resize(c.window + step*float64(p.Size)/max(c.window, c.datagram))
	}
}

// nextRound sets the growth for the coming round trip.
func (c *Controller) nextRound() {
	// By this window, a path no wider than before would have shown a queue.
	outgrown := c.window > c.fits*(1+float64(c.delay.target())/float64(max(c.delay.floor, minRTT)))
	switch datagrams := c.window / c.datagram; {
	case c.policer.wary(datagrams) && c.window < 2*c.fits:
		// Loss takes a whole batch to show, and a batch takes a small window many rounds.
		c.step = max(min(c.gentleStep(), c.window/32, c.window*datagrams/256), (c.fits-c.window)/2)
	case c.calm && outgrown:
		c.step = min(2*max(c.step, c.gentleStep()), c.window/2)
	default:
		// Where noise hides a few datagrams of queue, so small a step shows nothing.
		blur := c.window * float64(c.delay.target()-minTarget) / float64(c.delay.pace()) / 4
		c.step = max(c.gentleStep(), blur, (c.fits-c.window)/2)
	}
	c.roundEnd, c.calm = c.next, false
	c.lastPeak, c.peak = c.peak, 0
	c.delay.age()
}

// gentleStep is a few milliseconds' worth of a slow link, and a few datagrams
// on a fast one. It grows more slowly than the rate, so shares converge.
// Against a rival it is up to four times Reno's, since we also cut more often.
func (c *Controller) gentleStep() float64 {
	least := 0.25
	if c.queue.contested > 0 {
		least = min(4, c.window/c.datagram/8)
	}
	perMillisecond := float64(c.Rate()) / 1000 / c.datagram
	return c.datagram * min(max(math.Sqrt(perMillisecond), least), 4)
}

// Abandoned notes a packet that was given up on because the peer fell silent.
// Whatever the path is like when it comes back, it is measured anew.
func (c *Controller) Abandoned(p Packet) {
	if p.Number < c.cutAt && c.silent {
		return
	}
	c.starting, c.silent, c.queue, c.loss.suspect = true, true, queueState{}, 0
	c.cut(min(c.window, minLiveWindow*c.datagram))
	c.delay.forget()
	c.loss.restart(c.next)
}

func (c *Controller) cut(window float64) {
	c.cutAt, c.roundEnd, c.calm = c.next, c.next, false
	c.resize(window)
}

func (c *Controller) resize(window float64) {
	c.window = min(max(window, minWindow*c.datagram), maxWindow*c.datagram)
	// A little faster than the window allows, so that the window is what limits.
	gain := 1.15
	if c.starting {
		gain = 2
	}
	c.perByte = gain * float64(time.Second) / float64(c.delay.pace())
}
