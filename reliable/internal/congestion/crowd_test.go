package congestion

import (
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// playerDemand is a datagram at 20 Hz.
const playerDemand = 20 * datagram

// A crowd plays the network for an Uplink, a millisecond at a time. Its senders
// have no windows: each sends at its demand, unless its Share holds it back.
type crowd struct {
	uplink  *Uplink
	senders []Share
	now     mono.Time
	random  *rand.Rand

	demand Rate          // of each sender
	rate   Rate          // of the shared link
	depth  time.Duration // of its queue

	players int // the first so many senders send live data at playerDemand instead

	// distort changes what a sender's peer reports. It may be nil.
	distort func(sender int, r *report)

	pacers    []Pacer
	busyUntil mono.Time
	reports   map[mono.Time][]report
}

// A report is a packet's fate on its way back.
type report struct {
	sender int
	packet Packet
	queue  time.Duration
	lost   bool
}

// An outcome is what a crowd met over some time.
type outcome struct {
	rate    Rate          // that got through the link
	queue   time.Duration // the longest
	dropped float64       // the share of packets
}

func newCrowd(senders int, demand, rate Rate) *crowd {
	c := &crowd{
		uplink:  NewUplink(0),
		senders: make([]Share, senders),
		pacers:  make([]Pacer, senders),
		now:     mono.Time(time.Second),
		random:  rand.New(rand.NewPCG(1, 2)),
		demand:  demand,
		rate:    rate,
		depth:   50 * ms,
		reports: make(map[mono.Time][]report),
	}
	for i := range c.senders {
		c.senders[i].Init(c.uplink)
	}
	return c
}

func (c *crowd) run(span time.Duration) (o outcome) {
	var sent, dropped int
	for end := c.now.Add(span); c.now < end; c.now = c.now.Add(ms) {
		c.deliver()
		for _, i := range c.random.Perm(len(c.senders)) {
			for c.pacers[i].Next() <= c.now && (i < c.players || c.senders[i].NextBulk(c.now, datagram, minSlack) <= c.now) {
				r := c.send(i)
				sent++
				if r.lost {
					dropped++
				}
				o.queue = max(o.queue, r.queue)
			}
		}
	}
	o.rate = Rate(float64((sent-dropped)*datagram) / span.Seconds())
	o.dropped = float64(dropped) / float64(sent)
	return o
}

func (c *crowd) send(i int) report {
	r := report{sender: i, packet: Packet{SentAt: c.now, Size: datagram, Bulk: i >= c.players}}
	if r.packet.Bulk {
		c.pacers[i].Sent(c.now, datagram, c.demand, minSlack)
		c.senders[i].SentBulk(c.now, datagram, true, minSlack)
	} else {
		c.pacers[i].Sent(c.now, datagram, playerDemand, minSlack)
		c.senders[i].SentLive()
	}
	r.queue = max(c.busyUntil.Sub(c.now), 0)
	r.lost = r.queue > c.depth
	if !r.lost {
		c.busyUntil = c.now.Add(r.queue + c.rate.Time(datagram))
	}
	rtt := time.Duration(40+i%40) * ms
	at := c.now.Add(rtt + r.queue.Truncate(ms))
	c.reports[at] = append(c.reports[at], r)
	return r
}

func (c *crowd) deliver() {
	for _, r := range c.reports[c.now] {
		if r.sender >= len(c.senders) { // it has left
			continue
		}
		if c.distort != nil {
			c.distort(r.sender, &r)
		}
		share := &c.senders[r.sender]
		if !r.lost {
			share.Measured(c.now, r.packet, r.queue)
		}
		share.Settled(r.packet, r.lost)
	}
	delete(c.reports, c.now)
}
