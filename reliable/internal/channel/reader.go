package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An EventKind says what an Event reports.
type EventKind uint8

// The kinds of event. Channels make the middle three.
const (
	Connected EventKind = iota + 1
	Received
	Delivered
	Lost
	Closed
)

// An Event is something that the game is told.
type Event struct {
	Kind    EventKind
	Channel uint8
	At      mono.Time
	Tag     uint64
	Message []byte // valid until its Reader's Recall
}

// A Reader takes events from the inboxes of any number of connections, and owns
// their messages. The zero value is ready to use.
type Reader struct {
	Event         // the latest
	series []byte // a copy of what is left of the latest message's series
	loan   buffer.Loan
}

// InSeries reports whether the next event differs from the latest only in its Message.
// The Reader must then stay with the same Set, and be its only one, until Leave.
func (r *Reader) InSeries() bool { return len(r.series) > 0 }

// Leave leaves the rest of a series in its inbox.
func (r *Reader) Leave() { r.series = nil }

// Recall is Leave, and takes back every message so far.
func (r *Reader) Recall() {
	r.Leave()
	r.Message = nil
	r.loan.Recall()
}

// Take moves the oldest event from the inbox to r, and frees the room that it held.
func (s *Set) Take(r *Reader) {
	in := &s.Inbox
	in.events--
	if r.InSeries() || s.beginEntry(r) {
		message, rest := wire.NextMessage(r.series)
		s.freed += int64(len(r.series) - len(rest))
		r.Message = message
		r.series = rest
		e := in.entries.Front()
		if e.left = uint16(len(rest)); e.left == 0 {
			in.frames.PopTo(e.end)
			in.entries.Drop()
		}
	} else if r.Kind != Received {
		return
	}

	in.messages--
	switch receiver := s.halves[r.Channel].receiver.(type) {
	case *ReliableReceiver:
		if receiver.Release(len(r.Message)); receiver.CreditDue() {
			s.credit |= 1 << (r.Channel % wire.MaxChannels)
		}
	case *unreliableReceiver:
		receiver.Release(len(r.Message))
	}
}

// beginEntry starts on the oldest entry, and reports whether it is a series. Any other is removed.
func (s *Set) beginEntry(r *Reader) (series bool) {
	in := &s.Inbox
	e := in.entries.Front()
	r.Kind = e.kind
	r.Channel = e.channel
	r.At = e.at
	r.Tag = e.tag
	r.Message = nil
	switch {
	case e.left > 0:
		r.series = r.loan.Copy(in.frames.Before(e.end, int(e.left)))
		return true
	case e.kind == Received:
		in.buffers -= int64(cap(e.message))
		s.freed += int64(cap(e.message))
		r.Message = r.loan.Add(e.message)
	case e.kind == Delivered || e.kind == Lost:
		s.halves[e.channel].sender.queue().receipts--
	}
	in.entries.Drop()
	return false
}
