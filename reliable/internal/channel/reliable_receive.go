package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A ReliableReceiver hands each message to the game once, and returns credit
// as the game takes them.
type ReliableReceiver struct {
	port
	next  uint64           // the lowest id that is not closed
	slots ring.Queue[slot] // for ids from next on
	given uint64           // on a ReliableLatest channel, one more than the newest id that the game has

	admitted   tally // messages that have taken room in the window
	released   tally // those that have given it back
	announced  tally // as much of that as the sender has been told
	creditLost bool
}

// A slot is the state of one id. While it is unseen, it is zero.
type slot struct {
	assembly
	closed bool   // handed to the game, skipped, or held by an earlier slot
	series uint16 // if not zero, message is the frames of so many, from this id on
}

func (s *slot) complete() bool { return s.message != nil && s.missing == 0 }

// Receive takes a message, a fragment or a skip.
func (r *ReliableReceiver) Receive(at mono.Time, _ uint64, f *wire.Frame) (discarded bool, err error) {
	window := &r.config.Receive
	id := f.ExpandID(r.next)
	switch {
	case id < r.next: // a repeat, or overtaken on a ReliableLatest channel
		return r.mode == wire.ReliableLatest && id+1 != r.given, nil
	case id-r.next >= uint64(window.WindowMessages) || f.Size > window.MaxMessage:
		return false, ErrViolation
	case r.mode == wire.ReliableLatest:
		r.skipTo(id)
	}

	if f.Kind == wire.FrameReliable && id == r.next && r.slots.Len() == 0 { // the usual case needs no slot
		if err := r.admit(f.Size); err != nil {
			return false, err
		}
		r.Inbox.addMessage(r.index, at, buffer.Copy(f.Data))
		r.next, r.given = id+1, id+1
		return false, nil
	}
	if err := r.receiveInSlot(at, id, f); err != nil {
		return false, err
	}
	r.advance(at)
	return false, nil
}

// ReceiveSeries takes all of a series or nothing.
func (r *ReliableReceiver) ReceiveSeries(at mono.Time, _ uint64, series *wire.Series) bool {
	window := &r.config.Receive
	id := series.ExpandID(r.next)
	count := uint64(series.Count)
	cost := uint64(r.cost(series.Bytes, window))
	free := r.admitted.room(r.released, window)
	inTurn := id == r.next && r.slots.Len() == 0
	switch {
	case series.Kind != r.whole, series.Largest > window.MaxMessage, count > free.messages, cost > free.bytes:
		return false
	case r.mode == wire.ReliableLatest && (count > 1 || !inTurn):
		return false
	case inTurn:
		r.Inbox.addSeries(r.index, at, series.Frames, series.Count)
		r.next += count
		r.given = r.next
	case id < r.next || id+count-r.next > uint64(window.WindowMessages) || !r.unseen(id, series.Count):
		return false
	default:
		r.placeSeries(at, id, series)
	}
	r.admitted.messages += count
	r.admitted.bytes += cost
	return true
}

// unseen reports whether nothing has come of count ids.
func (r *ReliableReceiver) unseen(id uint64, count int) bool {
	first := int(id - r.next)
	for i := first; i < min(first+count, r.slots.Len()); i++ {
		if s := r.slots.At(i); s.closed || s.message != nil {
			return false
		}
	}
	return true
}

// placeSeries takes a series of unseen messages while there is a gap.
func (r *ReliableReceiver) placeSeries(at mono.Time, id uint64, series *wire.Series) {
	r.slot(id + uint64(series.Count) - 1)
	first := int(id - r.next)
	for i := range series.Count {
		r.slots.At(first + i).closed = true
	}
	if r.mode == wire.ReliableOrdered && first > 0 {
		s := r.slots.At(first)
		s.closed = false
		s.series = uint16(series.Count)
		s.message = r.borrow(len(series.Frames))
		copy(s.message, series.Frames)
		return
	}
	r.Inbox.addSeries(r.index, at, series.Frames, series.Count)
	r.advance(at)
}

// receiveInSlot takes a frame that is part of a message, or is out of turn.
func (r *ReliableReceiver) receiveInSlot(at mono.Time, id uint64, f *wire.Frame) error {
	s := r.slot(id)
	if s.closed || s.complete() {
		return nil
	}
	if err := r.fill(s, f); err != nil {
		return err
	}
	if s.complete() && r.mode != wire.ReliableOrdered {
		r.deliverAssembly(at, &s.assembly)
		*s, r.given = slot{closed: true}, id+1
	}
	return nil
}

// advance moves next past the ids that are closed, and delivers the messages that waited for them.
func (r *ReliableReceiver) advance(at mono.Time) {
	count := 0
	for ; count < r.slots.Len(); count++ {
		s := r.slots.At(count)
		if s.closed {
			continue
		}
		if !s.complete() {
			break
		}
		if s.series == 0 {
			r.deliverAssembly(at, &s.assembly)
			continue
		}
		r.Inbox.addSeries(r.index, at, s.message, int(s.series))
		r.giveBack(s.message)
	}
	if count > 0 {
		before := r.slots.Memory()
		r.slots.DropN(count)
		r.unfinished += int64(r.slots.Memory() - before)
		r.next += uint64(count)
	}
}

// slot returns the state of an id, and makes room for it if need be.
func (r *ReliableReceiver) slot(id uint64) *slot {
	before := r.slots.Memory()
	r.slots.Extend(int(id-r.next) + 1)
	r.unfinished += int64(r.slots.Memory() - before)
	return r.slots.At(int(id - r.next))
}

// pop removes the slot of the id numbered next.
func (r *ReliableReceiver) pop() slot {
	before := r.slots.Memory()
	s := r.slots.Pop()
	r.unfinished += int64(r.slots.Memory() - before)
	return s
}

// trim gives back the room for slots that a past gap left.
func (r *ReliableReceiver) trim() {
	before := r.slots.Memory()
	r.slots.Trim()
	r.unfinished += int64(r.slots.Memory() - before)
}

// admit takes room in the window for a message.
func (r *ReliableReceiver) admit(size int) error {
	window := &r.config.Receive
	cost := r.cost(size, window)
	if !r.admitted.fits(cost, r.released, window) {
		return ErrViolation
	}
	r.admitted.add(cost)
	return nil
}

// fill applies a frame to an open slot.
func (r *ReliableReceiver) fill(s *slot, f *wire.Frame) error {
	if s.message == nil {
		if err := r.admit(f.Size); err != nil {
			return err
		}
		if f.Kind == wire.FrameSkip {
			r.Release(f.Size)
			s.closed = true
			return nil
		}
		s.assembly = r.assemble(f.Size)
	}
	if f.Kind == wire.FrameSkip {
		r.abandon(s)
		return nil
	}
	return r.add(&s.assembly, f)
}

func (r *ReliableReceiver) abandon(s *slot) {
	r.Release(s.size())
	r.freeAssembly(&s.assembly)
	*s = slot{closed: true}
}

// skipTo closes every id before the given one, on a ReliableLatest channel,
// where only the id numbered next can have a slot.
func (r *ReliableReceiver) skipTo(id uint64) {
	if id > r.next && r.slots.Len() > 0 {
		if s := r.pop(); s.message != nil {
			r.abandon(&s)
			r.next++
		}
	}
	unseen := tally{id - r.next, (id - r.next) * uint64(r.cost(0, &r.config.Receive))}
	for _, t := range [...]*tally{&r.admitted, &r.released} {
		t.messages += unseen.messages
		t.bytes += unseen.bytes
	}
	r.next = id
}

// Release returns a message's room in the window.
func (r *ReliableReceiver) Release(size int) { r.released.add(r.cost(size, &r.config.Receive)) }

// Progress returns how much has arrived of the oldest unfinished message.
func (r *ReliableReceiver) Progress() (have, size int) {
	for i := range r.slots.Len() {
		if s := r.slots.At(i); s.missing > 0 {
			return s.progress()
		}
	}
	return 0, 0
}

// Drop frees the messages that the game can no longer be given.
func (r *ReliableReceiver) Drop() { r.slots = ring.Queue[slot]{} }
