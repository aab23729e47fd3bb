package release

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/internal/release/testdata/v1/arena"
	"github.com/gamewire/gamewire/reliable"
)

// A routed link has a router at one end. The test plays a released peer at the other.
type routed struct {
	link
	router      *message.Router
	today, peer *reliable.Endpoint
}

// exchange sends the peer's message, if any, and returns the last that the peer gets.
func (l routed) exchange(t *testing.T, from *reliable.Conn, data []byte) (answer []byte) {
	if data != nil {
		require.NoError(t, from.Send(0, data))
	}
	for range 2 {
		l.Advance(200 * time.Millisecond)
		for ev := range l.router.Poll(l.today.DefaultGroup()) {
			t.Errorf("the router left an event: %v", ev.Kind)
		}
	}
	for ev := range l.peer.Poll() {
		answer = bytes.Clone(ev.Data)
	}
	return answer
}

var arenaConfig = message.Config{Schema: arena.Schema, Logger: slog.New(slog.DiscardHandler)}

func arenaLink(t *testing.T) link {
	return connect(t, reliable.Config{Protocol: arena.Schema.Protocol("arena")}, nil)
}

func TestCodecsServeAReleasedClient(t *testing.T) {
	s := samplesByName(t, "message.txt")
	l := routed{link: arenaLink(t)}
	l.router, l.today, l.peer = must(message.NewServer(l.server, arenaConfig)), l.server, l.client
	s["unhandled"].sent(t, l.exchange(t, l.up, s["request"].bytes))

	var shots []arena.Shot
	message.Handle(l.router, func(_ *reliable.Conn, m *arena.Shot) { shots = append(shots, *m) })
	require.Nil(t, l.exchange(t, l.up, s["plain"].bytes))
	s["plain"].means(t, fmt.Sprintf("%+v", shots))

	stock := 1
	message.Serve(l.router, func(_ *reliable.Conn, m *arena.Buy, reply message.Reply[arena.Bought]) {
		s["request"].means(t, fmt.Sprintf("%+v", *m))
		if stock--; stock == 0 {
			require.NoError(t, reply.Send(&arena.Bought{Left: 90}))
		} else {
			require.NoError(t, reply.Fail(404, "sold out"))
		}
	})
	s["reply"].sent(t, l.exchange(t, l.up, s["request"].bytes))
	s["refused"].sent(t, l.exchange(t, l.up, s["request"].bytes))
	s["malformed"].sent(t, l.exchange(t, l.up, append(s["request"].bytes, 0)))
}

func TestCodecsCallAReleasedServer(t *testing.T) {
	s := samplesByName(t, "message.txt")
	for answer, want := range map[string]error{
		"reply": nil, "refused": &message.Error{Code: 404, Text: "sold out"},
		"unhandled": message.ErrUnhandled, "malformed": message.ErrMalformed,
		"direction": message.ErrDirection, "schema": message.ErrSchema,
	} {
		l := routed{link: arenaLink(t)}
		l.router, l.today, l.peer = must(message.NewClient(l.client, arenaConfig)), l.client, l.server
		require.NoError(t, l.router.Send(l.up, &arena.Shot{Barrel: 2, Origin: [3]float32{1.2, 0, -40}, Health: 100}))
		s["plain"].sent(t, l.exchange(t, l.down, nil))

		got := errors.New("no answer")
		require.NoError(t, message.Call(l.router, l.up, &arena.Buy{Item: 7}, func(reply *arena.Bought, err error) {
			if got = err; err == nil {
				s[answer].means(t, fmt.Sprintf("%+v", *reply))
			}
		}))
		s["request"].sent(t, l.exchange(t, l.down, nil))
		l.exchange(t, l.down, s[answer].bytes)
		if refusal, ok := errors.AsType[*message.Error](got); ok {
			require.Equal(t, want, refusal)
		} else {
			require.ErrorIs(t, got, want, answer)
		}
	}
}
