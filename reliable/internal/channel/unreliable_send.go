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
	waiting ring.Queue[perishable]
	open    bool

	sent  int32  // bytes of the front message that have left
	first uint64 // the packet that the latest message in fragments began in

	watches    ring.Queue[watch]
	firstWatch uint64 // the id of the front one
}

type perishable struct {
	message
	queuedAt mono.Time
}

// A watch is a tracked message that has begun to leave.
type watch struct {
	tag     uint64
	unacked int // bytes; zero once it has had its receipt
}

// Push queues a message, or reports that the queue is full.
func (s *unreliableSender) Push(now mono.Time, from *Outgoing) bool {
	for s.Ready() && s.stale(now) {
		s.dropFront(now)
	}
	if !s.fits(len(from.Data)) {
		return false
	}
	m := s.waiting.Add()
	m.queuedAt = now
	s.accept(&m.message, from)
	s.chargeEntries(s.waiting.Memory())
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

// stale reports whether the front message has outlived its lifetime without starting to leave.
func (s *unreliableSender) stale(now mono.Time) bool {
	return now.Sub(s.waiting.Front().queuedAt) > s.config.Lifetime && s.sent == 0
}

// lags reports whether the front message is too far behind the newest, and has not started to leave.
func (s *unreliableSender) lags() bool {
	lag := s.waiting.At(s.waiting.Len() - 1).queuedAt.Sub(s.waiting.Front().queuedAt)
	return s.config.MaxLag > 0 && lag > s.config.MaxLag && s.sent == 0
}

// dropFront gives up on the front message.
func (s *unreliableSender) dropFront(now mono.Time) {
	m := &s.waiting.Front().message
	m.tracked = m.tracked && s.sent == 0 // one that has begun to leave has a watch
	s.discard(now, m, s.sent)
	s.pop(m)
}

// pop removes the front message, which has been freed.
func (s *unreliableSender) pop(m *message) {
	s.reclaim(m.end)
	s.waiting.Drop()
	s.chargeEntries(s.waiting.Memory())
	s.sent = 0
}

func (s *unreliableSender) Fill(p *Packet) {
	for s.Ready() {
		// Lag counts only if the path has held messages up: waiting for a Flush is no backlog.
		if s.stale(p.Now) || p.Held && s.lags() {
			s.dropFront(p.Now)
			continue
		}
		if s.waiting.Len() > 1 && s.sent == 0 && s.fillSeries(p) {
			continue
		}
		m := &s.waiting.Front().message
		next := span{0, m.size}
		if s.sent == 0 && s.travelsWhole(int(m.size)) {
			if !p.Unreliable(int(s.index), s.data(m)) {
				return
			}
		} else if next = s.fragment(span{s.sent, m.size}); !s.writeFragment(p, s.data(m), next) {
			return
		}
		if m.tracked {
			s.watch(p, m, next)
		}
		s.countUnsent(-next.len())
		if s.sent = next.end; s.sent == m.size {
			s.free(m)
			s.pop(m)
		}
	}
}

// fillSeries adds the small messages at the front in one copy, and reports whether there were any.
func (s *unreliableSender) fillSeries(p *Packet) bool {
	start := s.frameStart(&s.waiting.Front().message)
	room := p.Room()
	maxSize := int32(s.maxWhole())
	var last *message
	var count, bytes int
	for ; count < s.waiting.Len(); count++ {
		m := &s.waiting.At(count).message
		if m.own != nil || m.size > maxSize || int(m.end-start) > room {
			break
		}
		if m.tracked {
			s.watch(p, m, span{0, m.size})
		}
		bytes += int(m.size)
		last = m
	}
	if last == nil {
		return false
	}
	p.Series(s.small.Before(last.end, int(last.end-start)), int(last.size))
	s.countUnsent(-bytes)
	s.freeSmall(count, bytes)
	s.reclaim(last.end)
	s.waiting.DropN(count)
	s.chargeEntries(s.waiting.Memory())
	return true
}

// watch asks for the fate of a piece of the message that is leaving.
func (s *unreliableSender) watch(p *Packet, m *message, piece span) {
	if s.sent == 0 {
		s.watches.Push(watch{m.tag, max(1, int(m.size))}) // an empty message counts as a byte
	}
	// If the watch has already ended in loss, this names one that has gone.
	p.refer(s.index, wire.FrameUnreliable, s.firstWatch+uint64(s.watches.Len())-1, piece)
}

// writeFragment adds the next piece of the front message.
func (s *unreliableSender) writeFragment(p *Packet, data []byte, next span) bool {
	first := s.first
	if s.sent == 0 {
		if first == p.Number { // the peer would take the two messages for one
			return false
		}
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
	for s.waiting.Len() > 0 {
		s.dropFront(now)
	}
	s.trim()
}

func (s *unreliableSender) trim() {
	s.trimSmall()
	s.waiting.Trim()
	s.watches.Trim()
	s.chargeEntries(s.waiting.Memory())
}
