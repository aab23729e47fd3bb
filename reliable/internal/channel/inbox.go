package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An Inbox holds a connection's events until the game takes them.
type Inbox struct {
	entries  ring.Queue[entry]
	frames   buffer.Queue // of the entries that are series
	events   int32
	messages int32 // among the events
	buffers  int64 // bytes, of the messages that have their own
}

// An entry is one event, or a series of small messages.
type entry struct {
	kind    EventKind
	channel uint8
	left    uint16 // bytes of the series that have yet to be taken; 0 if it is none
	end     uint32 // where they end in the inbox's frames
	at      mono.Time
	tag     uint64
	message []byte
}

// Len returns how many events wait.
func (in *Inbox) Len() int { return int(in.events) }

// Note adds an event that is about the whole connection.
func (in *Inbox) Note(kind EventKind, at mono.Time) { in.add(kind, 0, at) }

func (in *Inbox) add(kind EventKind, channel uint8, at mono.Time) *entry {
	in.events++
	e := in.entries.Add()
	e.kind = kind
	e.channel = channel
	e.at = at
	return e
}

// addMessage adds a message, and takes charge of its buffer.
func (in *Inbox) addMessage(channel uint8, at mono.Time, message []byte) {
	in.messages++
	in.buffers += int64(cap(message))
	in.add(Received, channel, at).message = message
}

// addSeries adds copies of the count messages in the frames of a wire.Series.
func (in *Inbox) addSeries(channel uint8, at mono.Time, frames []byte, count int) {
	if in.frames.Room() < len(frames) && !in.frames.Reserve(len(frames)) {
		for len(frames) > 0 {
			var message []byte
			message, frames = wire.NextMessage(frames)
			in.addMessage(channel, at, buffer.Copy(message))
		}
		return
	}
	copy(in.frames.Extend(len(frames)), frames)
	e := in.add(Received, channel, at)
	e.left = uint16(len(frames))
	e.end = in.frames.End()
	in.events += int32(count - 1)
	in.messages += int32(count)
}

// memory returns the bytes that the inbox takes.
func (in *Inbox) memory() int64 { return in.buffers + int64(in.entries.Memory()+in.frames.Memory()) }

// trim gives back the inbox's spare room.
func (in *Inbox) trim() {
	in.entries.Trim()
	in.frames.Trim()
}
