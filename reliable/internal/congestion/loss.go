package congestion

import "math"

const (
	minBatch      = 32   // fewer packets say too little about a loss rate
	lossTolerance = 0.02 // loss this far above the usual is not worth a test
)

// A lossJudge tells random loss from loss that the sender causes, as a policer
// or a very short queue does without any delay to show for it.
//
// It counts packets in batches. When a batch loses clearly more than usual,
// the sender slows to what got through. What the next batch still loses is
// random, and becomes the usual; only the difference was the sender's doing.
//
// A run of losses counts as one, since a radio link loses in bursts and a
// policer does not.
type lossJudge struct {
	from, until uint64 // the batch starts at packet from, and ends no sooner than until
	total, runs int
	lost        int
	limited     int     // packets of the batch that were sent as fast as allowed
	lastLost    uint64  // the newest packet that was lost
	usual       float64 // runs a packet, when the sender is not the cause
	suspect     float64 // the same, of the batch that is being tested; or 0
	suspectLoss float64 // the share of its packets that were lost
}

// A lossVerdict is what a batch showed.
type lossVerdict struct {
	rose   bool    // loss is above the usual: slow down
	tested bool    // slowing down has been tried
	share  float64 // of packets: lost if rose, and saved by slowing down if tested
}

// restart begins a batch at packet next.
func (j *lossJudge) restart(next uint64) {
	j.from, j.until, j.total, j.runs, j.lost, j.limited = next, 0, 0, 0, 0, 0
}

func (j *lossJudge) testing() bool { return j.suspect > 0 }

// add counts a packet. next is the number of the next one to be sent.
func (j *lossJudge) add(p Packet, lost bool, next uint64) lossVerdict {
	if p.Number < j.from {
		return lossVerdict{}
	}
	if j.total == 0 {
		j.until = next - 1
	}
	j.total++
	if p.Limited {
		j.limited++
	}
	if lost {
		if j.lost++; p.Number != j.lastLost+1 {
			j.runs++
		}
		j.lastLost = p.Number
		return lossVerdict{} // losses are reported in clumps; a batch that ended in one would be biased
	}
	if j.total < minBatch || p.Number < j.until {
		return lossVerdict{}
	}
	verdict := j.judge()
	j.restart(j.from)
	return verdict
}

func (j *lossJudge) judge() lossVerdict {
	n := float64(j.total)
	rate, loss, pushed := float64(j.runs)/n, float64(j.lost)/n, 2*j.limited > j.total
	// chance is the standard deviation of the rate of a batch this size.
	chance := func(p float64) float64 { return math.Sqrt(n*p*(1-p)+0.25) / n }
	switch {
	case j.testing():
		saved := j.suspectLoss - loss
		if rate > j.suspect-chance(j.suspect) {
			saved = 0
		}
		j.suspect, j.usual = 0, min(rate, j.suspect)
		return lossVerdict{tested: true, share: max(saved, 0)}
	case pushed && rate > j.usual+lossTolerance+2.5*chance(j.usual):
		j.suspect, j.suspectLoss = rate, loss
		return lossVerdict{rose: true, share: loss}
	case !pushed:
		j.usual += (rate - j.usual) / 4
	case rate < j.usual: // a sender that is pushing may be the cause, so it never talks the usual up
		j.usual += (rate - j.usual) / 32
	}
	return lossVerdict{}
}
