package rewind_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/internal/duplex"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/reliable"
)

const targets, distance = 4, 20

// A gallery is a server whose targets dodge at 5 m/s, and a client that shoots
// at the centre of one on every frame, joined through replicate and reliable
// on netsim. Even targets are spheres, and odd ones are spinning cubes.
type gallery struct {
	*duplex.Pair
	t      *testing.T
	size   float32 // a target's radius, or half its side
	tight  float64 // the chance that a tick's budget has room for only one
	random *rand.Rand

	world   *replicate.World
	sender  *replicate.Sender
	bodies  [targets]rewind.Body
	heading [targets]float64
	history *rewind.History[rewind.Body]

	replica *replicate.Replica
	playout *timeline.Playout
	tracks  [targets]*timeline.Track[[3]float32]
	quota   int

	fired, acrossLoss              int
	judged, hits, plain, sceneOnly int
	verdicts                       map[rewind.Verdict]int
}

func newGallery(t *testing.T, links string, size float32, tight float64) *gallery {
	cfg := replicate.Config{Fields: []replicate.Field{{Name: "y", Bits: 32, Float: true}, {Name: "z", Bits: 32, Float: true}}}
	world := must(replicate.NewWorld(cfg))
	g := &gallery{
		Pair: must(duplex.New(1, links)), t: t, size: size, tight: tight, random: rand.New(rand.NewPCG(1, 2)),
		world: world, sender: world.NewSender(), replica: must(replicate.NewReplica(cfg)),
		history:  must(rewind.NewHistory(rewind.Config{}, rewind.BlendBodies)),
		playout:  must(timeline.NewPlayout(timeline.PlayoutConfig{Period: period})),
		verdicts: map[rewind.Verdict]int{},
	}
	for id := range g.tracks {
		g.tracks[id] = timeline.NewTrack(timeline.Lerp)
		g.bodies[id] = rewind.Body{Center: vec{distance, 0, 100 * float32(id)}, Radius: size * float32(1-id%2), Half: vec{size, size, size}}
	}
	g.Every(period, g.serve)
	g.Every(time.Second/144, g.frame)
	g.Advance(time.Second)
	return g
}

// shoot runs until so many more shots have been judged.
func (g *gallery) shoot(shots int) {
	g.quota += shots
	require.True(g.t, g.AdvanceUntil(time.Hour, func() bool { return g.judged == g.quota }))
}

func (g *gallery) serve() {
	for ev := range g.Server.Poll() {
		switch ev.Kind {
		case reliable.Message:
			g.judge(ev.Data)
		case reliable.Delivered:
			g.sender.Ack(ev.Tag)
		}
	}
	require.NoError(g.t, g.history.Begin(g.Now(), g.world.Tick()+1))
	for id := range uint64(targets) {
		body := g.dodge(id)
		require.NoError(g.t, g.history.Set(id, body))
		require.NoError(g.t, g.world.SetCodes(id, []uint64{uint64(math.Float32bits(body.Center[1])), uint64(math.Float32bits(body.Center[2]))}))
	}
	g.world.Commit()
	budget := replicate.Unlimited
	if g.random.Float64() < g.tight {
		budget = 1
	}
	for _, m := range must(g.sender.Encode(replicate.View{All: true}, budget)) {
		require.NoError(g.t, g.ToClient.SendTracked(duplex.Sequenced, m.Data, m.Tag))
	}
	g.Server.Flush()
}

// dodge moves a target across the line of fire, with a new heading twice a second on average.
func (g *gallery) dodge(id uint64) rewind.Body {
	if g.random.IntN(10) == 0 {
		g.heading[id] = 2 * math.Pi * g.random.Float64()
	}
	sin, cos := math.Sincos(g.heading[id])
	b := &g.bodies[id]
	b.Center[1] += float32(0.25 * cos)
	b.Center[2] += float32(0.25 * sin)
	b.Rotation = aboutZ(10 * float64(g.world.Tick()))
	return *b
}

func (g *gallery) frame() {
	for ev := range duplex.Messages(g.Client) {
		require.NoError(g.t, g.replica.Decode(ev.Data))
		g.playout.Arrived(g.replica.Tick(), ev.At)
		for s := range g.replica.All() {
			g.tracks[s.ID].Add(s.Tick, vec{distance, math.Float32frombits(uint32(s.Codes[0])), math.Float32frombits(uint32(s.Codes[1]))})
		}
	}
	moment, target := g.playout.Tick(g.Now()), g.fired%targets
	stamp := rewind.Stamp{Span: g.playout.Span()}
	var aim vec
	var shown timeline.Span
	for id, track := range g.tracks {
		position, span, _ := track.At(moment)
		stamp.Add(uint64(id), span)
		if id == target {
			aim, shown = position, span
		}
	}
	if g.fired == g.quota {
		return
	}
	g.fired++
	if shown.To-shown.From > 1 {
		g.acrossLoss++
	}
	var w bitstream.Writer
	w.WriteUvarint(uint64(target))
	writeVec(&w, aim)
	stamp.Write(&w)
	require.NoError(g.t, g.ToServer.Send(duplex.Ordered, w.Bytes()))
	g.Client.Flush()
}

func (g *gallery) judge(shot []byte) {
	var r bitstream.Reader
	var stamp rewind.Stamp
	r.Reset(shot)
	target, aim := r.ReadUvarint(), readVec(&r)
	stamp.Read(&r)
	require.NoError(g.t, r.Err())

	ray := rewind.Ray{Origin: vec{0, aim[1] + 1, aim[2]}, Direction: vec{aim[0], -1}}
	try := func(stamp *rewind.Stamp, hits *int) rewind.Verdict {
		view, verdict := g.history.Rewind(g.Now(), stamp, g.ToClient.Stats().RTT)
		if _, ok := rewind.Cast(view, ray, func(id uint64) bool { return id != target }); ok {
			*hits++
		}
		return verdict
	}
	g.judged++
	g.verdicts[try(&stamp, &g.hits)]++
	try(&rewind.Stamp{Span: stamp.Span}, &g.sceneOnly)
	if _, ok := ray.Intersect(g.bodies[target]); ok {
		g.plain++
	}
}

func writeVec(w *bitstream.Writer, v vec) {
	for _, x := range v {
		w.WriteFloat32(x)
	}
}

func readVec(r *bitstream.Reader) vec {
	return vec{r.ReadFloat32(), r.ReadFloat32(), r.ReadFloat32()}
}

// Run it with -v for the table in docs/latency.md.
func TestPerfectAimAlwaysHits(t *testing.T) {
	const shots = 10_000
	for _, rtt := range []int{50, 100, 150, 200, 250} {
		g := newGallery(t, fmt.Sprintf("rtt=%dms,jitter=10ms,loss=5%%", rtt), 0.4, 0)
		g.shoot(shots)
		t.Logf("| %d ms | %d | %d | %.1f%% |", rtt, g.acrossLoss, g.hits, 100-100*float64(g.plain)/shots)
		assert.Equal(t, shots, g.hits, "at %d ms", rtt)
		assert.Equal(t, shots, g.verdicts[rewind.Granted], "at %d ms", rtt)
		assert.Greater(t, g.acrossLoss, shots/20)
		assert.Less(t, g.plain, shots/2)
	}
}

func TestPerfectAimHitsAMillimetreWhenEntitiesMissDifferentTicks(t *testing.T) {
	const shots = 10_000
	g := newGallery(t, "rtt=150ms,jitter=10ms,loss=5%", 0.001, 0.3)
	g.shoot(shots)
	assert.Equal(t, shots, g.hits)
	assert.Less(t, g.sceneOnly, shots*95/100, "the scene's span alone does not suffice")
}

// A short round trip leaves the least reach, and heavy loss makes the widest spans.
func TestPerfectAimHitsUnderHeavyLossOnAShortLink(t *testing.T) {
	const shots = 5000
	g := newGallery(t, "rtt=20ms,loss=20%", 0.4, 0)
	g.shoot(shots)
	assert.Equal(t, shots, g.hits)
	assert.Greater(t, g.acrossLoss, shots/5)
}

func TestAnHonestShooterRecoversFromStallsUnsuspected(t *testing.T) {
	g := newGallery(t, "lte", 0.4, 0)
	for _, stall := range []func(time.Duration){g.Socket.Outage, g.Socket.Freeze} {
		stall(4 * time.Second)
		g.shoot(1000)
		before := g.hits
		g.shoot(500)
		assert.Equal(t, 500, g.hits-before)
	}
	assert.Positive(t, g.verdicts[rewind.Capped])
	assert.Zero(t, g.verdicts[rewind.Impossible])
}
