package congestion

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// Loss is widespread once one connection in lossBreadth has had some.
	lossBreadth = 3

	// A connection votes with its packets up to its first loss, and at most
	// maxLossVotes. A round is full at a mean of fullLossVotes, by which loss
	// at lossTolerance would be widespread.
	maxLossVotes  = 32
	fullLossVotes = 17

	// maxLossRound ends a round among connections that send little.
	maxLossRound = 2 * time.Second
)

// A lossTally estimates the chance of loss from how many packets each
// connection sends before its first. So one that loses everything counts once.
type lossTally struct {
	round   atomic.Uint32
	voters  int32
	losers  turnout
	packets int32
}

// A lossVoter is one connection's place in a lossTally.
type lossVoter struct {
	round uint32
	left  int32 // packets that it may still vote with
}

// vote counts a packet in a lane. It may be called from any goroutine.
func (t *lossTally) vote(l *lane, v *lossVoter, lost, player bool) {
	if round := t.round.Load(); v.round != round {
		*v = lossVoter{round: round, left: maxLossVotes}
		l.lossVoters.Add(1)
	}
	if v.left == 0 {
		return
	}
	v.left--
	l.lossPackets.Add(1)
	if lost {
		v.left = 0
		l.losers.add(player)
	}
}

func (t *lossTally) restart() {
	t.voters = 0
	t.losers = turnout{}
	t.packets = 0
	t.round.Add(1)
}

// A sharedLoss follows the loss that an endpoint's connections have in common,
// which is all that a policer or a very short queue shows.
type sharedLoss struct {
	tally      lossTally
	signal     signal
	startedAt  mono.Time
	lastVoters int
	lastLosers int
	latest     float64 // the last round's reading
}

func (l *sharedLoss) restart(now mono.Time) {
	l.tally.restart()
	l.startedAt = now
}

// read ends the round if it has seen enough, and returns the chance of loss.
func (l *sharedLoss) read(now mono.Time, active int) (level float64, ok bool) {
	voters := int(l.tally.voters)
	losers := l.tally.losers.count()
	packets := int(l.tally.packets)
	crowd := max(voters, l.lastVoters)
	if losers < crowd/lossBreadth || !l.tally.losers.speaksFor(active) {
		full := fullLossVotes * max(crowd, quorum*lossBreadth)
		if packets < full && now.Sub(l.startedAt) < maxLossRound {
			return 0, false
		}
		packets = max(packets, full) // so that loss on a few never reaches the margin
	}
	l.lastVoters = voters
	l.lastLosers = losers
	l.restart(now)
	before := l.latest
	l.latest = float64(losers) / float64(max(packets, losers))
	if l.signal.usual > lossTolerance { // rounds are then so many that chance raises the odd one
		return min(before, l.latest), true
	}
	return l.latest, true
}

// calm reports whether no cut awaits its result, or the round so far shows that
// it has worked. A whole round takes seconds at a low rate.
func (l *sharedLoss) calm(active int) bool {
	expected := float64(l.tally.packets) * l.signal.atCut
	chance := min(quorum, active/lossBreadth)
	return !l.signal.testing || float64(l.tally.losers.count()+chance) < expected/2
}

// margin returns the rise that means a full link.
func (l *sharedLoss) margin() float64 {
	deviation := l.signal.usual / math.Sqrt(float64(max(l.lastLosers, 1)))
	return lossTolerance + significance*deviation
}
