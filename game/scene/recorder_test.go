package scene_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
)

func (r *rig) close(st *stage) {
	st.room.Close()
	r.Advance(2 * period)
	<-st.room.Done()
}

func TestADemoHoldsWhatIsPrivateOnlyIfAsked(t *testing.T) {
	for _, asked := range []scene.DemoConfig{{}, {Private: true}, {Direct: true}} {
		var result scene.DemoResult
		cfg := near
		cfg.Demo = asked
		cfg.Demo.Dir = filepath.Join(t.TempDir(), "new", "folder")
		cfg.Demo.OnDone = func(r scene.DemoResult) { result = r }
		r, st := play(t, cfg, func(st *stage) {
			scene.Spawn(st, yard.Truck{Pos: [2]float32{400, 400}})
			st.OnLeave(func(*scene.Seat) { st.Broadcast(&yard.Say{Text: "bye"}) })
		})
		p := r.join(lossy)
		scene.On(p.Client, func(scene.Event, *yard.Say) {})
		id := p.Controlled()
		require.NoError(t, st.seats[0].Send(&yard.Say{Text: "a secret"}))
		r.Advance(time.Second)
		p.stop()
		r.close(st)
		assert.Contains(t, r.takeLog(), "a player was not placed")
		require.NoError(t, result.Err)

		file, err := os.ReadFile(result.Path)
		require.NoError(t, err)
		assert.EqualValues(t, len(file), result.Bytes)
		c, err := scene.OpenDemo(result.Path, yard.Schema, scene.DemoOptions{})
		require.NoError(t, err)
		heard := map[string]scene.ID{}
		scene.On(c, func(ev scene.Event, m *yard.Say) {
			to, direct := c.Playback().Addressee()
			assert.Equal(t, direct, to != 0)
			assert.Zero(t, ev.ID)
			heard[m.Text] = to
		})
		c.Playback().Step(time.Hour)
		require.Equal(t, scene.ErrDemoEnded, c.Update())

		want, said := yard.Player{Health: 100}, map[string]scene.ID{"bye": 0}
		if asked.Private {
			want.Ammo = 200
			want.Bag = map[uint8]uint16{1: 1}
		}
		if asked.Direct {
			said["a secret"] = id
		}
		assert.True(t, want.Equal(scene.Get[yard.Player](c, id)), "%+v", scene.Get[yard.Player](c, id))
		assert.Equal(t, said, heard)
		assert.Equal(t, 1, countOf[yard.Truck](c), "which no player saw")
		require.NoError(t, c.Close())
	}
}

func TestPrivateFieldsLeaveNoTraceInADemo(t *testing.T) {
	with := func(ammo uint8) []byte {
		return record(t, yard.Schema, scene.Config{}, 150, func(s *scene.Scene) {
			parade(s)
			s.OnTick(func(scene.Tick) {
				rider := scene.Get[yard.Player](s, riderID)
				rider.Ammo += ammo
				rider.Bag[ammo] += uint16(ammo)
			})
		})
	}
	assert.Equal(t, with(0), with(3))
}

func TestDemosNeverShareAFile(t *testing.T) {
	dir := t.TempDir()
	for range 3 { // servers, whose rooms have the same ids and times
		r := newRig(t, scene.ServerConfig{})
		cfg := scene.Config{Name: "../a/" + strings.Repeat("é", 120), Demo: scene.DemoConfig{Dir: dir}}
		stages := []*stage{r.open(cfg, nil), r.open(cfg, nil)}
		r.Advance(time.Second)
		for _, st := range stages {
			r.close(st)
		}
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 6)
	for _, file := range files {
		assert.Regexp(t, `^___a_é+-\d{8}-\d{6}-[12](\.[23])?\.gwdemo$`, file.Name())
		c, err := scene.OpenDemo(filepath.Join(dir, file.Name()), yard.Schema, scene.DemoOptions{})
		require.NoError(t, err)
		assert.NoError(t, c.Playback().Info().Err)
		require.NoError(t, c.Close())
	}

	_, err = scene.Room(yard.Schema, scene.Config{Demo: scene.DemoConfig{Dir: filepath.Join(dir, files[0].Name())}}, parade)
	assert.ErrorContains(t, err, "Demo.Dir")
}

func TestAStalledDiskCostsFramesAndNoTicks(t *testing.T) {
	var log bytes.Buffer
	var result scene.DemoResult
	stalled, drained := make(chan struct{}), make(chan struct{}, 1000)
	cfg := scene.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}
	cfg.Demo = scene.DemoConfig{MaxQueue: 2000, OnDone: func(r scene.DemoResult) { result = r }}
	disk := &tape{before: func() error {
		<-stalled
		drained <- struct{}{}
		return nil
	}}
	file := recordTo(t, disk, yard.Schema, cfg, 330, func(s *scene.Scene) {
		parade(s)
		s.OnTick(func(tick scene.Tick) {
			if tick.Number == 300 {
				close(stalled)
				<-drained // the header
				<-drained // what had waited
			}
		})
	})
	assert.ErrorIs(t, result.Err, scene.ErrDemoGaps)
	assert.Contains(t, log.String(), "a demo is losing frames")
	assert.Contains(t, log.String(), "a demo is not whole")

	v := watch(t, file)
	lastBefore := 299 - uint32(v.Info().Lost)
	require.Less(t, lastBefore, uint32(200))
	assert.Equal(t, scene.ErrDemoEnded, v.toEnd(frame))
	assert.Equal(t, slices.Concat(every(7, 7, lastBefore), every(7, 301, 330)), v.sparks)
	v.Seek(250 * period)
	require.NoError(t, v.frame(frame))
	assert.Equal(t, 300.0, v.Moment())
}

func TestAFullDiskIsReportedAtOnceAndTheGameGoesOn(t *testing.T) {
	var log bytes.Buffer
	full, done := errors.New("no space left on device"), make(chan scene.DemoResult, 1)
	cfg := scene.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}
	cfg.Demo.OnDone = func(r scene.DemoResult) { done <- r }
	var ticks uint64
	recordTo(t, &tape{before: func() error { return full }}, yard.Schema, cfg, 50, func(s *scene.Scene) {
		parade(s)
		s.OnTick(func(tick scene.Tick) {
			if ticks++; tick.Number == 10 {
				assert.ErrorIs(t, (<-done).Err, full)
			}
		})
	})
	assert.EqualValues(t, 50, ticks)
	assert.Equal(t, 1, strings.Count(log.String(), full.Error()))
}

func TestAGameThatPanicsLeavesItsDemoUpToThen(t *testing.T) {
	var result scene.DemoResult
	cfg := scene.Config{Period: ms, Logger: slog.New(slog.DiscardHandler)}
	cfg.Demo = scene.DemoConfig{Dir: t.TempDir(), OnDone: func(r scene.DemoResult) { result = r }}
	err := scene.Serve(context.Background(), "127.0.0.1:0", yard.Schema, cfg, func(s *scene.Scene) {
		parade(s)
		s.OnTick(func(tick scene.Tick) {
			if tick.Number == 30 {
				panic("a bug")
			}
		})
	})
	require.ErrorContains(t, err, "a bug")
	assert.ErrorIs(t, result.Err, scene.ErrDemoCut)
	file, err := os.ReadFile(result.Path)
	require.NoError(t, err)
	v := watch(t, file)
	assert.ErrorIs(t, v.toEnd(ms), scene.ErrDemoCut)
	assert.Equal(t, 29.0, v.Moment())
}
