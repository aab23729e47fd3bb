package scene_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/reliable"
)

func TestAnyHandlerMayCloseItsClient(t *testing.T) {
	for _, closer := range []string{"room", "spawn", "message", "answer", "next room", "leave", "away", "back"} {
		t.Run(closer, func(t *testing.T) {
			r, _ := play(t, scene.Config{}, func(st *stage) {
				st.OnTick(func(scene.Tick) { st.Broadcast(&yard.Say{}) })
				scene.Answer(st.Scene, func(_ *scene.Seat, _ *yard.Buy, reply message.Reply[yard.Bought]) { _ = reply.Send(&yard.Bought{}) })
			})
			next := r.open(scene.Config{Name: "next"}, nil)
			p := r.dial(clean, scene.DialOptions{})
			closed := false
			hear := func(what string) {
				if what == closer && !closed {
					closed = true
					assert.NoError(t, p.Close())
				}
			}
			p.OnRoom(func(name string) {
				if name == "next" {
					hear("next room")
				}
				hear("room")
			})
			p.OnAway(func(error) { hear("away") })
			p.OnBack(func() { hear("back") })
			scene.OnSpawn(p.Client, func(scene.ID, *yard.Player) { hear("spawn") })
			scene.OnLeave(p.Client, func(scene.ID, *yard.Player) { hear("leave") })
			scene.On(p.Client, func(scene.Event, *yard.Say) { hear("message") })
			require.NoError(t, scene.Call(p.Client, &yard.Buy{}, func(*yard.Bought, error) { hear("answer") }))

			r.Advance(time.Second)
			for conn := range r.server.Endpoint.Conns() {
				_ = next.room.Add(conn) // it may be closing
			}
			r.Advance(time.Second)
			p.socket.Outage(15 * time.Second)
			r.Advance(20 * time.Second)
			require.True(t, closed)
			assert.ErrorIs(t, p.err, reliable.ErrEndpointClosed)
			assert.Equal(t, scene.Closed, p.State())
		})
	}
}
