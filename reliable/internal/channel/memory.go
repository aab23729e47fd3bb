package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// queueEntry is what a message that is being sent takes in its sender's
// queues, which are half empty on average.
const queueEntry = 192

// Held is the memory that a connection's messages take, in bytes.
type Held struct {
	Outbound   int64 // waiting to be sent or acknowledged
	Unfinished int64 // received, but in part or out of turn
	Unread     int64 // in the inbox, and so promised to the game
	Freed      int64 // a running total of what has left Outbound and Unread
}

// Memory returns what the channels hold.
func (s *Set) Memory() Held {
	held := s.held
	held.Unread += int64(s.Inbox.Memory())
	return held
}

// Shed frees what no promise needs: unfinished unreliable messages, and the inbox's spare room.
func (s *Set) Shed() {
	s.Inbox.Trim()
	for i := range s.halves {
		r, unreliable := s.halves[i].receiver.(*unreliableReceiver)
		for unreliable && len(r.partials) > 0 {
			r.evictOldest()
		}
	}
}

// Awaits reports whether a frame is part of the one message that a reliable
// channel needs before it can free any memory.
func (s *Set) Awaits(f *wire.Frame) bool {
	if f.Channel >= s.common || s.held.Unread > 0 {
		return false
	}
	r, ok := s.halves[f.Channel].receiver.(*ReliableReceiver)
	return ok && f.ExpandID(r.next) <= r.next
}

// memory returns what a message takes while it is being sent. A shared buffer is the game's.
func (m *Outgoing) memory() int64 {
	if m.Transfer != nil {
		return queueEntry
	}
	return queueEntry + int64(cap(m.Data))
}

// borrow returns a buffer for an unfinished message.
func (p *port) borrow(size int) []byte {
	b := buffer.Get(size)
	p.held.Unfinished += int64(cap(b))
	return b
}

// giveBack frees a buffer that borrow returned.
func (p *port) giveBack(b []byte) {
	p.held.Unfinished -= int64(cap(b))
	buffer.Put(b)
}
