package channel

import (
	"math/bits"
	"unsafe"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// queueEntry is what finishing with a message counts as freeing, beside its bytes:
// its place in its sender's queue, which is half empty on average.
const queueEntry = 2 * int64(unsafe.Sizeof(flight{}))

// Held is the memory that a connection's messages take, in bytes.
type Held struct {
	Outbound   int64 // waiting to be sent or acknowledged
	Unfinished int64 // received, but in part or out of turn
	Unread     int64 // in the inbox, and so promised to the game
	Freed      int64 // a running total of what has left Outbound and Unread
}

// Memory returns what the channels hold.
func (s *Set) Memory() Held {
	return Held{Outbound: s.outbound, Unfinished: s.unfinished, Unread: s.Inbox.memory(), Freed: s.freed}
}

// Held returns the sum of what the channels hold.
func (s *Set) Held() int64 { return s.outbound + s.unfinished + s.Inbox.memory() }

// Shed frees what no promise needs: unfinished unreliable messages, and the spare room of
// the inbox, of senders and of reliable receivers.
func (s *Set) Shed() {
	s.Inbox.trim()
	for i := range s.halves {
		if out := s.halves[i].sender; out != nil {
			out.trim()
		}
		switch r := s.halves[i].receiver.(type) {
		case *unreliableReceiver:
			for len(r.partials) > 0 {
				r.evictOldest()
			}
		case *ReliableReceiver:
			r.trim()
		}
	}
}

// slotBytes is what a reliable receiver keeps for each id up to the furthest that has come.
const slotBytes = int(unsafe.Sizeof(slot{}))

// MostSlotGrowth bounds what SlotGrowth returns for all the frames of a packet.
func (s *Set) MostSlotGrowth() int64 { return s.plan.mostSlots }

// SlotGrowth returns how much a frame that comes out of turn would add to its receiver's table of slots.
func (s *Set) SlotGrowth(f *wire.Frame) int {
	if f.Channel >= int(s.common) {
		return 0
	}
	r, ok := s.receiver(f.Channel).(*ReliableReceiver)
	if !ok {
		return 0
	}
	id := f.ExpandID(r.next)
	if id <= r.next || id-r.next >= uint64(r.config.Receive.WindowMessages) {
		return 0
	}
	return max(slotBytes<<bits.Len64(id-r.next)-r.slots.Memory(), 0)
}

// Awaits reports whether a frame is part of the one message that a reliable
// channel needs before it can free any memory.
func (s *Set) Awaits(f *wire.Frame) bool {
	if f.Channel >= int(s.common) || s.Inbox.messages > 0 {
		return false
	}
	r, ok := s.receiver(f.Channel).(*ReliableReceiver)
	return ok && f.ExpandID(r.next) <= r.next
}

// borrow returns a buffer for an unfinished message.
func (p *port) borrow(size int) []byte {
	b := buffer.Get(size)
	p.unfinished += int64(cap(b))
	return b
}

// giveBack frees a buffer that borrow returned.
func (p *port) giveBack(b []byte) {
	p.unfinished -= int64(cap(b))
	buffer.Put(b)
}
