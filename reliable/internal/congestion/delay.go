package congestion

import (
	"slices"
	"time"
)

const (
	// The rise in the round trip that means a queue: on a steady path, and at
	// most on one that wanders by itself.
	minTarget = 7 * time.Millisecond
	maxTarget = 60 * time.Millisecond

	// maxPacedQueue keeps a packet that sat out an outage from slowing the pace afterwards.
	maxPacedQueue = 200 * time.Millisecond

	// smallSamples is how many samples from small packets are passed over
	// after one from a large packet, which takes longer on a slow link.
	smallSamples = 8
)

// A delayGauge splits round trips into a floor, noise, and time spent in a queue.
//
// A queue of our own making only grows until we cut. So whatever the round trip
// falls by unprompted is the path's noise, and a rise must exceed that to count.
type delayGauge struct {
	recent      [5]time.Duration // the latest samples, newest first
	fresh       int              // how many came since the last forget
	current     time.Duration    // their median
	floor       time.Duration    // the least median since then
	crest       time.Duration    // the greatest of late
	noise       time.Duration    // the largest recent fall from a crest
	lowest      time.Duration    // the least sample ever
	lowestLarge time.Duration    // the least from a large packet
	skip        int              // small samples still to pass over
	cut         bool             // whether forget has been called
}

func (g *delayGauge) guess(rtt time.Duration) {
	*g = delayGauge{current: rtt, floor: rtt, lowest: time.Hour, lowestLarge: time.Hour}
}

// forget makes the next samples set a new floor.
func (g *delayGauge) forget() { g.fresh, g.cut = 0, true }

// add takes in a sample, and reports whether the queue can be judged by it.
// paced is the packet's time at our own rate, which the link at least matches.
func (g *delayGauge) add(rtt time.Duration, large bool, paced time.Duration) bool {
	g.lowest = min(g.lowest, rtt)
	if large {
		if g.skip == 0 {
			g.fresh = 0 // small packets set the floor so far
		}
		g.skip, g.lowestLarge = smallSamples, min(g.lowestLarge, rtt)
	} else if g.skip > 0 {
		g.skip--
		return false
	}
	copy(g.recent[1:], g.recent[:])
	g.recent[0], g.fresh = rtt, min(g.fresh+1, len(g.recent)+1)
	sorted, n := g.recent, min(g.fresh, len(g.recent))
	slices.Sort(sorted[:n])
	g.current = sorted[(n-1)/2]
	if g.fresh <= len(sorted) {
		// Until a cut has tested it, any delay above the lowest is taken to be ours.
		if g.floor, g.crest = g.current, g.current; !g.cut {
			g.floor = g.base()
		}
		return false
	}
	// A queue comes and goes by one packet's time on the link, which is no noise.
	grain := min(g.lowestLarge-g.lowest, paced) * 2 / 3
	if fall := g.crest - max(rtt, g.floor) - grain; fall > g.noise {
		g.noise = min(fall, maxTarget)
	}
	if g.crest = max(g.crest, g.current); g.current < g.floor {
		g.floor, g.crest = g.current, g.current // a queue that is still draining is no noise either
	}
	return true
}

// age is called once a round trip, so that old noise is forgotten.
func (g *delayGauge) age() {
	g.noise -= g.noise / 32
	g.crest -= (g.crest - g.current) / 2
}

// base returns the lowest round trip of the kind of packet that is being sampled.
func (g *delayGauge) base() time.Duration {
	if g.skip > 0 {
		return g.lowestLarge
	}
	return g.lowest
}

// rebase accepts the floor as the path's own delay.
func (g *delayGauge) rebase() {
	rise := g.floor - g.base()
	g.lowest, g.lowestLarge = g.lowest+rise, g.lowestLarge+rise
}

// queue returns how far the round trip has risen from the floor.
func (g *delayGauge) queue() time.Duration { return g.current - g.floor }

// target returns the rise that means a queue.
func (g *delayGauge) target() time.Duration { return min(max(minTarget, g.noise*7/4), maxTarget) }

// pace returns the round trip to spread a window over.
func (g *delayGauge) pace() time.Duration { return max(min(g.current, g.lowest+maxPacedQueue), minRTT) }
