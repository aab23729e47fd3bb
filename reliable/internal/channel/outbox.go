package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// Overhead is what a message counts against SendQueue beyond its size, so that
// the queue bounds empty messages and unread receipts too.
const Overhead = 64

// An Outgoing is a message from the game.
type Outgoing struct {
	Data     []byte
	Tag      uint64
	Tracked  bool
	Transfer *Transfer // if set, Data is the game's and is not copied
}

// A Transfer follows a message that is sent without a copy.
type Transfer struct {
	Acked     int // bytes
	cancelled bool
}

// A message is an Outgoing that a sender has accepted.
type message struct {
	own      []byte // nil if the outbox's queue has its bytes
	transfer *Transfer
	tag      uint64
	end      uint32 // where that queue ended once it was accepted
	size     int32
	tracked  bool // it has yet to have its receipt
}

// An outbox is what both kinds of sender do with the messages that they hold.
type outbox struct {
	port
	small    buffer.Queue
	bytes    int   // in the messages
	messages int32 // accepted and not finished with
	receipts int32 // promised and not yet read
	largest  int32 // message ever accepted
}

func (o *outbox) queue() *outbox { return o }

// fits reports whether the queue has room for size more bytes.
func (o *outbox) fits(size int) bool {
	entries := int(o.messages + o.receipts)
	return size <= o.config.SendQueue-o.bytes-Overhead*(1+entries) || entries == 0
}

// accept takes charge of a message, and fills in m, which is zero.
func (o *outbox) accept(m *message, from *Outgoing) {
	size := len(from.Data)
	before := o.small.Memory()
	switch {
	case from.Transfer != nil:
		m.own = from.Data
		m.transfer = from.Transfer
	case !o.small.Push(from.Data):
		m.own = buffer.Copy(from.Data)
	}
	m.end = o.small.End()
	m.size = int32(size)
	o.outbound += m.memory() + int64(o.small.Memory()-before)
	o.messages++
	o.bytes += size
	o.countUnsent(size)
	o.largest = max(o.largest, m.size)
	if from.Tracked {
		m.tracked = true
		m.tag = from.Tag
		o.receipts++
	}
}

// data returns a message's bytes, valid until a message is accepted or freed.
func (o *outbox) data(m *message) []byte {
	if m.own != nil {
		return m.own
	}
	return o.small.Before(m.end, int(m.size))
}

// countUnsent notes a change in the bytes that have never left.
func (o *outbox) countUnsent(change int) {
	if !o.bulk {
		o.liveUnsent += change
	}
}

// free finishes with a message. Any bytes that it has in the queue stay there until reclaim.
func (o *outbox) free(m *message) {
	memory := m.memory()
	o.outbound -= memory
	o.messages--
	o.bytes -= int(m.size)
	if m.own == nil {
		o.freed += memory + int64(m.size)
		return
	}
	o.freed += memory
	if m.transfer == nil {
		buffer.Put(m.own)
	}
	m.own = nil
}

// reclaim frees the queue up to the end of a message. That one and all before it are finished with.
func (o *outbox) reclaim(end uint32) {
	before := o.small.Memory()
	o.small.PopTo(end)
	o.outbound += int64(o.small.Memory() - before)
}

// trim gives back the queue's spare room.
func (o *outbox) trim() {
	before := o.small.Memory()
	o.small.Trim()
	o.outbound += int64(o.small.Memory() - before)
}

// report gives a message its receipt, if it wants one and has had none.
func (o *outbox) report(now mono.Time, m *message, kind EventKind) {
	if m.tracked {
		m.tracked = false
		o.receipt(now, m.tag, kind)
	}
}

func (o *outbox) receipt(now mono.Time, tag uint64, kind EventKind) {
	o.Inbox.add(kind, o.index, now).Tag = tag
}

// discard gives up on a message, of which the first sent bytes have left.
func (o *outbox) discard(now mono.Time, m *message, sent int32) {
	o.report(now, m, Lost)
	o.countUnsent(int(sent - m.size))
	o.free(m)
}
