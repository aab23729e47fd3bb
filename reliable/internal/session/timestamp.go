package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// writeAck returns the ack to send now.
//
// While both sides have a backlog, the ack waits in the queue of our data, and
// the peer would take that for a queue of its own. A timestamp tells them apart.
func (s *Session) writeAck(sc *Scratch) wire.Ack {
	stamp := s.channels.Format.Timestamps && s.throttle.pathLimited && s.acker.AskedNow()
	ack := s.acker.Write(s.now, &sc.runs)
	s.witness = false
	if stamp {
		ack.Stamped = true
		ack.SentAt = wire.NewTimestamp(time.Duration(s.now))
	}
	return ack
}
