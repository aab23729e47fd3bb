package channel

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// maxUrgentSize is the largest message that is repeated.
	maxUrgentSize = 256

	// minRepeatGap keeps copies out of one burst, which tends to share a fate.
	minRepeatGap = 4 * time.Millisecond

	// maxRepeatGap is how long a repeat waits for a ride before it takes a
	// packet of its own. It is more than a tick at 60 Hz.
	maxRepeatGap = 25 * time.Millisecond
)

// Copies returns how many times to send an urgent message at a given loss
// rate: enough that about one in a few thousand needs a resend, up to five.
func Copies(loss float64) int {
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
	return 5
}

// A repeat is a small message to send again before any loss is known.
type repeat struct {
	id     uint64
	sentAt mono.Time
	left   int
}

func (s *ReliableSender) scheduleRepeats(p *Packet, f *flight, id uint64) {
	if s.config.Urgent && p.Copies > 1 && f.size <= maxUrgentSize {
		s.repeats.Push(repeat{id, p.Now, p.Copies - 1})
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
	for s.repeats.Len() > 0 && p.Now.Sub(s.repeats.At(0).sentAt) >= minRepeatGap {
		r := s.repeats.Pop()
		if f := s.repeatable(r.id); f != nil && s.write(p, f, piece{id: r.id}) && r.left > 1 {
			s.repeats.Push(repeat{r.id, p.Now, r.left - 1})
		}
	}
}

// RepeatAt returns when a repeat will have waited long enough for a ride.
func (s *ReliableSender) RepeatAt() mono.Time {
	for ; s.repeats.Len() > 0; s.repeats.Pop() {
		if r := s.repeats.At(0); s.repeatable(r.id) != nil {
			return r.sentAt.Add(maxRepeatGap)
		}
	}
	return mono.Never
}
