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

// A Backlog is the accounts of a send queue.
type Backlog struct {
	Messages int // accepted and not finished with
	Bytes    int // in those messages
	Unsent   int // of those bytes, how many have never left
	Largest  int // message ever accepted
	receipts int // promised and not yet read
}

// ReceiptRead learns that the game has taken a receipt.
func (b *Backlog) ReceiptRead() { b.receipts-- }

// An outbox is what both kinds of sender do with the messages that they hold.
type outbox struct {
	port
	backlog Backlog
}

func (o *outbox) Backlog() *Backlog { return &o.backlog }

// fits reports whether the queue has room for size more bytes.
func (o *outbox) fits(size int) bool {
	b := &o.backlog
	return size <= o.config.SendQueue-b.Bytes-Overhead*(1+b.Messages+b.receipts) || b.Messages+b.receipts == 0
}

// accept takes charge of a message.
func (o *outbox) accept(m *Outgoing) {
	if m.Transfer == nil {
		m.Data = buffer.Copy(m.Data)
	}
	o.held.Outbound += m.memory()
	b := &o.backlog
	b.Messages++
	b.Bytes += len(m.Data)
	b.Unsent += len(m.Data)
	b.Largest = max(b.Largest, len(m.Data))
	if m.Tracked {
		b.receipts++
	}
}

// free lets go of a message's data, of which the first sent bytes have left.
func (o *outbox) free(m *Outgoing, sent int) {
	o.held.Outbound -= m.memory()
	o.held.Freed += m.memory()
	b := &o.backlog
	b.Messages--
	b.Bytes -= len(m.Data)
	b.Unsent -= len(m.Data) - min(sent, len(m.Data))
	if m.Transfer == nil {
		buffer.Put(m.Data)
	}
	m.Data = nil
}

// report gives a message its receipt, if it wants one and has had none.
func (o *outbox) report(now mono.Time, m *Outgoing, kind EventKind) {
	if m.Tracked {
		m.Tracked = false
		o.receipt(now, m.Tag, kind)
	}
}

func (o *outbox) receipt(now mono.Time, tag uint64, kind EventKind) {
	o.Inbox.Push(Event{Kind: kind, Channel: o.index, At: now, Tag: tag})
}

// discard gives up on a message.
func (o *outbox) discard(now mono.Time, m *Outgoing, sent int) {
	o.report(now, m, Lost)
	o.free(m, sent)
}
