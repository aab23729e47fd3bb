package netsim

import (
	"math"
	"slices"
	"time"
)

// slotBytes is what one line of a trace lets through, headers included.
const slotBytes = 1500

// A Trace is a recording of a link's capacity over time, made by [ReadTrace].
// It never changes, so any number of links and goroutines may share it.
//
// Small packets share the bytes of one of its lines, large ones span several
// lines, and bytes that find the queue empty are wasted.
type Trace struct {
	// times holds the millisecond of each delivery slot, in order. The last
	// one is positive, and is the period at which the trace repeats.
	times []uint32
}

func (t *Trace) periodMillis() int64 { return int64(t.times[len(t.times)-1]) }

// slotTime returns the time of slot i, counting on through repeats.
func (t *Trace) slotTime(i int64) time.Duration {
	n := int64(len(t.times))
	ms := i/n*t.periodMillis() + int64(t.times[i%n])
	return time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}

// slotsBefore returns the number of slots earlier than d.
func (t *Trace) slotsBefore(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	last := int64((d - 1) / time.Millisecond) // the latest millisecond before d
	period := t.periodMillis()
	partial, _ := slices.BinarySearch(t.times, uint32(last%period)+1)
	return last/period*int64(len(t.times)) + int64(partial)
}

// meanBytes returns what the trace carries in d, on average.
func (t *Trace) meanBytes(d time.Duration) float64 {
	return float64(len(t.times)) * slotBytes * float64(d) / (float64(t.periodMillis()) * float64(time.Millisecond))
}
