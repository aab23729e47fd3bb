package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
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
	own      []byte // nil if it is small, and its frame is in the outbox's queue
	transfer *Transfer
	tag      uint64
	end      uint32 // where that queue ended once it was accepted
	size     int32
	tracked  bool // it has yet to have its receipt
}

// An outbox is what both kinds of sender do with the messages that they hold.
type outbox struct {
	port
	small    buffer.Queue // frames, ready to be copied to a packet
	bytes    int          // in the messages
	entries  int          // the memory of the sender's queue of messages, as last charged
	messages int32        // accepted and not finished with
	receipts int32        // promised and not yet read
	largest  int32        // message accepted before Open
}

func (o *outbox) queue() *outbox { return o }

// fits reports whether the queue has room for size more bytes.
func (o *outbox) fits(size int) bool {
	entries := int(o.messages + o.receipts)
	return size <= o.config.SendQueue-o.bytes-Overhead*(1+entries) || entries == 0
}

// accept takes charge of a message, and fills in m, which is zero.
func (o *outbox) accept(m *message, from *Outgoing) {
	if from.Tracked {
		m.tracked = true
		m.tag = from.Tag
		o.receipts++
	}
	size := len(from.Data)
	if from.Transfer == nil && size <= maxSmall && (o.hasRoom(size) || o.reserve(wire.WholeSize(o.whole, size))) {
		o.acceptSmall(m, from.Data)
		return
	}
	o.count(m, size)
	m.end = o.small.End()
	m.transfer = from.Transfer
	switch {
	case m.transfer == nil:
		m.own = buffer.Copy(from.Data)
		o.outbound += int64(cap(m.own))
	case from.Data == nil:
		m.own = []byte{}
	default:
		m.own = from.Data
	}
}

// hasRoom reports whether the queue has room for a small message's frame as it is.
func (o *outbox) hasRoom(size int) bool { return wire.WholeSize(o.whole, size) <= o.small.Room() }

// acceptSmall is accept for a message that the queue has room for.
func (o *outbox) acceptSmall(m *message, data []byte) {
	o.count(m, len(data))
	frame := o.small.Extend(wire.WholeSize(o.whole, len(data)))
	m.end = o.small.End()
	wire.PutWhole(frame, o.whole, o.index, data)
}

func (o *outbox) count(m *message, size int) {
	m.size = int32(size)
	o.messages++
	o.bytes += size
	o.countUnsent(size)
}

func (o *outbox) reserve(size int) bool {
	before := o.small.Memory()
	ok := o.small.Reserve(size)
	o.outbound += int64(o.small.Memory() - before)
	return ok
}

// frameStart returns the position of a small message's frame.
func (o *outbox) frameStart(m *message) uint32 {
	return m.end - uint32(wire.WholeSize(o.whole, int(m.size)))
}

// freeSmall is free for several small messages, of so many bytes in all.
func (o *outbox) freeSmall(count, bytes int) {
	o.freed += int64(count)*queueEntry + int64(bytes)
	o.messages -= int32(count)
	o.bytes -= bytes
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
	if m.own == nil {
		o.freeSmall(1, int(m.size))
		return
	}
	if m.transfer == nil { // a transfer's buffer is the game's
		o.outbound -= int64(cap(m.own))
		o.freed += int64(cap(m.own))
		buffer.Put(m.own)
	}
	m.own = nil
	o.freed += queueEntry
	o.messages--
	o.bytes -= int(m.size)
}

// reclaim frees the queue up to the end of a message. That one and all before it are finished with.
func (o *outbox) reclaim(end uint32) {
	before := o.small.Memory()
	o.small.PopTo(end)
	o.outbound += int64(o.small.Memory() - before)
}

// chargeEntries notes the memory that the sender's queue of messages takes now.
func (o *outbox) chargeEntries(memory int) {
	o.outbound += int64(memory - o.entries)
	o.entries = memory
}

// trimSmall gives back the queue's spare room.
func (o *outbox) trimSmall() {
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
	o.Inbox.add(kind, o.index, now).tag = tag
}

// discard gives up on a message, of which the first sent bytes have left.
func (o *outbox) discard(now mono.Time, m *message, sent int32) {
	o.report(now, m, Lost)
	o.countUnsent(int(sent - m.size))
	o.free(m)
}
