package recovery

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// stallMargin is how much later than usual an ack must be for a lossless path to
// count as stalled. It is two frames of a page, which reads its socket between them.
const stallMargin = 35 * time.Millisecond

// SetLossless says whether the path from now on delivers whatever it is given, however late.
// On one that does, silence is a stall and no loss: probes repeat nothing, and nothing is abandoned.
// A gap in the acks is still a loss, since the peer may turn a packet away.
func (l *Ledger) SetLossless(lossless bool) {
	l.lossless = lossless
	l.excused = false
	l.probe.count = 0
}

// Lossless returns what SetLossless was told.
func (l *Ledger) Lossless() bool { return l.lossless }

// Stalled reports whether a lossless path has stopped moving.
func (l *Ledger) Stalled() bool { return l.lossless && l.probe.count > 0 }

// stallProbeAt is probeAt for a lossless path. It runs from the last ack, since a sender may never pause.
func (l *Ledger) stallProbeAt() mono.Time {
	if l.Stalled() {
		return l.probe.last.Add(maxBackoff)
	}
	// TCP mends a loss in one more round trip. The variation that a past queue left behind can be far more.
	mended := 2 * min(l.RTT.Smoothed, l.RTT.latest)
	return l.probe.since.Add(min(l.RTT.Overdue(), mended) + l.probe.ackDelay + stallMargin)
}

// endStall leaves out the round trips of the packets that sat through a stall.
// But two stalls with no sample between them may be a path that has slowed for good.
func (l *Ledger) endStall() {
	if !l.excused {
		l.excused = true
		l.route = l.Next()
	}
}
