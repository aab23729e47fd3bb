package reliable

import (
	"errors"
	"net"
	"sync"
)

// NewListener makes a net.Listener of a server. It takes over polling the
// default group, and Accept returns each new connection as NewStream would.
//
// Closing the listener drains the endpoint and leaves it open, so that the
// streams which were accepted carry on.
func NewListener(e *Endpoint, channel int) (net.Listener, error) {
	if !e.driver().Accepts() {
		return nil, errors.New("reliable: a listener needs a server, and this endpoint accepts nobody")
	}
	if err := e.checkStreamChannel(channel); err != nil {
		return nil, err
	}
	return &listener{e: e, channel: channel, closed: make(chan struct{})}, nil
}

type listener struct {
	e       *Endpoint
	channel int
	polling sync.Mutex
	closing sync.Once
	closed  chan struct{}
}

func (l *listener) Addr() net.Addr { return l.e.LocalAddr() }

func (l *listener) Accept() (net.Conn, error) {
	l.polling.Lock()
	defer l.polling.Unlock()
	for !isClosed(l.closed) {
		for ev := range l.e.Poll() {
			if ev.Kind == Connected {
				return NewStream(ev.Conn, l.channel)
			}
		}
		select {
		case <-l.e.Ready():
		case <-l.closed:
		case <-l.e.Done():
			return nil, l.e.Err()
		}
	}
	return nil, net.ErrClosed
}

// Close also turns away those who had connected and were not yet accepted.
func (l *listener) Close() error {
	err := net.ErrClosed
	l.closing.Do(func() {
		err = nil
		l.e.Drain()
		close(l.closed)
		l.polling.Lock()
		defer l.polling.Unlock()
		for ev := range l.e.Poll() {
			if ev.Kind == Connected {
				ev.Conn.Abort(0, "the listener has closed")
			}
		}
	})
	return err
}
