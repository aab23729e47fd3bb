package channel

import (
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
	closed bool // handed to the game, or skipped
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
		r.Inbox.addCopy(r.index, at, f.Data)
		r.next, r.given = id+1, id+1
		return false, nil
	}
	if err := r.receiveInSlot(at, id, f); err != nil {
		return false, err
	}
	if front := r.slots.Front(); front.closed || front.complete() {
		r.advance(at)
	}
	return false, nil
}

// receiveInSlot takes a frame that is part of a message, or is out of turn.
func (r *ReliableReceiver) receiveInSlot(at mono.Time, id uint64, f *wire.Frame) error {
	s := r.slot(id)
	switch {
	case s.closed || s.complete():
		return nil
	case s.message == nil && f.Kind == wire.FrameReliable:
		return r.receiveWhole(at, id, s, f.Data)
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

// receiveWhole takes a message that needs no assembling, for an unseen slot.
func (r *ReliableReceiver) receiveWhole(at mono.Time, id uint64, s *slot, message []byte) error {
	if err := r.admit(len(message)); err != nil {
		return err
	}
	if r.mode == wire.ReliableOrdered && id != r.next {
		s.message = r.borrow(len(message))
		copy(s.message, message)
		return nil
	}
	r.Inbox.addCopy(r.index, at, message)
	s.closed = true
	r.given = id + 1
	return nil
}

// advance moves next past the ids that are closed, and delivers the messages that waited for them.
func (r *ReliableReceiver) advance(at mono.Time) {
	before := r.slots.Memory()
	for ; r.slots.Len() > 0; r.next++ {
		if s := r.slots.Front(); s.complete() {
			r.deliverAssembly(at, &s.assembly)
		} else if !s.closed {
			break
		}
		r.slots.Drop()
	}
	r.unfinished += int64(r.slots.Memory() - before)
}

// slot returns the state of an id, and makes room for it if need be.
func (r *ReliableReceiver) slot(id uint64) *slot {
	before := r.slots.Memory()
	for uint64(r.slots.Len()) <= id-r.next {
		r.slots.Add()
	}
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
