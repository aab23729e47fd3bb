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
	queued   ring.Queue[flight] // the flights, and then the messages that wait
	flights  int                // the newest has id started.messages-1
	started  tally
	credited tally
	peer     wire.Limits
	resends  int    // flights that are due
	resendID uint64 // none below this one is
	repeats  ring.Queue[repeat]
}

// A flight is a message and, once it has an id, what has become of it.
type flight struct {
	message
	acked    spanSet // of a message that is cut
	due      spanSet // bytes to send again, of a message that is cut
	sent     int32   // bytes that have left at least once
	arrived  int32   // bytes, of a message that is cut
	airborne uint16  // whole copies whose fate is unknown
	cut      bool    // it travels in fragments, though it may have left whole on a wider path
	isDue    bool    // something of it is to be sent again
	skipped  bool    // cancelled: what remains to be delivered is the skip frame
	done     bool
}

// A piece is what one frame carries of a flight.
type piece struct {
	id    uint64
	bytes span // if it is a fragment
}

// Push queues a message, or reports that the queue is full. On a ReliableLatest
// channel it replaces any that waits.
func (s *ReliableSender) Push(now mono.Time, from *Outgoing) bool {
	if s.mode == wire.ReliableLatest && s.queued.Len() > s.flights {
		return s.replace(now, from)
	}
	if !s.fits(len(from.Data)) {
		return false
	}
	s.accept(&s.queued.Add().message, from)
	s.chargeEntries(s.queued.Memory())
	return true
}

// replace puts a message in the place of the one that waits.
func (s *ReliableSender) replace(now mono.Time, from *Outgoing) bool {
	m := &s.queued.At(s.flights).message
	size := int(m.size)
	if s.flights > 0 && !s.fits(len(from.Data)-size) || from.Tracked && !s.fits(-size) {
		return false
	}
	if m.own == nil {
		s.small.Retract(wire.WholeSize(s.whole, size))
	}
	s.discard(now, m, 0)
	*m = message{}
	s.accept(m, from)
	return true
}

// Open learns the peer's window.
func (s *ReliableSender) Open(_ mono.Time, peer wire.Limits) { s.peer = peer }

// Ready reports whether there is something to send, leaving repeats aside.
func (s *ReliableSender) Ready() bool {
	return s.resends > 0 || s.partlySent() != nil || s.startable() != nil
}

// Idle reports whether the peer has everything.
func (s *ReliableSender) Idle() bool { return s.queued.Len() == 0 }

// flight returns the message with the given id, unless it is done.
func (s *ReliableSender) flight(id uint64) *flight {
	if back := s.started.messages - id; back <= uint64(s.flights) {
		if f := s.queued.At(s.flights - int(back)); !f.done {
			return f
		}
	}
	return nil
}

// partlySent returns the newest flight, if part of it has yet to leave.
func (s *ReliableSender) partlySent() *flight {
	if s.flights > 0 {
		if f := s.queued.At(s.flights - 1); !f.skipped && f.sent < f.size {
			return f
		}
	}
	return nil
}

// startable returns the oldest message that waits, if it may have an id now.
func (s *ReliableSender) startable() *flight {
	if s.flights == s.queued.Len() || s.flights >= s.peer.WindowMessages {
		return nil
	}
	// If newer messages could displace a fragmented one, none might ever arrive.
	if s.mode == wire.ReliableLatest && s.flights > 0 {
		if f := s.queued.At(s.flights - 1); !f.done && f.cut {
			return nil
		}
	}
	f := s.queued.At(s.flights)
	if !s.started.fits(s.cost(int(f.size), &s.peer), s.credited, &s.peer) {
		return nil
	}
	return f
}

// Fill adds resends, then new messages, then repeats. The oldest message is
// resent first: a peer that is short of memory takes no other.
func (s *ReliableSender) Fill(p *Packet) {
	for ; s.resends > 0; s.resendID++ {
		f := s.flight(s.resendID)
		if f == nil || !f.isDue {
			continue
		}
		if !s.writeAgain(p, f, s.resendID) {
			return
		}
		s.unqueue(f)
	}
	s.fillNew(p)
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
	if !f.cut {
		f.cut = true
		f.due.add(span{0, f.size})
	}
	for len(f.due.spans()) > 0 {
		next := s.fragment(f.acked.firstMissing(f.due.spans()[0]))
		if next.len() > 0 && !s.write(p, f, piece{id, next}) {
			return false
		}
		f.due.removeBefore(next.end)
	}
	return true
}

// fillNew adds the pieces that have never been sent, as far as they fit.
func (s *ReliableSender) fillNew(p *Packet) {
	for {
		if f := s.partlySent(); f != nil && !s.writeRest(p, f) {
			return
		}
		if s.queued.Len()-s.flights > 1 { // so the channel is not ReliableLatest
			s.startSeries(p)
		}
		if f := s.startable(); f == nil || !s.start(p, f) {
			return
		}
	}
}

// startSeries is start for the small messages that are next, in one copy.
func (s *ReliableSender) startSeries(p *Packet) {
	next := &s.queued.At(s.flights).message
	if next.own != nil {
		return
	}
	start := s.frameStart(next)
	frames := s.small.From(start)
	free := s.started.room(s.credited, &s.peer)
	maxCount := min(min(s.queued.Len(), s.peer.WindowMessages)-s.flights, int(free.messages))
	maxSize := int32(s.maxWhole())
	room := p.Room()

	var count, bytes, end, lastSize int
	for ; count < maxCount; count++ {
		f := s.queued.At(s.flights + count)
		if f.own != nil || f.size > maxSize || int(f.end-start) > room || uint64(bytes+int(f.size)) > free.bytes {
			break
		}
		wire.SetID(frames[end:], s.started.messages+uint64(count))
		f.sent = f.size
		f.airborne = 1
		end = int(f.end - start)
		lastSize = int(f.size)
		bytes += lastSize
	}
	if count == 0 {
		return
	}
	p.Series(frames[:end], lastSize)
	p.referWhole(s.index, s.started.messages, count)
	for i := 0; s.config.Urgent && i < count; i++ {
		s.scheduleRepeats(p, s.queued.At(s.flights+i), s.started.messages+uint64(i))
	}
	s.countUnsent(-bytes)
	s.started.messages += uint64(count)
	s.started.bytes += uint64(bytes)
	s.flights += count
}

// start gives the next message an id, if its first piece fits in p.
func (s *ReliableSender) start(p *Packet, f *flight) bool {
	id := s.started.messages
	if s.travelsWhole(int(f.size)) {
		if !s.writeWhole(p, f, id) {
			return false
		}
		s.countUnsent(-int(f.size))
		f.sent = f.size
	} else if f.cut = s.writeNew(p, f, id); !f.cut {
		return false
	}
	s.started.add(s.cost(int(f.size), &s.peer))
	s.flights++
	s.scheduleRepeats(p, f, id)
	return true
}

// writeRest adds the unsent fragments of the newest flight, and reports whether they all fitted.
func (s *ReliableSender) writeRest(p *Packet, f *flight) bool {
	for f.sent < f.size {
		if !s.writeNew(p, f, s.started.messages-1) {
			return false
		}
	}
	return true
}

// writeNew adds the next fragment that has never been sent.
func (s *ReliableSender) writeNew(p *Packet, f *flight, id uint64) bool {
	next := s.fragment(span{f.sent, f.size})
	if !s.writeFragment(p, f, piece{id, next}) {
		return false
	}
	s.countUnsent(-next.len())
	f.sent = next.end
	return true
}

func (s *ReliableSender) write(p *Packet, f *flight, at piece) (fitted bool) {
	switch {
	case f.skipped:
		if fitted = p.Skip(int(s.index), at.id, int(f.size)); fitted {
			p.refer(s.index, wire.FrameSkip, at.id, span{})
		}
		return fitted
	case f.cut:
		return s.writeFragment(p, f, at)
	}
	return s.writeWhole(p, f, at.id)
}

func (s *ReliableSender) writeWhole(p *Packet, f *flight, id uint64) bool {
	if !p.Reliable(int(s.index), id, s.data(&f.message)) {
		return false
	}
	f.airborne++
	p.referWhole(s.index, id, 1)
	return true
}

func (s *ReliableSender) writeFragment(p *Packet, f *flight, at piece) bool {
	if !p.ReliableFragment(s.Format, int(s.index), at.id, fragmentOf(s.data(&f.message), at.bytes)) {
		return false
	}
	p.refer(s.index, wire.FrameReliableFragment, at.id, at.bytes)
	return true
}

// Settle learns the fate of a piece, or of a run of whole messages.
func (s *ReliableSender) Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate) {
	if ref.Kind == wire.FrameReliable {
		s.settleWhole(now, ref.ID, int(ref.Length), fate)
	} else if f := s.flight(ref.ID); f != nil && f.skipped == (ref.Kind == wire.FrameSkip) {
		s.settle(now, f, piece{ref.ID, spanOf(int(ref.Offset), int(ref.Length))}, fate)
	}
	s.retire(now)
}

func (s *ReliableSender) settleWhole(now mono.Time, first uint64, count int, fate recovery.Fate) {
	id := first
	if fate == recovery.Acked {
		id += uint64(s.acknowledgeSmall(first, count))
	}
	for ; id < first+uint64(count); id++ {
		f := s.flight(id)
		if f == nil || f.skipped {
			continue
		}
		if fate != recovery.Overdue {
			f.airborne--
		}
		switch {
		case fate == recovery.Acked:
			s.acknowledge(now, f, span{0, f.size})
		case !fate.Arrived() && (f.cut || fate != recovery.Overdue && f.airborne > 0):
			// Its fragments, or another copy, may yet arrive.
		default:
			s.settle(now, f, piece{id, span{0, f.size}}, fate)
		}
	}
}

// acknowledgeSmall finishes messages from id on for as long as that takes no more
// than counting them, and returns how many it did.
func (s *ReliableSender) acknowledgeSmall(id uint64, most int) (count int) {
	back := s.started.messages - id
	if back > uint64(s.flights) {
		return 0
	}
	bytes := 0
	for first := s.flights - int(back); count < most; count++ {
		f := s.queued.At(first + count)
		if f.own != nil || f.done || f.cut || f.isDue || f.tracked {
			break
		}
		f.done = true
		bytes += int(f.size)
	}
	s.freeSmall(count, bytes)
	return count
}

func (s *ReliableSender) settle(now mono.Time, f *flight, at piece, fate recovery.Fate) {
	// The newest message cannot be stale, whatever else its packet lost.
	switch superseded := s.superseded(at.id); {
	case superseded && fate == recovery.Overdue:
	case superseded && fate != recovery.Acked, f.skipped && fate.Arrived():
		s.report(now, &f.message, Lost)
		s.finish(now, f)
	case !fate.Arrived():
		s.resend(f, at)
	default:
		s.acknowledge(now, f, at.bytes)
	}
}

// acknowledge notes bytes that have arrived.
func (s *ReliableSender) acknowledge(now mono.Time, f *flight, bytes span) {
	fresh := bytes.len()
	if f.cut {
		fresh = f.acked.add(bytes)
	}
	if f.transfer != nil {
		f.transfer.Acked += fresh
	}
	f.arrived += int32(fresh)
	if f.arrived == f.size {
		s.finish(now, f)
	}
}

// superseded reports whether a newer message has made this one pointless.
func (s *ReliableSender) superseded(id uint64) bool {
	return s.mode == wire.ReliableLatest && id+1 < s.started.messages
}

// resend queues a piece, as far as it is not waiting already. Otherwise every
// probe that goes unanswered would add a copy for good.
func (s *ReliableSender) resend(f *flight, at piece) {
	if f.cut {
		f.due.add(at.bytes)
	}
	if !f.isDue {
		f.isDue = true
		if s.resends == 0 || at.id < s.resendID {
			s.resendID = at.id
		}
		s.resends++
	}
}

func (s *ReliableSender) unqueue(f *flight) {
	f.isDue = false
	f.due.clear()
	s.resends--
}

// finish marks a flight as done.
func (s *ReliableSender) finish(now mono.Time, f *flight) {
	f.done = true
	if f.cut {
		f.acked.clear()
	}
	if f.isDue {
		s.unqueue(f)
	}
	if !f.skipped {
		s.free(&f.message)
	}
	if s.mode != wire.ReliableOrdered {
		s.report(now, &f.message, Delivered)
	}
}

// retire removes the oldest flights that are done. An ordered message is only
// Delivered once all before it are, since until then the peer's game cannot have it.
func (s *ReliableSender) retire(now mono.Time) {
	count := 0
	for ; count < s.flights; count++ {
		f := s.queued.At(count)
		if !f.done {
			break
		}
		if f.tracked {
			s.report(now, &f.message, Delivered)
		}
	}
	if count > 0 {
		s.reclaim(s.queued.At(count - 1).end)
		s.queued.DropN(count)
		s.chargeEntries(s.queued.Memory())
		s.flights -= count
	}
}

// Cancel stops a transfer, unless all of it has left in one frame or has arrived.
func (s *ReliableSender) Cancel(now mono.Time, t *Transfer) {
	if t.cancelled {
		return
	}
	t.cancelled = true
	for i := range s.queued.Len() {
		switch f := s.queued.At(i); {
		case f.transfer != t:
			continue
		case i >= s.flights:
			s.discard(now, &f.message, 0)
			s.queued.Delete(i)
		case !f.done && f.cut:
			s.discard(now, &f.message, f.sent)
			f.skipped = true
			s.resend(f, piece{id: s.started.messages - uint64(s.flights-i)})
		}
		return
	}
}

// Drop abandons every message.
func (s *ReliableSender) Drop(now mono.Time) {
	for ; s.queued.Len() > 0; s.queued.Drop() {
		if f := s.queued.Front(); f.done || f.skipped {
			s.report(now, &f.message, Lost)
		} else {
			s.discard(now, &f.message, f.sent)
		}
	}
	s.reclaim(s.small.End())
	s.trim()
	*s = ReliableSender{outbox: s.outbox, started: s.started}
}

func (s *ReliableSender) trim() {
	s.trimSmall()
	s.queued.Trim()
	s.chargeEntries(s.queued.Memory())
}
