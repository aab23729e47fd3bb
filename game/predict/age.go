package predict

import "time"

// A delay that lasts is the link's new normal, or the drift of a clock, and
// must not cost a player every input. The usual delay therefore rises at a
// tenth of real time, while messages flow. A silence counts as no more than
// maxSilence, so that an outage does not excuse itself.
const (
	riseDivisor = 10
	maxSilence  = 100 * time.Millisecond
)

// A transit learns a link's usual delay, together with the offset of the
// client's clock, from the quickest of recent messages. A client that lies
// about its clock only chooses which of its own inputs are dropped.
type transit struct {
	started bool
	epoch   time.Time // when a message sent at the client's zero would usually arrive
	heard   time.Time
}

// delay returns how much longer than usual a message took that left at the
// client's clock. It is known to have left after leftAfter, unless that is
// zero, which corrects for a clock that stood still while a phone slept.
func (t *transit) delay(clock time.Duration, arrived, leftAfter time.Time) time.Duration {
	var delay time.Duration
	if t.started {
		rise := min(max(arrived.Sub(t.heard), 0), maxSilence) / riseDivisor
		delay = arrived.Sub(t.epoch.Add(clock + rise))
	}
	if !leftAfter.IsZero() {
		delay = min(delay, arrived.Sub(leftAfter))
	}
	delay = min(max(delay, 0), maxTime*timeUnit)
	*t = transit{started: true, epoch: arrived.Add(-clock - delay), heard: arrived}
	return delay
}

// A tickMeter measures the server's tick period.
type tickMeter struct {
	count int // of ticks seen, up to two
	last  time.Time
	gap   time.Duration // before last
}

// period takes the time of a tick. It returns the shorter of the last two gaps,
// since one long gap is a stall, or zero for the first tick.
func (m *tickMeter) period(now time.Time) time.Duration {
	var gap time.Duration
	if m.count > 0 {
		gap = min(now.Sub(m.last), maxWait)
	}
	period := gap
	if m.count > 1 {
		period = min(gap, m.gap)
	}
	*m = tickMeter{count: min(m.count+1, 2), last: now, gap: gap}
	return period
}
