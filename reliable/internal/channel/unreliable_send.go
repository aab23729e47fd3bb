package channel

import (
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// An unreliableSender sends each message once, unless it grows old first.
//
// Its messages have no ids on the wire. The number of the packet that a
// message starts in orders it and ties its fragments together, and never wraps.
type unreliableSender struct {
	outbox
	open    bool
	waiting ring.Queue[perishable]

	sent  int    // bytes of the front message that have left
	first uint64 // the packet that the latest message in fragments began in

	watches    ring.Queue[watch]
	firstWatch uint64 // the id of the front one
}

type perishable struct {
	Outgoing
	queuedAt mono.Time
}

// A watch is a tracked message that has begun to leave.
type watch struct {
	tag     uint64
	unacked int // bytes; zero once it has had its receipt
}

func (s *unreliableSender) Push(now mono.Time, m Outgoing) bool {
	s.expire(now, false)
	if !s.fits(len(m.Data)) {
		return false
	}
	s.accept(&m)
	s.waiting.Push(perishable{m, now})
	return true
}

// Open starts the lifetimes of messages that were queued during the handshake.
func (s *unreliableSender) Open(now mono.Time, _ wire.Limits) {
	s.open = true
	for i := range s.waiting.Len() {
		s.waiting.At(i).queuedAt = now
	}
}

func (s *unreliableSender) Ready() bool { return s.open && s.waiting.Len() > 0 }

// expire drops the messages that have outlived their use without starting to leave.
// Lag counts only if the path has held them up: waiting for a Flush is no backlog.
func (s *unreliableSender) expire(now mono.Time, held bool) {
	for s.Ready() && s.sent == 0 {
		oldest, newest := s.waiting.At(0).queuedAt, s.waiting.At(s.waiting.Len()-1).queuedAt
		if now.Sub(oldest) <= s.config.Lifetime && (!held || s.config.MaxLag == 0 || newest.Sub(oldest) <= s.config.MaxLag) {
			return
		}
		s.discard(now, &s.waiting.At(0).Outgoing, 0)
		s.waiting.Pop()
	}
}

func (s *unreliableSender) Fill(p *Packet) {
	for s.expire(p.Now, p.Held); s.Ready(); s.expire(p.Now, p.Held) {
		m := &s.waiting.At(0).Outgoing
		next := s.fragment(span{int32(s.sent), int32(len(m.Data))})
		if !s.write(p, m.Data, next) {
			return
		}
		if m.Tracked {
			if s.sent == 0 {
				s.watches.Push(watch{m.Tag, max(1, len(m.Data))}) // an empty message counts as a byte
			}
			// If the watch has already ended in loss, this names one that has gone.
			p.refer(s.index, wire.FrameUnreliable, s.firstWatch+uint64(s.watches.Len())-1, next)
		}
		s.backlog.Unsent -= next.len()
		if s.sent += next.len(); s.sent == len(m.Data) {
			s.free(m, len(m.Data))
			s.waiting.Pop()
			s.sent = 0
		}
	}
}

// write adds the next piece of the front message.
func (s *unreliableSender) write(p *Packet, data []byte, next span) bool {
	first := s.first
	switch {
	case s.sent > 0:
	case s.travelsWhole(len(data)):
		return p.Unreliable(int(s.index), data)
	case first == p.Number: // the peer would take the two messages for one
		return false
	default:
		first = p.Number
	}
	if !p.UnreliableFragment(s.Format, int(s.index), p.Number-first, fragmentOf(data, next)) {
		return false
	}
	s.first = first
	return true
}

func (s *unreliableSender) Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate) {
	if ref.ID < s.firstWatch || fate == recovery.Overdue {
		return
	}
	switch w := s.watches.At(int(ref.ID - s.firstWatch)); {
	case w.unacked == 0:
	case fate != recovery.Acked:
		w.unacked = 0
		s.receipt(now, w.tag, Lost)
	default:
		if w.unacked -= max(1, int(ref.Length)); w.unacked == 0 {
			s.receipt(now, w.tag, Delivered)
		}
	}
	for s.watches.Len() > 0 && s.watches.At(0).unacked == 0 {
		s.watches.Pop()
		s.firstWatch++
	}
}

func (s *unreliableSender) Drop(now mono.Time) {
	for ; s.watches.Len() > 0; s.firstWatch++ {
		if w := s.watches.Pop(); w.unacked > 0 {
			s.receipt(now, w.tag, Lost)
		}
	}
	for ; s.waiting.Len() > 0; s.sent = 0 {
		m := s.waiting.Pop()
		m.Tracked = m.Tracked && s.sent == 0 // one that had begun to leave had a watch
		s.discard(now, &m.Outgoing, s.sent)
	}
	s.waiting, s.watches = ring.Queue[perishable]{}, ring.Queue[watch]{}
}
