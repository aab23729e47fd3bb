package message

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/reliable"
)

// Config sets up a [Router].
type Config struct {
	// Schema is the generated package's Schema. It is required. Each channel
	// that it uses carries its messages and nothing else.
	Schema *Schema

	// AlsoAccept lists the schemas of builds that differ by more than additions.
	// Schema's own older versions need no listing. A connection uses the schema
	// and the version that its protocol names: see [Schema.Protocols].
	AlsoAccept []*Schema

	// Timeout is how long [Call] waits for a reply. Zero means ten seconds.
	Timeout time.Duration

	// MaxPending bounds our unanswered requests on one connection. Zero means 256.
	MaxPending int

	// Logger hears of dropped messages: the first of each name and cause at
	// once, and then at most one line in ten seconds. Nil means slog.Default.
	Logger *slog.Logger

	// OnDrop hears of every dropped message, on the goroutine that polls, for
	// a game that wants to act against the sender. It may be nil.
	OnDrop func(c *reliable.Conn, err error)

	// Send queues the router's bytes, for a layer that puts them in frames of its
	// own. It may be called from any goroutine. Nil means Conn.Send.
	Send func(c *reliable.Conn, channel int, data []byte) error
}

// A Router hands one group's messages to their handlers.
//
// It belongs to the goroutine that polls that group. Only Send, Broadcast,
// Multicast, Fork, Version and Stats are safe from others.
type Router struct {
	*family
	routes map[uint64]*route // by Layout
	reader bitstream.Reader
	at     time.Time
	calls  callQueue
}

// A family is what a router shares with its forks.
type family struct {
	cfg      Config
	now      func() time.Time
	sends    Direction // what this side may send, besides Both
	schemas  map[string]*Schema
	encoders sync.Pool
	pending  pendingTable
	drops    dropLog
}

// NewServer returns a router for the connections that an endpoint accepts.
func NewServer(e *reliable.Endpoint, cfg Config) (*Router, error) {
	return newRouter(e.Now, cfg, ToClient)
}

// NewClient returns a router for the connections that an endpoint makes.
func NewClient(e *reliable.Endpoint, cfg Config) (*Router, error) {
	return newRouter(e.Now, cfg, ToServer)
}

func newRouter(now func() time.Time, cfg Config, sends Direction) (*Router, error) {
	switch {
	case cfg.Schema == nil || slices.Contains(cfg.AlsoAccept, nil):
		return nil, errors.New("message: a schema in Config is nil; give the generated package's Schema")
	case cfg.Timeout < 0 || cfg.MaxPending < 0:
		return nil, fmt.Errorf("message: Timeout %v and MaxPending %d may not be negative", cfg.Timeout, cfg.MaxPending)
	}
	cfg.Timeout = cmp.Or(cfg.Timeout, 10*time.Second)
	cfg.MaxPending = cmp.Or(cfg.MaxPending, 256)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	if cfg.Send == nil {
		cfg.Send = (*reliable.Conn).Send
	}

	f := &family{cfg: cfg, now: now, sends: sends, schemas: map[string]*Schema{"": cfg.Schema}}
	for _, s := range slices.Concat(cfg.AlsoAccept, []*Schema{cfg.Schema}) {
		for _, view := range s.views() {
			f.schemas[view.suffix] = view
		}
	}
	f.encoders.New = func() any { return new(encoder) }
	return &Router{family: f, routes: map[uint64]*route{}}, nil
}

// Fork returns a router with no handlers, for another group of the same
// endpoint. The two share their configuration, their counters and their
// requests: if a connection moves while a request is pending, the callback
// still runs on the router that made it.
func (r *Router) Fork() *Router {
	return &Router{family: r.family, routes: map[uint64]*route{}}
}

// Poll polls a group. It dispatches each event, yields those that Dispatch
// leaves to the game, and then calls Expire.
func (r *Router) Poll(g *reliable.Group) iter.Seq[reliable.Event] {
	return func(yield func(reliable.Event) bool) {
		for ev := range g.Poll() {
			if !r.Dispatch(ev) && !yield(ev) {
				return
			}
		}
		r.Expire()
	}
}

// Dispatch is for a game that polls by itself, and must be shown every event.
// It reports whether the event was a message on one of the schema's channels,
// and so has been dealt with. Closed fails the connection's pending requests,
// and is still the game's to handle.
func (r *Router) Dispatch(ev reliable.Event) bool {
	switch ev.Kind {
	case reliable.Message:
		s := r.schemaOf(ev.Conn)
		if cmp.Or(s, r.cfg.Schema).channels&(1<<ev.Channel) == 0 {
			return false
		}
		r.at = ev.At
		r.receive(s, ev)
		return true
	case reliable.Closed:
		r.abandon(ev.Conn, ev.Err)
	}
	return false
}

// ReceivedAt returns when the message that is being handled reached the socket.
func (r *Router) ReceivedAt() time.Time { return r.at }

// schemaOf returns nil if the connection's protocol names a schema that we lack.
func (f *family) schemaOf(c *reliable.Conn) *Schema {
	if c == nil { // see NewPlayback
		return f.schemas[""]
	}
	return f.schemas[protocolSuffix(c.Protocol())]
}

// knows reports whether any of our schemas has the type.
func (f *family) knows(t *Type) bool {
	for _, s := range f.schemas {
		if s.byLayout[t.Layout] != nil {
			return true
		}
	}
	return false
}
