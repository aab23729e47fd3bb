package rules_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
)

var tuning = &rules.DefaultTuning

func TestNoDrivingLeavesTheFieldOrPassesAWall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for class := range rules.Classes {
		v := rules.Spawn(tuning, proto.Class(class), proto.Standard, uint8(class%2), rng.IntN(100))
		for range 500 {
			in := proto.Input{Throttle: int8(min(rng.IntN(6)-1, 1)), Steer: int8(rng.IntN(3) - 1)}
			for range 20 {
				next := v
				rules.Drive(tuning, &next, in)
				next.WireRound() // as a scene does
				require.EqualValues(t, 1, rules.Clear(v.Position, next.Position))
				require.LessOrEqual(t, rules.Distance(v.Position, next.Position), float32(tuning.Classes[class].Speed)/20+0.02)
				require.InDelta(t, rules.Width/2, next.Position[0], rules.Width/2-2)
				require.InDelta(t, rules.Height/2, next.Position[1], rules.Height/2-2)
				v = next
			}
		}
	}
}

func TestOnlyArtilleryReachesOverAWall(t *testing.T) {
	v := proto.Vehicle{Class: proto.Heavy, Position: rules.Point{30, 40}} // a wall begins at x = 44
	assert.InDelta(t, 14, rules.Reach(tuning, &v, 0), 0.001)
	v.Class = proto.Artillery
	assert.InDelta(t, 130, rules.Reach(tuning, &v, 0), 0.001)
}

// The schema would clamp each axis of a point outside the field by itself, and so bend the tracer.
func TestAShotEndsWhereItsLineLeavesTheField(t *testing.T) {
	for _, class := range []proto.Class{proto.Heavy, proto.Artillery} {
		for _, shot := range [][2]rules.Point{{{10, 20}, {0, 15}}, {{10, 5}, {30, 0}}, {{230, 150}, {240, 157}}, {{230, 150}, {225, 160}}} {
			v := proto.Vehicle{Class: class, Position: shot[0]}
			assert.InDelta(t, rules.Distance(shot[0], shot[1]), rules.Reach(tuning, &v, rules.Bearing(shot[0], shot[1])), 0.001, "%v", shot)
		}
	}
}

func TestOnlyAnEngineerAffectsAnAllyAndOnlyAHurtOne(t *testing.T) {
	engineer, heavy := rules.Spawn(tuning, proto.Engineer, proto.Standard, 0, 0), rules.Spawn(tuning, proto.Heavy, proto.Standard, 0, 1)
	assert.False(t, rules.Affects(tuning, &engineer, &heavy))
	heavy.Health, engineer.Health = 1, 1
	assert.True(t, rules.Affects(tuning, &engineer, &heavy))
	assert.False(t, rules.Affects(tuning, &heavy, &engineer))
}

func TestRatingsFollowElo(t *testing.T) {
	// A lead of 400 points expects ten wins in eleven.
	assert.EqualValues(t, 3, rules.RatingChange(1400, 1000, 1, 1))
	assert.EqualValues(t, -29, rules.RatingChange(1400, 1000, 0, 1))
	assert.EqualValues(t, 8, rules.RatingChange(1000, 1000, 1, 0.5))
}

func TestMedalsGoToTheBestAndAreShared(t *testing.T) {
	scores := []proto.Score{{Kills: 3, Deaths: 1, Damage: 9}, {Kills: 1, Damage: 9}, {Medals: proto.Mechanic}}
	rules.Award(scores)
	assert.Equal(t, []proto.Medals{proto.TopGun | proto.Hammer, proto.Hammer | proto.Survivor, 0},
		[]proto.Medals{scores[0].Medals, scores[1].Medals, scores[2].Medals})
}

func TestEachPieceOfGearChangesItsOwnFigure(t *testing.T) {
	type figures struct {
		speed, sight, reach float32
		reload, damageTaken uint8
	}
	for gear, want := range map[proto.Gear]figures{
		proto.Standard: {18, 80, 55, 12, 8},
		proto.Armour:   {18, 80, 55, 12, 6},
		proto.Turbo:    {22.5, 80, 55, 12, 8},
		proto.Loader:   {18, 80, 55, 9, 8},
		proto.Optics:   {18, 100, 55, 12, 8},
		proto.Barrel:   {18, 80, 68.75, 12, 8},
	} {
		v, enemy := rules.Spawn(tuning, proto.Scout, gear, 0, 0), rules.Spawn(tuning, proto.Scout, proto.Standard, 1, 0)
		for range 40 {
			rules.Drive(tuning, &v, proto.Input{Throttle: 1})
		}
		require.True(t, rules.Drive(tuning, &v, proto.Input{Throttle: 1, Fire: true}))
		got := figures{v.Speed, rules.Sight(tuning, &v), rules.Reach(tuning, &v, 0), v.Reload, rules.Damage(tuning, &enemy, &v)}
		assert.Equal(t, want, got, rules.Gear[gear].Name)
	}
}

func TestTheHighestSpeedFitsTheSchema(t *testing.T) {
	fast := rules.DefaultTuning
	require.NoError(t, rules.Tune(&fast, int(proto.Scout), "speed", 24))
	for throttle, want := range map[int8]float32{1: 30, -1: -12} {
		v := rules.Spawn(&fast, proto.Scout, proto.Turbo, 0, 0)
		for range 40 {
			rules.Drive(&fast, &v, proto.Input{Throttle: throttle})
			v.WireRound()
		}
		assert.InDelta(t, want, v.Speed, 0.001)
	}
}

func TestBadFiguresAreRefusedAndChangeNothing(t *testing.T) {
	changed := rules.DefaultTuning
	assert.EqualError(t, rules.Tune(&changed, 1, "speed", 25), "Heavy's speed must be from 1 to 24 m/s, not 25")
	assert.EqualError(t, rules.Tune(&changed, 0, "health", 0), "Scout's health must be from 1 to 250 points, not 0")
	assert.EqualError(t, rules.Tune(&changed, 4, "speed", 5), "class 4 is not from 0 to 3")
	assert.EqualError(t, rules.Tune(&changed, 0, "luck", 5), `no figure is named "luck"`)
	assert.Equal(t, rules.DefaultTuning, changed)
}

func TestAQuestIsRewardedOnce(t *testing.T) {
	locker := rules.NewLocker()
	var rewarded []bool
	for range 3 {
		rewarded = append(rewarded, rules.Advance(&locker, proto.DealDamage, 100))
	}
	assert.Equal(t, []bool{false, true, false}, rewarded)
	assert.Equal(t, []proto.Gear{proto.Standard, proto.Armour, proto.Turbo, proto.Loader}, locker.Owned)
	assert.Equal(t, map[proto.Quest]uint16{proto.DealDamage: 150}, locker.Progress)
}
