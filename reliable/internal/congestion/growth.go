package congestion

import (
	"math"
	"time"
)

// Growth in a round trip, in datagrams.
const (
	// minGrowth takes a slow link several round trips to add one datagram to
	// its queue, where a datagram is many milliseconds.
	minGrowth = 0.25

	// maxGrowth is four times Reno's, since we also cut more often.
	maxGrowth = 4
)

// Growth in a round trip, as a share of the window.
const (
	// competingGrowth keeps a small window from outgrowing a loss-based flow's.
	competingGrowth = 1.0 / 8

	// maxProbingGrowth bounds the overshoot when a wider path is found.
	maxProbingGrowth = 1.0 / 2

	// policedGrowth bounds what is lost before a batch shows the policer again.
	policedGrowth = 1.0 / 32

	// policedGrowthPerDatagram is for each datagram of a window so small that a
	// batch takes it many round trips. The two meet at 8 datagrams.
	policedGrowthPerDatagram = 1.0 / 256
)

// noiseRounds is how many round trips of growth may hide in the path's noise.
const noiseRounds = 4

// mayGrow reports whether the ack of p is grounds for a larger window.
func (c *Controller) mayGrow(p Packet) bool {
	// A window stops growing at twice what has really been in flight (RFC 7661).
	validated := c.window < 2*float64(max(c.peak, c.lastPeak))
	measuring := c.loss.testing() || c.queue.probingFloor
	return c.windowInUse(p) && validated && p.Number >= c.cutAt && !measuring
}

// grow adds p's share of a round trip's growth.
func (c *Controller) grow(p Packet) {
	growth := c.growth
	if c.slowStart {
		growth = c.window
	}
	c.setWindow(c.window + growth*float64(p.Size)/max(c.window, c.datagram))
}

// startRound begins a round trip.
func (c *Controller) startRound() {
	c.growth = c.nextGrowth()
	c.roundEnd = c.next
	c.sawNoQueue = false
	c.lastPeak = c.peak
	c.peak = 0
	c.delay.age()
}

// nextGrowth returns the growth for the coming round trip.
func (c *Controller) nextGrowth() float64 {
	datagrams := c.window / c.datagram
	additive := c.additiveGrowth()
	halfwayToCapacity := (c.capacity - c.window) / 2
	// By this window, a path no wider than before would have shown a queue.
	queueingWindow := c.capacity * (1 + float64(c.delay.threshold())/float64(max(c.delay.floor, minRTT)))

	switch {
	case c.policer.suspected(datagrams) && c.window < 2*c.capacity:
		share := min(policedGrowth, datagrams*policedGrowthPerDatagram)
		careful := min(additive, c.window*share)
		return max(careful, halfwayToCapacity)
	case c.sawNoQueue && c.window > queueingWindow:
		doubled := 2 * max(c.growth, additive)
		return min(doubled, c.window*maxProbingGrowth)
	}
	// Where noise hides a few datagrams of queue, additive growth shows nothing.
	hiddenByNoise := c.window * float64(c.delay.threshold()-minThreshold) / float64(c.delay.pacingRTT())
	return max(additive, hiddenByNoise/noiseRounds, halfwayToCapacity)
}

// additiveGrowth is a few milliseconds' worth of a slow link, and a few datagrams
// on a fast one. It goes by the square root of the rate, so that shares converge.
func (c *Controller) additiveGrowth() float64 {
	least := minGrowth
	if c.queue.competing() {
		least = min(maxGrowth, c.window/c.datagram*competingGrowth)
	}
	const millisecondsPerSecond = float64(time.Second / time.Millisecond)
	datagramsPerMillisecond := float64(c.Rate()) / millisecondsPerSecond / c.datagram
	datagrams := max(math.Sqrt(datagramsPerMillisecond), least)
	return c.datagram * min(datagrams, maxGrowth)
}
