package replicate

import (
	"math/bits"
	"slices"
)

// minFlights is enough for a round trip of 300 ms at 20 Hz, and a run of losses.
const minFlights = 16

// Past History, fewer and fewer flights are kept: those of every 2nd round until
// they are 2*thinningAge rounds old, of every 4th until 4*thinningAge, and so on. So
// some acks count on a link of any round trip, and a client that sends none costs
// under 100 rounds more. maxFlightAge is over a minute at 60 Hz.
const thinningAge, maxFlightAge = 32, 4096

// A flight is a message that may yet be acknowledged.
type flight struct {
	tag, replicaTag uint64 // either acknowledges it
	tick, round     uint64
	notes           []note
	undo            []undo // in a chain, one for each note
	received        bool   // in a chain, whether it has its ack
	hasPiece        bool   // in place of notes; see Sender.pieces
}

// A note is what a message said of one slot, which becomes the slot's baseline once it
// is acknowledged. It is kept to half a cache line, since a server reads and writes millions a second.
type note struct {
	sight
	older   *state // as in a baseline
	sends   uint32
	slotGap uint32 // the slot, and in the low bits the baseline's gap
}

const gapBitsInNote = 8

func (n *note) slot() int32 { return int32(n.slotGap >> gapBitsInNote) }

func (n *note) release() {
	n.sight.release()
	n.older.release()
}

// newFlight returns a flight with n notes to fill. Flights and notes are made
// with room to spare, so that a Sender soon has all that it will need.
func (s *Sender) newFlight(n int) *flight {
	room := min(2*n+16, cap(s.slots.all))
	if len(s.spare) == 0 {
		more := make([]flight, max(len(s.flights)+len(s.chain.flights), minFlights))
		s.flights, s.spare = slices.Grow(s.flights, len(more)), make([]*flight, 0, len(s.flights)+len(more))
		for i := range more {
			more[i].notes = make([]note, room)
			s.spare = append(s.spare, &more[i])
		}
	}
	f := take(&s.spare)
	if n > cap(f.notes) {
		f.notes = make([]note, room)
	}
	f.notes = f.notes[:n]
	f.received = false
	return f
}

// thin forgets most of the flights that are older than History.
func (s *Sender) thin() {
	for i := 0; i < len(s.flights); {
		f := s.flights[i]
		age := s.round - f.round
		if age <= uint64(s.world.layout.history) {
			return
		}
		kept := age <= thinningAge<<bits.TrailingZeros64(f.round) || f.tag == s.tutor.tag
		if kept && age <= maxFlightAge {
			i++
		} else {
			s.forget(i)
		}
	}
}

func (s *Sender) forget(i int) {
	s.recycle(s.flights[i])
	s.flights = slices.Delete(s.flights, i, i+1)
}

func (s *Sender) recycle(f *flight) {
	for j := range f.notes {
		f.notes[j].release()
	}
	for j := range f.undo {
		f.undo[j].base.release()
	}
	f.undo = f.undo[:0]
	if f.hasPiece {
		s.settle(f, unsent)
	}
	s.tutor.forget(f.tag)
	s.spare = append(s.spare, f)
}
