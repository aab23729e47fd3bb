package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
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
	end     uint32 // in the inbox's queue, of a message that has no buffer of its own
	At      mono.Time
	Tag     uint64 // of a receipt; while a queued message waits, its size
	Message []byte
}

// An Inbox holds a connection's events until the game takes them.
type Inbox struct {
	events   ring.Queue[Event]
	small    buffer.Queue
	messages int   // among the events
	buffers  int64 // bytes, of the messages that have their own
}

// Len returns how many events wait.
func (in *Inbox) Len() int { return in.events.Len() }

// Note adds an event that is about the whole connection.
func (in *Inbox) Note(kind EventKind, at mono.Time) { in.add(kind, 0, at) }

func (in *Inbox) add(kind EventKind, channel uint8, at mono.Time) *Event {
	ev := in.events.Add()
	ev.Kind = kind
	ev.Channel = channel
	ev.At = at
	return ev
}

// addCopy adds a copy of a message.
func (in *Inbox) addCopy(channel uint8, at mono.Time, message []byte) {
	if !in.small.Push(message) {
		in.addBuffer(channel, at, buffer.Copy(message))
		return
	}
	in.messages++
	ev := in.add(Received, channel, at)
	ev.end = in.small.End()
	ev.Tag = uint64(len(message))
}

// addBuffer adds a message, and takes charge of its buffer.
func (in *Inbox) addBuffer(channel uint8, at mono.Time, message []byte) {
	in.messages++
	in.buffers += int64(cap(message))
	in.add(Received, channel, at).Message = message
}

// take moves the oldest event to ev, and its message to a loan. It returns the memory that the message took.
func (in *Inbox) take(ev *Event, loan *buffer.Loan) (freed int) {
	front := in.events.Front()
	ev.Kind = front.Kind
	ev.Channel = front.Channel
	ev.At = front.At
	ev.Tag = 0
	switch {
	case front.Kind != Received:
		ev.Tag = front.Tag
		ev.Message = nil
	case front.Message != nil:
		in.messages--
		freed = cap(front.Message)
		in.buffers -= int64(freed)
		ev.Message = loan.Add(front.Message)
	default:
		in.messages--
		freed = int(front.Tag)
		ev.Message = loan.Copy(in.small.Before(front.end, freed))
		in.small.PopTo(front.end)
	}
	in.events.Drop()
	return freed
}

// memory returns the bytes that the inbox takes.
func (in *Inbox) memory() int64 { return in.buffers + int64(in.events.Memory()+in.small.Memory()) }

// trim gives back the inbox's spare room.
func (in *Inbox) trim() {
	in.events.Trim()
	in.small.Trim()
}
