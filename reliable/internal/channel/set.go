package channel

import (
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Set is the channels of one connection.
//
// It keeps a bit for each channel that has something to say, and makes each half
// of a channel when it is first used. So an idle channel costs a packet nothing,
// and a connection little.
type Set struct {
	ready     uint32 // senders with something to send
	credit    uint32 // receivers with credit to announce
	repeating uint32 // urgent senders that may have repeats
	turn      uint32 // rotates channels of equal rank
	common    int32  // channels that both sides have; 0 until Open
	plan      *Plan
	halves    []halves
	Shared
}

type halves struct {
	sender   Sender
	receiver Receiver
	maxSend  int32

	// The peer's limits.
	maxMessage, window, windowMessages int32
}

func (h *halves) peer() wire.Limits {
	return wire.Limits{MaxMessage: int(h.maxMessage), Window: int(h.window), WindowMessages: int(h.windowMessages)}
}

// Init prepares the channels of a plan.
func (s *Set) Init(plan *Plan) {
	s.plan, s.halves = plan, make([]halves, len(plan.Channels))
	s.Inbox.entries.Reserve(2) // two inputs within a tick are usual
	for i := range s.halves {
		s.halves[i].maxSend = int32(plan.Channels[i].MaxSend)
	}
}

func (s *Set) port(index int) port {
	config := &s.plan.Channels[index]
	p := port{Shared: &s.Shared, config: config, index: uint8(index), mode: config.Receive.Mode, bulk: config.Bulk, whole: wire.FrameUnreliable}
	if p.mode.Reliable() {
		p.whole = wire.FrameReliable
	}
	return p
}

// sender returns a channel's outbound half, and makes it if need be.
func (s *Set) sender(index int) Sender {
	h := &s.halves[index]
	if h.sender != nil {
		return h.sender
	}
	if p := s.port(index); p.mode.Reliable() {
		h.sender = &ReliableSender{outbox: outbox{port: p}}
	} else {
		h.sender = &unreliableSender{outbox: outbox{port: p}}
	}
	if index < int(s.common) {
		h.sender.Open(0, h.peer())
	}
	return h.sender
}

// receiver returns a channel's inbound half, and makes it if need be.
func (s *Set) receiver(index int) Receiver {
	h := &s.halves[index]
	if h.receiver != nil {
		return h.receiver
	}
	if p := s.port(index); p.mode.Reliable() {
		h.receiver = &ReliableReceiver{port: p}
	} else {
		h.receiver = &unreliableReceiver{port: p}
	}
	return h.receiver
}

// Open applies the peer's limits. It fails if a message that was queued
// during the handshake exceeds them.
func (s *Set) Open(now mono.Time, peer []wire.Limits, format wire.Format) error {
	s.Format = format
	s.FragmentSize = format.MaxWhole
	s.common = int32(min(len(peer), len(s.halves)))
	for i, limits := range peer[:s.common] {
		h := &s.halves[i]
		h.maxMessage = int32(limits.MaxMessage)
		h.window = int32(limits.Window)
		h.windowMessages = int32(limits.WindowMessages)
		h.maxSend = min(h.maxSend, h.maxMessage)
		if h.sender != nil {
			h.sender.Open(now, limits)
			s.refresh(i)
		}
	}
	for i, h := range s.halves {
		if h.holdsMessages() {
			if err := s.check(i, int(h.sender.queue().largest)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h halves) holdsMessages() bool { return h.sender != nil && h.sender.queue().messages > 0 }

// Check says why a message could never be delivered.
func (s *Set) Check(index int, m *Outgoing) error { return s.check(index, len(m.Data)) }

// Push queues a message.
func (s *Set) Push(now mono.Time, index int, m *Outgoing) error {
	if uint(index) >= uint(s.common) || len(m.Data) > int(s.halves[index].maxSend) {
		if err := s.check(index, len(m.Data)); err != nil {
			return err
		}
	}
	// Through the interface, m would escape to the heap.
	var queued bool
	switch out := s.sender(index).(type) {
	case *ReliableSender:
		queued = out.Push(now, m)
	case *unreliableSender:
		if m.Transfer != nil {
			return errNotReliable(index)
		}
		queued = out.Push(now, m)
	}
	s.refresh(index)
	if !queued {
		return ErrQueueFull
	}
	if s.common == 0 {
		o := s.halves[index].sender.queue()
		o.largest = max(o.largest, int32(len(m.Data)))
	}
	return nil
}

// Append is Push for the usual small message, which is not tracked, joins others that are
// ready to leave, and fits in memory that the channel holds already. It then changes
// nothing but the queue. If it reports false it has done nothing, and Push must decide.
func (s *Set) Append(now mono.Time, index int, data []byte) bool {
	size := len(data)
	if uint(index) >= uint(len(s.halves)) || s.ready>>(uint(index)%wire.MaxChannels)&1 == 0 {
		return false
	}
	h := &s.halves[index]
	if size > min(maxSmall, int(h.maxSend)) {
		return false
	}
	switch out := h.sender.(type) {
	case *ReliableSender:
		if out.mode == wire.ReliableLatest || out.queued.Full() || !out.hasRoom(size) || !out.fits(size) {
			return false
		}
		out.acceptSmall(&out.queued.AddInRoom().message, data)
	case *unreliableSender:
		if out.stale(now) || out.waiting.Full() || !out.hasRoom(size) || !out.fits(size) {
			return false
		}
		m := out.waiting.AddInRoom()
		m.queuedAt = now
		out.acceptSmall(&m.message, data)
	}
	return true
}

// MaxSend returns the size of the largest message that a channel takes.
func (s *Set) MaxSend(index int) (int, error) {
	if err := s.check(index, 0); err != nil {
		return 0, err
	}
	return int(s.halves[index].maxSend), nil
}

// Cancel stops a transfer on a reliable channel.
func (s *Set) Cancel(now mono.Time, index int, t *Transfer) {
	s.halves[index].sender.(*ReliableSender).Cancel(now, t)
	s.refresh(index)
}

// refresh updates a sender's bit, and reports whether that turned it on.
func (s *Set) refresh(index int) bool {
	was := s.ready
	s.ready &^= 1 << index
	if s.halves[index].sender.Ready() {
		s.ready |= 1 << index
	}
	return s.ready > was
}

// Ready reports whether there is data to send, on Bulk channels and on the others.
func (s *Set) Ready() (live, bulk bool) {
	return s.ready&s.plan.liveMask != 0, s.ready&^s.plan.liveMask != 0
}

// Quiet reports whether there is no data to send, and no repeat to come.
func (s *Set) Quiet() bool { return s.ready|s.repeating == 0 }

// CreditDue reports whether a credit frame is waiting.
func (s *Set) CreditDue() bool { return s.credit != 0 }

// RepeatAt returns when an urgent repeat needs a packet of its own.
func (s *Set) RepeatAt() mono.Time {
	if s.repeating == 0 {
		return mono.Never
	}
	return s.nextRepeat()
}

func (s *Set) nextRepeat() mono.Time {
	at := mono.Never
	for rest := s.repeating; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros32(rest)
		next := s.halves[i].sender.(*ReliableSender).RepeatAt()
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
		first := 0
		if waiting := s.ready | s.repeating; waiting&(waiting-1) != 0 { // the order matters
			first = int(s.turn % uint32(len(tier)))
		}
		for k := range tier {
			if k += first; k >= len(tier) {
				k -= len(tier)
			}
			i := tier[k]
			if (s.ready|s.repeating)&(1<<i) != 0 {
				s.repeating |= s.plan.urgentMask & (1 << i)
				s.halves[i].sender.Fill(p)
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
	s.halves[i].sender.Settle(now, ref, fate)
	return s.refresh(i) || !fate.Arrived() && s.ready&(1<<i) != 0
}

// Receive takes a frame about a channel. It reports whether a message was
// thrown away, and whether there is something new to send.
func (s *Set) Receive(at mono.Time, number uint64, f *wire.Frame) (discarded, send bool, err error) {
	i := f.Channel
	unreliable := f.Kind == wire.FrameUnreliable || f.Kind == wire.FrameUnreliableFragment
	if i >= int(s.common) || s.plan.Channels[i].Receive.Mode.Reliable() == unreliable {
		return false, false, ErrViolation
	}
	if f.Kind == wire.FrameCredit {
		err := s.sender(i).(*ReliableSender).Credit(f)
		return false, s.refresh(i), err
	}
	discarded, err = s.receiver(i).Receive(at, number, f)
	if !unreliable {
		s.refreshCredit(i)
	}
	return discarded, false, err
}

// ReceiveSeries takes the series of small messages at the front of payload, if there is one and it
// needs no closer look. Otherwise Receive must be given that many frames, and at least one.
func (s *Set) ReceiveSeries(at mono.Time, number uint64, series *wire.Series, payload []byte) (taken bool) {
	series.Parse(payload, min(maxSmall, s.Format.MaxWhole))
	if series.Count == 0 || series.Channel >= int(s.common) {
		return false
	}
	return s.receiver(series.Channel).ReceiveSeries(at, number, series)
}

// Progress returns how much has arrived of a channel's oldest unfinished message.
func (s *Set) Progress(index int) (have, size int) {
	if index < 0 || index >= int(s.common) || s.halves[index].receiver == nil {
		return 0, 0
	}
	return s.halves[index].receiver.Progress()
}

// Queued returns the bytes in all send queues.
func (s *Set) Queued() (bytes int) {
	for _, h := range s.halves {
		if h.sender != nil {
			bytes += h.sender.queue().bytes
		}
	}
	return bytes
}

// LiveUnsent returns the bytes that have yet to leave on channels other than Bulk.
func (s *Set) LiveUnsent() int { return s.liveUnsent }

// Undelivered reports whether the peer still lacks a reliable message.
func (s *Set) Undelivered() bool {
	return slices.ContainsFunc(s.halves, func(h halves) bool {
		r, ok := h.sender.(*ReliableSender)
		return ok && !r.Idle()
	})
}

// Empty reports whether nothing waits to be sent, and no reliable message to be acknowledged.
func (s *Set) Empty() bool {
	return !s.Undelivered() && !slices.ContainsFunc(s.halves, halves.holdsMessages)
}

// Drop abandons every message but those in the inbox.
func (s *Set) Drop(now mono.Time) {
	for _, h := range s.halves {
		if h.sender != nil {
			h.sender.Drop(now)
		}
		if h.receiver != nil {
			h.receiver.Drop()
		}
	}
	s.ready, s.credit = 0, 0
	s.unfinished = 0
}
