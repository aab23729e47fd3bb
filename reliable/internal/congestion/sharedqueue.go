package congestion

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// Bucket n holds delays from n² × bucketUnit. That resolves 10 ms to within
	// two, and reaches a second.
	delayBuckets = 128
	bucketUnit   = time.Millisecond / 16

	// A shared queue delays every connection, so a reading is the delay that all
	// but one part in delayQuantile have. That part may have joined behind the
	// queue, or lie.
	delayQuantile = 4

	// A round waits up to maxRoundWait for half as many votes as the last had, and
	// for all of a small crowd, so that the quickest few do not decide it.
	maxRoundWait = 4 * readInterval

	// The noise is the mean fall over about noiseReadings. Half of all readings
	// do not fall, so fallMargin times that is over three standard deviations.
	noiseReadings = 16
	fallMargin    = 6

	// minDepth is the shortest queue that delay can show before it overflows.
	minDepth = 3 * time.Millisecond
)

// A delayTally takes one queueing delay from each connection in a round.
type delayTally struct {
	round   atomic.Uint32
	votes   turnout
	buckets [delayBuckets]int32
}

// vote counts a delay in a lane, unless its connection last voted in this round.
// It may be called from any goroutine.
func (t *delayTally) vote(l *lane, lastRound *uint32, delay time.Duration, player bool) {
	round := t.round.Load()
	if *lastRound == round {
		return
	}
	*lastRound = round
	bucket := math.Sqrt(float64(max(delay, 0) / bucketUnit))
	l.delays[int(min(bucket, delayBuckets-1))].Add(1)
	l.delayVotes.add(player)
}

// read returns the delay that most connections have at least.
func (t *delayTally) read() time.Duration {
	votes := float64(t.votes.count())
	// The rank is lowered by about its standard deviation, since few votes are noisy.
	rank := int32(votes/delayQuantile - math.Sqrt(votes)/2)
	for bucket := range t.buckets {
		if rank -= t.buckets[bucket]; rank < 0 {
			return time.Duration(bucket*bucket) * bucketUnit
		}
	}
	return 0
}

func (t *delayTally) restart() {
	clear(t.buckets[:])
	t.votes = turnout{}
	t.round.Add(1)
}

// A sharedQueue follows the delay that an endpoint's connections have in common.
type sharedQueue struct {
	tally      delayTally
	signal     signal // in seconds
	startedAt  mono.Time
	lastVoters int
	latest     time.Duration // the last round's reading, or unmeasured after a cut
	peak       time.Duration // the highest of late
	noise      time.Duration
	depth      time.Duration // at which the queue has overflowed; 0 if not known
}

func (q *sharedQueue) restart(now mono.Time) {
	q.tally.restart()
	q.startedAt = now
}

// read ends the round if it has votes enough, and returns the delay in seconds.
func (q *sharedQueue) read(now mono.Time, active int) (level float64, ok bool) {
	voters := q.tally.votes.count()
	awaited := max(q.lastVoters/2, min(active, quorum))
	early := voters < awaited && now.Sub(q.startedAt) < maxRoundWait
	if early || !q.tally.votes.speaksFor(active) {
		return 0, false
	}
	before := q.latest
	q.latest = q.tally.read()
	q.peak = max(q.latest, q.peak-q.peak/noiseReadings)
	q.lastVoters = voters
	q.restart(now)
	if before == unmeasured {
		return 0, false
	}
	// A queue of our making only grows until we cut, so any fall is noise.
	fall := min(max(before-q.latest, 0), maxThreshold)
	q.noise += (fall - q.noise) / noiseReadings
	// One round alone may show a tick's burst, or a stall of our own process.
	return min(before, q.latest).Seconds(), true
}

// standing reports whether there is a queue that cuts have not removed.
func (q *sharedQueue) standing() bool { return q.signal.usual > minThreshold.Seconds()/2 }

// margin returns the rise, in seconds, that means a queue.
func (q *sharedQueue) margin() float64 {
	margin := minThreshold
	if q.depth > 0 {
		margin = min(margin, q.depth/2)
	}
	return (margin + fallMargin*q.noise).Seconds()
}

// overflowed notes that the link has begun to drop packets, so that a short
// queue is answered before it does so again. Fewer than a quorum read it too roughly for that.
func (q *sharedQueue) overflowed() {
	if q.peak >= minDepth && q.lastVoters >= quorum {
		q.depth = q.peak
	}
}
