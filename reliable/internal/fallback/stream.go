package fallback

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/carrier"
)

const (
	// With backlog bytes queued, data waits in its channel, where what goes stale is dropped.
	backlog = 8 << 10

	// maxQueued datagrams may wait. A connection sees the backlog only between batches, so this has room for one more.
	maxQueued = carrier.BatchSize + 32

	// closeTimeout is how long a stream that is closing has for its last datagrams.
	closeTimeout = 250 * time.Millisecond
)

// An Opener opens a real socket, as reliable.WebDialer describes.
type Opener func(context.Context) (io.ReadWriteCloser, error)

// A stream is a Line on a real socket, with a goroutine that reads it and one that writes it.
type stream struct {
	queue   chan []byte
	queued  atomic.Int32 // bytes
	opened  atomic.Bool
	closing chan struct{}
	abort   context.CancelFunc
}

// Streams returns a dialer of real sockets. Each counts in running until it has closed, or been aborted.
func Streams(open Opener, running *sync.WaitGroup) Dialer {
	return func(events Events) Line {
		ctx, abort := context.WithCancel(context.Background())
		s := &stream{queue: make(chan []byte, maxQueued), closing: make(chan struct{}), abort: abort}
		running.Add(1)
		context.AfterFunc(ctx, running.Done)
		go func() { events.Failed(s.read(ctx, open, events)) }()
		return s
	}
}

func (s *stream) read(ctx context.Context, open Opener, events Events) error {
	socket, err := open(ctx)
	if err != nil {
		return err
	}
	s.opened.Store(true)
	go s.write(socket, events)
	events.Opened()
	buf := make([]byte, carrier.ReadSize)
	for {
		n, err := socket.Read(buf)
		if err != nil {
			return err
		}
		events.Received(buf[:n])
	}
}

func (s *stream) write(socket io.WriteCloser, events Events) {
	defer s.abort()
	defer socket.Close()
	for {
		var datagram []byte
		select {
		case datagram = <-s.queue:
		case <-s.closing:
			if len(s.queue) == 0 {
				return
			}
			continue
		}
		_, err := socket.Write(datagram)
		s.queued.Add(-int32(len(datagram)))
		buffer.Put(datagram)
		if err != nil {
			// The reader may be about to learn a better reason, such as a close code.
			select {
			case <-s.closing:
			case <-time.After(closeTimeout):
				events.Failed(err)
			}
			return
		}
	}
}

func (s *stream) Post(datagram []byte) bool {
	own := buffer.Copy(datagram)
	s.queued.Add(int32(len(own)))
	select {
	case s.queue <- own:
		return true
	default:
		s.queued.Add(-int32(len(own)))
		buffer.Put(own)
		return false
	}
}

func (s *stream) Backlogged() bool { return s.queued.Load() >= backlog }

func (s *stream) Close() {
	close(s.closing)
	if s.opened.Load() {
		time.AfterFunc(closeTimeout, s.abort)
	} else {
		s.abort()
	}
}
