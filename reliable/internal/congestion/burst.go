package congestion

import (
	"math"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// maxTrain is the packets of the largest unreliable message that is allowed
	// by default. A longer backlog is a stream, which the window controls.
	maxTrain = 64

	// edgeTolerance is how many packets the place of an overflow may move by,
	// with whatever else is in the queue.
	edgeTolerance = 1

	// overflowOdds is how unlikely a run of losses must be, as chance, to count
	// as overflow. On a clean link two trains are enough.
	overflowOdds = 1e-4

	// passOdds is how much likelier chance becomes with each train that passes
	// the place. A train that only just overflows does so about half the time.
	passOdds = 2

	// minRandomLoss is the chance of loss that even a clean link is allowed.
	minRandomLoss = 0.002

	// randomLossMemory is the packets that the chance of loss averages over.
	randomLossMemory = 512

	// limitGain keeps the pace under the measured rate by more than that can be
	// overstated, which is a small packet's time in a large one's.
	limitGain = 0.9

	// limitBackoff lowers a limit that did not stop the loss. A policer's rate
	// cannot be measured by delay, and is found by these steps.
	limitBackoff = 0.75

	// minLinkRate is 128 kbit/s. Loss that goes on below it has another cause.
	minLinkRate Rate = 16_000

	// limitTrains is how many trains a limit lasts for. Finding it again loses
	// two or three, which is 1%.
	limitTrains = 256
)

// A burstLimiter keeps a large message from overflowing a short queue.
//
// The window does not prevent that: a game may use little of the path, and
// still send more at once than the queue holds. Overflow shows as trains that
// begin to lose at the same place, more often than chance explains. Trains are
// then paced at the rate that they came through at, which delays their last
// packet no more than the bottleneck would. The zero value sets no limit.
type burstLimiter struct {
	train   train
	backlog int // packets since live data last ran out

	// The run of trains that lost at one place.
	edge        int     // the packets that got through before it
	odds        float64 // of the run, as chance; 0 if there is none
	suspects    int     // trains in the run
	suspectRate Rate    // the highest that they showed

	// What other trains met up to their first loss, by which chance is judged.
	packets float64
	losses  float64

	linkRate   Rate // the bottleneck's, at least; 0 for no limit
	ceiling    Rate // for linkRate, once a limit has proved too high
	burst      int  // datagrams that may leave at once
	trainsLeft int
	pacer      Pacer
}

// SentLive notes a packet of live data, after Sent. more says whether live data still waits.
func (c *Controller) SentLive(now mono.Time, size int, more bool) {
	if b := c.bursts; more || b != nil && (b.backlog > 0 || b.linkRate > 0) {
		c.sentInBurst(now, size, more)
	}
}

func (c *Controller) sentInBurst(now mono.Time, size int, more bool) {
	if c.bursts == nil {
		c.bursts = new(burstLimiter)
	}
	b := c.bursts
	t := &b.train
	if more && b.backlog == 0 && t.first == 0 {
		*t = train{first: c.next - 1, startedAt: now, leaving: true}
	}
	b.backlog++
	if t.leaving {
		t.last = c.next - 1
		t.unsettled++
		t.leaving = more && b.backlog < maxTrain
	}
	if b.linkRate > 0 && b.backlog < maxTrain {
		rate := b.linkRate * limitGain
		burst := rate.Time((b.burst - 1) * int(c.datagram))
		b.pacer.Sent(now, size, rate, max(burst, c.Slack()))
	}
	if !more {
		b.backlog = 0
	}
}

// NextLive returns when another packet of live data may leave, for the sake of a short queue.
func (c *Controller) NextLive() mono.Time {
	if c.bursts == nil {
		return 0
	}
	return c.bursts.pacer.Next()
}

// TimingTrain reports whether a round trip is wanted from the packet just sent.
func (c *Controller) TimingTrain() bool {
	b := c.bursts
	return b.follows(c.next-1) && (b.suspects > 0 || b.linkRate > 0)
}

// follows reports whether a packet is in the train that is being followed. b may be nil.
func (b *burstLimiter) follows(number uint64) bool { return b != nil && b.train.has(number) }

// settle takes in the fate of a packet that left during the train. pace is what the window allows.
func (b *burstLimiter) settle(p Packet, lost bool, pace Rate) {
	if p.Bulk || !b.train.settle(p, lost) {
		return
	}
	t := b.train
	b.train = train{}
	switch {
	case t.lost && t.intact > 0: // the first packet finds the queue empty
		if b.suspect(&t) {
			b.limit(pace)
		}
	case t.lost:
		b.countRandom(1, 1)
	default:
		b.passed(&t)
	}
	b.trainsLeft = max(b.trainsLeft-1, 0)
	if b.trainsLeft == 0 {
		b.linkRate = 0
	}
}

// passed takes in a train that arrived whole.
func (b *burstLimiter) passed(t *train) {
	b.countRandom(t.intact, 0)
	if t.intact > b.edge {
		b.odds *= passOdds
	}
	if t.intact > b.edge+edgeTolerance || b.odds >= 1 {
		b.acquit()
	}
	if b.linkRate > 0 { // a train's first packets leave at once, and so find a faster link
		b.linkRate = min(max(b.linkRate, t.rate), b.ceiling)
	}
}

// suspect takes in a train that may have overflowed, and reports whether that is now clear.
func (b *burstLimiter) suspect(t *train) bool {
	places := 2*edgeTolerance + 1
	if b.suspects == 0 || max(t.intact-b.edge, b.edge-t.intact) > edgeTolerance {
		b.acquit()
		b.odds = 1
		places = int(t.last - t.first)
	}
	b.edge = t.intact
	b.suspects++
	b.suspectRate = max(b.suspectRate, t.rate)
	chance := max(b.losses/max(b.packets, 1), minRandomLoss)
	b.odds *= min(chance*float64(places), 1)
	return b.odds < overflowOdds && b.suspectRate > 0
}

// acquit ends the run of suspects, whose losses were chance after all.
func (b *burstLimiter) acquit() {
	b.countRandom(b.suspects*(b.edge+1), b.suspects)
	b.suspects = 0
	b.suspectRate = 0
}

func (b *burstLimiter) countRandom(packets, losses int) {
	b.packets += float64(packets)
	b.losses += float64(losses)
	if b.packets > randomLossMemory {
		b.packets /= 2
		b.losses /= 2
	}
}

// limit paces trains by what the suspects showed.
func (b *burstLimiter) limit(pace Rate) {
	halfQueue := max(b.edge/2, 1)
	if b.linkRate == 0 {
		b.ceiling = Rate(math.Inf(1))
		b.burst = halfQueue
		b.trainsLeft = limitTrains
	} else {
		b.ceiling = max(min(b.linkRate, pace)*limitBackoff, minLinkRate)
		b.burst = max(min(b.burst/2, halfQueue), 1)
	}
	b.linkRate = min(max(b.suspectRate, minLinkRate), b.ceiling)
	b.suspects = 0
	b.suspectRate = 0
}
