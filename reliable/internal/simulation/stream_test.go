package simulation

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const (
	maxSize   = 300_000
	labelSize = 4
	offsets   = 1 << 16
)

// noise is what messages are cut from.
var noise = sync.OnceValue(func() []byte {
	b := make([]byte, offsets+maxSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // never fails
	return b
})

// A message begins with a label that no other of its stream has, and goes on with noise.
type message struct {
	stream          *stream
	label           string
	size, offset    int
	tag             uint64 // its place in the stream
	tracked, shared bool
	lent            []byte // to SendShared
	transfer        *reliable.Transfer

	cancelled, received bool
	receipt             reliable.Kind
	receiptAt           time.Duration
}

func (m *message) String() string {
	return fmt.Sprintf("message %d of %d bytes (tracked %v, shared %v) on %v channel %d of %s",
		m.tag, m.size, m.tracked, m.shared, m.stream.ours.Mode, m.stream.index, m.stream.from.name)
}

func (m *message) body() []byte { return noise()[m.offset:][:m.size-len(m.label)] }

func (m *message) appendTo(b []byte) []byte { return append(append(b, m.label...), m.body()...) }

func (m *message) matches(data []byte) bool {
	return len(data) == m.size && string(data[:len(m.label)]) == m.label && bytes.Equal(data[len(m.label):], m.body())
}

// A stream is one direction of a channel: what was sent, and what became of it.
type stream struct {
	from         *side
	index        int
	ours, theirs *reliable.Channel // theirs is nil if the peer lacks the channel

	sent    []*message
	byLabel map[string]*message
	labels  [labelSize + 1]int64 // used so far, by length

	next     int // the place after the newest message received
	settled  int // all before this place have arrived, or need not
	arrivals int
	promised int // receipts

	poll, pollMessages, pollBytes int // what the peer's latest Poll has yielded
}

func newStream(from *side, index int) *stream {
	st := &stream{from: from, index: index, ours: &from.node.config.Channels[index], byLabel: map[string]*message{}}
	if theirs := from.peer.node.config.Channels; index < len(theirs) {
		st.theirs = &theirs[index]
	}
	return st
}

// limit returns the size of the largest message that both sides allow, or -1.
func (st *stream) limit() int {
	if st.theirs == nil {
		return -1
	}
	return min(st.ours.MaxMessage, st.theirs.MaxInbound)
}

// maxReceipts is how many the send queue has room for, at 64 bytes each.
func (st *stream) maxReceipts() int { return max(1, st.ours.SendQueue/64) }

// backedUp keeps runs short: it reports a backlog that a tiny window would
// need dozens of round trips to clear.
func (st *stream) backedUp() bool {
	if st.theirs == nil || !st.deliversAll() {
		return false
	}
	return len(st.sent)-st.arrivals > 30*min(st.theirs.WindowMessages, st.theirs.Window)
}

func (st *stream) deliversAll() bool {
	return st.ours.Mode == reliable.ReliableOrdered || st.ours.Mode == reliable.ReliableUnordered
}

// draft returns the next message, or nil if those of its size have run out of labels.
func (st *stream) draft(size int) *message {
	n := min(size, labelSize)
	if st.labels[n] == 1<<(8*n) {
		return nil
	}
	label := binary.LittleEndian.AppendUint32(nil, uint32(st.labels[n]))[:n]
	return &message{stream: st, label: string(label), size: size, offset: st.from.w.IntN(offsets), tag: uint64(len(st.sent))}
}

func (st *stream) accept(m *message) {
	st.sent, st.byLabel[m.label] = append(st.sent, m), m
	st.labels[len(m.label)]++
	if m.tracked {
		if st.promised++; st.promised > st.maxReceipts() {
			st.from.failf("%v makes %d receipts owed, with a SendQueue of %d", m, st.promised, st.ours.SendQueue)
		}
	}
}

// receive checks a message that the peer's Poll yielded.
func (st *stream) receive(data []byte) *message {
	to := st.from.peer
	m := st.byLabel[string(data[:min(len(data), labelSize)])]
	switch mode := st.ours.Mode; {
	case m == nil || !m.matches(data):
		to.failf("%d bytes on channel %d are no message that was sent", len(data), st.index)
	case m.received:
		to.failf("%v came twice", m)
	case int(m.tag) < st.next && mode != reliable.ReliableUnordered && mode != reliable.Unreliable:
		to.failf("%v came after message %d", m, st.next-1)
	case mode == reliable.ReliableOrdered && st.missing() != nil && st.missing().tag < m.tag:
		to.failf("%v came before %v", m, st.missing())
	}
	m.received, st.next = true, max(st.next, int(m.tag)+1)
	st.arrivals++
	to.w.Messages++

	// All that one Poll yields was waiting at once, so it must fit the window.
	if st.poll != to.polls {
		st.poll, st.pollMessages, st.pollBytes = to.polls, 0, 0
	}
	st.pollMessages, st.pollBytes = st.pollMessages+1, st.pollBytes+m.size
	if st.pollMessages > st.theirs.WindowMessages || st.pollBytes > st.theirs.Window {
		to.failf("%d messages of %d bytes waited on channel %d, which has %+v", st.pollMessages, st.pollBytes, st.index, *st.theirs)
	}
	return m
}

// missing returns the oldest message that the mode promises and that has not arrived.
func (st *stream) missing() *message {
	if st.ours.Mode == reliable.ReliableLatest {
		st.settled = max(0, len(st.sent)-1)
	}
	for ; resends(st.ours.Mode) && st.settled < len(st.sent); st.settled++ {
		if m := st.sent[st.settled]; !m.received && !m.cancelled {
			return m
		}
	}
	return nil
}

func (st *stream) receipt(tag uint64, kind reliable.Kind, at time.Duration) {
	if tag >= uint64(len(st.sent)) || !st.sent[tag].tracked || st.sent[tag].receipt != 0 {
		st.from.failf("%v came for tag %d on channel %d, which is owed no receipt", kind, tag, st.index)
	}
	m := st.sent[tag]
	m.receipt, m.receiptAt = kind, at
	st.promised--
	clear(m.lent) // it is the game's again
	if kind == reliable.Delivered {
		st.from.w.Delivered++
	} else {
		st.from.w.Lost++
	}
}

// checkReceipts runs once both sides have had their Closed.
func (st *stream) checkReceipts() {
	for i, m := range st.sent {
		promised := st.deliversAll() || st.ours.Mode == reliable.ReliableLatest && i == len(st.sent)-1
		switch {
		case m.tracked && m.receipt == 0:
			st.from.failf("%v had no receipt", m)
		case m.receipt == reliable.Delivered && !m.received:
			st.from.failf("%v was Delivered, and the peer never had it", m)
		case m.receipt == reliable.Lost && promised && !m.cancelled && m.receiptAt != st.from.endedAt:
			st.from.failf("%v was Lost at %v, on a live connection", m, m.receiptAt)
		}
	}
}
