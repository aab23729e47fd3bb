package replicate

import (
	"math/bits"
	"slices"
)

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
	undo            []undo  // in a chain, one for each note
	next            *flight // in a flightPool
	holds           bool    // whether its notes hold their states, which they do until the slots take them
	received        bool    // in a chain, whether it has its ack
	hasPiece        bool    // in place of notes; see Sender.pieces
}

// A note is what a message said of one slot, which becomes the slot's baseline once it
// is acknowledged. It is kept to half a cache line, since a server reads and writes millions a second.
type note struct {
	sight
	older   *state // as in a baseline
	sends   uint32
	slotGap uint32 // the slot, and in the low bits the baseline's gap
}

const gapBitsInNote, slotBits = 8, 20

func (n *note) slot() int32 { return int32(n.slotGap >> gapBitsInNote) }

func (n *note) release() {
	n.sight.release()
	n.older.release()
}

// spareFlights is how many flights a pool keeps ready for a run of losses. It is also
// enough for one client with a round trip of 300 ms at 20 Hz.
const spareFlights = 16

// fewestNotes is the least room in a new flight, so that a World soon has all that it will need.
const fewestNotes = 32

// A flightPool recycles the flights of all of a World's Senders, so that they share one
// reserve. The room for notes in each is a power of two.
type flightPool struct {
	classes [slotBits + 1]flightClass // for as many notes as there can be slots
}

// A flightClass is the spare flights of one size.
type flightClass struct {
	first *flight
	len   int32
	dry   bool // since the last restock
}

// take returns a flight with n notes to fill, for a client with some number of slots.
func (p *flightPool) take(n, slots int) *flight {
	class := sizeClass(n)
	for class < len(p.classes) && p.classes[class].first == nil {
		class++
	}
	if class == len(p.classes) {
		class = sizeClass(max(n, min(slots, fewestNotes)))
		p.classes[class].dry = true
		p.fill(class)
	}
	c := &p.classes[class]
	f := c.first
	c.first = f.next
	c.len--
	f.next = nil
	f.notes = f.notes[:n]
	f.holds = true
	f.received = false
	return f
}

func (p *flightPool) put(f *flight) {
	c := &p.classes[sizeClass(cap(f.notes))]
	f.next = c.first
	c.first = f
	c.len++
}

func (p *flightPool) fill(class int) {
	for p.classes[class].len < spareFlights {
		p.put(&flight{notes: make([]note, 1<<class)})
	}
}

// restock tops up the classes that have run dry.
func (p *flightPool) restock() {
	for class := range p.classes {
		if c := &p.classes[class]; c.dry {
			c.dry = false
			p.fill(class)
		}
	}
}

// thin forgets most of the flights that are older than History.
func (s *Sender) thin() {
	for i := 0; i < len(s.flights); {
		f := s.flights[i]
		age := s.round - f.round
		if age <= uint64(s.world.layout.history) {
			return
		}
		kept := age <= thinningAge<<bits.TrailingZeros64(f.round) || f.tag == s.lessons.tag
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
	if f.holds {
		for j := range f.notes {
			f.notes[j].release()
		}
	}
	for j := range f.undo {
		f.undo[j].base.release()
	}
	f.undo = f.undo[:0]
	if f.hasPiece {
		s.settle(f, unsent)
	}
	s.lessons.forget(f.tag)
	s.world.flights.put(f)
}
