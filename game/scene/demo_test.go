package scene_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/internal/demo/demotest"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/internal/schema/evolving/second"
	"github.com/gamewire/gamewire/netsim"
)

// A tape is a file in memory.
type tape struct {
	bytes.Buffer
	before func() error // each write; may be nil
}

func (t *tape) Write(p []byte) (int, error) {
	if t.before != nil {
		if err := t.before(); err != nil {
			return 0, err
		}
	}
	return t.Buffer.Write(p)
}

func (t *tape) Close() error                          { return nil }
func (t *tape) create(string) (io.WriteCloser, error) { return t, nil }

// record runs a scene without players for some ticks, and returns its demo.
func record(t testing.TB, schema *message.Schema, cfg scene.Config, ticks uint64, setup func(*scene.Scene)) []byte {
	return recordTo(t, new(tape), schema, cfg, ticks, setup)
}

func recordTo(t testing.TB, file *tape, schema *message.Schema, cfg scene.Config, ticks uint64, setup func(*scene.Scene)) []byte {
	cfg.Demo.Create = file.create
	runAlone(t, schema, cfg, ticks, setup)
	return file.Bytes()
}

func runAlone(t testing.TB, schema *message.Schema, cfg scene.Config, ticks uint64, setup func(*scene.Scene)) {
	network := netsim.New(1)
	socket, err := network.Listen(address)
	require.NoError(t, err)
	srv, err := scene.NewServer(socket, schema, scene.ServerConfig{})
	require.NoError(t, err)
	defer srv.Endpoint.Close()
	r, err := srv.Open(cfg, func(s *scene.Scene) {
		setup(s)
		s.OnTick(func(tick scene.Tick) {
			if tick.Number == ticks {
				s.Room().Close()
			}
		})
	})
	require.NoError(t, err)
	network.Every(period, srv.Step)
	network.Advance(time.Duration(ticks+3) * period)
	<-r.Done()
	require.NoError(t, r.Err())
}

// In a parade, all follows from the tick. A truck drives a metre in each. Every tenth launches
// a rocket, which flies as far and ends with a Boom 15 ticks later. Every seventh has a Spark for all.
func parade(s *scene.Scene) {
	truck := scene.Spawn(s, yard.Truck{})
	scene.Spawn(s, yard.Player{Name: "ada", Ammo: 9, Bag: map[uint8]uint16{1: 2}, Ride: scene.RefTo[yard.Truck](s, truck)})
	s.OnTick(func(tick scene.Tick) {
		scene.Get[yard.Truck](s, truck).Pos[0] = float32(tick.Number)
		for id, rocket := range scene.All[yard.Rocket](s) {
			if rocket.Pos[1]++; rocket.Pos[1] == 15 {
				s.Emit(id, &yard.Boom{Serial: uint32(tick.Number)})
				s.Remove(id)
			}
		}
		if tick.Number%10 == 0 {
			scene.Spawn(s, yard.Rocket{Pos: [2]float32{float32(tick.Number), 0}})
		}
		if tick.Number%7 == 0 {
			s.Broadcast(&yard.Spark{Serial: uint32(tick.Number)})
		}
	})
}

const riderID = 2

// A viewer watches a parade on a clock of its own, and checks all that it is shown.
type viewer struct {
	*scene.Client
	*scene.Playback
	t              testing.TB
	now            time.Time
	booms, sparks  []uint32
	spawns, leaves int // of rockets
}

func watch(t testing.TB, file []byte) *viewer {
	v := &viewer{t: t, now: time.Unix(1, 0)}
	var err error
	v.Client, err = scene.ReadDemo(bytes.NewReader(file), int64(len(file)), yard.Schema, scene.DemoOptions{Now: func() time.Time { return v.now }})
	require.NoError(t, err)
	v.Playback = v.Client.Playback()
	late := func(ev scene.Event) float64 { return v.Moment() - float64(ev.Tick) }
	scene.On(v.Client, func(ev scene.Event, boom *yard.Boom) {
		assert.EqualValues(t, boom.Serial, ev.Tick)
		assert.NotZero(t, ev.ID)
		assert.True(t, late(ev) >= 0 && late(ev) < 6, "a Boom is %v ticks late", late(ev))
		v.booms = append(v.booms, boom.Serial)
	})
	scene.On(v.Client, func(ev scene.Event, spark *yard.Spark) {
		assert.GreaterOrEqual(t, late(ev), 0.0)
		v.sparks = append(v.sparks, spark.Serial)
	})
	scene.OnSpawn(v.Client, func(scene.ID, *yard.Rocket) { v.spawns++ })
	scene.OnLeave(v.Client, func(scene.ID, *yard.Rocket) { v.leaves++ })
	return v
}

func (v *viewer) frame(after time.Duration) error {
	v.now = v.now.Add(after)
	err := v.Update()
	if err != nil && !errors.Is(err, scene.ErrDemoEnded) {
		return err
	}
	at, ok := scene.Position(v.Client, riderID)
	require.True(v.t, ok)
	require.InDelta(v.t, v.Moment(), at[0], 0.01)
	for _, rocket := range scene.Shown[yard.Rocket](v.Client) {
		require.InDelta(v.t, min(v.Moment()-float64(rocket.Pos[0]), 15), rocket.Pos[1], 0.01)
	}
	require.Equal(v.t, v.spawns-v.leaves, countOf[yard.Rocket](v.Client))
	return err
}

func (v *viewer) toEnd(each time.Duration) (err error) {
	for err == nil {
		err = v.frame(each)
	}
	return err
}

func every(step, from, to uint32) (ticks []uint32) {
	for ; from <= to; from += step {
		ticks = append(ticks, from)
	}
	return ticks
}

func TestADemoPlaysAllOfItsMatchAtAnySpeed(t *testing.T) {
	for name, cfg := range map[string]scene.Config{"default": {}, "chain": {Chain: true}, "plain": {Plain: true}, "interval": {Interval: 3}, "near": near} {
		file := record(t, yard.Schema, cfg, 402, parade)
		for _, speed := range []float64{0.5, 1, 7, 1e30} {
			v := watch(t, file)
			trucks := 0
			scene.OnSpawn(v.Client, func(scene.ID, *yard.Truck) { trucks++ })
			scene.Extrapolate[yard.Rocket](v.Client)
			v.SetSpeed(speed)
			require.Equal(t, scene.ErrDemoEnded, v.toEnd(frame), name)
			assert.Equal(t, 402.0, v.Moment(), name)
			assert.Equal(t, every(10, 25, 402), v.booms, name)
			assert.Equal(t, every(7, 7, 402), v.sparks, name)
			assert.Equal(t, 40, v.spawns, name)
			assert.Equal(t, 1, trucks, "keys do not show")
		}
	}
}

func TestADemoFollowsItsClockAndItsControls(t *testing.T) {
	v := watch(t, record(t, yard.Schema, scene.Config{Name: "match"}, 201, parade))
	var rooms []string
	v.OnRoom(func(name string) { rooms = append(rooms, name) })
	assert.Equal(t, 10*time.Second, v.Length())
	at := func(after, want time.Duration) {
		t.Helper()
		require.NoError(t, v.frame(after))
		assert.Equal(t, want, v.Position())
		assert.InDelta(t, 1+float64(want)/float64(period), v.Moment(), 1e-9)
	}
	at(time.Hour, 0) // loading took a while
	at(120*ms, 120*ms)
	v.SetSpeed(4)
	at(100*ms, 520*ms)
	v.Pause(true)
	at(time.Second, 520*ms)
	v.Step(period)
	at(time.Second, 570*ms)
	v.now = v.now.Add(time.Hour)
	v.Pause(false)
	at(10*ms, 610*ms)
	v.Seek(time.Hour)
	assert.Equal(t, scene.ErrDemoEnded, v.frame(0))
	v.Seek(-time.Hour)
	at(time.Second, 0)
	v.SetInterpolation(false)
	require.NoError(t, v.frame(20*ms))
	assert.Equal(t, 2.0, v.Moment())

	assert.Equal(t, []string{"match"}, rooms)
	assert.Equal(t, scene.Playing, v.State())
	assert.ErrorIs(t, v.Send(&yard.Say{}), scene.ErrNoServer)
	assert.ErrorIs(t, scene.Call(v.Client, &yard.Buy{}, func(*yard.Bought, error) {}), scene.ErrNoServer)
	require.NoError(t, v.Close())
	assert.ErrorIs(t, v.Update(), os.ErrClosed)
}

func TestASeekShowsItsMomentAndHandlesOnlyWhatFollows(t *testing.T) {
	v := watch(t, record(t, yard.Schema, scene.Config{}, 450, parade))
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		halves := 2 + uint32(random.IntN(2*400))
		v.Seek(time.Duration(halves-2) * period / 2)
		v.sparks = nil
		require.NoError(t, v.frame(frame))
		require.Equal(t, float64(halves)/2, v.Moment())
		flying := 0
		for launch := uint32(10); launch <= halves/2; launch += 10 {
			if halves/2-launch < 15 {
				flying++
			}
		}
		require.Equal(t, flying, countOf[yard.Rocket](v.Client), v.Moment())
		require.NoError(t, v.frame(20*period))
		require.Equal(t, every(7, (halves+13)/14*7, halves/2+20), v.sparks, v.Moment())
	}
}

func TestAHandlerMaySeekAndClose(t *testing.T) {
	v := watch(t, record(t, yard.Schema, scene.Config{}, 100, parade))
	scene.On(v.Client, func(_ scene.Event, boom *yard.Boom) {
		if len(v.booms) == 4 {
			require.NoError(t, v.Close())
		} else if boom.Serial == 35 {
			v.Seek(0)
		}
	})
	assert.ErrorIs(t, v.toEnd(time.Minute), os.ErrClosed)
	assert.Equal(t, []uint32{25, 35, 25, 35}, v.booms)
}

func TestADemoCutAtAnyBytePlaysUpToTheCut(t *testing.T) {
	file := record(t, yard.Schema, scene.Config{}, 110, parade)
	reached := 0.0
	for size := range len(file) {
		_, err := scene.ReadDemo(bytes.NewReader(file), int64(size), yard.Schema, scene.DemoOptions{})
		if err != nil {
			require.ErrorIs(t, err, scene.ErrDemoCut, size)
			require.Zero(t, reached)
			continue
		}
		v := watch(t, file[:size])
		require.ErrorIs(t, v.Info().Err, scene.ErrDemoCut)
		v.Seek(v.Length() - 2*period)
		err = v.toEnd(time.Second)
		require.ErrorIs(t, err, scene.ErrDemoEnded)
		require.ErrorIs(t, err, scene.ErrDemoCut)
		require.Contains(t, []float64{reached, reached + 1}, v.Moment(), "each whole frame is played")
		reached = v.Moment()
	}
	assert.Equal(t, 110.0, reached)
}

func TestAnyDamagedByteIsReportedAndNeverShown(t *testing.T) {
	file := record(t, yard.Schema, scene.Config{}, 40, parade)
	for at := range file {
		damaged := bytes.Clone(file)
		damaged[at] ^= 1 << (at % 8)
		_, err := scene.ReadDemo(bytes.NewReader(damaged), int64(len(file)), yard.Schema, scene.DemoOptions{})
		if err == nil {
			err = watch(t, damaged).toEnd(time.Second)
		}
		const start, end = 9, 6 // the magic and the version; the last block, whose length may pass for a cut
		known := errors.Is(err, scene.ErrDemoDamaged) || at < start && errors.Is(err, scene.ErrDemoFormat) || at >= len(file)-end && errors.Is(err, scene.ErrDemoCut)
		require.True(t, known, "byte %d: %v", at, err)
	}
	assert.ErrorIs(t, watch(t, append(bytes.Clone(file), file...)).toEnd(time.Second), scene.ErrDemoDamaged)
}

func TestADemoOfAnOlderVersionPlaysAndOtherSchemasAreNamed(t *testing.T) {
	older := record(t, first.Schema, scene.Config{}, 5, func(s *scene.Scene) {
		s.Emit(scene.Spawn(s, first.Player{Health: 70, Weapon: first.Fist, Bag: [2]first.Item{{Weapon: first.Sword}, {Weapon: first.Fist}}}), &first.Loot{Gold: 12})
	})
	open := func(file []byte, schema *message.Schema) (*scene.Client, error) {
		return scene.ReadDemo(bytes.NewReader(file), int64(len(file)), schema, scene.DemoOptions{})
	}
	c, err := open(older, second.Schema)
	require.NoError(t, err)
	var loot second.Loot
	scene.On(c, func(_ scene.Event, m *second.Loot) { loot = *m })
	scene.On(c, func(scene.Event, *second.Emote) {})
	require.NoError(t, c.Update())
	p := scene.Get[second.Player](c, 1)
	assert.Equal(t, []any{uint8(70), uint8(50), second.Item{Weapon: second.Sword, Wear: 100}}, []any{p.Health, p.Mana, p.Bag[0]})
	assert.Equal(t, []any{uint16(12), uint8(3), "nobody"}, []any{loot.Gold, loot.Gems, loot.From})

	_, err = open(older, yard.Schema)
	assert.ErrorIs(t, err, scene.ErrDemoSchema)
	assert.ErrorContains(t, err, `they differ in "Player.Health"`)
	_, err = open(record(t, second.Schema, scene.Config{}, 5, func(*scene.Scene) {}), first.Schema)
	assert.ErrorIs(t, err, scene.ErrDemoSchema)
	assert.ErrorContains(t, err, "at version 2, and this build has")
}

func TestADemoHasMoreEntitiesThanASeatMaySeeAndBoundsThem(t *testing.T) {
	file := record(t, second.Schema, scene.Config{MaxEntities: 10, Demo: scene.DemoConfig{Private: true}}, 3, func(s *scene.Scene) {
		loot := make([]second.Pet, 400)
		for i := range loot {
			loot[i].Level = uint8(1 + i%9)
		}
		for range 300 {
			scene.Spawn(s, second.Chest{Item: second.Item{Weapon: second.Axe}, Loot: loot})
		}
	})
	for memory, want := range map[int]error{0: nil, 1 << 20: scene.ErrDemoTooLarge, 4 << 20: scene.ErrDemoTooLarge} {
		c, err := scene.ReadDemo(bytes.NewReader(file), int64(len(file)), second.Schema, scene.DemoOptions{MaxMemory: memory})
		require.NoError(t, err)
		if assert.ErrorIs(t, c.Update(), want); want == nil {
			assert.Equal(t, 300, countOf[second.Chest](c))
			assert.Len(t, scene.Get[second.Chest](c, 300).Loot, 400)
		}
	}
}

func FuzzDemo(f *testing.F) {
	f.Add(record(f, yard.Schema, scene.Config{Demo: scene.DemoConfig{Private: true}}, 120, parade), uint16(110))
	f.Add(record(f, yard.Schema, scene.Config{Interval: 4}, 30, parade), uint16(3))
	f.Fuzz(func(t *testing.T, file []byte, tick uint16) {
		file = demotest.Reseal(file)
		opts := scene.DemoOptions{MaxMemory: 16 << 20, Logger: slog.New(slog.DiscardHandler), Now: func() time.Time { return time.Unix(1, 0) }}
		c, err := scene.ReadDemo(bytes.NewReader(file), int64(len(file)), yard.Schema, opts)
		if err != nil {
			return
		}
		shown := 0
		scene.OnSpawn(c, func(scene.ID, *yard.Rocket) { shown++ })
		scene.OnLeave(c, func(scene.ID, *yard.Rocket) { shown-- })
		scene.On(c, func(ev scene.Event, _ *yard.Boom) { scene.Position(c, ev.ID) })
		p := c.Playback()
		for _, from := range []time.Duration{time.Duration(tick) * period / 2, 0} {
			p.Seek(from)
			_ = c.Update()
			p.Step(p.Length())
			require.Error(t, c.Update(), "it ends")
			require.Equal(t, shown, countOf[yard.Rocket](c))
		}
	})
}
