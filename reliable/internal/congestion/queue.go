package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	undershoot = 0.93 // the share of the path that a cut aims for

	// When the floor rises in spite of a cut, a rival is filling the queue.
	// This many cuts are then contested, and take the window no lower than maxYield.
	contestedCuts = 3
	maxYield      = 0.8
	floorSlack    = minTarget / 4

	// A floor that has been raised for dipAfter is tested by a dip (see drain),
	// and again after dipRounds round trips or twice that time.
	dipAfter  = time.Second
	dipRounds = 20

	// idleMargin is how much more queue it takes to slow a game that is not
	// pushing. It is seldom the cause, and would feel a needless cut as lag.
	idleMargin = 40 * time.Millisecond
)

// queueState is what the Controller remembers in order to answer delay.
type queueState struct {
	overSince  mono.Time // when the queue passed the target, or 0
	dipAt      mono.Time // when a raised floor is next tested
	dipping    bool
	dipFloor   time.Duration // what the last dip found
	refilledAt mono.Time     // when the queue will be as it was before that dip
	lastFloor  time.Duration // at the last cut
	contested  int           // cuts still to be treated so

	// A start sends in spurts, which queue before the path is full.
	passed     int           // bytes acknowledged since the queue was last short
	passedFrom mono.Time     // when that was
	idleNoise  time.Duration // the path's noise, before the spurts
}

// Measured takes in a packet's round trip.
func (c *Controller) Measured(now mono.Time, p Packet, rtt time.Duration) {
	q := &c.queue
	if p.Number < c.cutAt || p.SentAt < q.refilledAt {
		return
	}
	usable := c.delay.add(rtt, 2*float64(p.Size) > c.datagram, c.Rate().Time(p.Size))
	c.resize(c.window)
	if !c.starting || !p.Limited && float64(p.InFlight) <= minLiveWindow*c.datagram {
		q.idleNoise = c.delay.noise
	}
	if c.delay.queue() < c.delay.target()/2 {
		c.calm, q.passed, q.passedFrom = c.calm || usable, 0, p.SentAt.Add(rtt)
	}
	switch {
	case !usable:
	case q.dipping:
		c.endDip(now, rtt)
	case p.Limited && c.dipDue(now) || c.queued(now, p, rtt):
		c.drain(now, p, rtt)
	}
}

// dipDue reports whether the floor is high enough to hide a queue, and has been for a while.
func (c *Controller) dipDue(now mono.Time) bool {
	if c.delay.floor <= c.delay.base()+c.delay.target() {
		c.queue.dipAt = now.Add(dipAfter)
	}
	return now >= c.queue.dipAt
}

// queued reports whether there is a standing queue.
func (c *Controller) queued(now mono.Time, p Packet, rtt time.Duration) bool {
	q, target, raised := &c.queue, c.delay.target(), c.delay.floor-c.delay.base()
	// The noisier the path, the longer a rise must last.
	patience := min(rtt/8, minTarget) + 2*(target-minTarget)
	if q.contested > 0 { // beside a long queue, a short one hardly matters
		target = max(target, min(raised/2, maxTarget))
	}
	if !p.Limited {
		target, patience = target+idleMargin, patience+rtt
	}
	if c.delay.queue() <= target {
		q.overSince = 0
		return false
	}
	if q.overSince == 0 {
		q.overSince = now
	}
	return now.Sub(q.overSince) >= patience
}

// drain cuts the window to what the path holds without the queue.
//
// A raised floor may be a rival's queue, a longer route, or our own queue on a
// link that has slowed. So now and then the cut is a dip, for one round trip,
// to what would fit if it were ours.
func (c *Controller) drain(now mono.Time, p Packet, rtt time.Duration) {
	q, floor, dip := &c.queue, c.delay.floor, c.dipDue(now)
	switch {
	case floor <= c.delay.base()+minTarget:
		q.contested = 0
	case q.lastFloor > 0 && floor > q.lastFloor+floorSlack:
		q.contested = contestedCuts
	default:
		q.contested = max(q.contested-1, 0)
	}
	q.lastFloor, q.overSince = floor, 0
	c.delay.forget()
	if !c.busy(p) {
		// The queue is hardly ours, but a window that is not in use is no longer proven.
		c.cut(max(c.window/2, min(c.window, initialWindow*c.datagram)))
		return
	}
	// By Little's law, what was in flight crossed the bottleneck in one round
	// trip; without the rise, this much would have.
	used := c.used(p)
	c.fits = min(c.window, used*float64(floor)/float64(max(rtt, c.delay.current, minRTT)))
	if span := p.SentAt.Add(rtt).Sub(q.passedFrom); c.starting && span > 0 {
		// While a spurt is queued, acks come at the bottleneck's own rate.
		c.fits = max(c.fits, min(2*c.window, float64(q.passed)*float64(floor)/float64(span)))
		c.delay.noise = min(c.delay.noise, q.idleNoise)
	}
	c.starting, c.policer = false, policerState{}
	if q.contested > 0 {
		c.fits = max(c.fits, min(c.window, used)*maxYield)
	}
	switch {
	case dip:
		q.dipping = true
		c.cut(min(c.window, used) * float64(c.delay.base()) / float64(max(rtt, floor)) * undershoot)
	case q.contested > 0: // giving up more would only feed the rival
		c.cut(c.fits)
	default:
		c.cut(c.fits * undershoot)
	}
}

// endDip acts on the floor that a dip has revealed.
func (c *Controller) endDip(now mono.Time, rtt time.Duration) {
	q := &c.queue
	q.dipping, q.dipAt = false, now.Add(max(2*dipAfter, dipRounds*rtt))
	switch {
	case c.delay.floor <= c.delay.base()+c.delay.target(): // the queue was ours
		c.fits, q.contested = c.window/undershoot, 0
		return
	case (c.delay.floor-q.dipFloor).Abs() <= floorSlack && (c.delay.floor-q.lastFloor).Abs() <= minTarget:
		c.delay.rebase() // no queue stands so still: the route has changed
		q.contested = 0
	}
	q.dipFloor, q.refilledAt = c.delay.floor, now.Add(rtt)
	c.delay.forget()
	c.cut(c.fits)
}
