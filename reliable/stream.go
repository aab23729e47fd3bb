package reliable

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	maxChunk = 32 << 10 // the largest message that a stream writes

	// closeTimeout is long, because a stream's Close cannot report what it failed to deliver.
	closeTimeout = 5 * time.Minute
)

// NewStream makes a net.Conn of one ReliableOrdered channel of a connection,
// for code that wants a stream of bytes. The peer must do the same.
//
// The stream takes the connection over: it moves it to a group of its own, and
// discards what arrives on other channels. Each Write is flushed at once. Close
// closes the connection, and what was written is still delivered, unless the
// endpoint closes or the peer reads nothing for five minutes. The peer then
// reads io.EOF if it has had everything, and if not, an error that wraps
// io.ErrUnexpectedEOF and the reason.
func NewStream(c *Conn, channel int) (net.Conn, error) {
	if err := c.endpoint().checkStreamChannel(channel); err != nil {
		return nil, err
	}
	s := &stream{conn: c, channel: channel, group: c.endpoint().NewGroup(), closed: make(chan struct{})}
	if err := c.MoveTo(s.group); err != nil {
		return nil, err
	}
	return s, nil
}

func (e *Endpoint) checkStreamChannel(channel int) error {
	if e.driver().Virtual() {
		return ErrVirtual
	}
	if e.Mode(channel) != ReliableOrdered {
		return fmt.Errorf("%w: a stream needs a ReliableOrdered channel, and %d is not one", ErrChannel, channel)
	}
	return nil
}

type stream struct {
	conn    *Conn
	channel int
	group   *Group

	reading sync.Mutex
	rest    []byte // of the last message; valid until the next poll
	ended   error

	writing sync.Mutex

	readBy, writeBy deadline
	closing         sync.Once
	closed          chan struct{}
}

// usable says why a call may not go on.
func (s *stream) usable(by *deadline) error {
	switch {
	case isClosed(s.closed):
		return net.ErrClosed
	case isClosed(by.done()):
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (s *stream) wait(news <-chan struct{}, by *deadline) {
	select {
	case <-news:
	case <-by.done():
	case <-s.closed:
	}
}

func (s *stream) Read(p []byte) (int, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	for {
		if err := s.usable(&s.readBy); err != nil {
			return 0, err
		}
		if len(s.rest) == 0 {
			s.refill()
		}
		switch {
		case len(s.rest) > 0 || len(p) == 0:
			n := copy(p, s.rest)
			s.rest = s.rest[n:]
			return n, nil
		case s.ended != nil:
			return 0, s.ended
		}
		s.wait(s.group.Ready(), &s.readBy)
	}
}

// refill takes one message, so that credit returns only as fast as the caller reads.
func (s *stream) refill() {
	for ev := range s.group.Poll() {
		if ev.Kind == Message && ev.Channel == s.channel && len(ev.Data) > 0 {
			s.rest = ev.Data
			return
		}
		if ev.Kind == Closed {
			s.ended = s.endOfStream(ev.Err)
		}
	}
}

// endOfStream returns io.EOF only if the peer closed in good order, and so has had every byte acknowledged.
func (s *stream) endOfStream(cause error) error {
	var end *session.End
	s.conn.driver().View(func(ended *session.Session) { end = ended.End() })
	switch {
	case end.Remote && *end.Farewell == wire.Farewell{}:
		return io.EOF
	case errors.Is(cause, io.EOF): // our own socket's, which a caller would take for the stream's
		return fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, ErrEndpointClosed)
	}
	return fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, cause)
}

func (s *stream) Write(p []byte) (n int, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	defer s.conn.Flush()
	for err = s.usable(&s.writeBy); err == nil && n < len(p); {
		var sent int
		sent, err = s.writeChunk(p[n:])
		n += sent
	}
	return n, err
}

// writeChunk queues the start of p, waiting for room if it must.
func (s *stream) writeChunk(p []byte) (int, error) {
	if n, err := s.offer(p); n > 0 || err != nil {
		return n, err
	}
	s.conn.Flush()
	for {
		changed := s.conn.driver().Watch()
		if n, err := s.offer(p); n > 0 || err != nil {
			return n, err
		}
		s.wait(changed, &s.writeBy)
		if err := s.usable(&s.writeBy); err != nil {
			return 0, err
		}
	}
}

// offer queues as much of the start of p as it can, which may be nothing.
func (s *stream) offer(p []byte) (int, error) {
	var connecting bool
	s.conn.driver().View(func(current *session.Session) { connecting = current.Connecting() })
	if connecting { // the peer's limit is not known yet
		return 0, nil
	}
	chunk := p[:min(len(p), max(s.conn.MaxMessage(s.channel), 1), maxChunk)]
	switch err := s.conn.Send(s.channel, chunk); {
	case errors.Is(err, ErrQueueFull):
		return 0, nil
	case err != nil:
		return 0, err
	}
	return len(chunk), nil
}

func (s *stream) Close() error {
	err := net.ErrClosed
	s.closing.Do(func() {
		close(s.closed)
		s.conn.driver().Act(func(now mono.Time, closing *session.Session) {
			closing.Close(now, wire.Farewell{})
			closing.SetCloseTimeout(closeTimeout)
		})
		err = s.SetDeadline(time.Time{})
	})
	return err
}

func (s *stream) LocalAddr() net.Addr { return s.conn.endpoint().LocalAddr() }

func (s *stream) RemoteAddr() net.Addr {
	if peer := s.conn.Peer(); peer != nil {
		return peer
	}
	return new(net.UDPAddr) // it is still connecting
}

func (s *stream) SetDeadline(t time.Time) error {
	return errors.Join(s.SetReadDeadline(t), s.SetWriteDeadline(t))
}

func (s *stream) SetReadDeadline(t time.Time) error {
	s.readBy.set(t)
	return nil
}

func (s *stream) SetWriteDeadline(t time.Time) error {
	s.writeBy.set(t)
	return nil
}
