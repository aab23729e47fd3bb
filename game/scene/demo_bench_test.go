package scene_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
)

const crowdTicks = 1200

// crowd has 200 players walk, each turning about once in two seconds.
func crowd(s *scene.Scene) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := make([][2]float32, 201)
	for range 200 {
		scene.Spawn(s, yard.Player{Name: "a walker", Health: 100})
	}
	s.OnTick(func(scene.Tick) {
		for id, p := range scene.All[yard.Player](s) {
			if random.IntN(40) == 0 {
				steps[id] = [2]float32{random.Float32()/2 - 0.25, random.Float32()/2 - 0.25}
			}
			p.Pos[0] += steps[id][0]
			p.Pos[1] += steps[id][1]
		}
	})
}

func BenchmarkDemo(b *testing.B) {
	file := record(b, yard.Schema, scene.Config{}, crowdTicks, crowd)
	open := func() *scene.Client {
		c, err := scene.ReadDemo(bytes.NewReader(file), int64(len(file)), yard.Schema, scene.DemoOptions{})
		require.NoError(b, err)
		return c
	}
	perTick := func(b *testing.B) {
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*crowdTicks), "µs/tick")
	}
	b.Run("unrecorded", func(b *testing.B) {
		for b.Loop() {
			runAlone(b, yard.Schema, scene.Config{}, crowdTicks, crowd)
		}
		perTick(b)
	})
	b.Run("recorded", func(b *testing.B) {
		for b.Loop() {
			record(b, yard.Schema, scene.Config{}, crowdTicks, crowd)
		}
		perTick(b)
		b.ReportMetric(float64(len(file))/crowdTicks, "bytes/tick")
	})
	b.Run("played", func(b *testing.B) {
		for b.Loop() {
			c := open()
			c.Playback().Step(time.Hour)
			require.Equal(b, scene.ErrDemoEnded, c.Update())
		}
		perTick(b)
	})
	b.Run("farthest seek", func(b *testing.B) {
		c := open()
		for b.Loop() {
			c.Playback().Seek(10*time.Second - 2*period)
			require.NoError(b, c.Update())
		}
	})
}
