package everytype

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

func TestAnEntitySurvivesAsCodes(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(8, 8)), model(t, "Avatar")
	var sent, got Avatar
	fields := sent.Fields()
	fields = fields[:len(fields)-1] // without the life
	for range 1000 {
		sample.Fill(rng, s, &sent)
		codes := sent.AppendCodes(nil)
		require.Len(t, codes, len(fields))
		for i, code := range codes {
			require.Zero(t, code>>fields[i].Bits, fields[i].Name)
		}
		got.SetCodes(codes)
		require.Equal(t, encode(t, &sent), encode(t, &got))
	}
	codes := sent.AppendCodes(nil)
	assert.Zero(t, testing.AllocsPerRun(5, func() { got.SetCodes(sent.AppendCodes(codes[:0])) }))
}

func TestFieldsDescribeEachCode(t *testing.T) {
	fields := (*Avatar)(nil).Fields()
	for i, f := range fields { // the rest is for tests of package replicate
		fields[i] = replicate.Field{Name: f.Name, Bits: f.Bits, Float: f.Float, Default: f.Default, Private: f.Private}
	}
	for _, want := range []replicate.Field{
		{Name: "Health", Bits: 7, Default: 100},
		{Name: "Integers.Offset", Bits: 10, Default: 300},
		{Name: "Integers.Constant", Bits: 1},
		{Name: "Floats.Exact3.z", Bits: 32, Float: true},
		{Name: "Floats.Position.x", Bits: 16, Default: 20000},
		{Name: "Floats.Position.y", Bits: 10},
		{Name: "Facing.largest", Bits: 2, Default: 3},
		{Name: "Guns[1].Ammo", Bits: 5, Private: true},
		{Name: "Marks[1][0]", Bits: 8},
	} {
		assert.Contains(t, fields, want)
	}
}

func TestCodesClampInBothDirections(t *testing.T) {
	var got Avatar
	got.SetCodes((&Avatar{Health: 200, Integers: Integers{Offset: -999, Status: 5, Buttons: 0xff}}).AppendCodes(nil))
	assert.EqualValues(t, 100, got.Health)
	assert.EqualValues(t, -300, got.Integers.Offset)
	assert.Equal(t, Failed, got.Integers.Status)
	assert.Equal(t, AllButtons, got.Integers.Buttons)

	got.SetCodes(slices.Repeat([]uint64{math.MaxUint64}, len(got.Fields())))
	assert.NotEmpty(t, encode(t, &got), "whatever a peer sends is a valid value")
}

func TestOnlyItsOwnerGetsAnEntitysPrivateFields(t *testing.T) {
	cfg := replicate.Config{Kinds: []replicate.Entity{new(Avatar)}}
	world, err := replicate.NewWorld(cfg)
	require.NoError(t, err)
	avatar := Avatar{Health: 60, Gold: 1234}
	avatar.SetCodes(avatar.AppendCodes(nil)) // some ranges leave out zero
	require.NoError(t, world.Set(7, &avatar))
	world.Commit()
	for gold, owned := range map[uint32][]uint64{1234: {7}, 0: nil} {
		messages, err := world.NewSender().Encode(replicate.View{All: true, Owned: owned}, replicate.Unlimited)
		require.NoError(t, err)
		replica, err := replicate.NewReplica(cfg)
		require.NoError(t, err)
		for _, m := range messages {
			require.NoError(t, replica.Decode(m.Data))
		}
		var got Avatar
		require.True(t, replica.Get(7, &got))
		assert.EqualValues(t, 60, got.Health)
		assert.Equal(t, gold, got.Gold)
	}
}
