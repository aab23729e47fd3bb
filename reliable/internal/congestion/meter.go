package congestion

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// A rate is taken over at least minMeterSpan readings, which cover two of a
	// game's ticks. On a slow link it is taken over more, until they hold
	// meterBytes, so that chance moves it by only a few percent.
	minMeterSpan = 4
	maxMeterSpan = 16
	meterBytes   = 500_000

	// A rate that has jumped by meterJump is no chance, and the shortest span has it right.
	meterJump = 1.3

	// meterDatagram is the usual size of what is counted, which sets how much chance there is in a count.
	meterDatagram = 1200

	// peakHalfLife is how fast the highest recent rate is forgotten.
	peakHalfLife = time.Second
)

// A meter measures what an endpoint's connections get through together.
type meter struct {
	total   meterMark               // the bytes so far
	marks   [maxMeterSpan]meterMark // the newest first
	arrived Rate
	live    Rate // the highest of late, since a full link delays the news of it
	bulk    Rate
	peak    Rate // of arrived
}

type meterMark struct {
	at      mono.Time
	arrived int64
	live    int64 // arrived or lost
	bulk    int64 // arrived
}

// since returns the rates from an earlier mark to this one.
func (m meterMark) since(earlier meterMark) (arrived, live, bulk Rate) {
	span := Rate(m.at.Sub(earlier.at).Seconds())
	return Rate(m.arrived-earlier.arrived) / span, Rate(m.live-earlier.live) / span, Rate(m.bulk-earlier.bulk) / span
}

// jumped reports whether the rate over the latest span is clearly above the mean.
// On a slow link a span holds so few datagrams that a bunch of acks would pass for a jump.
func jumped(mean, latest Rate, span time.Duration) bool {
	expected := float64(mean.Bytes(span)) / meterDatagram
	counted := float64(latest.Bytes(span)) / meterDatagram
	return counted > max(expected*meterJump, expected+significance*math.Sqrt(expected))
}

// read updates the rates. now must be later than at the last call.
func (m *meter) read(now mono.Time) {
	mark := m.total
	mark.at = now
	n := minMeterSpan
	for n < maxMeterSpan && mark.arrived-m.marks[n-1].arrived < meterBytes {
		n++
	}
	arrived, live, bulk := mark.since(m.marks[n-1])
	recent := m.marks[minMeterSpan-1]
	if latest, _, _ := mark.since(recent); jumped(arrived, latest, now.Sub(recent.at)) {
		arrived = latest
	}

	halvings := now.Sub(m.marks[0].at).Seconds() / peakHalfLife.Seconds()
	kept := Rate(math.Exp2(-halvings))
	m.arrived = arrived
	m.bulk = bulk
	m.peak = max(arrived, m.peak*kept)
	m.live = max(live, m.live*kept)
	copy(m.marks[1:], m.marks[:])
	m.marks[0] = mark
}
