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
	resends  int                // flights that are queued
	resendID uint64             // none below this one is
	repeats  ring.Queue[repeat]
	started  tally
	credited tally
}

// A flight is a message that has an id.
type flight struct {
	Outgoing
	acked    spanSet // of a message that is cut
	due      spanSet // bytes to send again
	size     int32
	sent     int32  // bytes that have left at least once
	unacked  int32  // bytes
	airborne uint16 // whole copies whose fate is unknown
	cut      bool   // it travels in fragments, though it may have left whole on a wider path
	queued   bool   // something of it is to be sent again
	skipped  bool   // cancelled: what remains to be delivered is the skip frame
	done     bool
}

// A piece is what one frame carries of a flight.
type piece struct {
	id    uint64
	bytes span // if it is a fragment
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
	return s.resends > 0 || s.unfinished() != nil || s.canStart()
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
		if f := s.flights.At(n - 1); !f.skipped && f.sent < f.size {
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
		if f := s.flights.At(n - 1); !f.done && f.cut {
			return false
		}
	}
	return s.started.fits(s.cost(len(s.waiting.At(0).Data), &s.peer), s.credited, &s.peer)
}

// Fill adds resends, then new messages, then repeats. The oldest message is
// resent first: a peer that is short of memory takes no other.
func (s *ReliableSender) Fill(p *Packet) {
	for ; s.resends > 0; s.resendID++ {
		f := s.flight(s.resendID)
		if f == nil || !f.queued {
			continue
		}
		if !s.writeAgain(p, f, s.resendID) {
			return
		}
		s.unqueue(f)
	}
	for s.advance(p) {
		continue
	}
	s.fillRepeats(p)
}

// writeAgain adds what is due of a flight, cut to the path's present size, and
// reports whether all of it fitted.
func (s *ReliableSender) writeAgain(p *Packet, f *flight, id uint64) bool {
	if f.skipped || !f.cut && s.travelsWhole(int(f.size)) {
		if !s.write(p, f, piece{id: id}) {
			return false
		}
		s.scheduleRepeats(p, f, id)
		return true
	}
	f.cut = true
	for len(f.due.spans()) > 0 {
		next := s.fragment(f.acked.firstMissing(f.due.spans()[0]))
		if next.len() > 0 && !s.write(p, f, piece{id, next}) {
			return false
		}
		f.due.removeBefore(next.end)
	}
	return true
}

// advance adds the next piece that has never been sent, and reports whether it did.
func (s *ReliableSender) advance(p *Packet) bool {
	f := s.unfinished()
	if f == nil {
		return s.start(p)
	}
	return s.writeNew(p, f, s.started.messages-1)
}

// start gives the next message an id, if its first piece fits in p.
func (s *ReliableSender) start(p *Packet) bool {
	if !s.canStart() {
		return false
	}
	id := s.started.messages
	f := flight{Outgoing: *s.waiting.At(0)}
	f.size = int32(len(f.Data))
	f.unacked = f.size
	f.cut = !s.travelsWhole(len(f.Data))
	if !s.writeNew(p, &f, id) {
		return false
	}
	s.started.add(s.cost(len(f.Data), &s.peer))
	s.waiting.Pop()
	s.flights.Push(f)
	s.scheduleRepeats(p, &f, id)
	return true
}

func (s *ReliableSender) writeNew(p *Packet, f *flight, id uint64) bool {
	next := s.fragment(span{f.sent, f.size})
	if !s.write(p, f, piece{id, next}) {
		return false
	}
	s.backlog.Unsent -= next.len()
	f.sent = next.end
	return true
}

func (s *ReliableSender) write(p *Packet, f *flight, at piece) (fitted bool) {
	channel, kind := int(s.index), wire.FrameReliable
	switch {
	case f.skipped:
		kind, fitted = wire.FrameSkip, p.Skip(channel, at.id, int(f.size))
	case f.cut:
		kind = wire.FrameReliableFragment
		fitted = p.ReliableFragment(s.Format, channel, at.id, fragmentOf(f.Data, at.bytes))
	default:
		at.bytes = span{0, f.size}
		if fitted = p.Reliable(channel, at.id, f.Data); fitted {
			f.airborne++
		}
	}
	if fitted {
		p.refer(s.index, kind, at.id, at.bytes)
	}
	return fitted
}

// Settle learns the fate of a piece.
func (s *ReliableSender) Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate) {
	f := s.flight(ref.ID)
	if f == nil || f.skipped != (ref.Kind == wire.FrameSkip) {
		return
	}
	whole := ref.Kind == wire.FrameReliable
	if whole && fate != recovery.Overdue {
		f.airborne--
	}
	bytes := spanOf(int(ref.Offset), int(ref.Length))
	// The newest message cannot be stale, whatever else its packet lost.
	superseded := s.superseded(ref.ID)
	switch {
	case whole && !fate.Arrived() && (f.cut || fate != recovery.Overdue && f.airborne > 0):
		// Its fragments, or another copy, may yet arrive.
	case superseded && fate == recovery.Overdue:
	case superseded && fate != recovery.Acked, f.skipped && fate.Arrived():
		s.report(now, &f.Outgoing, Lost)
		s.finish(now, f)
	case !fate.Arrived():
		s.resend(f, piece{ref.ID, bytes})
	default:
		s.acknowledge(now, f, bytes)
	}
}

// acknowledge notes bytes that have arrived.
func (s *ReliableSender) acknowledge(now mono.Time, f *flight, bytes span) {
	fresh := bytes.len()
	if f.cut {
		fresh = f.acked.add(bytes)
	}
	if f.Transfer != nil {
		f.Transfer.Acked += fresh
	}
	f.unacked -= int32(fresh)
	if f.unacked == 0 {
		s.finish(now, f)
	}
}

// superseded reports whether a newer message has made this one pointless.
func (s *ReliableSender) superseded(id uint64) bool {
	return s.mode() == wire.ReliableLatest && id+1 < s.started.messages
}

// resend queues a piece, as far as it is not waiting already. Otherwise every
// probe that goes unanswered would add a copy for good.
func (s *ReliableSender) resend(f *flight, at piece) {
	f.due.add(at.bytes)
	if !f.queued {
		f.queued = true
		if s.resends == 0 || at.id < s.resendID {
			s.resendID = at.id
		}
		s.resends++
	}
}

func (s *ReliableSender) unqueue(f *flight) {
	if f.queued {
		f.queued = false
		s.resends--
	}
	f.due.clear()
}

// finish retires a flight. An ordered message is only Delivered once all
// before it are, since until then the peer's game cannot have it.
func (s *ReliableSender) finish(now mono.Time, f *flight) {
	f.done = true
	f.acked.clear()
	s.unqueue(f)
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
		if f := s.flights.At(i); f.Transfer == t && !f.done && f.cut {
			s.discard(now, &f.Outgoing, int(f.sent))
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
			s.free(&f.Outgoing, int(f.sent))
		}
	}
	for s.waiting.Len() > 0 {
		m := s.waiting.Pop()
		s.discard(now, &m, 0)
	}
	*s = ReliableSender{outbox: s.outbox, started: s.started}
}
