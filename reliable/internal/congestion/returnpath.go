package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// maxReturnQueue bounds what a peer's timestamps can excuse. It covers the
	// queue that the start of an upload leaves on a slow link.
	maxReturnQueue = 300 * time.Millisecond

	// stampGap is how long after a round trip without a timestamp the peer is
	// taken to have stopped sending them.
	stampGap = 250 * time.Millisecond

	// The allowance follows a longer queue at once, and a shorter one by one part
	// in allowanceDecay an ack. So it spans the wait behind each of the peer's packets.
	allowanceDecay = 20
)

// A returnPath measures how long acks wait on their way back, behind the peer's
// own data. Sending less would not shorten that queue.
//
// An ack's arrival less its timestamp is its one-way delay, plus an unknown
// offset between the clocks. The queue is the rise in that. It lies between
// zero and the rise in the whole round trip, and holding it there also takes
// out the clocks' drift.
type returnPath struct {
	stampedAt mono.Time      // when the last timestamp arrived
	allowance time.Duration  // the longest queue of late
	delay     wire.Timestamp // of the last timestamp's ack
	base      wire.Timestamp // the delay with no queue
	stamping  bool           // the peer is sending timestamps
}

// Stamped takes in the timestamp of an ack, before its Measured.
func (c *Controller) Stamped(at mono.Time, sent wire.Timestamp) {
	r := &c.back
	r.stampedAt = at
	r.delay = wire.NewTimestamp(time.Duration(at)) - sent
	if !r.stamping { // until it is seen to drain, any queue is taken to be ours
		r.stamping = true
		r.base = r.delay
	}
}

// queue returns the part of a round trip's rise that the ack spent on its way
// back. It is not known for an ack that lacks a timestamp while others have one.
func (r *returnPath) queue(now mono.Time, rtt, rise time.Duration) (queue time.Duration, known bool) {
	switch {
	case !r.stamping:
		return 0, true
	case now.Sub(r.stampedAt) > rtt+stampGap:
		*r = returnPath{}
		return 0, true
	case now != r.stampedAt:
		return 0, false
	}
	queue = max(min(r.delay.Sub(r.base), rise), 0)
	r.base = r.delay - wire.NewTimestamp(queue)
	queue = min(queue, maxReturnQueue)
	r.allowance = max(queue, r.allowance-(r.allowance-queue)/allowanceDecay)
	return queue, true
}

// share returns how far, from 0 to 1, the queue on the way back has taken over
// from acks as the measure of our own.
func (r *returnPath) share() float64 { return min(float64(r.allowance)/float64(minThreshold), 1) }
