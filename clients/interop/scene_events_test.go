package interop

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
)

var nearSighted = scene.Config{Interest: interest.Distance(100, 5)}

func messagesNeverComeEarly(r *rig) {
	for _, link := range []netsim.Link{cleanLink, awfulLink} {
		th, st := r.stage(nearSighted)
		p, far := th.join(link), th.join(link)
		st.player(1).Pos[1] = 400
		var want, emitted, sent []uint32
		p.drawn = func() {
			for _, n := range p.Notes {
				if n.What != "boom" {
					continue
				}
				require.Equal(r, "target shown", n.Text)
				require.GreaterOrEqual(r, p.Moment, float64(n.Tick))
				if n.ID == 0 {
					sent = append(sent, n.Serial)
				} else {
					emitted = append(emitted, n.Serial)
				}
			}
		}
		for serial := range uint32(200) {
			id := scene.Spawn(st, depot.Rocket{Pos: [2]float32{-90, 0}})
			boom := &depot.Boom{Serial: serial, Target: scene.RefTo[depot.Rocket](st, id)}
			st.Emit(id, boom)
			require.NoError(r, st.seats[0].Send(boom))
			want = append(want, serial)
			th.Advance(scenePeriod)
		}
		th.Advance(2 * time.Second)
		assert.Equal(r, want, emitted)
		assert.Equal(r, want, sent)
		assert.Empty(r, far.notes("boom"), "it cannot see the entities")
	}
}

func rocketsAreDrawnToTheirEnd(r *rig) {
	for _, interval := range []int{1, 3} {
		th, st := r.stage(scene.Config{Interval: interval, Interest: nearSighted.Interest})
		st.endRockets(40)
		p := th.join(lossyLink)
		booms := 0
		p.drawn = func() {
			for _, n := range p.Notes {
				if n.What == "boom" && !n.Gone && p.find(n.ID).Pos[0] == 40 {
					booms++
				}
			}
		}
		for range 100 {
			scene.Spawn(st, depot.Rocket{})
			th.Advance(7 * scenePeriod)
		}
		th.Advance(3 * time.Second)
		require.Len(r, p.notes("leave"), 100)
		for _, left := range p.notes("leave") {
			require.Equal(r, [2]float32{40, 0}, left.Pos)
		}
		assert.GreaterOrEqual(r, booms, 85, "all but those whose own packet, or the snapshot beside it, was lost")
	}
}

func eventsOfTheGone(r *rig) {
	th, st := r.stage(scene.Config{Interval: 4})
	p := th.join(cleanLink)
	p.heard = nil
	var want []note
	for range 9 {
		id := scene.Spawn(st, depot.Rocket{})
		st.Emit(id, &depot.Boom{})
		st.Remove(id)
		want = append(want, note{What: "boom", Room: p.Room, ID: id, Gone: true, Tick: st.Tick()})
		th.Advance(scenePeriod)
	}
	th.Advance(time.Second)
	assert.Equal(r, want, p.heard)
}

func parentsAndChildren(r *rig) {
	th, st := r.stage(nearSighted)
	p := th.join(lossyLink)
	truck := scene.Spawn(st, depot.Truck{Pose: depot.Pose{Pos: [2]float32{150, 0}}})
	rider := scene.Spawn(st, depot.Player{Pos: [2]float32{-60, 0}, Ride: scene.RefTo[depot.Truck](st, truck)})
	hidden := scene.Spawn(st, depot.Truck{Pose: depot.Pose{Pos: [2]float32{0, 150}}})
	th.Advance(time.Second)
	assert.Equal(r, [2]float32{90, 0}, p.find(rider).Pos)
	assert.NotNil(r, p.find(truck))
	assert.Nil(r, p.find(hidden))

	for _, x := range []float32{300, 150, 300} {
		scene.Get[depot.Truck](st, truck).Pose.Pos[0] = x
		th.Advance(time.Second)
		assert.Equal(r, x == 150, p.find(truck) != nil)
		assert.Equal(r, x == 150, p.find(rider) != nil)
	}
}

func roomMoves(r *rig) {
	th := r.theatre(scene.ServerConfig{})
	// Each room, and whoever is in it, marks all that it sends with the room's sign.
	signs := map[string]float32{"east": 1, "west": -1}
	said := 0
	var stages []*stage
	for _, name := range []string{"east", "west"} {
		st := th.open(scene.Config{Name: name})
		stages = append(stages, st)
		scene.Spawn(st, depot.Truck{Pose: depot.Pose{Pos: [2]float32{signs[name], 0}}})
		scene.OnInput(st.Scene, func(_ *scene.Seat, _ *depot.Player, in depot.Controls) { assert.Equal(r, signs[name], in.Move[0]) })
		scene.Handle(st.Scene, func(_ *scene.Seat, m *depot.Say) {
			assert.Equal(r, name, m.Text)
			said++
		})
		st.OnTick(func(scene.Tick) {
			st.Broadcast(&depot.Say{Text: name})
			st.Broadcast(&depot.Spark{Serial: uint32(1 + signs[name])})
		})
	}
	p := th.dialScene(awfulLink, scene.DialOptions{})
	p.tell("signs")
	p.drawn = func() {
		for _, truck := range p.all("Truck") {
			require.Equal(r, signs[p.Room], truck.Pos[0])
		}
	}
	require.True(r, th.AdvanceUntil(time.Minute, func() bool { return p.Controlled != 0 }))
	conn := stages[0].seats[0].Conn()
	const moves = 100 // more than there are epochs
	for move := range moves {
		require.NoError(r, stages[(move+1)%2].room.Add(conn))
		th.Advance(time.Duration(2+move%5*6) * scenePeriod)
	}
	th.Advance(3 * time.Second)

	for _, n := range p.notes("say") {
		require.Equal(r, n.Room, n.Text)
	}
	for _, n := range p.notes("spark") {
		require.EqualValues(r, 1+signs[n.Room], n.Serial)
	}
	assert.Len(r, p.notes("room"), 1+moves)
	assert.Greater(r, min(said, len(p.notes("say")), len(p.notes("spark"))), 100)
	assert.Len(r, p.all("Player"), 1)
}

func throwingHandlers(r *rig) {
	th, st := r.stage(scene.Config{})
	st.endRockets(20)
	p := th.join(cleanLink)
	th.Advance(time.Second)
	p.heard = nil
	p.hold(depot.Controls{Move: [2]float32{0, 1}})
	p.tell("throw", true)
	threw := 0
	p.drawn = func() {
		if p.Threw {
			threw++
		}
		require.True(r, p.Threw || len(p.Notes) == 0, "no exception is swallowed")
	}
	for range 10 {
		p.tell("launch")
		scene.Spawn(st, depot.Rocket{})
		th.Advance(4 * scenePeriod)
	}
	th.Advance(2 * time.Second)
	for _, what := range []string{"spawn", "boom", "leave"} {
		assert.Len(r, p.notes(what), 20, what)
	}
	assert.Greater(r, threw, 70, "in each frame that has an input")
	assert.Zero(r, p.Stats.Corrections)
}

func steadyFrames(r *rig) {
	th, st := r.stage(nearSighted)
	var g gallery
	g.setup(st)
	st.endRockets(30)
	st.driveTruck()
	st.OnTick(func(tick scene.Tick) {
		for id, p := range scene.All[depot.Player](st) {
			p.Facing = float32(tick.Number / 10 % 6) // which the client cannot predict
			st.Emit(id, &depot.Spark{})
			p.Ammo = 200
		}
	})
	p := th.join(lossyLink)
	p.tell("extrapolate")
	frames, allocated := 0, 0
	p.drawn = func() {
		p.hold(depot.Controls{Move: [2]float32{float32(frames/60%2*2 - 1)}, Aim: [2]float32{0, 1}, Fire: true})
		if frames++; frames%20 == 0 {
			p.tell("launch")
		}
		allocated += p.Allocated
	}
	// Pools grow to the deepest backlog so far, so warm-up ends with the first spell that sets no record.
	th.Advance(time.Second)
	require.Positive(r, allocated, "the counter works")
	for spell := 1; allocated > 0; spell++ {
		require.LessOrEqual(r, spell, 20, "the last spell allocated %d bytes", allocated)
		allocated = 0
		th.Advance(10 * time.Second)
	}
	assert.Positive(r, min(p.Stats.Corrections, uint64(len(p.notes("boom"))), uint64(g.shots)))
}
