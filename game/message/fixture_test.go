package message_test

import (
	"bytes"
	"cmp"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/message/internal/shop"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const rawChannel = 2 // which the schema does not use

var channels = []reliable.Channel{{Mode: reliable.ReliableOrdered}, {Mode: reliable.Unreliable}, {Mode: reliable.ReliableOrdered}}

// A side is an endpoint and its router.
type side struct {
	*message.Router
	e      *reliable.Endpoint
	socket *netsim.Socket
	events []reliable.Event // that the router left to the game
	log    bytes.Buffer
	deaf   bool // whether the game has stopped polling
}

func (s *side) poll() {
	if s.deaf {
		return
	}
	for ev := range s.Poll(s.e.DefaultGroup()) {
		ev.Data = bytes.Clone(ev.Data)
		s.events = append(s.events, ev)
	}
	s.e.Flush()
}

// A world is a server and its clients, 40 ms of round trip away, each polling every 10 ms.
type world struct {
	*netsim.Network
	t   testing.TB
	srv *side
}

func newWorld(t testing.TB, cfg message.Config) *world {
	w := &world{Network: netsim.New(1), t: t, srv: new(side)}
	cfg.Schema = cmp.Or(cfg.Schema, shop.Schema)
	transport := reliable.Config{Protocol: cfg.Schema.Protocol("shop"), Channels: channels, Timeout: time.Minute}
	transport.AlsoAccept = cfg.Schema.Protocols("shop")
	for _, old := range cfg.AlsoAccept {
		transport.AlsoAccept = append(transport.AlsoAccept, old.Protocol("shop"))
	}
	w.srv.socket = must(w.Listen("127.0.0.1:4000"))
	w.srv.e = must(reliable.NewServer(w.srv.socket, transport))
	cfg.Logger = slog.New(slog.NewTextHandler(&w.srv.log, nil))
	w.srv.Router = must(message.NewServer(w.srv.e, cfg))
	w.Every(10*time.Millisecond, w.srv.poll)
	return w
}

type client struct {
	side
	up, down *reliable.Conn // its connection, and the server's side of that
}

func (w *world) dial(cfg message.Config) *client { return w.dialAs(cfg.Schema.Protocol("shop"), cfg) }

func (w *world) dialAs(protocol string, cfg message.Config) *client {
	c := new(client)
	c.socket = must(w.Listen("127.0.0.2:0"))
	link := netsim.Link{Delay: 20 * time.Millisecond}
	require.NoError(w.t, c.socket.SetLinks(link, link))
	c.e = must(reliable.NewClient(c.socket, reliable.Config{Protocol: protocol, Channels: channels, Timeout: time.Minute}))
	cfg.Logger = slog.New(slog.NewTextHandler(&c.log, nil))
	c.Router = must(message.NewClient(c.e, cfg))
	c.up = must(c.e.Connect("127.0.0.1:4000", reliable.ConnectOptions{ServerKey: w.srv.e.PublicKey()}))
	w.Every(10*time.Millisecond, c.poll)
	w.Advance(time.Second)
	for _, ev := range w.srv.events {
		c.down = ev.Conn
	}
	w.srv.events = nil
	return c
}

func (w *world) settle() { w.Advance(200 * time.Millisecond) }

func newPair(t testing.TB) (*world, *client) {
	w := newWorld(t, message.Config{})
	return w, w.dial(message.Config{Schema: shop.Schema})
}

// heard collects copies of the messages of one type that a router gets.
func heard[T any, M interface {
	*T
	message.Message
	CopyFrom(*T)
}](r *message.Router) *[]T {
	var all []T
	message.Handle(r, func(_ *reliable.Conn, m M) {
		var kept T
		M(&kept).CopyFrom(m)
		all = append(all, kept)
	})
	return &all
}

// An outcome is what a call's callback got.
type outcome[R any] struct {
	calls int
	reply *R
	err   error
	at    time.Time
}

func ask[R any](w *world, r *message.Router, c *reliable.Conn, request message.Request[R]) *outcome[R] {
	w.t.Helper()
	o := new(outcome[R])
	require.NoError(w.t, message.Call(r, c, request, func(reply *R, err error) {
		*o = outcome[R]{o.calls + 1, reply, err, w.Now()}
	}))
	return o
}
