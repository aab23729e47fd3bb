package session

import (
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

var errSlowed = fmt.Errorf("%w: the endpoint is near its MaxMemory, and this connection is among the largest holders",
	channel.ErrQueueFull)

// Memory returns what the session holds on its peer's account.
func (s *Session) Memory() memory.Usage {
	held := s.channels.Memory()
	return memory.Usage{
		Held:   s.Held(),
		Unread: held.Unread,
		Freed:  held.Freed,
	}
}

// Shed frees what the session holds and no promise needs. Such memory does not
// drain by itself, so a session that was slowed for it would stay slowed for good.
func (s *Session) Shed() {
	s.channels.Shed()
	s.ledger.Trim()
}

// allows reports whether the budget has room for more beside what held returns, after Shed if need be.
func (s *Session) allows(held func(*Session) int64, more int) bool {
	budget := s.config.Memory
	if budget.Fits(held(s), int64(more)) {
		return true
	}
	s.Shed()
	return budget.Allows(held(s), int64(more))
}

// Held is the field of Memory with that name.
func (s *Session) Held() int64 {
	return s.channels.Held() + int64(s.ledger.Memory())
}

func (s *Session) heldInbound() int64 {
	held := s.channels.Memory()
	return held.Unfinished + held.Unread
}

// mayQueue reports whether the budget allows one more message to be sent.
func (s *Session) mayQueue(m *channel.Outgoing) bool {
	more := len(m.Data)
	if m.Transfer != nil {
		more = 0
	}
	return s.config.Memory.Fits(s.Held(), int64(more)) || s.allows((*Session).Held, more)
}

// mayReceive reports whether the budget allows the messages among a packet's
// frames to be taken. A packet is taken whole or not at all, because a refused
// one is not recorded, and a copy of it could deliver a message twice.
func (s *Session) mayReceive(f *wire.Frame, frames []byte) bool {
	if s.config.Memory.Fits(s.heldInbound(), int64(len(frames))+s.channels.MostSlotGrowth()) {
		return true
	}
	if s.allows((*Session).heldInbound, len(frames)+s.slotGrowth(f, frames)) {
		return true
	}
	if s.config.Memory.Overdrawn() {
		return false // or every peer could add one more message for a game that is not polling
	}
	for len(frames) > 0 {
		var err error
		frames, err = f.Parse(frames, s.channels.Format)
		if err != nil {
			return true // the violation is found again when the frames are applied
		}
		if isReliable(f) && s.channels.Awaits(f) {
			return true
		}
	}
	return false
}

func isReliable(f *wire.Frame) bool {
	return f.Kind == wire.FrameReliable || f.Kind == wire.FrameReliableFragment || f.Kind == wire.FrameSkip
}

// slotGrowth returns what a packet's frames would add to the channels' tables. A few bytes
// that come far out of turn can take far more than themselves.
func (s *Session) slotGrowth(f *wire.Frame, frames []byte) (total int) {
	var byChannel [wire.MaxChannels]int
	for len(frames) > 0 {
		var err error
		if frames, err = f.Parse(frames, s.channels.Format); err != nil {
			break
		}
		if growth := s.channels.SlotGrowth(f); isReliable(f) && growth > 0 {
			total += max(growth-byChannel[f.Channel], 0)
			byChannel[f.Channel] = max(byChannel[f.Channel], growth)
		}
	}
	return total
}
