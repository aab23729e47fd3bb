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
		Held:   held.Outbound + held.Unfinished + held.Unread + int64(s.ledger.Memory()),
		Unread: held.Unread,
		Freed:  held.Freed,
	}
}

// mayQueue reports whether the budget allows one more message to be sent.
func (s *Session) mayQueue(m *channel.Outgoing) bool {
	held := s.Memory().Held
	if m.Transfer != nil {
		return s.config.Memory.Allows(held, 0)
	}
	return s.config.Memory.Allows(held, int64(len(m.Data)))
}

// mayReceive reports whether the budget allows the messages among a packet's
// frames to be taken. A packet is taken whole or not at all, because a refused
// one is not recorded, and a copy of it could deliver a message twice.
func (s *Session) mayReceive(f *wire.Frame, frames []byte) bool {
	held := s.channels.Memory()
	if len(frames) == 0 || s.config.Memory.Allows(held.Unfinished+held.Unread, int64(len(frames))) {
		return true
	}
	for len(frames) > 0 {
		var err error
		frames, err = f.Parse(frames, s.channels.Format)
		if err != nil {
			return true // the violation is found again when the frames are applied
		}
		reliable := f.Kind == wire.FrameReliable || f.Kind == wire.FrameReliableFragment || f.Kind == wire.FrameSkip
		if reliable && s.channels.Awaits(f) {
			return true
		}
	}
	return false
}
