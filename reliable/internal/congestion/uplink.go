package congestion

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// readInterval is half of a game's tick, and less than most round trips.
	readInterval = 25 * time.Millisecond

	// bulkMemory is how long after bulk data was sent a rise may be its doing.
	bulkMemory = time.Second

	// A pause is for pauseGain times the queue that was read, which has grown
	// since. maxPause bounds what one cut costs a download.
	pauseGain = 1.5
	maxPause  = 500 * time.Millisecond

	// hiddenQueue is the least that the first cut for loss drains. Connections that joined
	// behind a full queue cannot see it until it has emptied once.
	hiddenQueue = 20 * time.Millisecond

	// Bulk data keeps one part in minBulkShare of the link, however much live data there is.
	minBulkShare = 16

	// reviseTime after a pause covers the acks of what was queued before it.
	reviseTime = 250 * time.Millisecond

	// settleTime is how long the first votes after a cut are passed over. It
	// covers a path's jitter, and the wait before a packet counts as lost.
	settleTime = 2 * readInterval

	// A limit is dropped after quorumLapse with too few connections to test it,
	// and after limitLapse with no sign of a full link.
	quorumLapse = 2 * time.Second
	limitLapse  = time.Minute
)

// An Uplink keeps an endpoint's bulk data from filling a link that all its
// connections share. It is safe for concurrent use, and refers to no connection.
//
// Windows cannot do that alone. Hundreds of them start together, and each takes
// the others' queue for the path's own delay; a thousand overfill the link with
// one datagram each. But delay and loss that rise on most connections at once
// show a shared link. Bulk data then pauses for long enough to empty its queue,
// and goes on in turns, at just under the rate that got through.
type Uplink struct {
	schedule schedule
	shares   atomic.Uint32 // that have ever joined
	bulkSent atomic.Bool   // since the last reading
	cutAt    atomic.Int64  // packets sent before this time predate the last cut
	readAt   atomic.Int64  // when the next reading is due

	moreLanes atomic.Pointer[[]lane] // after the first

	// mu guards what is not atomic below. It is only ever tried, once in a
	// readInterval, and no other lock is taken under it.
	mu        sync.Mutex
	census    census
	active    int // connections, at the last reading
	queue     sharedQueue
	loss      sharedLoss
	meter     meter
	limit     bulkLimit
	trial     trial
	maxRate   Rate // the user's; 0 for none
	lastRead  mono.Time
	bulkUntil mono.Time // bulk data may be the cause of a rise until then
	settleAt  mono.Time // when votes count again after a cut; Never until they come, and 0 once they count

	firstLane lane
}

// NewUplink returns an uplink whose bulk data never exceeds a rate. Zero is no bound.
func NewUplink(maxRate Rate) *Uplink {
	u := &Uplink{maxRate: maxRate}
	u.restart(0)
	u.publish(0, 0)
	return u
}

// Limit returns the rate that bulk data is held to just now, or 0 if there is none.
func (u *Uplink) Limit() Rate { return u.schedule.pace.load().rate }

// current reports whether p shows the link as it has been since the last cut.
func (u *Uplink) current(p Packet) bool { return int64(p.SentAt) >= u.cutAt.Load() }

// unread reports whether no reading has been taken for as long as a limit lasts untested.
func (u *Uplink) unread(now mono.Time) bool { return now.Sub(mono.Time(u.readAt.Load())) > quorumLapse }

// tick takes a reading if one is due.
func (u *Uplink) tick(now mono.Time) {
	if int64(now) <= u.readAt.Load() || !u.mu.TryLock() {
		return
	}
	defer u.mu.Unlock()
	if int64(now) <= u.readAt.Load() { // another goroutine has just taken it
		return
	}
	u.readAt.Store(int64(now.Add(readInterval)))
	u.queue.signal.age(now.Sub(u.lastRead))
	u.loss.signal.age(now.Sub(u.lastRead))
	u.lastRead = now
	if u.bulkSent.Swap(false) {
		u.bulkUntil = now.Add(bulkMemory)
	}
	u.gather()
	u.meter.read(now)
	u.active = u.census.read(now)

	sinceCut := now.Sub(mono.Time(u.cutAt.Load()))
	testing := u.queue.signal.testing || u.loss.signal.testing
	switch {
	case now.Sub(u.queue.startedAt) > quorumLapse:
		u.lapse()
		u.restart(now)
	case sinceCut > limitLapse:
		u.lapse()
	case sinceCut < reviseTime && testing && u.limit.rate > 0:
		u.limit.revise(u.room(u.meter.arrived))
	}
	if u.settled(now) {
		u.readQueue(now)
		u.readLoss(now)
	}
	u.publish(now, 0)
}

// lapse forgets the limit.
func (u *Uplink) lapse() {
	u.limit = bulkLimit{}
	u.trial = trial{}
	u.queue.depth = 0
	u.queue.signal.testing = false
	u.loss.signal.testing = false
}

// restart throws away the votes so far.
func (u *Uplink) restart(now mono.Time) {
	u.queue.restart(now)
	u.loss.restart(now)
}

// settled reports whether votes show the link as the last cut has left it. The
// first do not: short delays are reported before long ones, and arrivals before losses.
func (u *Uplink) settled(now mono.Time) bool {
	switch {
	case u.settleAt == 0:
		return true
	case u.settleAt == mono.Never && u.queue.tally.votes.speaksFor(u.active):
		u.settleAt = now.Add(settleTime)
	case now >= u.settleAt:
		u.settleAt = 0
		u.restart(now)
	}
	return false
}

// readQueue cuts the limit if there is a queue, and lets it grow if there is none.
func (u *Uplink) readQueue(now mono.Time) {
	q := &u.queue
	elapsed := min(now.Sub(q.startedAt), maxRoundWait)
	level, ok := q.read(now, u.active)
	if !ok {
		return
	}
	if now > u.bulkUntil {
		q.signal.follow(level)
		return
	}
	margin := q.margin()
	found := q.signal.judge(level, margin)
	u.act(now, &q.signal, found, q.latest)
	if found == steady {
		u.review(&q.signal, level)
	}

	calm := level <= q.signal.usual+margin/2 && u.loss.calm(u.active)
	binding := u.schedule.waited.Swap(false) && u.limit.rate > 0 && u.limit.rate == u.Limit()
	if calm && binding {
		u.limit.grow(elapsed, max(u.room(u.meter.arrived), u.beforeLoss(u.meter.bulk)))
	}
}

// readLoss cuts the limit if the link drops packets.
func (u *Uplink) readLoss(now mono.Time) {
	l := &u.loss
	level, ok := l.read(now, u.active)
	if !ok {
		return
	}
	if now > u.bulkUntil {
		l.signal.follow(level)
		return
	}
	found := l.signal.judge(level, l.margin())
	if found == risen || found == lowered {
		u.queue.overflowed()
	}
	queue := u.queue.peak
	if u.limit.rate == 0 {
		queue = max(queue, hiddenQueue)
	}
	u.act(now, &l.signal, found, queue)
	if found != steady && !l.signal.testing { // it was no overflow
		u.queue.depth = 0
	}
	if found == steady {
		u.review(&l.signal, level)
	}
}

// act does what a signal's finding calls for. queue is the delay to be drained.
func (u *Uplink) act(now mono.Time, s *signal, found finding, queue time.Duration) {
	room := u.room(u.meter.arrived)
	switch found {
	case steady:
	case risen:
		standing := s == &u.queue.signal && u.queue.standing()
		before := u.limit.limitState
		if !u.limit.begin(room, standing) {
			s.dismiss()
			u.trial = trial{}
			return
		}
		u.trial.open(s, before)
		// It may have been an outage, which says nothing of the link's rate.
		u.cut(now, max(room, u.room(u.meter.peak/2)), queue)
	case lowered:
		u.limit.save()
		u.cut(now, room, queue)
	case unmoved:
		u.cut(now, room, queue)
	case foreign:
		u.limit.restore()
		u.trial = trial{}
	}
}

// review takes in a reading that calls for no cut, and takes back the last one if it was for noise.
func (u *Uplink) review(s *signal, level float64) {
	if u.trial.signal != s || !u.trial.failed(level) {
		return
	}
	s.usual = max(s.usual, u.trial.mean())
	u.limit.revert(u.trial.before)
	u.trial = trial{}
}

// cut lowers the limit, after a pause that drains the queue.
func (u *Uplink) cut(now mono.Time, room Rate, queue time.Duration) {
	u.limit.cut(room)
	// Live data goes on, so only the rest of the link drains the queue.
	drain := float64(queue) * float64((room+u.meter.live)/room)
	pause := min(time.Duration(drain*pauseGain), maxPause)
	u.publish(now, pause)

	resume := now.Add(pause)
	u.cutAt.Store(int64(resume))
	u.settleAt = mono.Never
	u.queue.latest = unmeasured
	u.restart(resume)
}

// room returns what live data leaves of a full link that delivers at the given rate.
func (u *Uplink) room(arrived Rate) Rate {
	link := u.beforeLoss(arrived)
	return max(link-u.meter.live, link/minBulkShare, minLinkRate)
}

// beforeLoss returns the rate that crossed the link for so much to arrive. The usual loss comes after the link.
func (u *Uplink) beforeLoss(arrived Rate) Rate {
	return arrived / Rate(1-min(u.loss.signal.usual, heavyLoss))
}

// publish hands the senders the lesser of the limit and the user's bound.
func (u *Uplink) publish(now mono.Time, pause time.Duration) {
	rate := u.limit.rate
	if rate == 0 || u.maxRate > 0 && u.maxRate < rate {
		rate = u.maxRate
	}
	if rate != u.Limit() || pause > 0 {
		u.schedule.set(now, rate, pause)
	}
}
