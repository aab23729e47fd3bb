package transport

import (
	"errors"
	"io"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A gamewireStream sends each write as a message.
type gamewireStream struct {
	*reliable.Endpoint
	conn    *reliable.Conn
	channel int
	unread  []byte
}

func (g gamewire) ListenStream() (Listener, error) {
	s, err := g.listen()
	if err != nil {
		return Listener{}, err
	}
	accept := func() (io.ReadWriter, error) {
		conn, err := s.accept()
		return &gamewireStream{Endpoint: s.Endpoint, conn: conn, channel: g.channel}, err
	}
	return Listener{s.Target(), accept, s.Close}, nil
}

func (g gamewire) DialStream(server Target) (io.ReadWriteCloser, error) {
	socket, err := Socket()
	if err != nil {
		return nil, err
	}
	e, conn, err := g.dial(socket, server)
	return &gamewireStream{Endpoint: e, conn: conn, channel: g.channel}, err
}

func (s *gamewireStream) Read(b []byte) (int, error) {
	if len(s.unread) == 0 {
		ev, err := awaitEvent(s.Endpoint, reliable.Message)
		if err != nil {
			return 0, err
		}
		s.unread = ev.Data
	}
	n := copy(b, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *gamewireStream) Write(b []byte) (int, error) {
	for {
		switch err := s.conn.Send(s.channel, b); {
		case err == nil:
			s.conn.Flush()
			return len(b), nil
		case !errors.Is(err, reliable.ErrQueueFull):
			return 0, err
		}
		time.Sleep(time.Millisecond) // the queue holds several times that
	}
}
