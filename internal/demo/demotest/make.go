package demotest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
)

// Header returns the least that a demo of some kinds needs.
func Header(kinds ...replicate.Kind) *demo.Header {
	return &demo.Header{SchemaVersion: 1, History: 64, Period: time.Millisecond, Interval: 1, Kinds: kinds}
}

// Make returns a demo of any layout. For each tick, step changes the world, and may add
// messages to the frame or make it a key.
func Make(t testing.TB, h *demo.Header, ticks uint64, step func(*replicate.World, *demo.Frame)) []byte {
	world, err := replicate.NewWorld(replicate.Config{Layout: h.Kinds, Plain: true})
	require.NoError(t, err)
	var sender *replicate.Sender
	var encoder demo.Encoder
	file := h.Append(nil)
	for tick := uint64(1); tick <= ticks; tick++ {
		f := &demo.Frame{Tick: tick, Key: tick == 1}
		step(world, f)
		world.Commit()
		if f.Key {
			sender = world.NewSender()
			sender.LiftMaxEntities()
			sender.SetMaxMessage(demo.MaxSnapshot)
		}
		messages, err := sender.Encode(replicate.View{All: true}, replicate.Unlimited)
		require.NoError(t, err)
		f.Snapshot = messages[0].Data
		sender.Ack(messages[0].Tag)
		file, err = encoder.Append(file, f)
		require.NoError(t, err)
	}
	return demo.AppendEnd(file)
}
