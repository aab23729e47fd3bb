package simulation

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// Players may miss one state in missedShare, beside those of one overflow of the queue.
	missedShare = 100

	// Together, downloads get at least one part in usedShare of what the players leave.
	usedShare = 2

	// Each gets at least one part in fairShare of their mean.
	fairShare = 4

	// ackDelay is the default of Config.AckDelay.
	ackDelay = 60 * ms
)

func (c *crowd) members() []*member { return slices.Concat(c.players, c.loaders) }

// spare returns the bytes a second that the players leave of the uplink.
func (c *crowd) spare() float64 { return float64(c.uplink.Rate-playerRate*int64(len(c.players))) / 8 }

// room returns the bytes a second that the players and the caps leave to downloads.
func (c *crowd) room() float64 {
	room := c.spare()
	for _, limit := range []int64{c.maxRate, c.connRate * int64(len(c.loaders))} {
		if limit > 0 {
			room = min(room, float64(limit))
		}
	}
	return room
}

// freshFor is the longest that the network can take over a state: a full queue,
// the packet's own turn and the way there. An older one was held back by its sender.
func (c *crowd) freshFor(m *member) time.Duration {
	turn := time.Duration(1500 * 8 * int64(time.Second) / c.uplink.Rate)
	return c.uplink.Queue + turn + m.delay + c.clockStep
}

// overflow is how long a queue that has begun to drop packets goes on, until its senders can know.
func (c *crowd) overflow() (longest time.Duration) {
	for _, m := range c.loaders {
		longest = max(longest, c.uplink.Queue+2*m.delay+ackDelay)
	}
	return longest
}

func (c *crowd) awaitConnections() {
	waiting := func(m *member) bool { return m.down == nil }
	for slices.ContainsFunc(c.members(), waiting) { // a connect that fails is a Closed
		c.net.Advance(crowdTick)
	}
}

// awaitDelivery gives every reliable message the time that the link needs for the backlogs.
func (c *crowd) awaitDelivery() {
	seconds := float64(backlog*len(c.loaders)) * usedShare * fairShare / c.room()
	limit := time.Duration(seconds*float64(time.Second)) + c.overflow() + patience
	deadline := c.now() + limit
	c.net.Advance(c.overflow() + crowdTick) // for the last states
	for _, m := range c.members() {
		for m.received < m.sent {
			if c.now() > deadline {
				c.failf("%s lacks %d reliable messages after %v; %+v", m.name, m.sent-m.received, limit, m.down.Stats())
			}
			c.net.Advance(crowdTick)
		}
	}
}

func (c *crowd) checkPlayers() {
	var states, lost, late int
	for _, m := range c.players {
		states += m.states
		lost += m.states - m.arrived
		late += m.late
	}
	allowed := states/missedShare + len(c.players)*int(c.overflow()/crowdTick+1)
	if lost+late > allowed {
		c.failf("players were starved: of %d states %d were lost and %d late, where %d may be; %v", states, lost, late, allowed, c)
	}
}

// checkCap holds downloads to a cap, if it is set. What is counted may have left
// an overflow earlier and been held up by a loss, and each may be a datagram ahead.
func (c *crowd) checkCap(who string, downloaded int, rate int64, downloads int) {
	allowed := int(float64(rate)*(watched+c.overflow()).Seconds()) + downloads*wire.MaxDatagram
	if rate > 0 && downloaded > allowed {
		c.failf("%s downloaded %d bytes, where the cap allows %d; %v", who, downloaded, allowed, c)
	}
}

func (c *crowd) checkDownloads() {
	total := 0
	for _, m := range c.loaders {
		c.logf("%s downloaded %d bytes; %+v", m.name, m.downloaded, m.down.Stats())
		total += m.downloaded
		c.checkCap(m.name, m.downloaded, c.connRate, 1)
	}
	c.checkCap("the crowd", total, c.maxRate, len(c.loaders))
	if room := int(c.room() * watched.Seconds()); total < room/usedShare {
		c.failf("downloads had %d bytes, where the link had room for %d; %v", total, room, c)
	}
	for _, m := range c.loaders {
		if mean := total / len(c.loaders); m.downloaded < mean/fairShare {
			c.failf("%s was starved: it downloaded %d bytes, and the mean was %d; %v", m.name, m.downloaded, mean, c)
		}
	}
}
