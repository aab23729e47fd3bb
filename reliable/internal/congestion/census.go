package congestion

import (
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// quorum connections say something about a shared link, whatever they carry.
	quorum = 8

	// minQuorum is the fewest that ever do. Two may well share a home's link.
	minQuorum = 3

	// A connection is active for one or two censusPeriods after it has sent data.
	censusPeriod = time.Second
)

// A census counts the active connections. It goes by what we send, so no peer
// can make itself a larger part of them. count may be called from any goroutine.
type census struct {
	period   atomic.Uint32
	current  atomic.Int32
	previous int32
	endsAt   mono.Time
}

// A censusEntry is one connection's place in a census.
type censusEntry struct {
	countedUntil uint32 // the period after the last in which it sent data
	bulkUntil    uint32 // the first period in which it is no longer a download
}

func (c *census) count(e *censusEntry, bulk bool) {
	period := c.period.Load()
	if e.countedUntil <= period {
		e.countedUntil = period + 1
		c.current.Add(1)
	}
	if bulk {
		e.bulkUntil = period + 2
	}
}

// player reports whether a connection has sent no bulk data of late.
func (c *census) player(e *censusEntry) bool { return e.bulkUntil <= c.period.Load() }

// read returns how many connections are active.
func (c *census) read(now mono.Time) int {
	if now >= c.endsAt {
		c.endsAt = now.Add(censusPeriod)
		c.previous = c.current.Swap(0)
		c.period.Add(1)
	}
	return int(max(c.previous, c.current.Load()))
}

// A turnout counts the connections that have reported something in a round.
type turnout struct{ all, players int32 }

func (t *turnout) count() int { return int(t.all) }

// speaksFor reports whether they say something about a link that so many connections share.
//
// Fewer than a quorum must be at least half, and include a player. Each download
// fills its own path, but a player that suffers with them shows a shared one.
func (t *turnout) speaksFor(active int) bool {
	n := t.count()
	return n >= quorum || n >= minQuorum && 2*n >= active && t.players > 0
}
