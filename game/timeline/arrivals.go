package timeline

import (
	"math"
	"time"
)

const (
	arrivalWindow = 128 // snapshots that the margin is learnt from
	recentWindow  = 16  // snapshots that the path's delay and the interval are learnt from
)

// An arrival is a snapshot's timing. Its durations are local time less the
// time of a tick, so they share an unknown constant, which cancels.
type arrival struct {
	gap     uint64        // ticks since the snapshot before
	transit time.Duration // arrival, less the time of its own tick
	need    time.Duration // arrival, less the time of the tick before: a view that lagged less ran dry
	bunched bool          // it came on the heels of the one before, whose need says it all
}

// arrivals are the newest snapshots' timings.
type arrivals struct {
	count  uint64 // ever
	latest [recentWindow]struct {
		gap     uint64
		transit time.Duration
	}
	needs [arrivalWindow]time.Duration // noNeed for one that was bunched
}

const noNeed = math.MinInt64

func (a *arrivals) add(v arrival) {
	latest := &a.latest[a.count%recentWindow]
	latest.gap = v.gap
	latest.transit = v.transit
	if v.bunched {
		v.need = noNeed
	}
	a.needs[a.count%arrivalWindow] = v.need
	a.count++
}

// recent returns the quickest transit and the smallest gap of late. It looks no
// further back than a leap in transit, such as a stall of the server leaves.
func (a *arrivals) recent(leap time.Duration) (transit time.Duration, gap uint64) {
	transit, gap = math.MaxInt64, math.MaxUint64
	for age := uint64(1); age <= min(a.count, recentWindow); age++ {
		v := &a.latest[(a.count-age)%recentWindow]
		if age > 1 && v.transit < transit-leap {
			break
		}
		transit = min(transit, v.transit)
		if v.gap > 0 {
			gap = min(gap, v.gap)
		}
	}
	if gap == math.MaxUint64 {
		gap = 1
	}
	return transit, gap
}

// lag returns the second greatest need, or least if that is more: one mishap is
// chance, and two are a pattern. A need beyond most is a stall, which no
// bearable lag would hide, and does not count.
func (a *arrivals) lag(least, most time.Duration) time.Duration {
	first, second := least, least
	for _, need := range a.needs[:min(a.count, arrivalWindow)] {
		if need > second && need <= most {
			second = min(first, need)
			first = max(first, need)
		}
	}
	return second
}
