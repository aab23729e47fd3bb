package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// minTimedBytes keeps a small packet's jitter from being taken for a slow link.
const minTimedBytes = 400

// A train is the packets that carry one backlog of live data, such as the
// fragments of a large message. It is followed until each has its fate.
type train struct {
	first     uint64 // packet number; 0 if no train is followed
	last      uint64
	startedAt mono.Time
	leaving   bool // more packets may join it
	unsettled int

	arrivedBytes int
	intact       int  // packets that arrived before any was lost
	lost         bool // whether any was

	timed     uint64        // the packet whose round trip was last measured
	timedSpan time.Duration // from startedAt until it had passed the bottleneck
	rate      Rate          // the bottleneck is at least this fast
}

func (t *train) has(number uint64) bool { return t.first <= number && number <= t.last }

// measured takes in the time that p spent at the bottleneck, waiting and passing.
func (t *train) measured(p Packet, atBottleneck time.Duration) {
	t.timed = p.Number
	t.timedSpan = max(p.SentAt.Sub(t.startedAt)+atBottleneck, minRTT)
}

// settle takes in a packet's fate, and reports whether that was the last.
//
// An ack's packets are settled oldest first, and its losses after them. So when
// the timed packet's turn comes, all that passed before it has been counted.
func (t *train) settle(p Packet, lost bool) (done bool) {
	t.unsettled--
	switch {
	case !lost:
		t.arrivedBytes += p.Size
		if p.Number == t.timed && t.arrivedBytes >= minTimedBytes {
			t.rate = max(t.rate, Rate(float64(t.arrivedBytes)/t.timedSpan.Seconds()))
		}
	case !t.lost:
		t.lost = true
		t.intact = int(p.Number - t.first)
	}
	done = t.unsettled <= 0 && !t.leaving
	if done && !t.lost {
		t.intact = int(t.last-t.first) + 1
	}
	return done
}
