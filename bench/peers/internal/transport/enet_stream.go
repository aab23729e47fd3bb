//go:build enet

package transport

import (
	"bytes"
	"io"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

// An enetStream sends each write as a packet. It is serviced whenever a
// datagram arrives, and at least every 5 ms.
type enetStream struct {
	*enetHost
	changed *sync.Cond
	peer    []enetPeer
	unread  bytes.Buffer
	closed  bool
}

func (e enet) newStream() (*enetStream, error) {
	h, err := e.newHost(1)
	if err != nil {
		return nil, err
	}
	s := &enetStream{enetHost: h, changed: sync.NewCond(h)}
	h.onConnect = func(p enetPeer) {
		s.peer = []enetPeer{p}
		s.changed.Broadcast()
	}
	h.onMessage = func(_ enetPeer, data []byte) {
		s.unread.Write(data)
		s.changed.Broadcast()
	}
	go s.pump()
	return s, nil
}

func (s *enetStream) pump() {
	s.Lock()
	defer s.Unlock()
	readable := []unix.PollFd{{Fd: int32(s.fd()), Events: unix.POLLIN}}
	for !s.closed {
		s.service()
		s.Unlock()
		_, _ = unix.Poll(readable, 5) // an interruption only means an early service
		s.Lock()
	}
	s.destroy()
}

func (e enet) ListenStream() (Listener, error) {
	s, err := e.newStream()
	if err != nil {
		return Listener{}, err
	}
	return Listener{s.target(), func() (io.ReadWriter, error) { return s, nil }, s.Close}, nil
}

func (e enet) DialStream(server Target) (io.ReadWriteCloser, error) {
	s, err := e.newStream()
	if err != nil {
		return nil, err
	}
	s.Lock()
	defer s.Unlock()
	s.connect(server)
	return s, s.await(func() bool { return s.peer != nil })
}

func (s *enetStream) await(ready func() bool) error {
	for !s.closed {
		if ready() {
			return nil
		}
		s.changed.Wait()
	}
	return net.ErrClosed
}

func (s *enetStream) Read(b []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	if err := s.await(func() bool { return s.unread.Len() > 0 }); err != nil {
		return 0, err
	}
	return s.unread.Read(b)
}

func (s *enetStream) Write(b []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	if err := s.await(func() bool { return s.peer != nil }); err != nil {
		return 0, err
	}
	s.send(s.peer, b)
	s.flush()
	return len(b), nil
}

func (s *enetStream) Close() error {
	s.Lock()
	defer s.Unlock()
	s.closed = true
	s.changed.Broadcast()
	return nil
}
