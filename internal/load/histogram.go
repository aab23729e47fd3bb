package load

import (
	"maps"
	"slices"
	"time"
)

// A histogram counts durations to three significant digits of microseconds,
// so that a run of any length takes little memory.
type histogram map[time.Duration]int64

func (h histogram) add(d time.Duration) {
	unit := time.Microsecond
	for d/unit >= 1000 {
		unit *= 10
	}
	h[max(d, 0).Round(unit)]++
}

// Percentiles are in milliseconds, and zero if nothing was measured.
type Percentiles struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

func (h histogram) percentiles() Percentiles {
	var total int64
	for _, n := range h {
		total += n
	}
	durations := slices.Sorted(maps.Keys(h))
	at := func(percent int64) float64 {
		var seen int64
		for _, d := range durations {
			if seen += h[d]; 100*seen >= percent*total {
				return float64(d) / float64(time.Millisecond)
			}
		}
		return 0
	}
	return Percentiles{at(50), at(99), at(100)}
}
