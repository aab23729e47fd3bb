package replicate

import (
	"cmp"
	"slices"
)

const (
	minPriority, maxPriority = 0.001, 1000

	// runBits is a guess at what a record adds to a message's runs.
	runBits = 8
)

// An encoder makes the messages of all of a World's Senders, one at a time.
type encoder struct {
	// For the tick.
	shared   buffer
	codings  codings
	unshared coding
	patcher  patcher
	bases    []*contents // of the patches, held

	spent []tally // by kind

	// For one Sender.
	sender   *Sender
	tick     uint64
	budget   int // for records and parcels together
	history  uint32
	model    *model
	header   header
	piece    []byte   // of the next model
	changes  []record // for each slot that is not settled, in order
	warmedTo int      // an index in changes; see warmFrom
	ranked   []int32  // indexes of changes
	chosen   []record // those that go, in order: changes, or else picked
	picked   []record
	own      buffer
	parts    []part
	pieces   []piece // in the last of parts
	runs     []run
	vague    bool // whether to call every slot without a record unknown

	masks       []mask
	scope       scope
	maskedCodes []uint64 // scratch

	rows rowWriter
	w    buffer
}

func (e *encoder) encode(s *Sender, v *View, budget int) {
	lists := s.world.layout.lists
	e.budget = budget
	e.pieces = e.pieces[:0]
	if lists {
		s.dropParcels()
		budget = max(budget-min(s.backlog(), budget/2), 1)
	}
	e.begin(s, budget)
	bits := e.codeChanges(8 * budget)
	if lists && s.starved && s.backlog() > 0 {
		e.giveWay()
	} else if e.bridge(); bits > 8*budget || e.pack() > budget {
		e.ration(v, budget)
		s.stats.Deferred += uint64(len(e.changes) - len(e.chosen))
		s.membership.rationed++
	} else {
		s.membership.rationed = 0
	}
	if lists {
		e.ship(v)
	}
	e.send()
	e.sender = nil
}

func (e *encoder) begin(s *Sender, budget int) {
	e.sender, e.tick, e.model, e.vague = s, s.tick, s.lessons.model, false
	e.history = uint32(s.world.layout.history)
	e.own.reset()
	e.piece = s.lessons.piece(min(budget/4, s.maxMessage/2))
	e.header = header{long: s.needsLongHeader(), tick: s.tick, odd: s.lessons.odd, age: 1}
	if !e.header.long {
		e.header.age = s.tick - s.acked
	}
	s.chain.link(&e.header)
}

// bridge chooses every change, and the few resting slots between two updates
// that cost less to send again than to skip.
func (e *encoder) bridge() {
	e.picked = reserve(e.picked[:0], cap(e.changes))
	changes, first := e.changes, 0 // of those that are not yet chosen
	for i := range changes {
		switch r := &changes[i]; {
		case r.op == opUnknown:
			e.picked = append(e.picked, changes[first:i]...)
			first = i + 1
		case i > 0 && changes[i-1].slot+1 < r.slot && r.op == opUpdate && changes[i-1].op == opUpdate:
			e.picked = append(e.picked, changes[first:i]...)
			first = i
			e.chooseResting(changes[i-1].slot+1, r.slot)
		}
	}
	e.chosen = changes
	if first > 0 {
		e.picked = append(e.picked, changes[first:]...)
		e.chosen = e.picked
	}
}

// chooseResting chooses the settled slots from one up to another, if all are cheap updates.
func (e *encoder) chooseResting(from, to int32) {
	n, bits := len(e.picked), 0
	for at := from; at < to; at++ {
		resting, s := record{slot: at}, &e.sender.slots.all[at]
		if s.entity == nil {
			continue
		}
		if e.tick-s.base.tick == e.header.age {
			e.code(&resting, s)
		}
		if bits += resting.bits() + 1; resting.op != opUpdate || bits > 2*runBits {
			e.picked = e.picked[:n]
			return
		}
		e.picked = append(e.picked, resting)
	}
}

// ration packs the changes with the greatest claims that fit the budget.
func (e *encoder) ration(v *View, budget int) {
	slots, labels := e.sender.slots.all, e.sender.slots.labels
	e.sender.slots.claims = true
	e.ranked = e.ranked[:0]
	for i, r := range e.changes {
		if s := &slots[r.slot]; !s.parcel {
			labels[r.slot].claim += v.weigh(s)
			e.ranked = append(e.ranked, int32(i))
		}
	}
	slices.SortFunc(e.ranked, func(a, b int32) int {
		return cmp.Or(cmp.Compare(labels[e.changes[b].slot].claim, labels[e.changes[a].slot].claim), cmp.Compare(a, b))
	})
	// Telling unchanged slots from those left out may take an eighth of the budget.
	e.vague = 2*runBits*min(len(e.changes), len(slots)-len(e.changes)) > budget

	n := 0
	for room := 8 * (budget - len(e.piece)); n < len(e.ranked) && room > 0; n++ {
		r := &e.changes[e.ranked[n]]
		e.prepareChange(r)
		room -= r.bits()
	}
	e.ranked = slices.DeleteFunc(e.ranked[:n], func(i int32) bool { return e.changes[i].op == opUnknown })
	n = len(e.ranked)
	for {
		e.picked = e.picked[:0]
		for _, i := range e.ranked[:n] {
			e.picked = append(e.picked, e.changes[i])
		}
		e.chosen = e.picked
		slices.SortFunc(e.chosen, func(a, b record) int { return cmp.Compare(a.slot, b.slot) })
		over := 8 * (e.pack() - budget)
		switch {
		case over <= 0 || n <= 1 && e.vague && e.piece == nil:
			return
		case n <= 1:
			e.vague, e.piece = true, nil
		}
		for ; over > 0 && n > 1; n-- {
			over -= e.changes[e.ranked[n-1]].bits() + 2*runBits
		}
	}
}

// weigh returns what a slot adds to its claim in a tick. A leave is small, and
// until it goes the player sees what is not there.
func (v *View) weigh(s *slot) float64 {
	if s.entity == nil {
		return maxPriority
	}
	if v.Priority == nil {
		return 1
	}
	if weight := v.Priority(s.entity.id); weight > minPriority {
		return min(weight, maxPriority)
	}
	return minPriority // NaN too
}

// send makes the packed parts the Sender's messages, and notes what they say.
func (e *encoder) send() {
	s := e.sender
	s.messages = s.messages[:0]
	start, records := 0, e.chosen
	for i, p := range e.parts {
		f := s.world.flights.take(p.records, len(s.slots.all))
		data := s.data[start:p.end:p.end]
		s.lastTag++
		f.tag = s.lastTag
		f.replicaTag = replicaTag(e.tick, i, data)
		f.tick = e.tick
		f.round = s.round
		if j := i - (len(e.parts) - len(e.pieces)); j >= 0 {
			s.carry(f, e.pieces[j])
		}
		s.slots.send(f.notes, records, e.tick)
		if s.chain.active {
			s.assume(f, i)
		} else {
			s.flights = append(s.flights, f)
		}
		s.messages = append(s.messages, Message{data, f.tag})
		start, records = p.end, records[p.records:]
	}
	e.count(e.chosen)
	if len(e.piece) > 0 {
		s.lessons.tag, s.lessons.size = s.messages[0].Tag, len(e.piece)
	}
	if s.modeler != nil {
		s.modeler.sawRuns(e.runs)
	}
	s.stats.Messages += uint64(len(s.messages))
	s.stats.Bytes += uint64(len(s.data))
	s.stats.ModelBytes += uint64(len(e.piece))
}

// count adds records that are being sent to the statistics.
func (e *encoder) count(records []record) {
	s, spent := e.sender, e.spent
	if s.modeler != nil && s.modeler.standsIn {
		return
	}
	for len(records) > 0 {
		kind, bits, n := records[0].kind, 0, 0
		for ; n < len(records) && records[n].kind == kind; n++ {
			bits += int(records[n].body.n)
			if records[n].op == opSpawn && records[n].mode == modeFresh {
				s.stats.FullStates++
			}
		}
		spent[kind].sent += uint64(bits)
		records = records[n:]
	}
}
