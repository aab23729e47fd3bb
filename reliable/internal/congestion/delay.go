package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// queueTarget is the queueing delay at which a sender backs off, on a
	// path without jitter.
	queueTarget = 7 * time.Millisecond

	// baseLife is how long a low round trip is believed, at least. After
	// twice this it is forgotten, in case the route has changed.
	baseLife = 6 * time.Second
)

// A delayGauge splits round trips into the path's own delay, jitter, and time
// spent in a queue.
type delayGauge struct {
	lows    [2]time.Duration // the least sample of this period, and of the one before
	turnAt  mono.Time        // when the next period begins
	recent  [3]time.Duration // the latest samples, newest first
	jitter  time.Duration    // mean difference between neighbouring samples
	size    int              // of the packet that gave the latest sample
	started bool
}

func (g *delayGauge) guess(rtt time.Duration) {
	*g = delayGauge{lows: [2]time.Duration{rtt, rtt}, recent: [3]time.Duration{rtt, rtt, rtt}}
}

func (g *delayGauge) add(now mono.Time, rtt time.Duration, size int) {
	if !g.started {
		g.guess(rtt)
		g.started = true
	}
	if now >= g.turnAt {
		g.lows, g.turnAt = [2]time.Duration{rtt, g.lows[0]}, now.Add(baseLife)
	}
	g.lows[0] = min(g.lows[0], rtt)

	// On a slow link a large packet takes longer than a small one, which is
	// not jitter. Nor is one jump, as when a queue is drained.
	if size < 2*g.size && g.size < 2*size {
		step := min((rtt - g.recent[0]).Abs(), 2*g.jitter+2*time.Millisecond)
		g.jitter += (step - g.jitter) / 16
	}
	g.recent, g.size = [3]time.Duration{rtt, g.recent[0], g.recent[1]}, size
}

// base returns the round trip with every queue empty.
func (g *delayGauge) base() time.Duration { return min(g.lows[0], g.lows[1]) }

// current returns the round trip now, with spikes left out.
func (g *delayGauge) current() time.Duration { return min(g.recent[0], g.recent[1], g.recent[2]) }

// target returns the delay above base that means a queue.
func (g *delayGauge) target() time.Duration { return queueTarget + 3*g.jitter }
