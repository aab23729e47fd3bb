package recovery

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	packetThreshold = 3   // RFC 9002, section 6.1.1
	lossMemory      = 256 // packets that the loss rate averages over
	minLossMemory   = 32  // so that one early loss does not read as half of all packets

	// The chance that a loss follows a loss averages over runMemory losses. It
	// starts as if priorLosses had come in bursts of three: taking independent
	// losses for bursts costs a few bytes, and the other mistake a resend.
	runMemory      = 32
	priorLosses    = 8
	priorAfterLoss = 2.0 / 3

	// minSlackLimit lets a short path, where a round trip is less than a
	// scheduler's hiccup, still learn to wait out its reordering.
	minSlackLimit = 20 * time.Millisecond
)

// A lossDetector holds what the Ledger needs to tell loss from reordering.
//
// It starts with the thresholds of RFC 9002, section 6.1. When a packet that
// it called lost turns up, it stops counting packets and waits that much
// longer, as RACK does (RFC 8985, section 6.2).
type lossDetector struct {
	at      mono.Time // when the oldest overtaken packet will count as lost
	rate    float64
	seen    int
	total   uint64
	history *lossHistory // nil until a packet has been judged lost
}

type lossHistory struct {
	slack  time.Duration // extra time allowed for reordering
	runs   lossRuns
	recent [4]verdict
}

// slack returns the extra time allowed for reordering. It follows a round trip that has fallen.
func (d *lossDetector) slack(rtt *RTT) time.Duration {
	if d.history == nil {
		return 0
	}
	return min(d.history.slack, slackLimit(rtt))
}

func slackLimit(rtt *RTT) time.Duration { return max(rtt.Smoothed, minSlackLimit) }

// lossRuns measures how losses cluster.
type lossRuns struct {
	next  uint64 // the packet after the latest loss
	again float32
	seen  uint8
}

func (r *lossRuns) lost(number uint64) {
	if r.seen == 0 {
		r.seen = priorLosses
		r.again = priorAfterLoss
	}
	var x float32
	if number == r.next {
		x = 1
	}
	r.next = number + 1
	r.seen = min(r.seen+1, runMemory)
	r.again += (x - r.again) / float32(r.seen)
	if r.again < 1e-9 {
		r.again = 0 // before it becomes a denormal, which is slow
	}
}

// A verdict is a recent loss that may yet prove wrong.
type verdict struct {
	number uint64
	sentAt mono.Time
}

// LossRate returns the share of recent packets that were lost.
func (l *Ledger) LossRate() float64 { return l.loss.rate }

// LossAfterLoss returns the share of recent losses that came right after another.
// Where losses are independent, it is the same as LossRate.
func (l *Ledger) LossAfterLoss() float64 {
	if l.loss.history == nil {
		return 0
	}
	return float64(l.loss.history.runs.again)
}

// LostPackets returns how many packets have been judged lost.
func (l *Ledger) LostPackets() uint64 { return l.loss.total }

func (d *lossDetector) count(lost bool) {
	d.seen = min(d.seen+1, lossMemory)
	var x float64
	if lost {
		x = 1
		d.total++
	}
	if x == d.rate { // as on a clean link
		return
	}
	d.rate += (x - d.rate) / float64(max(d.seen, minLossMemory))
	if d.rate < 1e-9 {
		d.rate = 0 // before it becomes a denormal, which is slow
	}
}

// arrived takes back the verdict on any packet in [lo, hi).
func (d *lossDetector) arrived(now mono.Time, lo, hi uint64, rtt *RTT) {
	h := d.history
	if h == nil {
		return
	}
	for i, v := range &h.recent {
		if lo <= v.number && v.number < hi {
			late := max(now.Sub(v.sentAt)-rtt.Smoothed, granularity)
			h.slack = min(max(h.slack, late+late/4), slackLimit(rtt))
			d.rate = max(0, d.rate-1/float64(max(d.seen, minLossMemory)))
			d.total--
			h.recent[i] = verdict{}
		}
	}
}

// NextArrived reports whether the packet after the one that is being reported as Lost or Abandoned was acknowledged.
func (l *Ledger) NextArrived(number uint64) bool {
	return number < l.acked && l.packet(number+1).settled
}

// ordinary reports whether the packet's fate counts towards the path's loss rate.
func (p *Packet) ordinary() bool { return !p.Detour && p.Probe == 0 }

// detectLoss settles the packets that acknowledged ones have left behind.
func (l *Ledger) detectLoss(now mono.Time) {
	d := &l.loss
	d.at = mono.Never
	rtt := max(l.RTT.Smoothed, l.RTT.latest)
	for l.forget(); l.first < l.acked; l.forget() {
		p := l.packets.At(0)
		slack := d.slack(&l.RTT)
		deadline := p.SentAt.Add(rtt + max(rtt/8, slack, granularity))
		if now < deadline && (slack > 0 || l.acked-l.first < packetThreshold) {
			d.at = deadline
			return
		}
		if d.history == nil {
			d.history = new(lossHistory)
		}
		h := d.history
		if p.ordinary() {
			h.recent[d.total%uint64(len(h.recent))] = verdict{l.first, p.SentAt}
			h.runs.lost(l.first)
		}
		h.slack -= h.slack / 64 // reordering that has stopped is slowly forgotten
		l.settle(now, l.first, Lost)
	}
}
