package fallback

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	openTimeout = 5 * time.Second

	// The pause after a socket fails doubles from firstPause to longestPause.
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

var errOpenTimeout = fmt.Errorf("it did not open within %v", openTimeout)

// A Dialer begins to open a socket. It must not block, and its events come later.
type Dialer func(Events) Line

// Events are what becomes of a Line. They are called with no lock held.
type Events struct {
	Opened   func()
	Received func(datagram []byte) // which is valid during the call
	Failed   func(error)           // to open, or later
}

// A Line is one WebSocket, or a simulation of one. Its methods are safe from any goroutine, and do not block.
type Line interface {
	// Post queues a copy of a datagram, if there is room.
	Post(datagram []byte) bool
	// Backlogged is as for a wire.Socket.
	Backlogged() bool
	Close()
}

// A socket is the succession of a connection's lines, of which it has one at a time.
type socket struct {
	dialer Dialer
	line   atomic.Pointer[Line] // nil if there is none; Write reads it with no lock

	open    bool
	fresh   bool      // it has opened since the selector last moved
	openBy  mono.Time // while it is opening
	retryAt mono.Time
	pause   time.Duration
	err     error // the last failure since an answer
}

// dial begins to open a line if there is none and it is time, and returns when to call it again.
func (s *socket) dial(now mono.Time, host Host, path wire.Path) mono.Time {
	if s.line.Load() != nil {
		if now < s.openBy {
			return s.openBy
		}
		s.fail(now, errOpenTimeout)
	}
	if s.refused() {
		return mono.Never
	}
	if now < s.retryAt {
		return s.retryAt
	}
	line := new(Line)
	whileCurrent := func(f func(now mono.Time)) {
		host.Act(func(now mono.Time, _ *session.Session) {
			if s.line.Load() == line {
				f(now)
			}
		})
	}
	*line = s.dialer(Events{
		Opened:   func() { whileCurrent(s.opened) },
		Received: func(datagram []byte) { host.Deliver(datagram, path) },
		Failed:   func(err error) { whileCurrent(func(now mono.Time) { s.fail(now, err) }) },
	})
	s.line.Store(line)
	s.openBy = now.Add(openTimeout)
	return s.openBy
}

func (s *socket) opened(mono.Time) {
	s.open = true
	s.fresh = true
	s.openBy = mono.Never
}

func (s *socket) close() {
	if line := s.line.Load(); line != nil {
		s.line.Store(nil)
		(*line).Close()
	}
	s.open = false
	s.fresh = false
}

func (s *socket) fail(now mono.Time, err error) {
	s.close()
	s.err = err
	s.pause = min(max(2*s.pause, firstPause), longestPause)
	s.retryAt = now.Add(s.pause)
}

func (s *socket) succeeded() {
	s.pause = 0
	if !s.refused() {
		s.err = nil
	}
}

func (s *socket) refused() bool { return errors.Is(s.err, ErrOrigin) }

func (s *socket) Retain()  {}
func (s *socket) Release() {}

func (s *socket) Backlogged() bool {
	line := s.line.Load()
	return line != nil && (*line).Backlogged()
}

// Write sends datagrams whose links have the index Carrier, and returns how many were refused.
func Write(b *carrier.Batch) (failed int) {
	for datagram, to := range b.All() {
		if line := to.Socket().(*socket).line.Load(); line == nil || !(*line).Post(datagram) {
			failed++
		}
	}
	return failed
}
