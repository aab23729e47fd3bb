package scene_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
)

// The room and each client have a goroutine, and a sleep stands for work.
func TestClientsOfAnOverloadedSceneSlowWithItAndRecover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewRealTime(1)
		socket, err := network.Listen(address)
		require.NoError(t, err)
		server, err := scene.NewServer(socket, yard.Schema, scene.ServerConfig{})
		require.NoError(t, err)
		var work atomic.Int64
		_, err = server.Open(scene.Config{}, func(s *scene.Scene) {
			s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, yard.Player{})) })
			scene.OnInput(s, func(_ *scene.Seat, p *yard.Player, in yard.Input) { step(s, p, in) })
			s.OnTick(func(scene.Tick) { time.Sleep(time.Duration(work.Load())) })
			scene.Answer(s, func(_ *scene.Seat, _ *yard.Buy, reply message.Reply[yard.Bought]) {
				go func() { assert.NoError(t, reply.Send(&yard.Bought{})) }()
			})
		})
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var running, playing sync.WaitGroup
		running.Go(func() { assert.NoError(t, server.Run(ctx)) })

		for i := range 2 {
			socket, err := network.Listen(fmt.Sprintf("10.0.1.%d:5000", i+1))
			require.NoError(t, err)
			require.NoError(t, socket.SetLinks(clean, clean))
			c, err := scene.Connect(socket, address, yard.Schema, scene.DialOptions{ServerKey: server.Endpoint.PublicKey()})
			require.NoError(t, err)
			scene.Predict(c, func() yard.Input { return yard.Input{Move: [2]float32{1, 0}} }, func(p *yard.Player, in yard.Input) { step(c, p, in) })
			playing.Go(func() {
				defer c.Close()
				// A room lengthens its period until the work takes 85% of it.
				for _, load := range []time.Duration{0, 3 * period * 85 / 100, 0} {
					work.Store(int64(load))
					playAtPace(t, c, max(float64(load)/0.85/float64(period), 1))
				}
			})
		}
		playing.Wait()
		stop()
		running.Wait()
	})
}

// playAtPace lets a client settle, and checks that it then draws and makes inputs at the scene's pace.
// Until it has settled, inputs that wait too long are dropped, and so corrected.
func playAtPace(t *testing.T, c *scene.Client, dilation float64) {
	const span = 10 * time.Second
	play := func() {
		for range span / frame {
			time.Sleep(frame)
			before := c.Moment()
			assert.NoError(t, c.Update())
			assert.GreaterOrEqual(t, c.Moment(), before)
		}
	}
	play()
	answered := false
	assert.NoError(t, scene.Call(c, &yard.Buy{}, func(_ *yard.Bought, err error) { answered = err == nil }))
	moment, stats := c.Moment(), c.Stats()
	play()
	ticks := float64(span/period) / dilation
	assert.True(t, answered)
	assert.InEpsilon(t, dilation, c.Dilation(), 0.05)
	assert.InEpsilon(t, ticks, c.Moment()-moment, 0.05)
	assert.InEpsilon(t, ticks, c.Stats().Inputs-stats.Inputs, 0.05)
	assert.Equal(t, stats.Corrections, c.Stats().Corrections)
}
