package recovery

import "time"

// granularity is the least that a timer can be trusted to (RFC 9002, section 6.1.2).
const granularity = time.Millisecond

// An RTT estimates the round trip as RFC 9002 does in section 5.3.
//
// Samples arrive with the peer's hold already taken off. The RFC takes it off
// only down to the least raw sample, which would add a tick to the estimate
// of every game, because games hold nearly every ack for their next packet.
type RTT struct {
	Smoothed  time.Duration
	Variation time.Duration
	latest    time.Duration
	least     time.Duration // since the last silence
	measured  bool
}

// Guess sets the figures that stand until the first sample.
func (r *RTT) Guess(d time.Duration) { *r = RTT{Smoothed: d, Variation: d / 2, latest: d} }

// Add takes in a sample.
func (r *RTT) Add(sample time.Duration) {
	if !r.measured {
		r.Guess(sample)
		r.least, r.measured = sample, true
		return
	}
	// The variation is updated first, against the old mean (erratum 7539).
	r.Variation = (3*r.Variation + (r.Smoothed - sample).Abs()) / 4
	r.Smoothed = (7*r.Smoothed + sample) / 8
	r.latest = sample
	r.least = min(r.least, sample)
}

// Overdue returns how long an immediate ack may take before it counts as late.
// The margin is at least two granularities: one for our timer, and one for the peer's.
func (r *RTT) Overdue() time.Duration { return r.Smoothed + max(4*r.Variation, 2*granularity) }
