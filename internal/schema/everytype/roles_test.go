package everytype

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

func TestTheSchemaListsItsKindsAndInputs(t *testing.T) {
	assert.Equal(t, []replicate.Entity{new(Avatar), new(Beacon), new(Hero), new(Rider)}, Schema.Kinds())
	assert.Equal(t, []wire.Input{new(Controls)}, Schema.Inputs())
}

func TestAnEntityTellsItsPositionAndParent(t *testing.T) {
	rider := Rider{Body: Body{At: [2]float32{1, 2}}, Ride: wire.Ref[Avatar]{ID: 5, Life: 6}}
	assert.Equal(t, [3]float32{1, 2, 0}, wire.Positioned(&rider).WirePosition())
	assert.Equal(t, wire.Ref[any]{ID: 5, Life: 6}, wire.Child(&rider).WireParent())
	assert.Equal(t, [3]float32{1, 2, 3}, (&Beacon{Position: Spot{1, 2, 3}}).WirePosition())
	assert.NotImplements(t, (*wire.Child)(nil), new(Beacon))
}

func TestRoundingGivesWhatAPeerDecodes(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(13, 13)), modelOf[Avatar](t)
	for range 200 {
		var sent, got Avatar
		sample.Fill(rng, s, &sent)
		require.NoError(t, decode(encode(t, &sent), &got))
		for range 2 {
			sent.WireRound()
			require.Equal(t, fmt.Sprint(got), fmt.Sprint(sent)) // as text, so that NaN equals itself
		}
	}

	deep := Composites{Queue: []Order{&Walk{To: [2]float32{1.26, 900}}}, Maps: Maps{Scores: map[Team]float32{Blue: 1.3}}}
	deep.WireRound()
	assert.Equal(t, Composites{Queue: []Order{&Walk{To: [2]float32{1.3, 100}}}, Maps: Maps{Scores: map[Team]float32{Blue: 1.5}}}, deep)
}

func TestAnInputTellsOfANumberThatIsNone(t *testing.T) {
	nan := float32(math.NaN())
	assert.True(t, (&Controls{Throttle: 1e38, Order: &Walk{}}).WireFinite())
	for i, in := range []Controls{
		{Throttle: nan}, {Aim: [3]float32{2: nan}}, {Samples: []float64{0, math.Inf(-1)}},
		{Axes: map[uint8]float32{1: nan}}, {Zoom: new(Metres(nan))}, {Order: &Walk{Speed: nan}},
	} {
		assert.False(t, in.WireFinite(), i)
	}
}

// aboutZ returns the rotation about the z axis by some degrees.
func aboutZ(degrees float64) [4]float32 {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	return [4]float32{0, 0, float32(sin), float32(cos)}
}

func TestEachFieldBlendsInItsOwnWay(t *testing.T) {
	from := Rider{
		Body: Body{Facing: aboutZ(0)}, Yaw: 350, Look: [3]float32{1, 0, 0},
		Gear: 1, Seed: 1, Health: 100, Team: Red,
	}
	to := Rider{
		Body: Body{At: [2]float32{4, -8}, Facing: aboutZ(280)}, Yaw: 30, Look: [3]float32{0, 1, 0},
		Fuel: 10, Gear: 2, Heat: 8, Seed: 2, Health: 90, Team: Blue, Home: Spot{Z: 4}, Ride: wire.Ref[Avatar]{ID: 1},
	}
	var got Rider
	got.WireBlend(&from, &to, 0.5)
	facing := aboutZ(-40)
	assert.InDeltaSlice(t, facing[:], got.Body.Facing[:], 1e-6, "the short way")
	assert.InDeltaSlice(t, []float64{math.Sqrt2 / 2, math.Sqrt2 / 2, 0}, got.Look[:], 1e-6)
	assert.Equal(t, Rider{
		Body: Body{At: [2]float32{2, -4}, Facing: got.Body.Facing}, Yaw: 10, Look: got.Look,
		Fuel: 5, Gear: 1, Heat: 4, Seed: 1, Health: 95, Team: Red, Home: Spot{Z: 2},
	}, got)

	for fraction, want := range []Rider{from, to} {
		got.WireBlend(&from, &to, float64(fraction))
		assert.Equal(t, want, got)
	}
	got.WireBlend(&from, &to, 20)
	assert.Equal(t, [2]float32{80, -160}, got.Body.At)
	assert.Zero(t, got.Health, "an integer stays within its range")
	assert.Zero(t, testing.AllocsPerRun(5, func() { got.WireBlend(&from, &to, 0.3) }))
}
