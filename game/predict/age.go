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

// A clock turns the server's times into durations from the first that it read,
// which take a third of the room and are quicker to compare.
type clock struct {
	started bool
	first   time.Time
}

// maxReading is 73 years. Sums of two readings and a client's times cannot overflow.
const maxReading = 1 << 61

func (c *clock) read(t time.Time) time.Duration {
	if !c.started {
		*c = clock{started: true, first: t}
	}
	return min(max(t.Sub(c.first), -maxReading), maxReading)
}

// A transit learns a link's usual delay, together with the offset of the
// client's clock, from the quickest of recent messages. A client that lies
// about its clock only chooses which of its own inputs are dropped.
type transit struct {
	started bool
	epoch   time.Duration // when a message sent at the client's zero would usually arrive
	heard   time.Duration
}

// delay returns how much longer than usual a message took that left at the
// client's clock. It is known to have taken no more than longest, which
// corrects for a clock that stood still while a phone slept.
func (t *transit) delay(clock, arrived, longest time.Duration) time.Duration {
	var delay time.Duration
	if t.started {
		rise := min(max(arrived-t.heard, 0), maxSilence) / riseDivisor
		delay = arrived - (t.epoch + clock + rise)
	}
	delay = max(min(delay, longest), 0)
	*t = transit{started: true, epoch: arrived - clock - delay, heard: arrived}
	return delay
}

// A tickMeter measures the server's tick period.
type tickMeter struct {
	count int // of ticks seen, up to two
	last  time.Duration
	gap   time.Duration // before last
}

// period takes the time of a tick. It returns the shorter of the last two gaps,
// since one long gap is a stall, or zero for the first tick.
func (m *tickMeter) period(now time.Duration) time.Duration {
	var gap time.Duration
	if m.count > 0 {
		gap = min(now-m.last, maxWait)
	}
	period := gap
	if m.count > 1 {
		period = min(gap, m.gap)
	}
	*m = tickMeter{count: min(m.count+1, 2), last: now, gap: gap}
	return period
}
