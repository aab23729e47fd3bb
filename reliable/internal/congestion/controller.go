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

const (
	undershoot = 0.9 // the share of the path that a cut aims for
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

	queuedAt  mono.Time     // since when the queue has been above the target, or 0
	lastFloor time.Duration // at the last cut
	contested bool          // the floor rose in spite of that cut

	untested struct { // the state before the loss that is being tested
		window, fits float64
		starting     bool
	}

	delay delayGauge
	loss  lossJudge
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
func (c *Controller) LiveWindow() int { return int(max(c.window, minLiveWindow*c.datagram)) }

// LiveRate is Rate for what is not bulk data.
func (c *Controller) LiveRate() Rate { return max(1, Rate(float64(c.LiveWindow())*c.perByte)) }

// Sent notes a packet that has left.
func (c *Controller) Sent(number uint64, inFlight int) {
	c.next, c.peak = number+1, max(c.peak, inFlight)
}

// Measured takes in a packet's round trip.
func (c *Controller) Measured(now mono.Time, p Packet, rtt time.Duration) {
	if p.Number < c.cutAt {
		return
	}
	enough := c.delay.add(rtt, p.Size)
	c.resize(c.window)
	queue, target := c.delay.queue(), c.delay.target()
	c.calm = c.calm || queue < target/2
	switch {
	case !enough || queue <= target:
		c.queuedAt = 0
	case c.queuedAt == 0:
		c.queuedAt = now
	case now.Sub(c.queuedAt) >= min(rtt/8, target):
		c.drain(p, max(rtt, c.delay.current))
	}
}

// drain answers a standing queue.
func (c *Controller) drain(p Packet, rtt time.Duration) {
	floor := c.delay.floor
	c.contested = c.lastFloor > 0 && floor > c.lastFloor+queueTarget/4
	c.lastFloor = floor
	c.delay.forget()
	if !p.Limited {
		// The queue is hardly ours, but a window that is not in use is no longer proven.
		c.cut(max(c.window/2, min(c.window, initialWindow*c.datagram)))
		return
	}
	// By Little's law, what was in flight crossed the bottleneck in one round
	// trip; without the rise, this much would have.
	c.fits, c.starting = min(c.window, c.used(p)*float64(floor)/float64(rtt)), false
	if c.contested { // giving up more would only feed the rival
		c.cut(c.fits)
	} else {
		c.cut(c.fits * undershoot)
	}
}

// used returns how much of the window was in use when p left.
func (c *Controller) used(p Packet) float64 { return max(float64(p.InFlight), c.window/2) }

// Acked notes a packet that arrived.
func (c *Controller) Acked(p Packet) {
	c.judge(p, false)
	if p.Number >= c.roundEnd {
		c.nextRound()
	}
	// A window stops growing at twice what has really been in flight (RFC 7661).
	proven := c.window < 2*float64(max(c.peak, c.lastPeak))
	if p.Limited && proven && p.Number >= c.cutAt && !c.loss.testing() {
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
	if c.calm && outgrown {
		c.step = min(2*max(c.step, c.gentleStep()), c.window/2)
	} else {
		c.step = max(c.gentleStep(), (c.fits-c.window)/2)
	}
	c.roundEnd, c.calm = c.next, false
	c.lastPeak, c.peak = c.peak, 0
}

// gentleStep is a few milliseconds' worth of a slow link, and a few datagrams
// on a fast one. It grows more slowly than the rate, so shares converge.
// Against a rival it is at least Reno's.
func (c *Controller) gentleStep() float64 {
	least := 0.25
	if c.contested {
		least = 1
	}
	perMillisecond := float64(c.Rate()) / 1000 / c.datagram
	return c.datagram * min(max(math.Sqrt(perMillisecond), least), 4)
}

// Lost notes a packet that later ones overtook.
func (c *Controller) Lost(p Packet) { c.judge(p, true) }

func (c *Controller) judge(p Packet, lost bool) {
	switch verdict, before := c.loss.add(p, lost, c.next), &c.untested; {
	case verdict.rose:
		before.window, before.fits, before.starting = min(c.window, c.used(p)), c.fits, c.starting
		c.fits, c.starting = before.window*(1-verdict.share), false
		c.cut(c.fits * undershoot)
		c.loss.restart(c.next)
	case !verdict.tested || c.cutAt != c.loss.from: // a queue has called for a cut since
	case verdict.share == 0:
		c.fits, c.starting = before.fits, before.starting
		c.resize(before.window)
	default:
		c.fits = before.window * (1 - verdict.share)
	}
}

// Abandoned notes a packet that was given up on because the peer fell silent.
// Whatever the path is like when it comes back, it is measured anew.
func (c *Controller) Abandoned(p Packet) {
	if p.Number < c.cutAt && c.starting {
		return
	}
	c.starting, c.lastFloor, c.loss.suspect = true, 0, 0
	c.cut(min(c.window, minLiveWindow*c.datagram))
	c.delay.forget()
	c.loss.restart(c.next)
}

func (c *Controller) cut(window float64) {
	c.cutAt, c.roundEnd, c.queuedAt, c.calm = c.next, c.next, 0, false
	c.resize(window)
}

func (c *Controller) resize(window float64) {
	c.window = min(max(window, minWindow*c.datagram), maxWindow*c.datagram)
	// A little faster than the window allows, so that the window is what limits.
	gain := 1.15
	if c.starting {
		gain = 2
	}
	c.perByte = gain * float64(time.Second) / float64(max(c.delay.current, minRTT))
}
