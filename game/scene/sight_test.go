package scene_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A gallery has a target that dodges, and counts the shots at it.
type gallery struct {
	target      scene.ID
	shots, hits int
}

func (g *gallery) setup(st *stage) {
	scene.Describe(st.Scene, func(*yard.Player) scene.Traits { return scene.Traits{Radius: 0.4} })
	g.target = scene.Spawn(st, yard.Player{Pos: [2]float32{0, 30}})
	st.OnTick(func(tick scene.Tick) {
		scene.Get[yard.Player](st, g.target).Pos[0] = float32(4 * math.Sin(float64(tick.Number)/4))
	})
	scene.OnInput(st.Scene, func(seat *scene.Seat, p *yard.Player, in yard.Input) {
		if !in.Fire {
			return
		}
		g.shots++
		ray := rewind.Ray{Origin: [3]float32{p.Pos[0], p.Pos[1]}, Direction: [3]float32{in.Aim[0], in.Aim[1]}}
		if hit, ok := seat.Rewound().Cast(ray); ok && hit.ID == g.target {
			g.hits++
		}
	})
}

// aim has a player fire with every input, at where it sees the target.
func (g *gallery) aim(p *player) {
	p.read = func() {
		from, _ := scene.Position(p, p.Controlled())
		to, _ := scene.Position(p, g.target)
		p.input = yard.Input{Fire: true, Aim: [2]float32{to[0] - from[0], to[1] - from[1]}}
	}
}

func TestPerfectAimAlwaysHitsOnFootAndFromAMovingTruck(t *testing.T) {
	for _, riding := range []bool{false, true} {
		for _, link := range []netsim.Link{clean, lossy} {
			var g gallery
			r, st := play(t, scene.Config{}, g.setup)
			p := r.join(link)
			if riding {
				truck := scene.Spawn(st, yard.Truck{})
				st.player(0).Ride = scene.RefTo[yard.Truck](st, truck)
				st.player(0).Pos = [2]float32{1, 0.5}
				st.OnTick(func(tick scene.Tick) {
					scene.Get[yard.Truck](st, truck).Pos[0] = float32(30 * math.Sin(float64(tick.Number)/30))
				})
			}
			r.Advance(time.Second)
			g.aim(p)
			r.Advance(20 * time.Second)
			assert.Greater(t, g.shots, 380)
			assert.Equal(t, g.shots, g.hits, "riding: %v, %+v", riding, link)
		}
	}
}

func TestNoShotHitsWhereATargetWasBeforeItsRespawn(t *testing.T) {
	var g gallery
	r, st := play(t, scene.Config{}, g.setup)
	g.aim(r.join(clean))
	r.Advance(2 * time.Second)
	scene.Get[yard.Player](st, g.target).Pos[1] = -60
	st.Teleport(g.target)
	before := g.hits
	r.Advance(3 * period)
	assert.Equal(t, before, g.hits)
	r.Advance(time.Second)
	assert.Greater(t, g.hits, before)
}

func TestASeatSeesWhatIsNearItsParentsItsOwnAndWhatHasNoPlace(t *testing.T) {
	r, st := play(t, near, nil)
	p := r.join(lossy)
	truck := scene.Spawn(st, yard.Truck{Pos: [2]float32{150, 0}})
	rider := scene.Spawn(st, yard.Player{Pos: [2]float32{-60, 0}, Ride: scene.RefTo[yard.Truck](st, truck)})
	own := scene.Spawn(st, yard.Truck{Pos: [2]float32{-400, 0}})
	hidden := scene.Spawn(st, yard.Truck{Pos: [2]float32{0, 150}})
	score := scene.Spawn(st, yard.Score{Points: 7})
	st.seats[0].Own(own)
	r.Advance(time.Second)

	at, ok := scene.Position(p, rider)
	assert.True(t, ok)
	assert.Equal(t, [3]float32{90, 0, 0}, at)
	assert.NotNil(t, scene.Get[yard.Truck](p, truck))
	assert.NotNil(t, scene.Get[yard.Truck](p, own))
	assert.Nil(t, scene.Get[yard.Truck](p, hidden))
	assert.False(t, st.seats[0].Sees(hidden))
	assert.EqualValues(t, 7, scene.Get[yard.Score](p, score).Points)

	var changes []string
	scene.OnSpawn(p.Client, func(scene.ID, *yard.Truck) { changes = append(changes, "in") })
	scene.OnLeave(p.Client, func(scene.ID, *yard.Truck) { changes = append(changes, "out") })
	for _, x := range []float32{300, 150, 300} {
		scene.Get[yard.Truck](st, truck).Pos[0] = x
		r.Advance(time.Second)
	}
	assert.Equal(t, []string{"out", "in", "out"}, changes)
}

func TestSeatsCanShareACamera(t *testing.T) {
	r, st := play(t, near, func(st *stage) {
		scene.Describe(st.Scene, func(*yard.Truck) scene.Traits { return scene.Traits{Team: 2} })
	})
	camera := st.NewCamera(interest.Teammates())
	camera.Team = 2
	scene.Spawn(st, yard.Truck{Pos: [2]float32{400, 400}})
	players := []*player{r.join(clean), r.join(clean)}
	for _, seat := range st.seats {
		seat.SetCamera(camera)
	}
	r.Advance(time.Second)
	for _, p := range players {
		assert.Equal(t, 1, countOf[yard.Truck](p))
		assert.Equal(t, 1, countOf[yard.Player](p), "only its own")
	}
}

func TestASpectatorSeesWhatTheGameAllowsAndDoesNothing(t *testing.T) {
	r, st := play(t, near, func(st *stage) {
		scene.Handle(st.Scene, func(*scene.Seat, *yard.Say) { t.Error("a spectator was heard") })
	})
	refused := r.dial(clean, scene.DialOptions{Spectate: true})
	r.until(func() bool { return refused.err != nil })
	var closed *reliable.CloseError
	require.ErrorAs(t, refused.err, &closed)
	assert.Contains(t, closed.Reason, "no spectators")

	var seat *scene.Seat
	st.OnSpectate(func(s *scene.Seat) { seat = s })
	id := r.join(clean).Controlled()
	p := r.dial(clean, scene.DialOptions{Spectate: true})
	p.input.Move = [2]float32{1, 1}
	require.NoError(t, p.Send(&yard.Say{}))
	r.Advance(time.Second)
	assert.Len(t, st.seats, 1)
	assert.Zero(t, countOf[yard.Player](p))

	seat.Follow(id)
	seat.Control(id)
	assert.Contains(t, r.takeLog(), "a spectator owns and controls nothing")
	r.Advance(time.Second)
	assert.Equal(t, &yard.Player{Health: 100}, scene.Get[yard.Player](p, id))
	assert.EqualValues(t, 1, seat.Stats().Ignored)
}

func TestSeatsThatShareACameraHearFromWhereEachStands(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	camera := st.NewCamera(interest.Teammates())
	var heard [2]int
	for i := range heard {
		scene.On(r.join(clean).Client, func(scene.Event, *yard.Spark) { heard[i]++ })
		st.seats[i].SetCamera(camera)
		st.player(i).Pos[0] = float32(100 * i)
	}
	st.EmitWithin(scene.Spawn(st, yard.Truck{Pos: [2]float32{120, 0}}), 30, &yard.Spark{})
	r.Advance(time.Second)
	assert.Equal(t, [2]int{0, 1}, heard)
	assert.True(t, st.seats[0].Hears([3]float32{3, 4}, 5.1))
	assert.False(t, st.seats[0].Hears([3]float32{3, 4}, 4.9))
}

func TestWithoutInterpolationAFrameIsTheNewestSnapshotAndShotsStillHit(t *testing.T) {
	var g gallery
	r, st := play(t, near, g.setup)
	truck := scene.Spawn(st, yard.Truck{})
	st.OnTick(func(tick scene.Tick) { scene.Get[yard.Truck](st, truck).Pos[0] = float32(tick.Number % 20 * 12) })
	p := r.join(lossy)
	r.Advance(time.Second)
	g.aim(p)
	last := p.Moment()
	for _, on := range []bool{false, true, false} {
		p.SetInterpolation(on)
		p.drawn = func() {
			if on {
				require.GreaterOrEqual(t, p.Moment(), last)
			} else if shown := scene.Get[yard.Truck](p, truck); shown != nil {
				require.EqualValues(t, math.Mod(p.Moment(), 20)*12, shown.Pos[0])
				require.Equal(t, scene.Latest[yard.Truck](p.Client, truck), shown)
			}
			last = p.Moment()
		}
		r.Advance(5 * time.Second)
	}
	assert.Greater(t, g.shots, 280)
	assert.Equal(t, g.shots, g.hits)
}

func TestARiderThatIsRemovedIsDrawnOnItsParentToTheEnd(t *testing.T) {
	for removed := range 8 { // at each place between two snapshots, alone and with its truck
		r, st := play(t, scene.Config{Interval: 4, Interest: near.Interest}, nil)
		p := r.join(clean)
		truck := scene.Spawn(st, yard.Truck{Pos: [2]float32{150, 0}})
		rider := scene.Spawn(st, yard.Player{Pos: [2]float32{-60, 0}, Ride: scene.RefTo[yard.Truck](st, truck)})
		r.Advance(time.Second + time.Duration(removed)*period)
		p.drawn = func() {
			if at, shown := scene.Position(p, rider); shown {
				require.EqualValues(t, 90, at[0])
			}
		}
		if st.Remove(rider); removed >= 4 {
			st.Remove(truck)
		}
		r.Advance(3 * time.Second)
		assert.Zero(t, countOf[yard.Truck](p))
	}
}

func TestFollowNeverLiftsTheRuleOfASeatsCamera(t *testing.T) {
	r, st := play(t, scene.Config{}, func(st *stage) {
		team := st.NewCamera(interest.Distance(100, 5))
		team.Position = [3]float32{}
		st.OnJoin(func(seat *scene.Seat) { seat.SetCamera(team) })
	})
	p := r.join(clean)
	scene.Spawn(st, yard.Truck{Pos: [2]float32{400, 0}})
	st.seats[0].Follow(p.Controlled())
	r.Advance(time.Second)
	assert.Zero(t, countOf[yard.Truck](p))
	assert.Contains(t, r.takeLog(), "Camera.Follow")
}

func TestASeatThatStopsLookingKeepsItsLastView(t *testing.T) {
	stops := map[string]func(*player, *scene.Seat){
		"away": func(p *player, _ *scene.Seat) {
			require.NoError(t, p.socket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1}))
		},
		"kicked": func(_ *player, seat *scene.Seat) { seat.Kick("") },
	}
	for name, stop := range stops {
		r, st := play(t, scene.Config{Hold: time.Hour}, func(st *stage) {
			scene.Describe(st.Scene, func(*yard.Player) scene.Traits { return scene.Traits{Team: 2} })
		})
		camera := st.NewCamera(interest.Teammates())
		camera.Team = 2
		first := scene.Spawn(st, yard.Player{})
		p := r.join(clean)
		r.join(clean)
		for _, seat := range st.seats {
			seat.SetCamera(camera)
		}
		r.Advance(time.Second)
		stop(p, st.seats[0])
		r.until(st.seats[0].Away)

		st.Remove(first)
		later := scene.Spawn(st, yard.Player{})
		r.Advance(3 * time.Second)
		assert.True(t, st.seats[0].Sees(first), name)
		assert.False(t, st.seats[0].Sees(later), name)
		assert.False(t, st.seats[1].Sees(first), name)
		assert.True(t, st.seats[1].Sees(later), name)
	}
}

func TestEachSeatIsRewoundByItsOwnLatestInputAfterTheHandlers(t *testing.T) {
	var g gallery
	r, st := play(t, scene.Config{}, g.setup)
	inHandler := map[*scene.Seat][3]float32{}
	scene.OnInput(st.Scene, func(seat *scene.Seat, _ *yard.Player, _ yard.Input) {
		inHandler[seat], _ = seat.Rewound().Position(g.target)
	})
	g.aim(r.join(clean))
	g.aim(r.join(netsim.Link{Delay: 150 * ms}))
	r.Advance(2 * time.Second)
	st.OnTick(func(scene.Tick) {
		for _, seat := range st.seats {
			later, _ := seat.Rewound().Position(g.target)
			assert.Equal(t, inHandler[seat], later)
		}
	})
	r.Advance(2 * time.Second)
	assert.NotEqual(t, inHandler[st.seats[0]], inHandler[st.seats[1]])
}
