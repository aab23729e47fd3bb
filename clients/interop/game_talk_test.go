package interop

import (
	"log/slog"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/duel"
	"github.com/gamewire/gamewire/examples/unity/cubes"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

// listenDuel opens a server with the schema's two channels, and more after them.
func (r *rig) listenDuel(more ...reliable.Mode) (*reliable.Endpoint, *message.Router) {
	cfg := reliable.Config{Protocol: duel.Schema.Protocol("duel")}
	for _, mode := range append([]reliable.Mode{reliable.ReliableOrdered, reliable.Unreliable}, more...) {
		cfg.Channels = append(cfg.Channels, reliable.Channel{Mode: mode})
	}
	srv := r.listen(cfg)
	return srv, must(message.NewServer(srv, message.Config{Schema: duel.Schema, Timeout: patience, Logger: slog.New(slog.DiscardHandler)}))
}

func wrongSchema(r *rig) {
	srv := r.listen(reliable.Config{Protocol: cubes.Schema.Protocol("duel")})
	r.dial("wrong-schema", r.relay(srv), srv).wait()
}

func throwingCallbacks(r *rig) {
	r.start("throwing-callbacks", "address="+r.socket().LocalAddr().String()).wait()
}

// strays are messages that a client must drop, by docs/schema-format.md. Each begins with id<<2 | kind.
var strays = [][]byte{
	{},                    // no header
	{9 << 2},              // not in the schema
	{1 << 2, 0},           // Say, which only a client sends
	{2 << 2, 0, 0},        // Said, and a byte more
	{6 << 2, 1},           // Offer, though not as a request
	{7 << 2, 0, 0, 0, 0},  // Pulse, on the wrong channel
	{4<<2 | 2, 99, 0, 0},  // a reply to no request
	{4<<2 | 2, 1, 255, 3}, // a reply to request 1, with more gold than there can be
}

// talk is the server's side of Talk.cs.
func talk(r *rig) {
	srv, router := r.listenDuel()
	message.Serve(router, func(_ *reliable.Conn, m *duel.Buy, reply message.Reply[duel.Bought]) {
		switch m.Item {
		case 1:
			require.NoError(r, reply.Send(&duel.Bought{Gold: 70}))
		case 2:
			require.NoError(r, reply.Fail(402, "no\ngold"))
		}
	})
	var answers []any
	answered := func(reply *duel.Bought, err error) {
		if err != nil {
			answers = append(answers, err)
		} else {
			answers = append(answers, *reply)
		}
	}
	message.Handle(router, func(c *reliable.Conn, m *duel.Say) {
		require.NoError(r, router.Send(c, &duel.Said{Text: m.Text}))
		for range 3 {
			require.NoError(r, router.Send(c, &duel.Score{}))
		}
		for _, stray := range strays {
			require.NoError(r, c.Send(0, stray))
		}
		for _, request := range []message.Request[duel.Bought]{&duel.Offer{Item: 1}, &duel.Offer{Item: 2}, &duel.Haggle{}} {
			require.NoError(r, message.Call(router, c, request, answered))
		}
	})

	g := r.dial("messages", r.relay(srv), srv).accept(srv, func(ev reliable.Event) { router.Dispatch(ev) })
	g.play(func() bool { return len(answers) == 3 })
	require.Equal(r, []any{duel.Bought{Gold: 30}, &message.Error{Code: 410, Text: "x" + strings.Repeat("é", 511)}}, answers[:2])
	require.ErrorIs(r, answers[2].(error), message.ErrUnhandled)
	require.NoError(r, router.Send(g.conn, &duel.Said{Text: "bye"}))
	g.finish()
}
