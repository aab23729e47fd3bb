package replicate

import "slices"

const (
	// An Audience begins at most one cohort in cohortEvery rounds, since each learns from nothing.
	cohortEvery = 16

	// A client leaves its cohort for a larger one only in its first settleRounds. A new
	// cohort learns from nothing, and takes about that long to catch up.
	settleRounds = 128

	// A stand-in has the round trip of each of its cohort in turn, for turnRounds.
	turnRounds = 8

	// A client whose budget has held changes back for rationedRounds on end gets
	// messages unlike a stand-in's, and does better with a model of its own.
	rationedRounds = 16
)

// An Audience is clients who all see some entities, such as a team. Those whose [View]
// names it share one model, which is learned once, and the rows that are coded by it.
//
// They learn nothing by that. The model comes from the messages of a stand-in: a Sender with
// no client, which owns nothing. A client uses it only if it has seen all that the stand-in has,
// in every tick. So latecomers have another stand-in, and a few of them have none.
//
// The zero value is ready for one World, and belongs to its goroutine. It keeps no client's Sender.
type Audience struct {
	// IDs are what all of them see, in ascending order. Set it before a tick's first
	// Encode. A client that lacks any of these, or sees many more, shares nothing.
	IDs []uint64

	world *World
	tick  uint64
	round uint64   // counts the ticks in which it was named
	ids   []uint64 // as the round began with

	loners, movers int     // in this round: clients who would join a new cohort, without one and in all
	newborn        *cohort // if one begins in this round
	nextBirth      uint64  // the first round in which another may
}

// A cohort is the clients of an Audience that have been there since its stand-in began.
type cohort struct {
	standIn *Sender
	unacked []receipt // oldest first
	lag     uint64    // the ticks that the stand-in's acks take

	members, lastMembers int // that have come in this round, and in the last
}

type receipt struct{ tick, tag uint64 }

// A membership is what a Sender knows of its Audience.
type membership struct {
	audience *Audience
	round    uint64 // the audience's last in which the client saw all that it should
	streak   uint64 // of such rounds
	patience uint64 // the streak that it needs to join; it grows, so that a client does not flap

	cohort   *cohort
	matures  uint64 // the stand-in's round from which its model is as good as the client's was
	rationed int    // rounds on end in which its budget held changes back
}

// begin starts a round, unless the tick has had one.
func (a *Audience) begin(w *World) {
	if a.tick == w.tick {
		return
	}
	a.tick = w.tick
	a.round++
	a.ids = append(a.ids[:0], a.IDs...)
	a.newborn = nil
	if a.round >= a.nextBirth && a.loners > 0 && a.movers >= minSharers {
		a.newborn = w.newCohort()
		a.nextBirth = a.round + cohortEvery
	}
	a.loners = 0
	a.movers = 0
}

func (w *World) newCohort() *cohort {
	c := &cohort{standIn: w.NewSender(), lag: 1}
	c.standIn.LiftMaxEntities() // its view is part of one that has been checked
	c.standIn.modeler.standIn()
	return c
}

// joinEveryone puts a client that sees everything in the World's own cohort. Nothing is
// hidden from such a client, so it may join at any time.
func (s *Sender) joinEveryone(ids []uint64) {
	m, w := &s.membership, s.world
	if w.everyone == nil && w.clients >= minSharers {
		w.everyone = w.newCohort()
	}
	if m.cohort != nil && m.cohort != w.everyone {
		s.leaveCohort()
	}
	if m.streak++; w.everyone == nil || m.streak <= m.patience && m.cohort == nil {
		return
	}
	if m.cohort == nil {
		m.audience = nil
		m.cohort = w.everyone
		m.matures = min(s.round, settleRounds)
		s.modeler = nil
	}
	m.cohort.count(s, ids)
}

// covers reports whether a view has all of the round's ids, and at most a quarter more.
func (a *Audience) covers(view []uint64) bool {
	rest := a.ids
	for _, id := range view {
		if len(rest) > 0 && rest[0] == id {
			rest = rest[1:]
		}
	}
	return len(rest) == 0 && 4*len(view) <= 5*len(a.ids)
}

// attend keeps a client in a cohort for as long as it may be, and has it join a new one.
func (s *Sender) attend(v *View) {
	m, a, w := &s.membership, v.Audience, s.world
	if a != nil && a.world == nil && s.edition == nil {
		a.world = w
	}
	switch {
	case a == nil && v.All && m.rationed < rationedRounds:
		s.joinEveryone(v.IDs)
		return
	case a == nil || a.world != w:
		s.leaveCohort()
		return
	case m.cohort != nil && m.cohort == w.everyone:
		s.leaveCohort()
	}
	a.begin(w)
	if m.audience == a && m.round == a.round { // an earlier Encode had no budget
		return
	}
	if m.audience != a || m.round+1 != a.round || m.cohort != nil && m.cohort.lastMembers == 1 {
		s.leaveCohort()
	}
	if m.rationed >= rationedRounds || !a.covers(v.IDs) {
		s.leaveCohort()
		return
	}
	m.audience = a
	m.round = a.round
	m.streak++

	moves := m.streak > m.patience && (m.cohort == nil || s.round < settleRounds)
	if moves && a.newborn != nil {
		m.cohort = a.newborn
		m.matures = min(s.round, settleRounds)
		s.modeler = nil
	}
	if moves {
		a.movers++
	}
	if moves && m.cohort == nil {
		a.loners++
	}
	if m.cohort != nil {
		m.cohort.count(s, a.ids)
	}
}

// awaitsCohort reports whether a new client is likely to join one soon, and so need no shared plan.
func (s *Sender) awaitsCohort() bool { return s.membership.streak > 0 && s.round <= cohortEvery+1 }

// leaveCohort has a client learn for itself again, beginning with the model that it has been given.
func (s *Sender) leaveCohort() {
	m := &s.membership
	m.streak = 0
	if m.cohort == nil {
		return
	}
	m.cohort = nil
	m.patience = max(2*m.patience, cohortEvery)
	s.modeler = newModeler(s.world, s.lessons.newest())
}

// count takes one member's round. The first has the stand-in encode the tick.
func (c *cohort) count(member *Sender, ids []uint64) {
	tick := member.world.tick
	if c.standIn.tick != tick {
		c.lastMembers = c.members
		c.members = 0
		c.acknowledge(tick - c.lag)
		c.standIn.warmModel()
		messages, _ := c.standIn.Encode(View{IDs: ids}, Unlimited) // they are part of a valid View
		for _, m := range messages {
			c.unacked = append(c.unacked, receipt{tick, m.Tag})
		}
	}
	if turn := int(c.standIn.round / turnRounds % uint64(max(c.lastMembers, 1))); turn == c.members && member.acked > 0 {
		c.lag = min(tick-member.acked, maxAge)
	}
	c.members++
}

// acknowledge delivers the stand-in's newest tick up to some tick. Earlier ones are lost, unless that would break a chain.
func (c *cohort) acknowledge(upTo uint64) {
	n := 0
	for n < len(c.unacked) && c.unacked[n].tick <= upTo {
		n++
	}
	for _, r := range c.unacked[:n] {
		if r.tick == c.unacked[n-1].tick || c.standIn.world.layout.chain {
			c.standIn.Ack(r.tag)
		}
	}
	c.unacked = slices.Delete(c.unacked, 0, n)
}

// newestModel returns the model that the client should come to have.
func (s *Sender) newestModel(v *View) *model {
	switch c := s.membership.cohort; {
	case s.modeler != nil:
		return s.modeler.step(s.world, v)
	case c == nil:
		return s.world.flat
	case c.standIn.round < s.membership.matures:
		return s.lessons.newest()
	default:
		return c.standIn.modeler.model
	}
}
