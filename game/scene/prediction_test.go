package scene_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/netsim"
)

// perFrame is how far something goes in a frame at a speed in metres a tick, with room for a clock that is catching up.
func perFrame(speed float64) float64 { return 1.25 * speed * float64(frame) / float64(period) }

func TestAnInputThatTheWireRoundsCausesNoCorrection(t *testing.T) {
	for _, link := range []netsim.Link{clean, awful} {
		r, st := play(t, scene.Config{}, nil)
		p := r.join(link)
		p.read = func() { p.input.Move = [2]float32{0.37, float32(math.Sin(float64(p.Stats().Inputs)))} }
		r.Advance(time.Minute)
		applied := st.seats[0].Stats().Inputs.Applied
		assert.Greater(t, applied, uint64(1000))
		assert.Zero(t, p.Stats().Corrections)
		assert.Greater(t, p.me().Pos[0], st.player(0).Pos[0], "it is ahead of the server")
		assert.InDelta(t, float64(applied)*0.4*walk, st.player(0).Pos[0], 1)
	}
}

func TestACorrectionIsSmoothAndTurnsTheShortWay(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(clean)
	r.Advance(time.Second)
	last := *p.me()
	p.drawn = func() {
		me := p.me()
		require.Less(t, distance(last.Pos, me.Pos), 0.6, "of 3 m in one frame")
		require.Positive(t, math.Cos(float64(me.Facing)))
		require.Less(t, math.Abs(math.Sin(float64(me.Facing-last.Facing))), 0.2)
		last = *me
	}
	st.player(0).Pos[0] = 3
	st.player(0).Facing = 2*math.Pi - 1
	r.Advance(time.Second)
	assert.Equal(t, *st.player(0), *p.me())
	assert.EqualValues(t, 1, p.Stats().Corrections)
}

func TestARespawnIsDrawnAsAJumpByItsOwnerAndByOthers(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	players := []*player{r.join(awful), r.join(awful)}
	id := st.seats[0].Controlled()
	for _, p := range players {
		p.drawn = func() {
			if shown := scene.Get[yard.Player](p, id); shown != nil {
				require.Contains(t, []float32{0, 90}, shown.Pos[0])
			}
		}
	}
	for range 41 {
		st.player(0).Pos[0] = 90 - st.player(0).Pos[0]
		st.Teleport(id)
		r.Advance(7 * period)
	}
	r.Advance(time.Second)
	for _, p := range players {
		assert.EqualValues(t, 90, scene.Get[yard.Player](p, id).Pos[0])
	}
}

func TestAPredictedRocketAppearsAtOnceAndBecomesTheServersWithoutAJump(t *testing.T) {
	r, st := play(t, near, nil)
	p := r.join(clean)
	r.Advance(8 * time.Second) // for the inputs to find their pace
	var spawned, left []scene.ID
	scene.OnSpawn(p.Client, func(id scene.ID, _ *yard.Rocket) { spawned = append(spawned, id) })
	scene.OnLeave(p.Client, func(id scene.ID, _ *yard.Rocket) { left = append(left, id) })
	p.input.Launch = true
	r.Advance(period + frame)
	require.Len(t, spawned, 1)
	require.Zero(t, countOf[yard.Rocket](st))

	last := scene.Get[yard.Rocket](p, spawned[0]).Pos
	p.drawn = func() {
		at := scene.Get[yard.Rocket](p, spawned[0]).Pos
		require.GreaterOrEqual(t, at[0], last[0])
		require.LessOrEqual(t, distance(at, last), perFrame(flies))
		last = at
	}
	r.Advance(time.Second)
	p.drawn = nil
	require.NotNil(t, scene.Get[yard.Rocket](st, spawned[0]), "the server's has the same id")
	assert.Zero(t, p.Stats().Corrections)
	assert.Equal(t, st.player(0).Bag, p.me().Bag)

	st.Remove(spawned[0])
	r.Advance(2 * time.Second)
	assert.Len(t, spawned, 1)
	assert.Equal(t, spawned, left)
}

func TestAPredictedRocketThatTheServerRefusesIsWithdrawn(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(clean)
	r.Advance(time.Second)
	st.player(0).Ammo = 0
	p.input.Launch = true
	r.Advance(period + frame)
	require.Equal(t, 1, countOf[yard.Rocket](p))
	r.Advance(300 * ms)
	assert.Zero(t, countOf[yard.Rocket](p))
	assert.EqualValues(t, 1, p.Stats().Withdrawn)
	assert.Equal(t, *st.player(0), *p.me())
}

func TestEachPredictedRocketIsShownOnceThroughLossAndReplays(t *testing.T) {
	r, st := play(t, scene.Config{}, func(st *stage) {
		st.OnTick(func(scene.Tick) {
			for id, rocket := range scene.All[yard.Rocket](st) {
				if rocket.Pos[0] > 60 {
					st.Remove(id)
				}
			}
			for _, p := range scene.All[yard.Player](st) {
				p.Health = uint8(st.Tick() % 100) // so that every snapshot is a correction
			}
		})
	})
	p := r.join(awful)
	shown := map[scene.ID]int{}
	scene.OnSpawn(p.Client, func(id scene.ID, _ *yard.Rocket) { shown[id]++ })
	for range 100 {
		p.input.Launch = true
		r.Advance(6 * period)
	}
	r.Advance(4 * time.Second)
	assert.Len(t, shown, 100)
	for _, times := range shown {
		require.Equal(t, 1, times)
	}
	assert.EqualValues(t, 100, st.player(0).Ammo)
	assert.Zero(t, p.Stats().Withdrawn)
	assert.Zero(t, countOf[yard.Rocket](p))
}

func TestPredictionAndPrivateFieldsFollowControl(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	old, next := r.join(lossy), r.join(lossy)
	id := old.Controlled()
	old.input.Move = [2]float32{1, 0}
	next.input.Move = [2]float32{0, 1}
	r.Advance(time.Second)
	require.Zero(t, scene.Get[yard.Player](next, id).Ammo)

	st.seats[1].Control(id)
	truth := scene.Get[yard.Player](st, id)
	handedOverAt := truth.Pos[0]
	r.Advance(2 * time.Second)
	assert.Equal(t, handedOverAt, truth.Pos[0], "the old owner's inputs do nothing")
	assert.False(t, old.Controls(id))
	assert.True(t, next.Controls(id))

	byOld, byNext := scene.Get[yard.Player](old, id), scene.Get[yard.Player](next, id)
	assert.Equal(t, [2]uint8{0, 200}, [2]uint8{byOld.Ammo, byNext.Ammo})
	assert.Empty(t, byOld.Bag)
	assert.Less(t, byOld.Pos[1], truth.Pos[1])
	assert.Greater(t, byNext.Pos[1], truth.Pos[1])
}

func TestAnInputThatIsNoNumberIsDroppedAndCounted(t *testing.T) {
	reached := 0
	r, st := play(t, scene.Config{}, func(st *stage) {
		scene.OnInput(st.Scene, func(_ *scene.Seat, _ *yard.Player, in yard.Input) {
			require.Zero(t, in.Aim)
			reached++
		})
	})
	p := r.join(clean)
	bad := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	p.read = func() {
		if p.input.Aim[1] = 0; len(bad) > 0 {
			p.input.Aim[1], bad = bad[0], bad[1:]
		}
	}
	r.Advance(time.Second)
	assert.EqualValues(t, 3, st.seats[0].Stats().Malformed)
	assert.Positive(t, reached)
}

func TestAnExtrapolatedKindIsDrawnWhereItIsNow(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	guessing, waiting := r.join(lossy), r.join(lossy)
	scene.Extrapolate[yard.Rocket](guessing.Client)
	id := scene.Spawn(st, yard.Rocket{Pos: [2]float32{-200, 0}})
	r.Advance(2 * time.Second)
	last := scene.Get[yard.Rocket](guessing, id).Pos
	guessing.drawn = func() {
		at, truth := scene.Get[yard.Rocket](guessing, id).Pos, scene.Get[yard.Rocket](st, id).Pos
		require.InDelta(t, truth[0]+flies/2, at[0], flies, "within a tick of the server, whose own moves in steps")
		require.Less(t, scene.Get[yard.Rocket](waiting, id).Pos[0], at[0]-flies)
		require.LessOrEqual(t, distance(last, at), 2*perFrame(flies))
		last = at
	}
	r.Advance(10 * time.Second)
}

func TestPredictionCanBeSwitchedOffAndOn(t *testing.T) {
	r, st := play(t, scene.Config{}, nil)
	p := r.join(clean)
	p.input.Move[0] = 1
	idle := p.Stats().Inputs
	for _, on := range []bool{true, false, true} {
		p.SetPrediction(on)
		r.Advance(2 * time.Second)
		assert.Equal(t, on, p.me().Pos[0] > st.player(0).Pos[0], "whether it is ahead of the server")
	}
	assert.InDelta(t, float64(p.Stats().Inputs-idle)*walk, scene.Latest[yard.Player](p.Client, p.Controlled()).Pos[0], 0.01)
	assert.Nil(t, scene.Latest[yard.Truck](p.Client, p.Controlled()))
	assert.Zero(t, p.Stats().Corrections)
}

func TestAGameMayCloseItsClientWhileItReadsItsControls(t *testing.T) {
	r, _ := play(t, scene.Config{}, nil)
	p := r.join(clean)
	p.input.Launch = true
	p.read = func() { require.NoError(t, p.Close()) }
	r.Advance(time.Second)
	assert.Equal(t, scene.Closed, p.State())
}

func TestAStepMayAddToAMapThatIsEmpty(t *testing.T) {
	r, st := play(t, scene.Config{}, func(st *stage) {
		st.OnJoin(func(*scene.Seat) { clear(st.player(0).Bag) })
	})
	p := r.join(clean)
	r.Advance(time.Second)
	p.input.Launch = true
	r.Advance(time.Second)
	assert.Equal(t, map[uint8]uint16{1: 1}, st.player(0).Bag)
	assert.Equal(t, map[uint8]uint16{1: 1}, p.me().Bag)
	assert.Zero(t, p.Stats().Corrections)
}
