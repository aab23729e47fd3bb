package replicate

import "math/bits"

// A server has too many clients for its processor's cache, so each one's memory is cold
// when its turn comes. A tight loop of reads lets the processor wait for many cache lines
// at once. The sums mean nothing, and only keep the compiler from dropping the reads.
// BenchmarkReplicateRooms shows the gain, which is larger when rows are entropy-coded.

// warm reads what an Ack and the next Encode will, once a round.
func (s *Sender) warm() {
	if s.warmed == s.round {
		return
	}
	s.warmed = s.round
	sum := s.lastTag + s.lessons.tag + s.chain.lostAt + s.membership.streak + uint64(len(s.firstMessage[0].Data))
	for _, f := range s.flights[:min(len(s.flights), 2)] {
		sum += f.tick
	}
	for i := 0; i < len(s.slots.byID); i += cacheLine / 4 {
		sum += uint64(s.slots.byID[i])
	}
	for i := 0; i < len(s.data); i += cacheLine {
		sum += uint64(s.data[i])
	}
	all := s.slots.all
	for i := range all {
		sum += all[i].base.tick
	}
	s.world.warmth = sum
}

const cacheLine = 64 // bytes

// warmNotes reads some notes, which take half a line each.
func (s *Sender) warmNotes(notes []note) {
	var sum uint32
	for i := 0; i < len(notes); i += 2 {
		sum += notes[i].sends
	}
	s.world.warmth = uint64(sum)
}

// warmedRows is how many rows are read ahead.
const warmedRows = 64

// warmFrom reads the states of some changes from an index on, unless that has been done.
func (e *encoder) warmFrom(at int) {
	if at >= e.warmedTo {
		e.warmedTo = min(at+warmedRows, len(e.changes))
		e.sender.warmRows(e.changes[at:e.warmedTo])
	}
}

// warmRows reads the states of some records.
func (s *Sender) warmRows(records []record) {
	var sum uint64
	all := s.slots.all
	for i := range records {
		base := &all[records[i].slot].base
		sum += base.public.peek() + base.older.peek()
	}
	if len(s.world.entities) > 4*len(all) { // or else Commit has left them warm
		for i := range records {
			if e := all[records[i].slot].entity; e != nil {
				sum += e.public.peek()
			}
		}
	}
	s.world.warmth = sum
}

// warmModel reads the tables of a stand-in's updates, which its cohort is about to use many times.
// That pays only for a kind of which it has just sent a crowd.
func (s *Sender) warmModel() {
	var sum uint16
	for _, k := range s.world.layout.kinds {
		plan := planIndex(k, modeUpdate)
		if c := s.modeler.sources[plan].census; c == nil || c.tick != s.tick || bits.OnesCount64(c.present) < crowdSize {
			continue
		}
		for _, r := range s.lessons.model.plans[plan].rules {
			for _, t := range &r.tables {
				if t != nil {
					sum += t.near[0]
				}
			}
		}
	}
	s.world.warmth = uint64(sum)
}
