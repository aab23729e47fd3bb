package congestion

import (
	"slices"
	"time"
)

const (
	// minThreshold is the rise in the round trip that means a queue on a steady
	// path. It is above a scheduler's usual delays, and under half a frame at 60 Hz.
	minThreshold = 7 * time.Millisecond

	// maxThreshold is the most that it takes on a path that wanders by itself.
	// A player would feel any more, whatever its cause.
	maxThreshold = 60 * time.Millisecond

	// noiseMargin is the threshold as a multiple of the noise. Falls are seen
	// from a median, so they understate the whole spread by nearly half.
	noiseMargin = 1.75

	// Each round trip forgets one part in so many: slowly of the noise, whose
	// extremes are rare, and quickly of a peak, which a cut has made stale.
	noiseDecay = 32
	peakDecay  = 2

	// maxPacedQueue keeps a packet that sat out an outage from slowing the pace afterwards.
	maxPacedQueue = 200 * time.Millisecond

	// maxPacketTime is what a datagram takes on a link of 2 Mbit/s.
	maxPacketTime = 5 * time.Millisecond

	// medianSamples is the fewest whose median ignores two stray ones.
	medianSamples = 5

	// smallSamples is how many samples from small packets are passed over
	// after one from a large packet, which takes longer on a slow link.
	smallSamples = 8

	// unmeasured is longer than any round trip.
	unmeasured = time.Hour
)

// A delayEstimator splits round trips into a floor, noise, and time spent in a queue.
//
// A queue of our own making only grows until we cut. So whatever the round trip
// falls by unprompted is the path's noise, and a rise must exceed that to count.
type delayEstimator struct {
	recent      [medianSamples]time.Duration // the latest samples, newest first
	current     time.Duration                // their median
	floor       time.Duration                // the least median since then
	peak        time.Duration                // the greatest of late
	noise       time.Duration                // the largest recent fall from a peak
	lowest      time.Duration                // the least sample ever
	lowestLarge time.Duration                // the least from a large packet
	samples     uint8                        // how many came since resetFloor, up to one more than fit
	smallToSkip uint8                        // small samples still to pass over
	wasReset    bool                         // whether resetFloor has been called
	clock       clockEstimator
}

func (e *delayEstimator) init(rttGuess time.Duration) {
	*e = delayEstimator{current: rttGuess, floor: rttGuess, lowest: unmeasured, lowestLarge: unmeasured}
}

// resetFloor makes the next samples set a new floor.
func (e *delayEstimator) resetFloor() {
	e.samples = 0
	e.wasReset = true
}

// add takes in a sample, and reports whether the queue can be judged by it.
// paced is the packet's time at our own rate, which the link at least matches.
func (e *delayEstimator) add(rtt time.Duration, large bool, paced time.Duration) bool {
	e.lowest = min(e.lowest, rtt)
	if large {
		if e.smallToSkip == 0 {
			e.samples = 0 // small packets set the floor so far
		}
		e.smallToSkip = smallSamples
		e.lowestLarge = min(e.lowestLarge, rtt)
	} else if e.smallToSkip > 0 {
		e.smallToSkip--
		return false
	}
	// A clock that steps reads a round trip up to a step short, so nothing
	// within a step of the lowest reading for this size is a queue.
	resolved := e.base()
	rtt = max(rtt, resolved)
	e.floor = max(e.floor, resolved)
	e.updateMedian(rtt)
	if e.samples <= medianSamples {
		e.floor = e.current
		e.peak = e.current
		if !e.wasReset { // until a cut has tested it, any delay above the lowest is taken to be ours
			e.floor = e.base()
		}
		return false
	}
	e.updateNoise(rtt, paced)
	e.peak = max(e.peak, e.current)
	if e.current < e.floor {
		e.floor = e.current
		e.peak = e.current // a queue that is still draining is no noise
	}
	return true
}

func (e *delayEstimator) updateMedian(rtt time.Duration) {
	copy(e.recent[1:], e.recent[:])
	e.recent[0] = rtt
	e.samples = min(e.samples+1, medianSamples+1)
	sorted := e.recent
	n := min(e.samples, medianSamples)
	slices.Sort(sorted[:n])
	e.current = sorted[(n-1)/2]
}

func (e *delayEstimator) updateNoise(rtt, paced time.Duration) {
	// A queue comes and goes by one packet's time on the link, which is no noise.
	// Both estimates of that time run high, so a third is taken off.
	packetTime := min(e.lowestLarge-e.lowest, paced) * 2 / 3
	fall := e.peak - max(rtt, e.floor) - packetTime - e.clock.step()
	if fall > e.noise {
		e.noise = min(fall, maxThreshold)
	}
}

// age is called once a round trip, so that old noise is forgotten.
func (e *delayEstimator) age() {
	e.noise -= e.noise / noiseDecay
	e.peak -= (e.peak - e.current) / peakDecay
}

// base returns the lowest round trip of the kind of packet that is being sampled.
func (e *delayEstimator) base() time.Duration {
	if e.smallToSkip > 0 {
		return e.lowestLarge + e.clock.step()
	}
	return e.lowest + e.clock.step()
}

// excess returns how far a round trip is above the lowest, for a packet of its size.
func (e *delayEstimator) excess(rtt time.Duration, large bool) time.Duration {
	lowest := e.lowest
	if large { // every large packet so far may have met the queue
		lowest = min(e.lowestLarge, lowest+maxPacketTime)
	}
	return rtt - lowest - e.clock.step()
}

// rebase accepts the floor as the path's own delay.
func (e *delayEstimator) rebase() {
	rise := e.floor - e.base()
	e.lowest += rise
	e.lowestLarge += rise
}

// queue returns how far the round trip has risen from the floor.
func (e *delayEstimator) queue() time.Duration { return e.current - e.floor }

// threshold returns the rise that means a queue.
func (e *delayEstimator) threshold() time.Duration {
	aboveNoise := time.Duration(float64(e.noise) * noiseMargin)
	return min(max(minThreshold, aboveNoise), maxThreshold)
}

// floorRaised reports whether the floor is high enough to hide a queue.
func (e *delayEstimator) floorRaised() bool { return e.floor > e.base()+e.threshold() }

// pacingRTT returns the round trip to spread a window over.
func (e *delayEstimator) pacingRTT() time.Duration {
	return max(min(e.current, e.lowest+maxPacedQueue), minRTT)
}
