package congestion

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// playBatch settles a batch of 100 packets, of which those that lose picks are lost.
func playBatch(l *lossClassifier, limited bool, lose func(i int) bool) (verdict lossVerdict) {
	first := max(l.from, l.until+1)
	l.restart(first)
	for i := range 100 {
		verdict = l.add(Packet{Number: first + uint64(i), Size: datagram, Limited: limited}, lose(i), first+100)
	}
	return verdict
}

// scattered loses n packets, none next to another.
func scattered(n int) func(int) bool { return func(i int) bool { return i%2 == 1 && i < 2*n } }

// At the assumed 4%, a batch of 100 has a deviation of √(3.84 + 0.25) = 2.02
// packets. The tolerance of 2 and 2.5 deviations make 7.06.
func TestLossCountsOnceChanceCannotExplainIt(t *testing.T) {
	assert.Equal(t, lossVerdict{}, playBatch(new(lossClassifier), true, scattered(7)))
	assert.Equal(t, lossVerdict{rose: true, share: 0.08}, playBatch(new(lossClassifier), true, scattered(8)))
}

func TestOneBurstCountsAsOneLoss(t *testing.T) {
	assert.Zero(t, playBatch(new(lossClassifier), true, func(i int) bool { return i >= 10 && i < 50 }))
}

func TestAFloodIsNotTakenForBursts(t *testing.T) {
	verdict := playBatch(new(lossClassifier), true, func(i int) bool { return i%20 != 19 })
	assert.Equal(t, lossVerdict{rose: true, share: 0.95}, verdict)
}

func TestAGameThatDoesNotFillItsWindowIsTestedOnlyByHeavyLoss(t *testing.T) {
	assert.False(t, playBatch(new(lossClassifier), false, scattered(34)).rose)
	assert.True(t, playBatch(new(lossClassifier), false, scattered(36)).rose)
}

func TestLossThatSlowingDoesNotCureBecomesTheUsual(t *testing.T) {
	var l lossClassifier
	playBatch(&l, true, scattered(10))
	assert.Equal(t, lossVerdict{tested: true}, playBatch(&l, true, scattered(10)))
	assert.InDelta(t, 0.1, l.usualRate, 1e-9)
	assert.Zero(t, playBatch(&l, true, scattered(12)))
}

// If a policer passes 1 − x and the link then loses 2%, 70% arrive when 1 − x = 0.70 / 0.98.
func TestOnlyTheLossThatSlowingCuredWasTheSenders(t *testing.T) {
	var l lossClassifier
	playBatch(&l, true, scattered(30))
	verdict := playBatch(&l, true, scattered(2))
	assert.True(t, verdict.tested)
	assert.InDelta(t, 1-0.70/0.98, verdict.share, 1e-9)
}

func TestASenderThatFillsItsWindowCannotRaiseTheUsualLoss(t *testing.T) {
	var l lossClassifier
	for range 50 {
		playBatch(&l, true, scattered(5))
	}
	assert.Zero(t, l.usualRate)
}

func TestNearlyTotalLossIsNeverTheUsual(t *testing.T) {
	var l lossClassifier
	for range 5 {
		assert.True(t, playBatch(&l, true, func(i int) bool { return i%20 != 19 }).rose)
	}
}
