package replicate

import (
	"cmp"
	"slices"
)

// cleanTrips is how many round trips must pass without a loss before a chain begins
// again. A loss costs a chain about one, so at the worst rate of loss, which is one in
// this time, a client misses one tick in 64e, or 0.6%.
const cleanTrips = 64

// A chain takes each message as acknowledged as soon as it is sent, so that the next
// builds on it. That next one is marked, and a client takes it only straight after
// the first. When a message turns out to be lost, the chain is unwound to the last
// one that really was acknowledged. See [Config.Chain].
type chain struct {
	flights []*flight // assumed to arrive, oldest first; each can be undone
	part    int       // of the last of those

	trip   uint64 // rounds that an ack takes, at the slowest of late
	lostAt uint64 // the round of the last loss, or 0
	active bool   // whether this round's messages join it
}

// An undo is a slot as it was before a note was assumed. It holds its baseline.
type undo struct {
	base  baseline
	acked uint64
}

// sawAck measures the round trip.
func (c *chain) sawAck(f *flight, round uint64) {
	c.trip = max(round-f.round+1, max(c.trip, 1)-1)
}

// reviewChain begins a round. It waits until now to judge acks, which may come in any order.
func (s *Sender) reviewChain() {
	c := &s.chain
	confirmed := 0
	for ; confirmed < len(c.flights) && c.flights[confirmed].received; confirmed++ {
		s.confirm(c.flights[confirmed])
	}
	c.flights = slices.Delete(c.flights, 0, confirmed)
	if len(c.flights) > 0 {
		overtaken := slices.ContainsFunc(c.flights, func(f *flight) bool { return f.received })
		overdue := s.round-c.flights[0].round > 2*c.trip
		if overtaken || overdue {
			c.lostAt = s.round
		}
	}
	clean := c.lostAt == 0 || s.round-c.lostAt > cleanTrips*c.trip
	c.active = clean && !s.needsLongHeader()
	if !c.active {
		s.unwindChain()
	}
}

// link makes a header that of a message which follows the chain's last.
func (c *chain) link(h *header) {
	if n := len(c.flights); n > 0 {
		h.chained = true
		h.age = h.tick - c.flights[n-1].tick
		h.after = c.part
	}
}

// assume adds a message that has just been encoded to the chain.
func (s *Sender) assume(f *flight, part int) {
	for i := range f.notes {
		n := &f.notes[i]
		slot := &s.slots.all[n.slot()]
		before := undo{base: slot.base, acked: slot.acked}
		before.base.hold()
		before.base.older.hold()
		f.undo = append(reserve(f.undo, cap(f.notes)), before)
	}
	s.slots.ack(f.notes, f.tick)
	f.holds = false
	s.chain.flights = append(s.chain.flights, f)
	s.chain.part = part
}

// ackChained notes the ack of a message in the chain. A receipt says only that it
// arrived. A client's own tag says that it was taken, and so all before it were.
func (s *Sender) ackChained(tag uint64) {
	c := &s.chain
	for i, f := range c.flights {
		if f.tag != tag && f.replicaTag != tag {
			continue
		}
		c.sawAck(f, s.round)
		f.received = true
		if f.replicaTag == tag {
			for _, earlier := range c.flights[:i] {
				earlier.received = true
			}
		}
		return
	}
}

// unwindChain takes back what was assumed. The receipts of those messages are then
// ignored, since the client may have skipped them.
func (s *Sender) unwindChain() {
	if len(s.chain.flights) > 0 {
		s.dropParcelsAfter(s.chain.flights[0].tick) // since they may build on it
	}
	for _, f := range slices.Backward(s.chain.flights) {
		for i := range f.undo {
			before, slot := &f.undo[i], &s.slots.all[f.notes[i].slot()]
			slot.acked = before.acked
			slot.base, before.base = before.base, slot.base
		}
		s.recycle(f)
	}
	s.chain.flights = s.chain.flights[:0]
}

// confirmedBase returns the baseline that a slot would have if the chain were unwound.
func (s *Sender) confirmedBase(slot int32) *baseline {
	for _, f := range s.chain.flights {
		i, found := slices.BinarySearchFunc(f.notes, slot, func(n note, slot int32) int { return cmp.Compare(n.slot(), slot) })
		if found {
			return &f.undo[i].base
		}
	}
	return &s.slots.all[slot].base
}
