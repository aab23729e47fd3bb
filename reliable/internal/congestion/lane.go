package congestion

import (
	"runtime"
	"sync/atomic"
)

// An uplink gets a lane for each core once crowdShares connections have joined it.
// Fewer cannot keep two cores busy, and a client's endpoint stays small.
const crowdShares = 64

// cacheLine keeps what different cores write apart.
const cacheLine = 64

// A lane counts what one goroutine's connections have reported since the last
// reading, so that no counter is written by every core. Goroutines that happen
// to share a lane are only slower for it.
//
// A report that crosses the end of a round may count in either, which does no harm.
type lane struct {
	_ [cacheLine]byte

	arrivedBytes atomic.Int64
	liveBytes    atomic.Int64 // arrived or lost
	bulkBytes    atomic.Int64 // arrived

	lossVoters  atomic.Int32
	lossPackets atomic.Int32
	losers      sharedTurnout

	delayVotes sharedTurnout
	delays     [delayBuckets]atomic.Int32
}

// A sharedTurnout is a turnout that any goroutine may add to.
type sharedTurnout struct{ players, others atomic.Int32 }

func (t *sharedTurnout) add(player bool) {
	if player {
		t.players.Add(1)
	} else {
		t.others.Add(1)
	}
}

// moveTo empties t into a total, and returns how many it held.
func (t *sharedTurnout) moveTo(total *turnout) int32 {
	players := t.players.Swap(0)
	all := players + t.others.Swap(0)
	total.players += players
	total.all += all
	return all
}

// countBytes counts a packet whose fate is known.
func (l *lane) countBytes(p Packet, lost bool) {
	if !lost {
		l.arrivedBytes.Add(int64(p.Size))
	}
	switch {
	case !p.Bulk:
		l.liveBytes.Add(int64(p.Size))
	case !lost:
		l.bulkBytes.Add(int64(p.Size))
	}
}

// lane returns the lane of the goroutine with the given number.
func (u *Uplink) lane(number uint8) *lane {
	if more := u.moreLanes.Load(); more != nil && number > 0 && int(number) <= len(*more) {
		return &(*more)[number-1]
	}
	return &u.firstLane
}

// join counts a new share, and returns its number.
func (u *Uplink) join() uint32 {
	n := u.shares.Add(1)
	if n == crowdShares {
		u.moreLanes.CompareAndSwap(nil, new(make([]lane, runtime.GOMAXPROCS(0)-1)))
	}
	return n
}

// gather empties the lanes into the totals that a reading goes by.
func (u *Uplink) gather() {
	u.gatherLane(&u.firstLane)
	if more := u.moreLanes.Load(); more != nil {
		for i := range *more {
			u.gatherLane(&(*more)[i])
		}
	}
}

func (u *Uplink) gatherLane(l *lane) {
	u.meter.total.arrived += l.arrivedBytes.Swap(0)
	u.meter.total.live += l.liveBytes.Swap(0)
	u.meter.total.bulk += l.bulkBytes.Swap(0)

	loss := &u.loss.tally
	loss.voters += l.lossVoters.Swap(0)
	loss.packets += l.lossPackets.Swap(0)
	l.losers.moveTo(&loss.losers)

	// A delay is in its bucket before its vote is counted, so the search ends.
	delay := &u.queue.tally
	left := l.delayVotes.moveTo(&delay.votes)
	for bucket := 0; left > 0 && bucket < delayBuckets; bucket++ {
		if n := min(l.delays[bucket].Load(), left); n > 0 {
			l.delays[bucket].Add(-n)
			delay.buckets[bucket] += n
			left -= n
		}
	}
}
