package congestion

import "math"

const (
	// minBatch is the fewest packets that say anything about a loss rate.
	minBatch = 32

	// The lossier the path, the more packets it takes to see a change. A batch
	// grows by batchPerLoss times the usual rate, which counts up to maxBatchLoss.
	batchPerLoss = 16 * minBatch
	maxBatchLoss = 0.25

	// lossTolerance is how far above the usual rate loss is not worth a test.
	lossTolerance = 0.02

	// assumedLoss is the random loss that a path is allowed until it has been tested.
	assumedLoss = 2 * lossTolerance

	// significance is how many standard deviations above the usual a batch must
	// lose. Chance alone does that in about one batch of a hundred.
	significance = 2.5

	// minVariance, in packets squared, keeps one loss on a clean path from being significant.
	minVariance = 0.25

	// heavyLoss is more than a playable radio link loses. Beyond it, even a
	// game that does not fill its window is tested.
	heavyLoss = 0.35

	// burstAllowance is the share of packets that a radio link's bursts may account for.
	burstAllowance = 0.1

	// totalLoss is never put down to chance when two batches in a row reach it.
	totalLoss = 0.9

	// A batch moves the usual rate by one part in so many. A sender that fills
	// its window may be the cause of its loss, so its batches count for less.
	idleSmoothing    = 4
	limitedSmoothing = 16
)

// A lossClassifier tells random loss from loss that the sender causes, as a
// policer or a very short queue does without any delay to show for it.
//
// It counts packets in batches. When a batch loses clearly more than usual,
// the sender slows to what got through. What the next batch still loses is
// random, and becomes the usual; only the difference was the sender's doing.
type lossClassifier struct {
	batch
	usualRate    float64 // of loss, when the sender is not the cause
	suspectRate  float64 // of the batch that is being tested, or 0
	suspectBytes float64 // the share of its bytes that were lost
	randomRate   float64 // what the last test showed to be random
	everTested   bool
	lastWasTotal bool // the last batch lost more than totalLoss
}

type batch struct {
	from       uint64 // its first packet
	until      uint64 // it ends no sooner than this one
	lastLost   uint64
	bytes      int
	lostBytes  int
	packets    int32
	limited    int32 // packets sent as fast as allowed
	lost       int32
	runs       int32 // of consecutive losses
	run        int32 // packets in the current one
	longestRun int32
}

// rate counts each run of losses as one, since a radio link loses in bursts and
// a policer does not. That would hide a flood, which is nearly all runs, so
// beyond the longest run and an allowance, every packet counts.
func (b *batch) rate() float64 {
	n := float64(b.packets)
	byRuns := float64(b.runs) / n
	byPackets := float64(b.lost-b.longestRun)/n - burstAllowance
	return max(byRuns, byPackets)
}

// deviation returns the standard deviation of the rate of a batch this size,
// on a path that loses at the given rate.
func (b *batch) deviation(rate float64) float64 {
	n := float64(b.packets)
	return math.Sqrt(n*rate*(1-rate)+minVariance) / n
}

func (b *batch) countLoss(p Packet) {
	if p.Number != b.lastLost+1 {
		b.runs++
		b.run = 0
	}
	b.lost++
	b.lostBytes += p.Size
	b.run++
	b.longestRun = max(b.longestRun, b.run)
	b.lastLost = p.Number
}

// A lossVerdict is what a batch showed.
type lossVerdict struct {
	rose   bool    // loss is above the usual: slow down
	tested bool    // slowing down has been tried
	share  float64 // of bytes: lost if rose, and saved by slowing down if tested
}

// restart begins a batch at packet next.
func (l *lossClassifier) restart(next uint64) { l.batch = batch{from: next} }

// testing reports whether the sender has slowed down to see if loss falls.
func (l *lossClassifier) testing() bool { return l.suspectRate > 0 }

// add counts a packet. next is the number of the next one to be sent.
func (l *lossClassifier) add(p Packet, lost bool, next uint64) lossVerdict {
	if p.Number < l.from {
		return lossVerdict{}
	}
	if l.packets == 0 {
		l.until = next - 1
	}
	l.packets++
	l.bytes += p.Size
	if p.Limited {
		l.limited++
	}
	if lost {
		l.countLoss(p)
		return lossVerdict{} // losses are reported in clumps; a batch that ended in one would be biased
	}
	size := minBatch + int32(batchPerLoss*min(l.usualRate, maxBatchLoss))
	if l.packets < size || p.Number < l.until {
		return lossVerdict{}
	}
	verdict := l.classify()
	l.restart(l.from)
	return verdict
}

// significantRate returns the rate above which this batch lost clearly more than usual.
func (l *lossClassifier) significantRate() float64 {
	expected := l.usualRate
	if !l.everTested {
		expected = max(expected, assumedLoss)
	}
	return l.usualRate + lossTolerance + significance*l.deviation(expected)
}

// classify ends a batch.
func (l *lossClassifier) classify() lossVerdict {
	rate := l.rate()
	lostBytes := float64(l.lostBytes) / float64(l.bytes)
	limited := 2*l.limited > l.packets
	high := (limited || rate > heavyLoss) && rate > l.significantRate()
	totalTwice := l.lastWasTotal && lostBytes > totalLoss
	l.lastWasTotal = lostBytes > totalLoss
	testing := l.testing()
	suspect := l.suspectRate
	l.suspectRate = 0

	switch {
	case totalTwice: // no test follows, so the cut is not taken back
		return lossVerdict{rose: true, share: lostBytes}
	case testing && rate > suspect-l.deviation(suspect): // slowing down did not help
		l.usualRate = (min(rate, suspect) + suspect) / 2
		l.randomRate = l.usualRate
		return lossVerdict{tested: true}
	case high:
		l.suspectRate = rate
		l.suspectBytes = lostBytes
		l.everTested = true
		return lossVerdict{rose: true, share: lostBytes}
	case testing:
		l.usualRate = (l.usualRate + rate) / 2
		l.randomRate = rate
		saved := max(0, l.suspectBytes-lostBytes)
		return lossVerdict{tested: true, share: saved / (1 - lostBytes)}
	case limited: // only a test may raise the usual rate
		ceiling := max(l.usualRate, l.randomRate)
		l.usualRate = min(l.usualRate+(rate-l.usualRate)/limitedSmoothing, ceiling)
	default:
		l.usualRate += (rate - l.usualRate) / idleSmoothing
	}
	return lossVerdict{}
}
