package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/quantize"
)

func TestAngleKeepsItsStatedBitsErrorAndCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turn := rapid.SampledFrom([]float64{360, 2 * math.Pi, 1, 86400}).Draw(t, "turn")
		bits := rapid.IntRange(1, 32).Draw(t, "bits")
		c := quantize.MustAngle(turn, bits)
		require.Equal(t, bits, c.Bits())
		require.InEpsilon(t, math.Ldexp(turn, -bits-1), c.MaxError(), 1e-5)

		x := between(t, -3*turn, 3*turn)
		got := relay(t, c, x)
		require.True(t, got >= 0 && got < turn, got)
		require.LessOrEqual(t, math.Abs(math.Remainder(x-got, turn)), c.MaxError())
		require.Equal(t, c.Encode(x), c.Encode(got))
	})
}

func TestAngleWraps(t *testing.T) {
	c := quantize.MustAngle(360, 8)
	for _, pair := range [][2]float64{
		{0, 0}, {90, 90}, {-90, 270}, {180, 180}, {-180, 180}, {360, 0}, {359.9, 0}, {-0.1, 0},
		{360e12 + 45, 45}, {math.NaN(), 0}, {math.Inf(1), 0}, {math.Inf(-1), 0},
	} {
		assert.Equal(t, pair[1], relay(t, c, pair[0]), pair)
	}
	assert.Equal(t, 90.0, c.Decode(256+64))
}
