package netsim

import "time"

// maxFadeSteps bounds the work of catching up with the clock. After that many
// changes, the state no longer depends on what it was.
const maxFadeSteps = 256

// A fader decides when a link loses everything. It is Gilbert's two-state model
// in continuous time: fades and clear spells alternate, with exponential
// lengths. It has dice of its own, so its fades do not depend on the traffic.
type fader struct {
	dice   dice
	share  float64
	mean   time.Duration // of a fade
	fading bool
	until  instant
}

// set makes the link fade for the given share of the time. It draws from d only if that is a change.
func (f *fader) set(share float64, mean time.Duration, now instant, d *dice) {
	if share == f.share && mean == f.mean {
		return
	}
	f.share = share
	f.mean = mean
	if mean > 0 && share > 0 {
		f.dice.Seed(d.Uint64(), d.Uint64())
		f.restart(now)
	}
}

func (f *fader) restart(now instant) {
	f.fading = f.dice.chance(f.share)
	f.until = now.add(f.spell())
}

// spell draws how long the present state lasts.
func (f *fader) spell() time.Duration {
	mean := float64(f.mean)
	if !f.fading {
		mean = mean * (1 - f.share) / f.share
	}
	const longest = 1 << 62
	return time.Duration(min(mean*f.dice.exponential(), longest))
}

// covers reports whether a packet that enters now is lost.
func (f *fader) covers(now instant) bool {
	if f.share == 0 || f.share == 1 {
		return f.share == 1
	}
	for steps := 0; now >= f.until; steps++ {
		if steps == maxFadeSteps {
			f.restart(now)
			break
		}
		f.fading = !f.fading
		f.until = f.until.add(f.spell())
	}
	return f.fading
}
