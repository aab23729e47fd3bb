package channel

import (
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/prefetch"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Set is the channels of one connection.
//
// It keeps a bit for each channel that has something to say, so that an idle
// channel costs a packet nothing.
type Set struct {
	ready     uint32 // senders with something to send
	credit    uint32 // receivers with credit to announce
	repeating uint32 // urgent senders that may have repeats
	lastOut   Sender // the halves that were last used
	lastIn    Receiver
	turn      int // rotates channels of equal rank
	plan      *Plan
	halves    []halves
	common    int // channels that both sides have; 0 until Open
	Shared
}

type halves struct {
	Sender
	receiver Receiver
	maxSend  int
}

// Init makes the channels of a plan.
func (s *Set) Init(plan *Plan) {
	s.plan, s.halves = plan, make([]halves, len(plan.Channels))
	for i := range s.halves {
		h := &s.halves[i]
		h.Sender, h.receiver = New(i, &plan.Channels[i], &s.Shared)
		h.maxSend = plan.Channels[i].MaxSend
	}
}

// Open applies the peer's limits. It fails if a message that was queued
// during the handshake exceeds them.
func (s *Set) Open(now mono.Time, peer []wire.Limits, format wire.Format) error {
	s.Format = format
	s.FragmentSize = format.MaxWhole
	s.common = min(len(peer), len(s.halves))
	for i := range s.halves {
		h := &s.halves[i]
		if i < s.common {
			h.maxSend = min(h.maxSend, peer[i].MaxMessage)
			h.Open(now, peer[i])
			s.refresh(i)
		}
		if b := h.Backlog(); b.Messages > 0 {
			if err := s.check(i, b.Largest); err != nil {
				return err
			}
		}
	}
	return nil
}

// Check says why a message could never be delivered.
func (s *Set) Check(index int, m *Outgoing) error { return s.check(index, len(m.Data)) }

// Push queues a message.
func (s *Set) Push(now mono.Time, index int, m Outgoing) error {
	if err := s.check(index, len(m.Data)); err != nil {
		return err
	}
	if m.Transfer != nil && !s.plan.Channels[index].Receive.Mode.Reliable() {
		return errNotReliable(index)
	}
	s.lastOut = s.halves[index].Sender
	queued := s.lastOut.Push(now, m)
	s.refresh(index)
	if !queued {
		return ErrQueueFull
	}
	return nil
}

// Prefetch starts loading the inbox, and the channels that are likely to be used next.
func (s *Set) Prefetch() {
	prefetch.Of(&s.halves[0])
	s.Inbox.Prefetch()
	switch out := s.lastOut.(type) {
	case *ReliableSender:
		prefetch.Of(out)
	case *unreliableSender:
		prefetch.Of(out)
	}
	switch in := s.lastIn.(type) {
	case *ReliableReceiver:
		prefetch.Of(in)
	case *unreliableReceiver:
		prefetch.Of(in)
	}
}

// MaxSend returns the size of the largest message that a channel takes.
func (s *Set) MaxSend(index int) (int, error) {
	if err := s.check(index, 0); err != nil {
		return 0, err
	}
	return s.halves[index].maxSend, nil
}

// Cancel stops a transfer on a reliable channel.
func (s *Set) Cancel(now mono.Time, index int, t *Transfer) {
	s.halves[index].Sender.(*ReliableSender).Cancel(now, t)
	s.refresh(index)
}

// refresh updates a sender's bit, and reports whether that turned it on.
func (s *Set) refresh(index int) bool {
	was := s.ready
	s.ready &^= 1 << index
	if s.halves[index].Ready() {
		s.ready |= 1 << index
	}
	return s.ready > was
}

// Ready reports whether there is data to send, on Bulk channels and on the others.
func (s *Set) Ready() (live, bulk bool) {
	return s.ready&s.plan.liveMask != 0, s.ready&^s.plan.liveMask != 0
}

// CreditDue reports whether a credit frame is waiting.
func (s *Set) CreditDue() bool { return s.credit != 0 }

// RepeatAt returns when an urgent repeat needs a packet of its own.
func (s *Set) RepeatAt() mono.Time {
	at := mono.Never
	for rest := s.repeating; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros32(rest)
		next := s.halves[i].Sender.(*ReliableSender).RepeatAt()
		if at = min(at, next); next == mono.Never {
			s.repeating &^= 1 << i
		}
	}
	return at
}

// FillCredit adds the credit frames that are due.
func (s *Set) FillCredit(p *Packet) {
	for i := 0; s.credit>>i != 0; i++ {
		if s.credit&(1<<i) != 0 {
			s.halves[i].receiver.(*ReliableReceiver).WriteCredit(p)
			s.refreshCredit(i)
		}
	}
}

func (s *Set) refreshCredit(index int) {
	s.credit &^= 1 << index
	if r, ok := s.halves[index].receiver.(*ReliableReceiver); ok && r.CreditDue() {
		s.credit |= 1 << index
	}
}

// FillLive adds data from the channels that are not Bulk.
func (s *Set) FillLive(p *Packet) {
	s.turn++
	s.fill(p, s.plan.live)
}

// FillBulk adds data from the Bulk channels.
func (s *Set) FillBulk(p *Packet) { s.fill(p, s.plan.bulk) }

func (s *Set) fill(p *Packet, tiers [][]int) {
	for _, tier := range tiers {
		first := int(uint32(s.turn) % uint32(len(tier)))
		for k := range tier {
			if k += first; k >= len(tier) {
				k -= len(tier)
			}
			i := tier[k]
			if (s.ready|s.repeating)&(1<<i) != 0 {
				s.repeating |= s.plan.urgentMask & (1 << i)
				s.halves[i].Fill(p)
				s.refresh(i)
			}
		}
	}
}

// Settle passes on the fate of something that a packet carried, and reports
// whether that calls for sending.
func (s *Set) Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate) (send bool) {
	i := int(ref.Channel)
	if ref.Kind == wire.FrameCredit {
		if !fate.Arrived() {
			s.halves[i].receiver.(*ReliableReceiver).CreditLost()
			s.refreshCredit(i)
		}
		return false
	}
	s.halves[i].Settle(now, ref, fate)
	return s.refresh(i) || !fate.Arrived() && s.ready&(1<<i) != 0
}

// Receive takes a frame about a channel. It reports whether a message was
// thrown away, and whether there is something new to send.
func (s *Set) Receive(at mono.Time, number uint64, f *wire.Frame) (discarded, send bool, err error) {
	i := f.Channel
	unreliable := f.Kind == wire.FrameUnreliable || f.Kind == wire.FrameUnreliableFragment
	if i >= s.common || s.plan.Channels[i].Receive.Mode.Reliable() == unreliable {
		return false, false, ErrViolation
	}
	if f.Kind == wire.FrameCredit {
		err := s.halves[i].Sender.(*ReliableSender).Credit(f)
		return false, s.refresh(i), err
	}
	s.lastIn = s.halves[i].receiver
	discarded, err = s.lastIn.Receive(at, number, f)
	s.refreshCredit(i)
	return discarded, false, err
}

// Take removes the oldest event from the inbox, and frees the room that it held.
func (s *Set) Take() Event {
	ev := s.Inbox.Pop()
	switch i := int(ev.Channel); ev.Kind {
	case Received:
		s.held.Unread -= int64(cap(ev.Message))
		s.held.Freed += int64(cap(ev.Message))
		s.halves[i].receiver.Release(len(ev.Message))
		s.refreshCredit(i)
	case Delivered, Lost:
		s.halves[i].Backlog().ReceiptRead()
	}
	return ev
}

// Progress returns how much has arrived of a channel's oldest unfinished message.
func (s *Set) Progress(index int) (have, size int) {
	if index < 0 || index >= s.common {
		return 0, 0
	}
	return s.halves[index].receiver.Progress()
}

// Queued returns the bytes in all send queues, and those that have yet to
// leave on channels other than Bulk.
func (s *Set) Queued() (all, liveUnsent int) {
	for i, h := range s.halves {
		b := h.Backlog()
		all += b.Bytes
		if !s.plan.Channels[i].Bulk {
			liveUnsent += b.Unsent
		}
	}
	return all, liveUnsent
}

// Undelivered reports whether the peer still lacks a reliable message.
func (s *Set) Undelivered() bool {
	return slices.ContainsFunc(s.halves, func(h halves) bool {
		r, ok := h.Sender.(*ReliableSender)
		return ok && !r.Idle()
	})
}

// Empty reports whether nothing waits to be sent, and no reliable message to be acknowledged.
func (s *Set) Empty() bool {
	return !s.Undelivered() &&
		!slices.ContainsFunc(s.halves, func(h halves) bool { return h.Backlog().Messages > 0 })
}

// Drop abandons every message but those in the inbox.
func (s *Set) Drop(now mono.Time) {
	for _, h := range s.halves {
		h.Drop(now)
		h.receiver.Drop()
	}
	s.ready, s.credit = 0, 0
	s.held.Unfinished = 0
}
