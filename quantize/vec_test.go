package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

func worldVec2() *quantize.Vec2 {
	axis := quantize.MustFloat(-2000, 2000, 0.1)
	return quantize.MustVec2(axis, axis)
}

func TestVectorsKeepTheirStatedBitsErrorAndCode(t *testing.T) {
	x, y, z := quantize.MustFloat(-2000, 2000, 0.1), quantize.MustFloat(0, 100, 0.05), quantize.MustFloat(-8, 8, 0.25)
	flat, solid := quantize.MustVec2(x, y), quantize.MustVec3(x, y, z)
	assert.Equal(t, 16+11, flat.Bits())
	assert.Equal(t, 16+11+7, solid.Bits())
	assert.InDelta(t, math.Hypot(0.05, 0.025), flat.MaxError(), 2e-4)
	assert.InDelta(t, math.Hypot(math.Hypot(0.05, 0.025), 0.125), solid.MaxError(), 2e-4)
	assert.Equal(t, [3]float32{0, 100, -8}, relay(t, solid, [3]float32{nan32, inf32, -9}))
	requireRefused(t, flat, [2]float32{-2000, 0})
	requireRefused(t, solid, [3]float32{-2000, 0, -8})

	rapid.Check(t, func(t *rapid.T) {
		v := [3]float32{float32(between(t, -2000, 2000)), float32(between(t, 0, 100)), float32(between(t, -8, 8))}
		got := relay(t, solid, v)
		require.LessOrEqual(t, distance(v[:], got[:]), solid.MaxError())
		require.Equal(t, got, solid.Decode(solid.Encode(v)))
		require.Equal(t, solid.Encode(v), solid.Encode(got))

		u := [2]float32(v[:2])
		require.Equal(t, [2]float32(got[:2]), relay(t, flat, u))
		require.Equal(t, [2]float32(got[:2]), flat.Decode(flat.Encode(u)))
		require.LessOrEqual(t, distance(u[:], got[:2]), flat.MaxError())
	})
}

func TestVec3WiderThanAWordKeepsEveryAxis(t *testing.T) {
	axis := quantize.MustFloat(-30_000, 30_000, 0.01)
	c, v := quantize.MustVec3(axis, axis, axis), [3]float32{-29_999.99, 0.01, 30_000}
	assert.Equal(t, 3*23, c.Bits())
	assert.Equal(t, v, relay(t, c, v))
}

func TestOneBadAxisFailsTheWholeVector(t *testing.T) {
	axis := quantize.MustFloat(0, 200, 1)
	c := quantize.MustVec3(axis, axis, axis)
	for _, data := range [][]byte{{201, 200, 200}, {200, 201, 200}, {200, 200, 201}} {
		r := reader(data)
		assert.Zero(t, c.Read(r))
		assert.ErrorIs(t, r.Err(), bitstream.ErrRange)
	}
}

func TestUnitVecKeepsItsStatedBitsErrorAndCode(t *testing.T) {
	assert.Less(t, degrees(quantize.MustUnitVec(8).MaxError()), 0.96)
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.IntRange(2, 20).Draw(t, "bits")
		c := quantize.MustUnitVec(bits)
		require.Equal(t, 2*bits, c.Bits())

		// Errors are worst in the middle of a face, and codes least stable on an edge.
		v := point(t, 1)
		for i := range v {
			v[i] = rapid.SampledFrom([]float32{v[i], 0, 1, -1, 1 + v[i]/100, v[i] / 1e6}).Draw(t, "part")
		}
		if v == [3]float32{} {
			t.Skip("no direction")
		}
		got := relay(t, c, v)
		require.LessOrEqual(t, angleBetween(v[:], got[:]), c.MaxError())
		require.InDelta(t, 1, length(got[:]), 1e-7)
		require.Equal(t, got, c.Decode(c.Encode(v)))
		require.Equal(t, c.Encode(v), c.Encode(got))
	})
}

func TestUnitVecKeepsTheAxesAndTurnsNonsenseIntoZ(t *testing.T) {
	c, z := quantize.MustUnitVec(8), [3]float32{0, 0, 1}
	for code, v := range map[[2]uint64][3]float32{
		{254, 127}: {1, 0, 0}, {127, 254}: {0, 1, 0}, {127, 127}: z,
		{0, 127}: {-1, 0, 0}, {127, 0}: {0, -1, 0}, {254, 254}: {0, 0, -1},
	} {
		assert.Equal(t, code, c.Encode(v))
		assert.Equal(t, v, relay(t, c, v))
	}
	for _, v := range [][3]float32{{}, {1, nan32, 0}, {-inf32, 0, 0}} {
		assert.Equal(t, z, relay(t, c, v))
	}
	requireRefused(t, c, z)
	assert.Equal(t, [3]float32{0, 0, -1}, c.Decode([2]uint64{math.MaxUint64, 255}))
}
