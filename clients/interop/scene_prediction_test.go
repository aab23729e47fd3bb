package interop

import (
	"math"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
)

func roundedInputs(r *rig) {
	for _, link := range []netsim.Link{cleanLink, awfulLink} {
		th, st := r.stage(scene.Config{})
		p := th.join(link)
		p.drawn = func() { p.hold(depot.Controls{Move: [2]float32{0.37, float32(math.Sin(float64(p.Stats.Inputs)))}}) }
		th.Advance(time.Minute)
		applied := st.seats[0].Stats().Inputs.Applied
		assert.Greater(r, applied, uint64(1000))
		assert.Zero(r, p.Stats.Corrections)
		assert.Greater(r, p.me().Pos[0], st.player(0).Pos[0], "it is ahead of the server")
		assert.InDelta(r, float64(applied)*0.4*walk, st.player(0).Pos[0], 1)
	}
}

func respawns(r *rig) {
	th, st := r.stage(scene.Config{})
	players := []*player{th.join(awfulLink), th.join(awfulLink)}
	id := st.seats[0].Controlled()
	for _, p := range players {
		p.drawn = func() {
			if shown := p.find(id); shown != nil {
				require.Contains(r, []float32{0, 90}, shown.Pos[0])
			}
		}
	}
	for range 41 {
		st.player(0).Pos[0] = 90 - st.player(0).Pos[0]
		st.Teleport(id)
		th.Advance(7 * scenePeriod)
	}
	th.Advance(time.Second)
	for _, p := range players {
		assert.EqualValues(r, 90, p.find(id).Pos[0])
	}
}

// A gallery has a target that dodges, and counts the shots at it.
type gallery struct {
	target      scene.ID
	shots, hits int
}

func (g *gallery) setup(st *stage) {
	scene.Describe(st.Scene, func(*depot.Player) scene.Traits { return scene.Traits{Radius: 0.4} })
	g.target = scene.Spawn(st, depot.Player{Name: "target", Pos: [2]float32{0, 30}})
	st.OnTick(func(tick scene.Tick) {
		scene.Get[depot.Player](st, g.target).Pos[0] = float32(4 * math.Sin(float64(tick.Number)/4))
	})
	scene.OnInput(st.Scene, func(seat *scene.Seat, p *depot.Player, in depot.Controls) {
		if !in.Fire {
			return
		}
		g.shots++
		ray := rewind.Ray{Origin: p.WirePosition(), Direction: [3]float32{in.Aim[0], in.Aim[1]}}
		if hit, ok := seat.Rewound().Cast(ray); ok && hit.ID == g.target {
			g.hits++
		}
	})
}

func perfectAim(r *rig) {
	for _, riding := range []bool{false, true} {
		for _, link := range []netsim.Link{cleanLink, lossyLink} {
			th, st := r.stage(scene.Config{})
			var g gallery
			g.setup(st)
			p := th.join(link)
			if riding {
				st.player(0).Ride = scene.RefTo[depot.Truck](st, st.driveTruck())
				st.player(0).Pos = [2]float32{1, 0.5}
			}
			th.Advance(time.Second)
			p.drawn = func() {
				from, to := p.me().Pos, p.find(g.target).Pos
				p.hold(depot.Controls{Fire: true, Aim: [2]float32{to[0] - from[0], to[1] - from[1]}})
			}
			th.Advance(20 * time.Second)
			assert.Greater(r, g.shots, 380)
			assert.Equal(r, g.shots, g.hits, "riding: %v, %+v", riding, link)
		}
	}
}

func handOver(r *rig) {
	th, st := r.stage(scene.Config{})
	old, next := th.join(lossyLink), th.join(lossyLink)
	id := old.Controlled
	old.hold(depot.Controls{Move: [2]float32{1, 0}})
	next.hold(depot.Controls{Move: [2]float32{0, 1}})
	th.Advance(time.Second)
	require.Zero(r, next.find(id).Ammo)

	st.seats[1].Control(id)
	truth := scene.Get[depot.Player](st, id)
	handedOverAt := truth.Pos[0]
	th.Advance(2 * time.Second)
	assert.Equal(r, handedOverAt, truth.Pos[0], "the old owner's inputs do nothing")
	byOld, byNext := old.find(id), next.find(id)
	assert.Equal(r, [2]bool{false, true}, [2]bool{byOld.Controlled, byNext.Controlled})
	assert.Equal(r, [2]uint8{0, 200}, [2]uint8{byOld.Ammo, byNext.Ammo})
	assert.Less(r, byOld.Pos[1], truth.Pos[1])
	assert.Greater(r, byNext.Pos[1], truth.Pos[1])
}

func inputsThatAreNoNumber(r *rig) {
	th, st := r.stage(scene.Config{})
	reached := 0
	scene.OnInput(st.Scene, func(_ *scene.Seat, _ *depot.Player, in depot.Controls) {
		assert.Zero(r, in.Aim)
		reached++
	})
	p := th.join(cleanLink)
	for _, aim := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0} {
		p.hold(depot.Controls{Aim: [2]float32{0, float32(aim)}})
		made := p.Stats.Inputs
		require.True(r, th.AdvanceUntil(time.Second, func() bool { return p.Stats.Inputs > made }))
	}
	th.Advance(time.Second)
	assert.EqualValues(r, 3, st.seats[0].Stats().Malformed)
	assert.Positive(r, reached)
}

func predictedSpawns(r *rig) {
	th, st := r.stage(nearSighted)
	p := th.join(cleanLink)
	th.Advance(8 * time.Second) // for the inputs to find their pace
	p.heard = nil
	p.tell("launch")
	th.Advance(scenePeriod + sceneFrame)
	require.Len(r, p.all("Rocket"), 1)
	require.Nil(r, scene.Get[depot.Rocket](st, p.all("Rocket")[0].ID))
	th.Advance(scenePeriod) // in which it rests at its start
	last := p.all("Rocket")[0]
	p.drawn = func() {
		const perFrame = flies * float64(sceneFrame) / float64(scenePeriod)
		require.InDelta(r, perFrame, p.find(last.ID).Pos[0]-last.Pos[0], perFrame/4, "a clock may be catching up, but nothing jumps")
		last = *p.find(last.ID)
	}
	th.Advance(time.Second)
	p.drawn = func() {}
	require.NotNil(r, scene.Get[depot.Rocket](st, last.ID), "the server's has the same id")
	assert.Zero(r, p.Stats.Corrections)
	st.Remove(last.ID)
	th.Advance(time.Second)

	st.player(0).Ammo = 0
	p.tell("launch")
	th.Advance(400 * ms)
	assert.Equal(r, "spawn() leave() spawn() leave() ", p.story("spawn", "leave"))
	assert.EqualValues(r, 1, p.Stats.Withdrawn)
	assert.EqualValues(r, 1, p.me().Launched)
}
