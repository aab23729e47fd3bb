package replicate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema/everytype"
)

func rounded(a *everytype.Avatar) *everytype.Avatar {
	b := new(everytype.Avatar)
	b.SetCodes(a.AppendCodes(nil))
	return b
}

func TestAGeneratedTypeReplicatesBesideOtherKinds(t *testing.T) {
	cfg := replicate.Config{Kinds: []replicate.Entity{new(banner), new(everytype.Avatar)}}
	owner, random := newPair(t, cfg), rand.New(rand.NewPCG(1, 1))
	other := owner.another(cfg)
	owner.view.Owned = []uint64{1}
	require.NoError(t, owner.Set(2, &banner{codes{1, 2}}))

	avatar := *rounded(new(everytype.Avatar))
	var got everytype.Avatar
	for range 100 {
		avatar.Health, avatar.Gold, avatar.Guns[1].Ammo = uint8(random.IntN(101)), random.Uint32(), uint8(random.IntN(31))
		avatar.Facing, avatar.Marks[1][0] = [4]float32{0.6, 0, random.Float32(), 0.8}, int8(random.IntN(256))
		require.NoError(t, owner.Set(1, &avatar))
		owner.sync()
		require.True(t, owner.replica.Get(1, &got))
		require.True(t, got.Equal(rounded(&avatar)))

		other.deliver(other.encode()...)
		require.True(t, other.replica.Get(1, &got))
		avatar.Gold, avatar.Guns[1].Ammo = 0, 0
		require.True(t, got.Equal(rounded(&avatar)))
	}
	assert.False(t, owner.replica.Get(2, &got), "it is of another kind")
	assert.False(t, owner.replica.Get(3, &got))

	require.NoError(t, owner.Set(2, &avatar))
	owner.sync()
	assert.Subset(t, owner.replica.Changes(), []replicate.Change{{Event: replicate.Left, ID: 2}, {Event: replicate.Spawned, ID: 2, Kind: 1}})
}

func TestAValueWithoutACodeIsRefusedByNameAndChangesNothing(t *testing.T) {
	type avatar = everytype.Avatar
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	p, good := newPair(t, replicate.Config{Kinds: []replicate.Entity{new(avatar)}}), rounded(new(avatar))
	require.NoError(t, p.Set(1, good))
	p.sync()
	for want, spoil := range map[string]func(*avatar){
		"Health: out of range: 101 is outside 0..100":   func(a *avatar) { a.Health = 101 },
		"Offset: out of range: -301 is outside":         func(a *avatar) { a.Integers.Offset = -301 },
		"Constant: out of range: 8 is outside 7..7":     func(a *avatar) { a.Integers.Constant = 8 },
		"Wide: out of range: 9223372036854775807":       func(a *avatar) { a.Integers.Wide = math.MaxInt64 },
		"Huge: out of range: 18446744073709551615":      func(a *avatar) { a.Integers.Huge = math.MaxUint64 },
		"Team: out of range: 3 is not a member":         func(a *avatar) { a.Integers.Team = 3 },
		"Status: out of range: 201 is not a member":     func(a *avatar) { a.Integers.Status = 201 },
		"Perks: out of range: the bits 0x4":             func(a *avatar) { a.Integers.Perks = 6 },
		"Guns[1]: field Ammo: out of range: 31":         func(a *avatar) { a.Guns[1].Ammo = 31 },
		"Speed: out of range: NaN":                      func(a *avatar) { a.Floats.Speed = nan },
		"Position: out of range: NaN":                   func(a *avatar) { a.Floats.Position[1] = nan },
		"Heading: out of range: +Inf":                   func(a *avatar) { a.Floats.Heading = infinity },
		"Facing: out of range: NaN cannot be quantized": func(a *avatar) { a.Facing[3] = nan },
	} {
		bad := *good
		bad.Gold = 5
		spoil(&bad)
		for _, id := range []uint64{1, 2} {
			err := p.Set(id, &bad)
			assert.ErrorContains(t, err, want)
			assert.ErrorIs(t, err, bitstream.ErrRange)
		}
		p.sync()
		assert.Empty(t, p.replica.Changes(), want)
	}

	far, got := *good, avatar{}
	far.Floats.Speed = infinity
	far.Floats.F32 = nan
	require.NoError(t, p.Set(1, &far), "a quantized float has a nearest level, and an exact one is any float")
	p.sync()
	require.True(t, p.replica.Get(1, &got))
	assert.EqualValues(t, 10, got.Floats.Speed)
}

func TestACodeThatStandsForNoValueIsRefused(t *testing.T) {
	good := rounded(new(everytype.Avatar))
	p := newPair(t, replicate.Config{Kinds: []replicate.Entity{good}})
	for name, codes := range map[string][2]uint64{ // one that is taken, and one that is not
		"Health": {100, 101}, "Integers.Constant": {0, 1}, "Integers.Status": {2, 3}, "Integers.Perks": {2, 4}, "Floats.Speed": {1000, 1001},
	} {
		row := good.AppendCodes(nil)
		at := slices.IndexFunc(good.Fields(), func(f replicate.Field) bool { return f.Name == name })
		row[at] = codes[0]
		assert.NoError(t, p.SetCodes(1, row))
		row[at] = codes[1]
		assert.ErrorContains(t, p.SetCodes(1, row), name)
	}
}
