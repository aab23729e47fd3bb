package channel

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// maxUrgentSize is the largest message that is repeated.
	maxUrgentSize = 256

	// minRepeatGap keeps copies out of one train of packets, which tends to share a fate.
	minRepeatGap = 4 * time.Millisecond

	// spreadRepeatGap is the same for copies that are too few to outlast a burst
	// of loss one after another. At 60 Hz they take every second packet.
	spreadRepeatGap = 20 * time.Millisecond

	// rideWait is how long a repeat then waits for a ride before it takes a
	// packet of its own. It is more than a tick at 60 Hz.
	rideWait = 21 * time.Millisecond

	// Losses come in bursts if one makes the next more likely by burstMargin.
	// That is five standard deviations of the estimate at 20% independent loss.
	burstMargin = 0.25

	// burstRisk is the share of messages that may lose every copy to one burst. It
	// is a tenth of the share that may wait, since each holds up about ten behind it.
	burstRisk = 1.0 / 40_000

	// maxCopies last a quarter of a second at 60 Hz, when a resend would do as well.
	maxCopies = 16

	// The copies of one message take at most copyBudget bytes, with copyOverhead
	// for each frame, but any message may have baseCopies.
	copyBudget   = 640
	copyOverhead = 5
	baseCopies   = 5
)

// Loss is what is known of how a path loses packets.
type Loss struct {
	Rate      float64
	AfterLoss float64 // the chance of losing the packet after a lost one
}

// copies returns how many packets in a row must carry an urgent message, so
// that about one in a few thousand waits for a resend. An ack ends them early.
func (l Loss) copies() int {
	n := independentCopies(l.Rate)
	if n == 1 || l.AfterLoss < l.Rate+burstMargin {
		return n
	}
	inBurst := 1
	for risk := l.Rate; risk > burstRisk && inBurst < maxCopies; risk *= l.AfterLoss {
		inBurst++
	}
	return max(n, inBurst)
}

func independentCopies(loss float64) int {
	switch {
	case loss < 0.001:
		return 1
	case loss < 0.012:
		return 2
	case loss < 0.085:
		return 3
	case loss < 0.13:
		return 4
	}
	return baseCopies
}

// A repeat is a small message to send again before any loss is known.
type repeat struct {
	id   uint64
	from mono.Time // when it may take a ride
	gap  time.Duration
	left int
}

// scheduleRepeats notes a flight that has just left.
func (s *ReliableSender) scheduleRepeats(p *Packet, f *flight, id uint64) {
	if s.config.Urgent && f.size <= maxUrgentSize {
		s.scheduleCopies(p, f, id)
	}
}

func (s *ReliableSender) scheduleCopies(p *Packet, f *flight, id uint64) {
	copies := p.Loss.copies()
	gap := minRepeatGap
	if affordable := max(baseCopies, copyBudget/(int(f.size)+copyOverhead)); copies > affordable {
		copies = affordable
		gap = spreadRepeatGap
	}
	if copies > 1 {
		s.repeats.Push(repeat{id, p.Now.Add(gap), gap, copies - 1})
	}
}

// repeatable returns a message if a copy of it could still be of use. The peer
// would discard a stale one, which costs every message in its packet a Delivered.
func (s *ReliableSender) repeatable(id uint64) *flight {
	if s.superseded(id) {
		return nil
	}
	return s.flight(id)
}

// fillRepeats adds the repeats that are old enough. One that finds no room
// beside new data is forgone, so that repeats never build a backlog.
func (s *ReliableSender) fillRepeats(p *Packet) {
	for s.repeats.Len() > 0 && p.Now >= s.repeats.At(0).from {
		r := s.repeats.Pop()
		if f := s.repeatable(r.id); f != nil && s.write(p, f, piece{id: r.id}) && r.left > 1 {
			s.repeats.Push(repeat{r.id, p.Now.Add(r.gap), r.gap, r.left - 1})
		}
	}
}

// RepeatAt returns when a repeat will have waited long enough for a ride.
func (s *ReliableSender) RepeatAt() mono.Time {
	for ; s.repeats.Len() > 0; s.repeats.Pop() {
		if r := s.repeats.At(0); s.repeatable(r.id) != nil {
			return r.from.Add(rideWait)
		}
	}
	return mono.Never
}
