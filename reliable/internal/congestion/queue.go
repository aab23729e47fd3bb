package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// drainGain is the share of the path that a cut aims for. The rest lets the
	// queue empty, so that the floor is seen again.
	drainGain = 0.93

	// When the floor rises in spite of a cut, a loss-based flow is filling the
	// queue. It is taken to be there for competingCuts more, since its own cuts
	// lower the floor for a while.
	competingCuts = 3

	// competingGain is the least of the window that a cut beside such a flow keeps.
	// Reno keeps half, but cuts far less often.
	competingGain = 0.8

	// floorTolerance is how far two floors may differ and still be the same.
	floorTolerance = minThreshold / 4

	// A floor that has been raised for firstProbeAfter is probed (see drain).
	// A probe costs a round trip of sending, so the next waits for probeRounds,
	// and for minProbeInterval.
	firstProbeAfter  = time.Second
	probeRounds      = 20
	minProbeInterval = 2 * time.Second

	// A rise must last for this part of a round trip, so that one spurt is not
	// taken for a queue, and for noisePersistence times what noise has added to
	// the threshold.
	persistenceDivisor = 8
	noisePersistence   = 2

	// idleMargin is how much more queue it takes to slow a game that does not
	// fill its window. It is seldom the cause, and would feel a needless cut as lag.
	idleMargin = 40 * time.Millisecond
)

// queueState is what the Controller remembers in order to answer delay.
type queueState struct {
	overSince     mono.Time     // when the queue passed the threshold, or 0
	lastFloor     time.Duration // at the last cut
	competingLeft int8          // cuts still to be made as if beside a loss-based flow

	probingFloor bool
	probeAt      mono.Time     // when a raised floor is next probed
	probedFloor  time.Duration // what the last probe found
	refilledAt   mono.Time     // when the queue will be as it was before that probe

	// Slow start sends in spurts, which queue before the path is full.
	ackedBytes int           // since the queue was last short
	ackedSince mono.Time     // when that was
	idleNoise  time.Duration // the path's noise, before the spurts
}

// competing reports whether a loss-based flow seems to share the bottleneck.
func (q *queueState) competing() bool { return q.competingLeft > 0 }

// Measured takes in a packet's round trip. It returns how long the packet may
// have spent in a queue that other connections share, if that is known.
func (c *Controller) Measured(now mono.Time, p Packet, rtt time.Duration) (shared time.Duration, known bool) {
	if c.bursts.follows(p.Number) {
		c.bursts.train.measured(p, max(rtt-c.delay.lowest, 0)+c.delay.clock.step())
	}
	back, known := c.back.queue(now, rtt, rtt-c.delay.base())
	if !known {
		return 0, false
	}
	if back > 0 { // go on as if the way back were empty
		p.InFlight = int(float64(p.InFlight) * float64(rtt-back) / float64(rtt))
		rtt -= back
	}
	if p.Number >= c.cutAt && p.SentAt >= c.queue.refilledAt {
		c.answerDelay(now, p, rtt)
	}
	return c.delay.excess(rtt, c.large(p)), true
}

// large reports whether p is over half of a datagram. On a narrow path that is less.
func (c *Controller) large(p Packet) bool { return 2*p.Size > min(int(c.datagram), int(c.pathSize)) }

// answerDelay cuts the window if a round trip shows a queue.
func (c *Controller) answerDelay(now mono.Time, p Packet, rtt time.Duration) {
	q := &c.queue
	usable := c.delay.add(rtt, c.large(p), c.Rate().Time(p.Size))
	c.setWindow(c.window) // the pace follows the round trip
	idle := !p.Limited && float64(p.InFlight) <= minLiveWindow*c.datagram
	if !c.slowStart || idle {
		q.idleNoise = c.delay.noise
	}
	if c.delay.queue() < c.delay.threshold()/2 {
		c.sawNoQueue = c.sawNoQueue || usable
		q.ackedBytes = 0
		q.ackedSince = p.SentAt.Add(rtt)
	}
	switch {
	case !usable:
	case q.probingFloor:
		c.endFloorProbe(now, rtt)
	case p.Limited && c.floorProbeDue(now) || c.standingQueue(now, p, rtt):
		c.drain(now, p, rtt)
	}
}

// floorProbeDue reports whether the floor has been raised for a while.
func (c *Controller) floorProbeDue(now mono.Time) bool {
	if !c.delay.floorRaised() {
		c.queue.probeAt = now.Add(firstProbeAfter)
	}
	return now >= c.queue.probeAt
}

// standingQueue reports whether the round trip has risen far enough, for long enough.
func (c *Controller) standingQueue(now mono.Time, p Packet, rtt time.Duration) bool {
	q := &c.queue
	threshold := c.delay.threshold()
	persistence := min(rtt/persistenceDivisor, minThreshold)
	persistence += noisePersistence * (threshold - minThreshold)
	if q.competing() { // beside a long queue, a short one hardly matters
		theirQueue := c.delay.floor - c.delay.base()
		threshold = max(threshold, min(theirQueue/2, maxThreshold))
	}
	if !p.Limited {
		threshold += idleMargin
		persistence += rtt
	}
	if c.delay.queue() <= threshold {
		q.overSince = 0
		return false
	}
	if q.overSince == 0 {
		q.overSince = now
	}
	return now.Sub(q.overSince) >= persistence
}

// drain cuts the window to what the path holds without the queue.
//
// A raised floor may be another flow's queue, a longer route, or our own queue
// on a link that has slowed. So now and then the cut is a probe, for one round
// trip, with what would fit if it were ours.
func (c *Controller) drain(now mono.Time, p Packet, rtt time.Duration) {
	q := &c.queue
	probe := c.floorProbeDue(now)
	c.detectCompetition()
	q.overSince = 0
	c.delay.resetFloor()
	if !c.windowInUse(p) {
		// The queue is hardly ours, but a window that is not in use is no longer
		// validated (RFC 7661, section 4.4.3).
		least := min(c.window, initialWindow*c.datagram)
		c.cut(max(c.window/2, least))
		return
	}
	c.capacity = c.estimateCapacity(p, rtt)
	if c.slowStart && p.SentAt.Add(rtt) > q.ackedSince { // spurts have queued, and their falls were no noise
		c.delay.noise = min(c.delay.noise, q.idleNoise)
	}
	c.slowStart = false
	if c.policer != nil {
		*c.policer = policerState{}
	}
	used := min(c.window, c.usedWindow(p))
	if q.competing() {
		c.capacity = max(c.capacity, used*competingGain)
	}
	switch {
	case probe:
		q.probingFloor = true
		withoutQueue := used * float64(c.delay.base()) / float64(max(rtt, c.delay.floor))
		c.cut(withoutQueue * drainGain)
	case q.competing(): // giving up more would only feed the other flow
		c.cut(c.capacity)
	default:
		c.cut(c.capacity * drainGain)
	}
}

// detectCompetition compares the floor with that at the last cut.
func (c *Controller) detectCompetition() {
	q := &c.queue
	floor := c.delay.floor
	switch {
	case floor <= c.delay.base()+minThreshold:
		q.competingLeft = 0
	case q.lastFloor > 0 && floor > q.lastFloor+floorTolerance:
		q.competingLeft = competingCuts
	default:
		q.competingLeft = max(q.competingLeft-1, 0)
	}
	q.lastFloor = floor
}

// estimateCapacity returns the window that the path holds at the floor.
func (c *Controller) estimateCapacity(p Packet, rtt time.Duration) float64 {
	// By Little's law, what was in flight crossed the bottleneck in one round
	// trip; without the rise, this much would have.
	floor := float64(c.delay.floor)
	byInFlight := c.usedWindow(p) * floor / float64(max(rtt, c.delay.current, minRTT))
	capacity := min(c.window, byInFlight)
	if span := p.SentAt.Add(rtt).Sub(c.queue.ackedSince); c.slowStart && span > 0 {
		// While a spurt is queued, acks come at the bottleneck's own rate.
		byAckRate := float64(c.queue.ackedBytes) * floor / float64(span)
		capacity = max(capacity, min(slowStartPacingGain*c.window, byAckRate))
	}
	return capacity
}

// endFloorProbe acts on the floor that a probe has revealed.
func (c *Controller) endFloorProbe(now mono.Time, rtt time.Duration) {
	q := &c.queue
	q.probingFloor = false
	q.probeAt = now.Add(max(minProbeInterval, probeRounds*rtt))
	if !c.delay.floorRaised() { // the queue was ours
		c.capacity = c.window / drainGain
		q.competingLeft = 0
		return
	}
	asAtLastProbe := (c.delay.floor - q.probedFloor).Abs() <= floorTolerance
	asBeforeProbe := (c.delay.floor - q.lastFloor).Abs() <= minThreshold
	if asAtLastProbe && asBeforeProbe { // no queue stands so still: the route has changed
		c.delay.rebase()
		q.competingLeft = 0
	}
	q.probedFloor = c.delay.floor
	q.refilledAt = now.Add(rtt)
	c.delay.resetFloor()
	c.cut(c.capacity)
}
