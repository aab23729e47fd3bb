package congestion

import "math"

const (
	minBatch       = 32   // fewer packets say too little about a loss rate
	lossTolerance  = 0.02 // loss this far above the usual is not worth a test
	floodLoss      = 0.35 // beyond this, even a game that is not pushing is tested
	burstAllowance = 0.1
	drownLoss      = 0.9 // two batches in a row that lose this share are never put down to chance
)

// A lossJudge tells random loss from loss that the sender causes, as a policer
// or a very short queue does without any delay to show for it.
//
// It counts packets in batches. When a batch loses clearly more than usual,
// the sender slows to what got through. What the next batch still loses is
// random, and becomes the usual; only the difference was the sender's doing.
type lossJudge struct {
	batch
	usual       float64 // the rate of loss when the sender is not the cause
	suspect     float64 // the rate of the batch that is being tested, or 0
	proven      float64 // the rate that the last test showed to be random
	suspectLoss float64 // the share of its bytes that were lost
	tested      bool
	drowning    bool // the last batch lost more than drownLoss
}

type batch struct {
	from, until      uint64 // it starts at packet from, and ends no sooner than until
	packets, limited int    // limited ones were sent as fast as allowed
	bytes, lostBytes int
	lost, runs       int
	run, longest     int // packets in the current run of losses, and in the longest
	lastLost         uint64
}

// rate counts each run of losses as one, since a radio link loses in bursts and
// a policer does not. That would hide a flood, which is nearly all runs, so
// beyond the longest run and an allowance, every packet counts.
func (b *batch) rate() float64 {
	n := float64(b.packets)
	return max(float64(b.runs)/n, float64(b.lost-b.longest)/n-burstAllowance)
}

// A lossVerdict is what a batch showed.
type lossVerdict struct {
	rose   bool    // loss is above the usual: slow down
	tested bool    // slowing down has been tried
	share  float64 // of bytes: lost if rose, and saved by slowing down if tested
}

// restart begins a batch at packet next.
func (j *lossJudge) restart(next uint64) { j.batch = batch{from: next} }

// benefit is the random loss that a path is allowed for until it has been tested.
func (j *lossJudge) benefit() float64 {
	if j.tested {
		return 0
	}
	return 2 * lossTolerance
}

func (j *lossJudge) testing() bool { return j.suspect > 0 }

// add counts a packet. next is the number of the next one to be sent.
func (j *lossJudge) add(p Packet, lost bool, next uint64) lossVerdict {
	if p.Number < j.from {
		return lossVerdict{}
	}
	if j.packets == 0 {
		j.until = next - 1
	}
	j.packets++
	j.bytes += p.Size
	if p.Limited {
		j.limited++
	}
	if lost {
		if p.Number != j.lastLost+1 {
			j.runs, j.run = j.runs+1, 0
		}
		j.lost, j.lostBytes, j.run = j.lost+1, j.lostBytes+p.Size, j.run+1
		j.longest, j.lastLost = max(j.longest, j.run), p.Number
		return lossVerdict{} // losses are reported in clumps; a batch that ended in one would be biased
	}
	// The lossier the path, the more packets it takes to see a change.
	if j.packets < minBatch+int(16*minBatch*min(j.usual, 0.25)) || p.Number < j.until {
		return lossVerdict{}
	}
	verdict := j.judge()
	j.restart(j.from)
	return verdict
}

func (j *lossJudge) judge() lossVerdict {
	n := float64(j.packets)
	loss, pushed := float64(j.lostBytes)/float64(j.bytes), 2*j.limited > j.packets
	rate := j.rate()
	// chance is the standard deviation of the rate of a batch this size.
	chance := func(p float64) float64 { return math.Sqrt(n*p*(1-p)+0.25) / n }
	high := (pushed || rate > floodLoss) && rate > j.usual+lossTolerance+2.5*chance(max(j.usual, j.benefit()))
	drowned := j.drowning && loss > drownLoss
	j.drowning = loss > drownLoss
	switch suspect := j.suspect; {
	case drowned: // no test follows, so the cut is not taken back
		j.suspect = 0
		return lossVerdict{rose: true, share: loss}
	case j.testing() && rate > suspect-chance(suspect):
		j.suspect, j.usual = 0, (min(rate, suspect)+suspect)/2
		j.proven = j.usual
		return lossVerdict{tested: true}
	case high:
		j.suspect, j.suspectLoss, j.tested = rate, loss, true
		return lossVerdict{rose: true, share: loss}
	case j.testing():
		j.suspect, j.usual, j.proven = 0, (j.usual+rate)/2, rate
		return lossVerdict{tested: true, share: max(0, j.suspectLoss-loss) / (1 - loss)}
	case !pushed:
		j.usual += (rate - j.usual) / 4
	default: // a sender that is pushing may be the cause, so it cannot talk the usual up at will
		j.usual = min(j.usual+(rate-j.usual)/16, max(j.usual, j.proven))
	}
	return lossVerdict{}
}
