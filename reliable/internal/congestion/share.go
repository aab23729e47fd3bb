package congestion

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// A turn is a datagram, or turnTime of the uplink if that is more, so that
	// a fast link does not take a timer for every packet.
	turnTime = 50 * time.Microsecond

	// maxTurn, in datagrams, is a burst that a client's own link can take.
	maxTurn = 8

	// maxTurnWait is how often a waiting sender looks again, since the limit may
	// have risen or gone.
	maxTurnWait = 250 * time.Millisecond
)

// A Share is one connection's part in an Uplink, and its own cap on bulk data.
// It is not safe for concurrent use.
type Share struct {
	uplink *Uplink

	maxRate  Rate // 0 for none
	capPacer Pacer

	credit   int    // bytes of past turns that have yet to be sent
	turn     int64  // where the booked turn starts
	turnSize uint16 // 0 if none is booked
	waited   bool   // for the last turn
	lane     uint8
	number   uint32 // in the order of joining

	census     censusEntry
	delayRound uint32 // the last that it voted in
	loss       lossVoter
}

// Init joins an uplink.
func (s *Share) Init(u *Uplink) { *s = Share{uplink: u, number: u.join()} }

// SetLane says which of the endpoint's goroutines is driving the connection, counting from 0.
// It matters only for speed.
func (s *Share) SetLane(lane uint8) { s.lane = lane }

// threshold returns the credit above which a packet may leave. Thresholds are spread
// over a datagram, so that connections do not all fit an extra packet at once.
func (s *Share) threshold(datagram int) int {
	_, phase := math.Modf(float64(s.number) * math.Phi)
	return int(phase * float64(datagram))
}

// SetCap bounds the connection's rate of bulk data. Zero is no bound.
func (s *Share) SetCap(rate Rate) {
	if rate != s.maxRate {
		s.maxRate = rate
		s.capPacer = Pacer{}
	}
}

// NextBulk is called when nothing else holds bulk data back. It returns a time
// no later than now if a packet may leave, and otherwise when to ask again.
// Up to slack of unused time may be made up for.
func (s *Share) NextBulk(now mono.Time, datagram int, slack time.Duration) mono.Time {
	if next := s.capPacer.Next(); next > now {
		return next
	}
	schedule := &s.uplink.schedule
	pace := schedule.pace.load()
	if pace.rate > 0 && s.uplink.unread(now) { // the limit has lapsed, and no ack has come to lift it
		s.uplink.tick(now)
		pace = schedule.pace.load()
	}
	if pace.rate == 0 {
		s.credit = 0
		s.turnSize = 0
		s.waited = false
		return now
	}
	for threshold := s.threshold(datagram); s.credit <= threshold; {
		if s.turnSize == 0 {
			s.turnSize = uint16(min(max(pace.rate.Bytes(turnTime), datagram), maxTurn*datagram))
			s.turn = schedule.book(&pace, now, int(s.turnSize), slack)
			s.waited = false
		}
		if at := pace.timeOf(s.turn); at > now {
			s.waited = true
			raise(&schedule.waited)
			return min(at, now.Add(maxTurnWait))
		}
		s.credit += int(s.turnSize)
		s.turnSize = 0
	}
	return now
}

// SentBulk charges bytes of bulk data. more says whether any still waits.
func (s *Share) SentBulk(now mono.Time, size int, more bool, slack time.Duration) {
	raise(&s.uplink.bulkSent)
	s.uplink.census.count(&s.census, true)
	if s.maxRate > 0 {
		s.capPacer.Sent(now, size, s.maxRate, slack)
	}
	if s.uplink.Limit() == 0 {
		return
	}
	s.credit -= size
	if !more && s.credit > 0 { // saved up by many, it would leave as one burst
		s.uplink.schedule.refund(s.credit)
		s.credit = 0
	}
}

// SentLive notes a packet of other data.
func (s *Share) SentLive() { s.uplink.census.count(&s.census, false) }

// Measured takes in the time that a packet may have spent in a shared queue.
func (s *Share) Measured(now mono.Time, p Packet, queue time.Duration) {
	u := s.uplink
	if p.Limited && !s.waited { // a full window keeps a short queue on its own path
		queue -= minThreshold
	}
	if u.current(p) {
		u.queue.tally.vote(u.lane(s.lane), &s.delayRound, queue, u.census.player(&s.census))
	}
	u.tick(now)
}

// Settled takes in whether a packet arrived or was lost.
func (s *Share) Settled(p Packet, lost bool) {
	u := s.uplink
	lane := u.lane(s.lane)
	lane.countBytes(p, lost)
	if u.current(p) {
		u.loss.tally.vote(lane, &s.loss, lost, u.census.player(&s.census))
	}
}

// Probed takes in a probe of the path's size that arrived. It took up the link
// as bulk data does, but its loss would have said nothing.
func (s *Share) Probed(size int) {
	s.uplink.lane(s.lane).countBytes(Packet{Size: size, Bulk: true}, false)
}

// Carried counts a packet that arrived by a path whose delays and losses say nothing of the uplink.
func (s *Share) Carried(p Packet) { s.uplink.lane(s.lane).countBytes(p, false) }
