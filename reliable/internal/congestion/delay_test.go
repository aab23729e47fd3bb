package congestion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// settled returns an estimator that has seen a steady round trip.
func settled() *delayEstimator {
	const rtt = 50 * ms
	e := new(delayEstimator)
	e.init(rtt)
	addAll(e, rtt, rtt, rtt, rtt, rtt, rtt)
	return e
}

func addAll(e *delayEstimator, samples ...time.Duration) {
	for _, rtt := range samples {
		e.add(rtt, true, 0)
	}
}

func TestTwoStraySamplesAreNoQueueAndThreeAre(t *testing.T) {
	e := settled()
	addAll(e, 90*ms, 80*ms)
	assert.Zero(t, e.queue())
	addAll(e, 70*ms)
	assert.Equal(t, 20*ms, e.queue())
}

func TestOneStepOfACoarseClockIsNoQueueOnALinkWhereLargePacketsTakeLonger(t *testing.T) {
	const step = 16 * ms
	e := new(delayEstimator)
	e.init(5 * step)
	e.clock.lateness = step
	e.add(5*step, false, 0)
	addAll(e, 6*step, 6*step, 6*step, 6*step, 6*step, 6*step)
	addAll(e, 7*step, 7*step, 7*step)
	assert.Zero(t, e.queue())
	addAll(e, 8*step, 8*step, 8*step)
	assert.Equal(t, step, e.queue())
}

func TestAFallThatNoCutCausedRaisesTheThreshold(t *testing.T) {
	for fall, want := range map[time.Duration]time.Duration{2 * ms: 7 * ms, 20 * ms: 35 * ms, 200 * ms: 60 * ms} {
		e := settled()
		addAll(e, 50*ms+fall, 50*ms+fall, 50*ms+fall, 50*ms)
		assert.Equal(t, want, e.threshold(), "a fall of %v", fall)

		for range 100 { // 60 ms × 1.75 × (31/32)^100 is 4.4 ms
			e.age()
		}
		assert.Equal(t, 7*ms, e.threshold())
	}
}

func TestAQueueThatDrainsAfterACutIsNoNoise(t *testing.T) {
	e := settled()
	e.resetFloor()
	for rtt := 120 * ms; rtt >= 50*ms; rtt -= 5 * ms {
		addAll(e, rtt)
	}
	assert.Equal(t, 7*ms, e.threshold())
}

func TestTheFloorIsTheLowestSinceTheLastCut(t *testing.T) {
	e := settled()
	e.resetFloor()
	addAll(e, 80*ms, 80*ms, 80*ms, 80*ms, 80*ms, 85*ms, 85*ms, 85*ms)
	assert.Equal(t, 5*ms, e.queue())
	assert.True(t, e.floorRaised())
	e.rebase()
	assert.False(t, e.floorRaised())
}

func TestALargePacketsTimeOnASlowLinkIsNoQueue(t *testing.T) {
	var e delayEstimator
	e.init(50 * ms)
	for range 10 {
		e.add(50*ms, false, 0)
	}
	for range 10 {
		e.add(88*ms, true, 38*ms) // 1,200 bytes at 256 kbit/s
		assert.False(t, e.add(50*ms, false, 0))
	}
	assert.Zero(t, e.queue())
	assert.Equal(t, 7*ms, e.threshold())
}

func TestAnOutageSlowsThePaceOnlySoFar(t *testing.T) {
	e := settled()
	addAll(e, 3*time.Second, 3*time.Second, 3*time.Second)
	assert.Equal(t, 250*ms, e.pacingRTT())
}
