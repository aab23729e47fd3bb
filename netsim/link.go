package netsim

import (
	"errors"
	"fmt"
	"time"
)

const (
	headerBytes = 28                  // IPv4 and UDP headers; charged for IPv6 too
	maxPayload  = 65535 - headerBytes // the largest UDP datagram over IPv4
	maxLinkTime = 24 * time.Hour      // keeps sums of a Link's durations far from overflow
	maxBurst    = 1e9
	minHoldBack = 20 * time.Millisecond
)

// A Link describes one direction of a socket's path. The zero value is a
// perfect link: instant, lossless and unlimited.
//
// A packet meets the fields in this order: MTU, Loss, Duplicate, Queue, Rate
// or Trace, Corrupt, and then Delay with Jitter or Reorder.
type Link struct {
	// Delay is the mean one-way travel time, not counting time in the queue.
	Delay time.Duration

	// Jitter is the half-width of a uniform spread around Delay. A spread
	// wider than Delay is narrowed to Delay, which keeps the mean.
	//
	// Jitter does not reorder the packets of one peer. Each packet draws an
	// arrival time of its own, and where two draws would cross, the packets
	// trade times. The mean and the bounds stay as they were.
	Jitter time.Duration

	// Loss is the share of packets lost, from 0 to 1.
	Loss float64

	// Burst is the mean number of packets lost in a row. It clusters losses
	// without changing their share. Zero means independent losses, as does
	// any value up to 1/(1-Loss), the mean run that chance alone gives.
	Burst float64

	// Fade clusters losses in time and not by count, as a radio does: the link
	// loses everything for spells of this mean length, which take up the share
	// Loss of the time. Sending more packets ends a Burst sooner, but not a
	// fade. Zero means no fades. A link cannot have both.
	Fade time.Duration

	// Duplicate is the probability that a packet is sent twice.
	Duplicate float64

	// Reorder is the probability that a packet is held back while later ones
	// pass it. The hold is one to two times Delay, or 20 to 40 ms if that is
	// longer.
	Reorder float64

	// Corrupt is the probability that one bit of a packet's payload flips.
	// The packet is still delivered, as if the UDP checksum had missed it.
	Corrupt float64

	// Rate is the capacity in bits a second, counting 28 bytes of IP and UDP
	// header on each packet. Zero means unlimited.
	Rate int64

	// Queue is the longest a packet may wait for its turn at Rate; one that
	// would wait longer is dropped. An idle link takes any packet, so a very
	// short Queue is a policer: it drops the excess instead of delaying it.
	// With a Trace, the queue holds the bytes that the trace's mean rate
	// carries in this time.
	//
	// Zero means that packets wait as long as it takes. Whatever Queue says,
	// a link holds at most 64 MiB, or 8 MiB around a real socket, counting
	// 128 bytes of bookkeeping a packet.
	Queue time.Duration

	// MTU is the largest UDP payload that passes. Larger packets vanish
	// without an error. Zero means no limit.
	MTU int

	// Trace, if not nil, replaces Rate with a recorded capacity. It starts to
	// play when it is first set on the link, and loops.
	Trace *Trace
}

// validate reports the first field that is out of range.
func (l Link) validate() error {
	for _, f := range []struct {
		name  string
		value time.Duration
	}{{"Delay", l.Delay}, {"Jitter", l.Jitter}, {"Queue", l.Queue}, {"Fade", l.Fade}} {
		if f.value < 0 || f.value > maxLinkTime {
			return fmt.Errorf("%s is %v; use a duration from 0 to 24h", f.name, f.value)
		}
	}
	for _, f := range []struct {
		name  string
		value float64
	}{{"Loss", l.Loss}, {"Duplicate", l.Duplicate}, {"Reorder", l.Reorder}, {"Corrupt", l.Corrupt}} {
		if !(f.value >= 0 && f.value <= 1) { // NaN fails too
			return fmt.Errorf("%s is %v; use a probability from 0 to 1, such as 0.05 for 5%%", f.name, f.value)
		}
	}
	switch {
	case l.Burst != 0 && !(l.Burst >= 1 && l.Burst <= maxBurst):
		return fmt.Errorf("a Burst of %v is no mean number of packets lost in a row; use 1 to 1e9, or 0 for independent losses", l.Burst)
	case l.Burst != 0 && l.Fade != 0:
		return errors.New("a link's losses come in a Burst of packets or a Fade of time, not both; set one to 0")
	case l.Rate < 0:
		return fmt.Errorf("a Rate of %d is negative; use bits a second, or 0 for unlimited", l.Rate)
	case l.MTU < 0:
		return fmt.Errorf("an MTU of %d is negative; use the largest payload in bytes, or 0 for no limit", l.MTU)
	case l.Trace != nil && len(l.Trace.times) == 0:
		return errors.New("the Trace is empty; get one from ReadTrace, or leave it nil")
	}
	return nil
}

// validatePair checks a socket's two links, and names the one at fault.
func validatePair(out, in Link) error {
	if err := out.validate(); err != nil {
		return fmt.Errorf("netsim: outbound link: %w", err)
	}
	if err := in.validate(); err != nil {
		return fmt.Errorf("netsim: inbound link: %w", err)
	}
	return nil
}
