package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A ReliableSender sends each message until it is acknowledged.
//
// A message waits until the peer's window has room for all of it. It then
// gets the next id, and is a flight until it and all before it are done.
type ReliableSender struct {
	outbox
	peer     wire.Limits
	waiting  ring.Queue[Outgoing]
	flights  ring.Queue[flight] // the newest has id started.messages-1
	resends  ring.Queue[piece]
	repeats  ring.Queue[repeat]
	started  tally
	credited tally
}

// A flight is a message that has an id.
type flight struct {
	Outgoing
	acked    bitset
	due      bitset // fragments that are among the resends
	size     int32
	sent     int32 // fragments that have left at least once
	unacked  int32
	airborne uint16 // of an unfragmented message: copies whose fate is unknown
	skipped  bool   // cancelled: what remains to be delivered is the skip frame
	done     bool
}

// A piece is one fragment of a flight.
type piece struct {
	id    uint64
	index int
}

// Push queues a message. On a ReliableLatest channel it replaces any that waits.
func (s *ReliableSender) Push(now mono.Time, m Outgoing) bool {
	replaces := s.mode() == wire.ReliableLatest && s.waiting.Len() > 0
	if replaces {
		old := s.waiting.At(0)
		if s.flights.Len() > 0 && !s.fits(len(m.Data)-len(old.Data)) || m.Tracked && !s.fits(-len(old.Data)) {
			return false
		}
		s.discard(now, old, 0)
		s.waiting.Pop()
	} else if !s.fits(len(m.Data)) {
		return false
	}
	s.accept(&m)
	s.waiting.Push(m)
	return true
}

// Open learns the peer's window.
func (s *ReliableSender) Open(_ mono.Time, peer wire.Limits) { s.peer = peer }

// Ready reports whether there is something to send, leaving repeats aside.
func (s *ReliableSender) Ready() bool {
	return s.resends.Len() > 0 || s.unfinished() != nil || s.canStart()
}

// Idle reports whether the peer has everything.
func (s *ReliableSender) Idle() bool { return s.waiting.Len() == 0 && s.flights.Len() == 0 }

// flight returns the message with the given id, unless it is done.
func (s *ReliableSender) flight(id uint64) *flight {
	if back := s.started.messages - id; back <= uint64(s.flights.Len()) {
		if f := s.flights.At(s.flights.Len() - int(back)); !f.done {
			return f
		}
	}
	return nil
}

// unfinished returns the newest flight, if part of it has yet to leave.
func (s *ReliableSender) unfinished() *flight {
	if n := s.flights.Len(); n > 0 {
		if f := s.flights.At(n - 1); !f.skipped && int(f.sent)*s.FragmentSize < int(f.size) {
			return f
		}
	}
	return nil
}

func (s *ReliableSender) canStart() bool {
	if s.waiting.Len() == 0 || s.flights.Len() >= s.peer.WindowMessages {
		return false
	}
	// If newer messages could displace a fragmented one, none might ever arrive.
	if n := s.flights.Len(); n > 0 && s.mode() == wire.ReliableLatest {
		if f := s.flights.At(n - 1); !f.done && int(f.size) > s.FragmentSize {
			return false
		}
	}
	return s.started.fits(s.cost(len(s.waiting.At(0).Data), &s.peer), s.credited, &s.peer)
}

// Fill adds resends, then new messages, then repeats.
func (s *ReliableSender) Fill(p *Packet) {
	for ; s.resends.Len() > 0; s.resends.Pop() {
		next := *s.resends.At(0)
		f := s.flight(next.id)
		if f == nil {
			continue
		}
		if f.skipped || !f.acked.has(next.index) {
			if !s.write(p, f, next) {
				return
			}
			s.scheduleRepeats(p, f, next.id)
		}
		f.due.unset(next.index)
	}
	for s.advance(p) {
		continue
	}
	s.fillRepeats(p)
}

// advance adds the next piece that has never been sent, and reports whether it did.
func (s *ReliableSender) advance(p *Packet) bool {
	f := s.unfinished()
	if f == nil {
		return s.start(p)
	}
	if !s.write(p, f, piece{s.started.messages - 1, int(f.sent)}) {
		return false
	}
	s.backlog.Unsent -= len(s.fragment(f.Data, int(f.sent)))
	f.sent++
	return true
}

// start gives the next message an id, if its first piece fits in p.
func (s *ReliableSender) start(p *Packet) bool {
	if !s.canStart() {
		return false
	}
	f, id := flight{Outgoing: *s.waiting.At(0), sent: 1}, s.started.messages
	f.size = int32(len(f.Data))
	if !s.write(p, &f, piece{id, 0}) {
		return false
	}
	n := s.fragments(len(f.Data))
	f.acked, f.due, f.unacked = newBitset(n), newBitset(n), int32(n)
	s.backlog.Unsent -= len(s.fragment(f.Data, 0))
	s.started.add(s.cost(len(f.Data), &s.peer))
	s.waiting.Pop()
	s.flights.Push(f)
	s.scheduleRepeats(p, &f, id)
	return true
}

func (s *ReliableSender) write(p *Packet, f *flight, at piece) (fitted bool) {
	channel, kind := int(s.index), wire.FrameReliable
	switch {
	case f.skipped:
		kind, fitted = wire.FrameSkip, p.Skip(channel, at.id, int(f.size))
	case len(f.Data) > s.FragmentSize:
		kind = wire.FrameReliableFragment
		fitted = p.ReliableFragment(channel, at.id, len(f.Data), at.index, s.fragment(f.Data, at.index))
	default:
		if fitted = p.Reliable(channel, at.id, f.Data); fitted {
			f.airborne++
		}
	}
	if fitted {
		p.refer(s.index, kind, at.id, at.index)
	}
	return fitted
}

// Settle learns the fate of a piece.
func (s *ReliableSender) Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate) {
	f, index := s.flight(ref.ID), int(ref.Index)
	if f == nil || f.skipped != (ref.Kind == wire.FrameSkip) || !f.skipped && f.acked.has(index) {
		return
	}
	if ref.Kind == wire.FrameReliable && fate != recovery.Overdue {
		f.airborne--
	}
	// The newest message cannot be stale, whatever else its packet lost.
	superseded := s.superseded(ref.ID)
	switch {
	case !fate.Arrived() && fate != recovery.Overdue && f.airborne > 0:
		// Another copy may yet arrive.
	case superseded && fate == recovery.Overdue:
	case superseded && fate != recovery.Acked, f.skipped && fate.Arrived():
		s.report(now, &f.Outgoing, Lost)
		s.finish(now, f)
	case !fate.Arrived():
		s.resend(f, piece{ref.ID, index})
	default:
		f.acked.set(index)
		if f.Transfer != nil {
			f.Transfer.Acked += len(s.fragment(f.Data, index))
		}
		if f.unacked--; f.unacked == 0 {
			s.finish(now, f)
		}
	}
}

// superseded reports whether a newer message has made this one pointless.
func (s *ReliableSender) superseded(id uint64) bool {
	return s.mode() == wire.ReliableLatest && id+1 < s.started.messages
}

// resend queues a piece, unless it is waiting already. Otherwise every probe
// that goes unanswered would add a copy for good.
func (s *ReliableSender) resend(f *flight, at piece) {
	if !f.due.has(at.index) {
		f.due.set(at.index)
		s.resends.Push(at)
	}
}

// finish retires a flight. An ordered message is only Delivered once all
// before it are, since until then the peer's game cannot have it.
func (s *ReliableSender) finish(now mono.Time, f *flight) {
	f.done = true
	if !f.skipped {
		s.free(&f.Outgoing, len(f.Data))
	}
	if s.mode() != wire.ReliableOrdered {
		s.report(now, &f.Outgoing, Delivered)
	}
	for s.flights.Len() > 0 && s.flights.At(0).done {
		s.report(now, &s.flights.At(0).Outgoing, Delivered)
		s.flights.Pop()
	}
}

// Cancel stops a transfer, unless all of it has left in one frame or has arrived.
func (s *ReliableSender) Cancel(now mono.Time, t *Transfer) {
	if t.cancelled {
		return
	}
	t.cancelled = true
	for range s.waiting.Len() {
		if m := s.waiting.Pop(); m.Transfer == t {
			s.discard(now, &m, 0)
		} else {
			s.waiting.Push(m)
		}
	}
	for i := range s.flights.Len() {
		if f := s.flights.At(i); f.Transfer == t && !f.done && len(f.Data) > s.FragmentSize {
			s.discard(now, &f.Outgoing, int(f.sent)*s.FragmentSize)
			f.skipped = true
			s.resend(f, piece{id: s.started.messages - uint64(s.flights.Len()-i)})
		}
	}
}

// Drop abandons every message.
func (s *ReliableSender) Drop(now mono.Time) {
	for s.flights.Len() > 0 {
		f := s.flights.Pop()
		s.report(now, &f.Outgoing, Lost)
		if !f.done && !f.skipped {
			s.free(&f.Outgoing, int(f.sent)*s.FragmentSize)
		}
	}
	for s.waiting.Len() > 0 {
		m := s.waiting.Pop()
		s.discard(now, &m, 0)
	}
	*s = ReliableSender{outbox: s.outbox, started: s.started}
}
