// Package congestion decides how much a connection may have in flight, and how
// fast it may send it. docs/congestion.md has its results and its limits.
//
// The window grows until the round trip rises. It is then cut by this flow's
// part of that rise, and by a little more, so that the queue empties. Equal
// growth and proportional cuts bring flows to equal shares.
//
// The rise is measured from the lowest round trip since the last cut, not from
// the lowest ever. So a queue that cutting does not shift, because a loss-based
// flow keeps it full or the route has changed, is not yielded to twice.
package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// Windows, in datagrams.
const (
	// initialWindow lets a game's first snapshot leave within one round trip.
	// RFC 9002, section 7.2, has 10.
	initialWindow = 16

	// minWindow is all that the slowest links hold without a queue.
	minWindow = 1

	// minLiveWindow keeps a few ticks of game state moving when bulk data has
	// been cut to less.
	minLiveWindow = 4

	// maxWindow is half of the packets that a ledger remembers.
	maxWindow = 4096
)

// A silent peer may still hear us, so a game's state keeps going at silentRate
// datagrams a second. The pace limits it, and not the window: with no acks, a window
// is spent at once, and then nothing leaves until its packets are abandoned.
const (
	silentRate   = 20
	silentWindow = 4 * silentRate // more than leaves between two abandonments
)

// The pace is a multiple of a window each round trip, so that the window, and
// not the pacer, is what limits (RFC 9002, section 7.7).
const (
	pacingGain          = 1.15
	slowStartPacingGain = 2 // the window doubles within the round trip
)

// minRTT stands in for a round trip too short to measure, which would divide by zero.
const minRTT = 50 * time.Microsecond

// A Packet is what the controller needs to know of one that was sent.
type Packet struct {
	Number   uint64
	SentAt   mono.Time
	Size     int
	InFlight int  // once it had left
	Limited  bool // the path, not the game, set the pace
	Bulk     bool // it carried nothing but bulk data
}

// A Controller holds a connection's congestion window. Sizes are in bytes.
type Controller struct {
	datagram    float64
	window      float64
	ratePerByte float64 // the rate that each byte of window allows
	next        uint64  // the number of the next packet

	peak     int32 // the most in flight in this round trip
	lastPeak int32 // and in the one before
	pathSize int32 // of the largest datagram that the path now carries

	slowStart  bool // doubling each round trip, until the first sign of congestion
	sawNoQueue bool // in this round trip
	silent     bool // the peer has not been heard since packets were abandoned

	growth   float64 // what the window gains in a round trip
	capacity float64 // the window that the path last seemed to hold without a queue
	cutAt    uint64  // packets before this one predate the last cut
	roundEnd uint64  // the packet whose ack ends this round trip

	back    returnPath
	bursts  *burstLimiter // nil until live data has taken two packets in a row
	policer *policerState // nil until loss has been tested
	delay   delayEstimator
	queue   queueState
	loss    lossClassifier
}

// Init starts afresh, on a new path whose first packet is numbered next.
func (c *Controller) Init(datagram int, rttGuess time.Duration, next uint64) {
	*c = Controller{datagram: float64(datagram), pathSize: int32(datagram), next: next, cutAt: next, slowStart: true}
	c.delay.init(rttGuess)
	c.loss.restart(next)
	c.setWindow(initialWindow * c.datagram)
}

// Narrowed starts afresh on a path that has been dropping packets for their size, which
// looked like congestion. It is the same path, so its delay, its noise and half of its window still hold.
func (c *Controller) Narrowed(now mono.Time, next uint64) {
	window := c.window
	delay := c.delay
	c.Init(int(c.datagram), delay.current, next)
	c.delay = delay
	c.queue.idleNoise = delay.noise
	c.queue.probeAt = now.Add(firstProbeAfter) // or jitter that raises the first floor would end slow start
	c.setWindow(max(c.window, window/2))
}

// SetPathSize notes the size of the largest datagram that the path now carries.
func (c *Controller) SetPathSize(size int) { c.pathSize = int32(size) }

// Window returns the bytes that may be in flight. That includes those which have
// arrived, and whose acks wait in a queue on the way back.
func (c *Controller) Window() int { return int(c.window) + c.awaitingAcks() }

func (c *Controller) awaitingAcks() int {
	if c.back.allowance == 0 {
		return 0
	}
	return c.Rate().Bytes(c.back.allowance)
}

// Rate returns the pace to send at.
func (c *Controller) Rate() Rate { return max(1, Rate(c.window*c.ratePerByte)) }

// LiveWindow is Window for what is not bulk data. Bulk data is not counted
// against it, which is how it gets only what is left.
func (c *Controller) LiveWindow() int { return int(c.liveWindow()) + c.awaitingAcks() }

func (c *Controller) liveWindow() float64 {
	if c.silent {
		return silentWindow * c.datagram
	}
	return max(c.window, minLiveWindow*c.datagram)
}

// LiveRate is Rate for what is not bulk data.
func (c *Controller) LiveRate() Rate {
	if c.silent {
		return Rate(silentRate * c.datagram)
	}
	return max(1, Rate(c.liveWindow()*c.ratePerByte))
}

// Silent reports whether packets have been abandoned, and none has arrived since.
func (c *Controller) Silent() bool { return c.silent }

// Sent notes a packet that has left.
func (c *Controller) Sent(number uint64, inFlight int) {
	c.next = number + 1
	c.peak = max(c.peak, int32(inFlight))
}

// windowInUse reports whether the window mattered when p left.
func (c *Controller) windowInUse(p Packet) bool { return p.Limited || 2*float64(p.InFlight) > c.window }

// usedWindow returns how much of the window was in use when p left. It is at
// least half, so that one cut cannot take more than that for being idle.
func (c *Controller) usedWindow(p Packet) float64 { return max(float64(p.InFlight), c.window/2) }

// Acked notes a packet that arrived.
func (c *Controller) Acked(p Packet) {
	c.silent = false
	c.queue.ackedBytes += p.Size
	c.countFate(p, false)
	if p.Number >= c.roundEnd {
		c.startRound()
	}
	if c.mayGrow(p) {
		c.grow(p)
	}
}

// Abandoned notes a packet that was given up on because the peer fell silent.
// Whatever the path is like when it comes back, it is measured anew.
func (c *Controller) Abandoned(p Packet) {
	if c.bursts != nil {
		c.bursts.train = train{}
	}
	if p.Number < c.cutAt && c.silent {
		return
	}
	c.slowStart = true
	c.silent = true
	c.queue = queueState{}
	c.loss.suspectRate = 0
	c.cut(min(c.window, minLiveWindow*c.datagram))
	c.delay.resetFloor()
	c.loss.restart(c.next)
}

// cut sets the window, and disregards what packets already in flight will show.
func (c *Controller) cut(window float64) {
	c.cutAt = c.next
	c.roundEnd = c.next
	c.sawNoQueue = false
	c.setWindow(window)
}

// setWindow sets the window, within its bounds, and the pace that follows from it.
func (c *Controller) setWindow(window float64) {
	c.window = min(max(window, minWindow*c.datagram), maxWindow*c.datagram)
	// The allowance for late acks loosens the window, so the pace must then limit.
	gain := pacingGain - (pacingGain-1)*c.back.share()
	if c.slowStart {
		gain = slowStartPacingGain
	}
	c.ratePerByte = gain * float64(time.Second) / float64(c.delay.pacingRTT())
}
