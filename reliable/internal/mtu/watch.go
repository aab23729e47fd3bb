package mtu

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// probeGap is the time between the probes of a size in doubt. It is also
	// the margin before the first, in which a resend may settle the matter.
	probeGap = 100 * time.Millisecond

	// floorProbeGap is the same within the floor. It lets a path be too narrow
	// for five seconds before the connection ends.
	floorProbeGap = 250 * time.Millisecond

	// provenFor is how long a size goes unwatched once it has arrived, so that
	// a stream that needs no acks is made to ask for only a few a second.
	provenFor = 250 * time.Millisecond
)

// A watch notices that packets of some size have stopped arriving: a black hole
// (RFC 8899, section 4.3). It waits for the ack of the largest packet that has
// left, and if none as large is acknowledged in time, it probes that size. Lost
// data is no proof, since a peer that is short of memory may refuse it.
//
// It has a timer of its own, because a sender of nothing but large packets
// hears nothing at all, and then no packet is ever seen to be lost.
type watch struct {
	from     uint64        // the first packet that it covers
	probeAt  mono.Time     // while idle, when proven ends
	patience time.Duration // from a packet to its first probe
	size     Size          // the largest since from; zero while idle
	timed    Size          // the size that probeAt was set for
	proven   Size
	failures uint8
}

// sent reports whether the watch now waits for p.
func (w *watch) sent(now mono.Time, p Packet, ackWait time.Duration) bool {
	if w.size > 0 { // a new route may be both narrower and much faster than the old
		w.patience = min(w.patience, ackWait+probeGap)
		w.probeAt = min(w.probeAt, now.Add(max(w.patience, floorProbeGap)))
	}
	switch {
	case p.Size <= w.size, w.size == 0 && p.Size <= w.proven && now < w.probeAt:
		return false
	case w.size == 0:
		*w = watch{from: p.Number, patience: ackWait + probeGap, size: p.Size}
		w.wait(now)
	default: // the timer keeps running, or ever larger packets would put it off
		w.size = p.Size
	}
	return true
}

func (w *watch) wait(now mono.Time) {
	w.probeAt = now.Add(w.patience)
	w.timed = w.size
	w.failures = 0
}

func (w *watch) arrived(now mono.Time, p Packet) {
	switch {
	case w.size == 0 || p.Size < w.timed || p.Number < w.from:
	case p.Size < w.size:
		w.wait(now)
	default:
		*w = watch{proven: p.Size, probeAt: now.Add(provenFor)}
	}
}

func (w *watch) deadline() mono.Time {
	if w.size == 0 {
		return mono.Never
	}
	return w.probeAt
}

// probe returns the size of the probe that is due.
func (w *watch) probe(now mono.Time, floor Size) Size {
	if w.size > floor {
		w.probeAt = now.Add(probeGap)
	} else {
		w.probeAt = now.Add(floorProbeGap)
	}
	return w.size
}

// postpone puts off the probe that is due.
func (w *watch) postpone(now mono.Time) { w.probeAt = now.Add(floorProbeGap) }

// failed notes a probe that failed.
func (w *watch) failed(p Packet) {
	if p.Size <= w.size && p.Number >= w.from {
		w.failures++
	}
}
