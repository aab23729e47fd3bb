package driver

import (
	"context"
	"errors"
	"net"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/fallback"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Web is a client's way to its server by WebSocket.
type Web struct {
	Peer   net.Addr
	Dialer fallback.Dialer
}

// Streams returns a dialer of real sockets, which Close waits for.
func (e *Endpoint) Streams(open fallback.Opener) fallback.Dialer {
	return fallback.Streams(open, &e.streams)
}

// A webRoute joins a connection that has a web address to its selector.
type webRoute struct {
	*fallback.Selector
	*Conn
	target       target
	cancelLookup context.CancelFunc // nil if there has been none
	explained    bool               // its timeout names each carrier's failure
}

// startWeb gives a new connection, which is locked, a selector.
func (c *Conn) startWeb(now mono.Time, t target, web *Web) {
	e := c.e
	e.carriers.ownSockets.Store(true)
	w := &webRoute{Conn: c, target: t}
	w.Selector = fallback.New(now, w, &c.session, web.Dialer, web.Peer, e.config.Session.Rand)
	c.web = w
	e.routes.Expect(&c.route, []wire.Path{w.Web()})
	switch {
	case t.servers != nil:
		w.resolved(now, t.servers, nil)
	case t.host != "":
		w.LookUp()
	default:
		w.Resolved(now, nil, fallback.ErrNoUDP)
	}
}

func (w *webRoute) resolved(now mono.Time, servers []wire.Path, err error) {
	w.e.routes.Expect(&w.route, servers)
	w.Resolved(now, servers, err)
}

// LookUp may outlast the handshake, which the socket can finish without it.
func (w *webRoute) LookUp() {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancelLookup = cancel
	go func() {
		defer cancel()
		ips, err := w.e.config.Lookup(ctx, "ip", w.target.host)
		w.Act(func(now mono.Time, s *session.Session) {
			if s.End() == nil {
				w.resolved(now, candidates(ips, w.target.port), err)
			}
		})
	}()
}

func (w *webRoute) Deliver(datagram []byte, from wire.Path) {
	ws := w.e.borrowWorkspace()
	defer ws.release()
	w.e.receive(ws, nil, []carrier.Datagram{{Data: datagram, Path: from, At: ws.now}})
	if l, virtual := w.e.loop.(*virtualLoop); virtual {
		l.runJobs(ws)
	}
}

// advance runs before the session transmits.
func (w *webRoute) advance(ws *workspace) {
	if err := w.Refusal(); err != nil {
		w.session.Fail(ws.now, err)
	}
	switch end := w.session.End(); {
	case end == nil && w.dial == nil:
		w.Advance(ws.now, ws.batch.Add)
	case end != nil && !w.explained && errors.Is(end.Err, session.ErrTimeout):
		w.explained = true
		end.Err = w.Explain(end.Err)
	}
}

// deadline runs after the session transmits.
func (w *webRoute) deadline(now mono.Time) mono.Time {
	if w.dial != nil || w.session.End() != nil {
		return mono.Never
	}
	return w.Deadline(now)
}

func (w *webRoute) close() {
	w.Close()
	if w.cancelLookup != nil {
		w.cancelLookup()
	}
}

// StartWithoutSocket starts a client whose connections have only web addresses.
func (e *Endpoint) StartWithoutSocket() error {
	e.setLoop(newBackground(e))
	return e.AddCarrier(func(carrier.Options) (carrier.Carrier, error) { return make(noSocket), nil })
}

// A noSocket is a first carrier that carries nothing.
type noSocket chan struct{}

func (s noSocket) Read() ([]carrier.Datagram, bool, error) {
	<-s
	return nil, false, net.ErrClosed
}

func (s noSocket) Write(b *carrier.Batch) (failed int) { return b.Len() }
func (s noSocket) LocalAddr() net.Addr                 { return &net.UDPAddr{} }

func (s noSocket) Close() error {
	close(s)
	return nil
}
