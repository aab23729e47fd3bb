package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/quantize"
)

func viaFloat32(x float64) float64 { return float64(float32(x)) }

func TestAFloat32StepGivesTheLevelsOfItsDecimal(t *testing.T) {
	f := quantize.MustFloat(-1, 1, viaFloat32(0.1))
	require.EqualValues(t, 21, f.Levels())
	for code := range f.Levels() {
		assert.Equal(t, (float64(code)-10)/10, f.Decode(code))
	}
}

func TestFloat32ArgumentsKeepTheLevelsAndTheirOwnEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := math.Pow10(rapid.IntRange(0, 4).Draw(t, "places"))
		stride := rapid.IntRange(1, 30).Draw(t, "stride")
		first := rapid.IntRange(-1e5, 1e5).Draw(t, "first")
		if rapid.Bool().Draw(t, "zero is a level") {
			first -= first % stride
		}
		steps := rapid.IntRange(1, 1e4).Draw(t, "steps")
		decimals := [3]float64{float64(first) / unit, float64(first+steps*stride) / unit, float64(stride) / unit}
		given := decimals
		for i := range given {
			if rapid.Bool().Draw(t, "converted") {
				given[i] = viaFloat32(given[i])
			}
		}
		want, f := quantize.MustFloat(decimals[0], decimals[1], decimals[2]), quantize.MustFloat(given[0], given[1], given[2])
		require.EqualValues(t, steps+1, f.Levels())
		require.Equal(t, given[:2], []float64{relay(t, f, given[0]), relay(t, f, given[1])})
		for _, code := range []uint64{0, 1, rapid.Uint64Range(0, uint64(steps)).Draw(t, "code"), uint64(steps)} {
			require.Equal(t, code, f.Encode(f.Decode(code)))
			if code > 0 && code < uint64(steps) {
				require.Equal(t, want.Decode(code), f.Decode(code))
			}
		}
		for _, x := range []float64{between(t, given[0], given[1]), given[0] + given[2]/2, given[1] - given[2]/2} {
			require.Equal(t, want.Encode(x), f.Encode(x))
			require.LessOrEqual(t, math.Abs(relay(t, f, x)-x), f.MaxError())
		}
	})
}

func TestAFloat32FractionKeepsTheExactZero(t *testing.T) {
	for n := 1.0; n <= 2000; n++ {
		f := quantize.MustFloat(-1, 1, viaFloat32(1/n))
		require.EqualValues(t, 2*n+1, f.Levels())
		require.Zero(t, relay(t, f, 0.0), n)
	}
}

func TestNumbersThatOnlyLookRoundedAreTakenAsTheyAre(t *testing.T) {
	tenth := viaFloat32(0.1)
	for _, c := range [][3]float64{
		{-255.99609375, 255.99609375, 1.0 / 256},
		{0.001, 1, 360.0 / 65536},
		{-7 * tenth, 7 * tenth, tenth},
		{0.05, 0.05 + 7*tenth, tenth},
		{viaFloat32(12345.6), 12346, 1e-4}, // the decimal is four steps away
	} {
		assert.Equal(t, quantize.MustExactFloat(c[0], c[1], c[2]), quantize.MustFloat(c[0], c[1], c[2]), c)
	}
}

func TestAnExactFloatMeansEveryDigit(t *testing.T) {
	step := viaFloat32(0.01) // 0.0099999998, so a hundred steps fall short
	f := quantize.MustExactFloat(0, 1, step)
	assert.EqualValues(t, 102, f.Levels())
	assert.Equal(t, 100*step, f.Decode(100))
}

func TestSegmentsAndPlanesTakeAFloat32StepForItsDecimal(t *testing.T) {
	origin, u, v := [3]float32{}, [3]float32{7, 0, 0}, [3]float32{0, 0, 21}
	for _, step := range []float64{0.01, 0.1, 0.7, 0.35} {
		assert.Equal(t, quantize.MustSegment(origin, u, step), quantize.MustSegment(origin, u, viaFloat32(step)), step)
		assert.Equal(t, quantize.MustPlane(origin, u, v, step), quantize.MustPlane(origin, u, v, viaFloat32(step)), step)
	}
}
