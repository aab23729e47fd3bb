package congestion

import "math"

const (
	minBatch      = 24   // fewer packets say too little about a loss rate
	lossTolerance = 0.02 // loss this far above the usual is not worth a test
)

// A lossJudge tells random loss from loss that the sender causes, as a policer
// or a very short queue does without any delay to show for it.
//
// It counts packets in batches. When a batch loses clearly more than usual,
// the sender slows to what got through. If the next batch then loses about as
// much, the loss was random: it becomes the usual, and the sender speeds up again.
type lossJudge struct {
	from, until uint64 // the batch starts at packet from, and ends no sooner than until
	total, lost int
	limited     int     // packets of the batch that were sent as fast as allowed
	usual       float64 // the path's random loss
	suspect     float64 // the loss that is being tested, or 0
}

type lossVerdict uint8

const (
	lossNoNews lossVerdict = iota
	lossRose               // slow down
	lossRandom             // slowing down did not help
	lossCaused             // it did
)

// restart begins a batch at packet next.
func (j *lossJudge) restart(next uint64) {
	j.from, j.until, j.total, j.lost, j.limited = next, 0, 0, 0, 0
}

func (j *lossJudge) testing() bool { return j.suspect > 0 }

// add counts a packet. At the end of a batch it returns a verdict, and the share that was lost.
func (j *lossJudge) add(p Packet, lost bool, next uint64) (lossVerdict, float64) {
	if p.Number < j.from {
		return lossNoNews, 0
	}
	if j.total == 0 {
		j.until = next - 1
	}
	j.total++
	if p.Limited {
		j.limited++
	}
	if lost {
		j.lost++
		return lossNoNews, 0 // losses come in clumps; a batch that ended in one would be biased
	}
	if j.total < minBatch || p.Number < j.until {
		return lossNoNews, 0
	}
	n, share, pushed := float64(j.total), float64(j.lost)/float64(j.total), 2*j.limited > j.total
	j.restart(j.from)
	return j.judge(n, share, pushed), share
}

func (j *lossJudge) judge(n, share float64, pushed bool) lossVerdict {
	// exceeds allows for chance: 2.5 standard deviations of a binomial count.
	exceeds := func(p float64) bool { return share > p+lossTolerance+2.5*math.Sqrt(n*p*(1-p)+0.5)/n }
	switch suspect := j.suspect; {
	case j.testing() && exceeds(suspect):
		j.suspect = share
		return lossRose
	case j.testing():
		j.suspect, j.usual = 0, min(share, suspect)
		if share > suspect/2 {
			return lossRandom
		}
		return lossCaused
	case pushed && exceeds(j.usual):
		j.suspect = share
		return lossRose
	case !pushed || share < j.usual:
		// A sender that is pushing may be the cause, so it never talks the usual up.
		j.usual += (share - j.usual) / 16
	}
	return lossNoNews
}
