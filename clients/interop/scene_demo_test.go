package interop

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/internal/demo"
	"github.com/gamewire/gamewire/internal/demo/demotest"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/netsim"
)

// recordPlot returns the demo of each of a plot's rooms.
func (r *rig) recordPlot(random *rand.Rand, frames int) (demos [][]byte) {
	th := r.theatre(scene.ServerConfig{})
	dir := r.TempDir()
	plot := newPlot(th, random, scene.DemoConfig{Dir: dir, Private: true, Direct: true})
	m := newModel(must(scene.Connect(must(th.Listen("10.0.2.3:5000")), sceneAddress, depot.Schema, scene.DialOptions{ServerKey: th.server.Endpoint.PublicKey()})))
	r.Cleanup(func() { _ = m.Endpoint().Close() })
	for frame := range frames {
		m.held = depot.Controls{Move: [2]float32{random.Float32() - 0.5, 0}, Launch: frame%10 == 0}
		require.NoError(r, m.Update())
		plot.twist()
		th.Advance(sceneFrame)
	}
	for _, st := range plot.stages {
		st.room.Close()
	}
	th.Advance(time.Second)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		demos = append(demos, must(os.ReadFile(path)))
	}
	require.Len(r, demos, len(plot.stages))
	return demos
}

// withGap returns a demo as if the disk had been too slow for the frames before its third key.
func withGap(file []byte) []byte {
	scanner := must(demo.NewScanner(bytes.NewReader(file)))
	out := scanner.Header.Append(nil)
	var encoder demo.Encoder
	var keys, since, lost uint64
	for f, err := scanner.Next(); err == nil; f, err = scanner.Next() {
		if since++; f.Key {
			keys++
			since = 0
			f.Lost, lost = lost, 0
		}
		if keys == 2 && since > 20 {
			lost++
		} else {
			out = must(encoder.Append(out, f))
		}
	}
	return demo.AppendEnd(out)
}

func faultOf(err error) string {
	for name, fault := range map[string]error{
		"Format": scene.ErrDemoFormat, "Schema": scene.ErrDemoSchema, "Cut": scene.ErrDemoCut, "Damaged": scene.ErrDemoDamaged, "TooLarge": scene.ErrDemoTooLarge,
	} {
		if errors.Is(err, fault) {
			return name
		}
	}
	return map[bool]string{true: "Ended"}[err != nil]
}

// openDemo has both clients open a file, which they must judge alike. The Go client is nil if they refuse it.
func (a *actor) openDemo(file []byte, memory int64) (*model, string) {
	path := filepath.Join(a.th.TempDir(), "match.gwdemo")
	require.NoError(a.th, os.WriteFile(path, file, 0o600))
	var answer struct{ Fault string }
	a.ask(&answer, "demo", path, memory)
	opts := scene.DemoOptions{Now: a.th.Now, MaxMemory: int(min(memory, math.MaxInt)), Logger: slog.New(slog.DiscardHandler)}
	c, err := scene.ReadDemo(bytes.NewReader(file), int64(len(file)), depot.Schema, opts)
	require.Equal(a.th, faultOf(err), answer.Fault, "%v", err)
	if err != nil {
		return nil, answer.Fault
	}
	return newModel(c), ""
}

func (m *model) playFrame() picture {
	err := m.Update()
	p := m.picture()
	p.Position = m.Playback().Position()
	p.Fault = faultOf(err)
	return p
}

// demoParity has both clients play demos under the same random controls, and compares each frame.
func demoParity(r *rig) {
	random := rand.New(rand.NewPCG(1, 2))
	demos := r.recordPlot(random, 2500)
	th := &theatre{rig: r, Network: netsim.New(1)}
	a := th.actor()
	for i, file := range append(demos, withGap(demos[0]), withGap(demos[1])) {
		m, fault := a.openDemo(file, 0)
		require.Empty(r, fault)
		controls := m.Playback()
		require.Equal(r, i >= len(demos), controls.Info().Lost > 0)
		ends := 0
		for frame := range 1000 {
			span := time.Duration(random.Int64N(controls.Length().Milliseconds()+2000)-1000) * ms
			switch on := random.IntN(4) > 0; random.IntN(100) {
			case 0, 1:
				span = span.Truncate([]time.Duration{ms, 2 * scenePeriod}[frame%2])
				controls.Seek(span)
				a.tell("seek", span)
			case 2, 3:
				controls.Step(span / 4)
				a.tell("step", span/4)
			case 4:
				controls.Pause(!on)
				a.tell("pause", !on)
			case 5, 6:
				speed := float32(random.IntN(16)) / 2
				controls.SetSpeed(float64(speed))
				a.tell("speed", speed)
			case 7:
				m.SetInterpolation(on)
				a.tell("interpolation", on)
			}
			a.update()
			requireSamePicture(r, m.playFrame(), a.picture, fmt.Sprintf("demo %d, frame %d", i, frame))
			if a.Fault != "" {
				ends++
			}
			th.Advance(sceneFrame)
		}
		assert.Less(r, ends, 900, "most frames are worth comparing")
	}
	assert.Greater(r, min(len(a.notes("boom")), len(a.notes("spark")), len(a.notes("say"))), 10)
}

// faultyDemos has both clients play files that are cut short, damaged or too large, as far as they can.
func faultyDemos(r *rig) {
	random := rand.New(rand.NewPCG(3, 4))
	whole := r.recordPlot(random, 400)[0]
	header := int(must(demo.NewScanner(bytes.NewReader(whole))).Offset())
	a := (&theatre{rig: r, Network: netsim.New(1)}).actor()
	seen := map[string]int{}
	try := func(file []byte, memory int64) {
		m, fault := a.openDemo(file, memory)
		if m != nil {
			m.playFrame()
			a.update()
			m.Playback().Step(time.Hour)
			a.tell("step", time.Hour)
			want := m.playFrame()
			a.update()
			require.Equal(r, []any{want.Fault, want.Moment, len(want.Entities)}, []any{a.Fault, a.Moment, len(a.Entities)})
			fault = a.Fault
		}
		seen[fault]++
	}

	try(whole, 0)
	try(whole, 1)
	try(append(slices.Clone(whole), 0), 0)
	try([]byte("a letter"), 0)
	for size := range 12 {
		try(whole[:1+size], 0)
		try(whole[:len(whole)-size], 0)
	}
	for range 100 {
		try(whole[:1+random.IntN(len(whole))], 0)
		damaged := slices.Clone(whole)
		damaged[header+random.IntN(len(whole)-header)] ^= 1 << random.IntN(8)
		try(damaged, 0)
		try(demotest.Reseal(damaged), 1<<40) // at which both admit as many entities as the format does
	}
	for _, fault := range []string{"Ended", "Format", "Cut", "Damaged", "TooLarge"} {
		assert.Positive(r, seen[fault], fault)
	}
}

// oldDemo records for OldDemo.cs.
func oldDemo(r *rig) {
	network := netsim.New(1)
	srv := must(scene.NewServer(must(network.Listen(sceneAddress)), first.Schema, scene.ServerConfig{}))
	defer srv.Endpoint.Close()
	path := filepath.Join(r.TempDir(), "old.gwdemo")
	create := func(string) (io.WriteCloser, error) { return os.Create(path) }
	must(srv.Open(scene.Config{Name: "old", Demo: scene.DemoConfig{Create: create}}, func(s *scene.Scene) {
		id := scene.Spawn(s, first.Player{Health: 42, Weapon: first.Sword, Bag: [2]first.Item{{Weapon: first.Fist}, {Weapon: first.Fist}}})
		sent := 0
		s.OnTick(func(scene.Tick) {
			s.Emit(id, &first.Loot{Gold: 700})
			if sent++; sent == 20 {
				s.Room().Close()
			}
		})
	}))
	network.Every(5*ms, srv.Step)
	network.Advance(2 * time.Second)
	r.start("old-demo", "file="+path).wait()
}
