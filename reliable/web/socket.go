//go:build !js

package web

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// With backlog bytes queued, data waits in its channel, where what goes stale is dropped.
	backlog = 8 << 10

	// maxQueued datagrams may wait. A connection sees the backlog only between batches, so this
	// has room for one more. A socket with no connection is owed only a handshake's answers.
	maxQueued            = carrier.BatchSize + 32
	maxQueuedUnconnected = 8

	// closeTimeout is how long a socket that is closing has for its last datagrams and its close code.
	closeTimeout = 250 * time.Millisecond
)

// A pipe is a WebSocket or a WebTransport session.
type pipe interface {
	// read waits for a datagram, which is valid until the next call. If there will
	// be no more, it returns the code to close with.
	read() ([]byte, closeCode)
	// write may block. A pipe that it finds broken also fails to read.
	write(datagram []byte)
	// close tells the peer, and may wait for it.
	close(code closeCode)
	// abort makes all the others return.
	abort()
}

// A peer names one socket. An address would not, since a proxy forwards no port.
type peer struct{ network, name string }

func (p peer) Network() string { return p.network }
func (p peer) String() string  { return p.name }

// A socket queues a peer's datagrams so that nobody waits for its pipe, and
// closes the pipe if no connection uses it.
type socket struct {
	hub    *hub
	pipe   pipe
	path   wire.Path
	queued atomic.Int32  // bytes
	wake   chan struct{} // for the writer

	mu    sync.Mutex
	queue ring.Queue[[]byte]
	conns int         // whose path it is
	place *place      // among the unconnected, while conns is zero
	timer *time.Timer // for being idle, and then for closing
	code  closeCode   // zero until it is closing
}

// carry moves a pipe's datagrams until it is done with it, or returns false at once if there is
// no room for it. Either way the caller then aborts the pipe.
func (h *hub) carry(p pipe, network string, from netip.AddrPort, link wire.Link) bool {
	s := &socket{hub: h, pipe: p, wake: make(chan struct{}, 1)}
	link.Carrier = h.options.Links.Carrier
	link.Name = fmt.Sprintf("%v#%d", from, h.serial.Add(1))
	link.Peer = peer{network, link.Name}
	link.Socket = s
	s.path = wire.Path{Remote: from, Link: &link}
	s.mu.Lock()
	admitted := s.awaitConnection()
	s.mu.Unlock()
	if !admitted {
		return false
	}
	defer s.finish()
	defer context.AfterFunc(h.closing, func() { s.close(closeGoingAway) })()

	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(s.writeAll)
	for {
		datagram, code := p.read()
		if code != 0 {
			s.close(code)
			return true
		}
		h.deliver(datagram, s.path)
	}
}

// awaitConnection counts the socket, which is locked, among the unconnected, if there is room.
func (s *socket) awaitConnection() bool {
	s.place = s.hub.unconnected.enter(s.path.Remote.Addr(), s.pipe.abort)
	if s.place == nil {
		return false
	}
	s.timer = time.AfterFunc(s.hub.idleTimeout, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.conns == 0 {
			s.closeLocked(closeIdle)
		}
	})
	return true
}

func (s *socket) Retain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns++
	if s.code == 0 {
		s.place.leave()
		s.timer.Stop()
	}
}

func (s *socket) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns--
	if s.conns == 0 && s.code == 0 && !s.awaitConnection() {
		s.closeLocked(closeIdle)
	}
}

func (s *socket) Backlogged() bool { return s.queued.Load() >= backlog }

// post queues a copy of a datagram, if there is room.
func (s *socket) post(datagram []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.code != 0 || s.queue.Len() >= maxQueued || s.conns == 0 && s.queue.Len() >= maxQueuedUnconnected {
		return false
	}
	s.queue.Push(buffer.Copy(datagram))
	s.queued.Add(int32(len(datagram)))
	s.wakeWriter()
	return true
}

func (s *socket) wakeWriter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *socket) writeAll() {
	for {
		switch datagram, code := s.next(); {
		case datagram != nil:
			s.pipe.write(datagram)
			s.queued.Add(-int32(len(datagram)))
			buffer.Put(datagram)
		case code != 0:
			s.pipe.close(code)
			return
		default:
			<-s.wake
		}
	}
}

// next returns the oldest datagram, or if there is none, why the socket is closing.
func (s *socket) next() ([]byte, closeCode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue.Len() == 0 {
		return nil, s.code
	}
	return s.queue.Pop(), 0
}

func (s *socket) close(code closeCode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeLocked(code)
}

func (s *socket) closeLocked(code closeCode) {
	if s.code != 0 {
		return
	}
	s.code = code
	s.timer.Stop()
	s.timer = time.AfterFunc(closeTimeout, s.pipe.abort)
	s.wakeWriter()
}

// finish lets go of the pipe, since a connection or a held seat may long keep the path.
func (s *socket) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	s.place.leave()
	s.pipe = nil
	s.timer = nil
	s.place = nil
}
