package netsim

import (
	"net"
	"time"
)

// SetDeadline sets the read and write deadlines, as on a net.Conn. Deadlines
// have no effect on a virtual clock, where nothing blocks.
func (s *Socket) SetDeadline(t time.Time) error {
	if err := s.SetReadDeadline(t); err != nil {
		return err
	}
	return s.SetWriteDeadline(t)
}

// SetReadDeadline sets when reads, blocked ones too, start to time out.
func (s *Socket) SetReadDeadline(t time.Time) error { return s.setDeadline(&s.readDeadline, t) }

// SetWriteDeadline sets when writes start to time out.
func (s *Socket) SetWriteDeadline(t time.Time) error { return s.setDeadline(&s.writeDeadline, t) }

func (s *Socket) setDeadline(deadline *instant, t time.Time) error {
	s.net.lock()
	defer s.net.unlock()
	if s.closed {
		return opError("set", net.ErrClosed)
	}
	if !s.Virtual() {
		*deadline = s.net.instantAt(t)
		s.wakeReaders()
	}
	return nil
}
