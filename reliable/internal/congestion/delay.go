package congestion

import (
	"slices"
	"time"
)

// queueTarget is the queueing delay at which a sender backs off, on a path without jitter.
const queueTarget = 7 * time.Millisecond

// A delayGauge splits round trips into a floor, jitter, and time spent in a queue.
type delayGauge struct {
	recent  [5]time.Duration // the latest samples, newest first
	fresh   int              // how many came since the floor was last forgotten
	current time.Duration    // their median
	floor   time.Duration    // the least median since then
	jitter  time.Duration    // the mean difference between neighbouring samples
	size    int              // of the packet that gave the latest sample
}

func (g *delayGauge) guess(rtt time.Duration) { *g = delayGauge{current: rtt, floor: rtt} }

// forget makes the next samples set a new floor.
func (g *delayGauge) forget() { g.fresh = 0 }

// add takes in a sample, and reports whether there have been enough to judge the queue.
func (g *delayGauge) add(rtt time.Duration, size int) bool {
	// On a slow link a large packet takes longer than a small one, which is not jitter.
	if g.fresh > 0 && size < 2*g.size && g.size < 2*size {
		step := min((rtt - g.recent[0]).Abs(), 2*g.jitter+4*time.Millisecond)
		g.jitter += (step - g.jitter) / 16
	}
	copy(g.recent[1:], g.recent[:])
	g.recent[0], g.size, g.fresh = rtt, size, min(g.fresh+1, len(g.recent)+1)

	sorted := g.recent
	n := min(g.fresh, len(sorted))
	slices.Sort(sorted[:n])
	g.current = sorted[(n-1)/2]
	if g.fresh <= len(sorted) {
		g.floor = g.current
		return false
	}
	g.floor = min(g.floor, g.current)
	return true
}

// queue returns how far the round trip has risen from the floor.
func (g *delayGauge) queue() time.Duration { return g.current - g.floor }

// target returns the rise that means a queue.
func (g *delayGauge) target() time.Duration { return queueTarget + 2*g.jitter }
