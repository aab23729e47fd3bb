package rules_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
)

func TestNoDrivingLeavesTheFieldOrPassesAWall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for class := range rules.Specs {
		v := rules.Spawn(proto.Class(class), uint8(class%2), rng.IntN(100))
		for range 500 {
			in := proto.Input{Throttle: int8(min(rng.IntN(6)-1, 1)), Steer: int8(rng.IntN(3) - 1)}
			for range 20 {
				next := v
				rules.Drive(&next, in)
				next.WireRound() // as a scene does
				require.EqualValues(t, 1, rules.Clear(v.Position, next.Position))
				require.LessOrEqual(t, rules.Distance(v.Position, next.Position), rules.Specs[class].Speed/20+0.02)
				require.InDelta(t, rules.Width/2, next.Position[0], rules.Width/2-2)
				require.InDelta(t, rules.Height/2, next.Position[1], rules.Height/2-2)
				v = next
			}
		}
	}
}

func TestOnlyArtilleryReachesOverAWall(t *testing.T) {
	v := proto.Vehicle{Class: proto.Heavy, Position: rules.Point{30, 40}} // a wall begins at x = 44
	assert.InDelta(t, 14, rules.Reach(&v, 0), 0.001)
	v.Class = proto.Artillery
	assert.InDelta(t, 130, rules.Reach(&v, 0), 0.001)
}

func TestOnlyAnEngineerAffectsAnAllyAndOnlyAHurtOne(t *testing.T) {
	engineer, heavy := rules.Spawn(proto.Engineer, 0, 0), rules.Spawn(proto.Heavy, 0, 1)
	assert.False(t, rules.Affects(&engineer, &heavy))
	heavy.Health, engineer.Health = 1, 1
	assert.True(t, rules.Affects(&engineer, &heavy))
	assert.False(t, rules.Affects(&heavy, &engineer))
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
