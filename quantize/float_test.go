package quantize_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

func TestFloatCountsItsLevelsAndBits(t *testing.T) {
	for _, c := range []struct {
		lo, hi, step float64
		levels       uint64
		bits         int
	}{
		{-2000, 2000, 0.1, 40001, 16},
		{0, 10, 0.01, 1001, 10},
		{0, 0.3, 0.1, 4, 2},
		{0, math.Nextafter(0.3, 1), 0.1, 4, 2},
		{0, 0.30001, 0.1, 5, 3},
		{1e6, 1e6 + 0.7, 0.1, 8, 3},
		{0, 1, 0.3, 5, 3},
		{0, 255, 1, 256, 8},
		{0, 256, 1, 257, 9},
		{0, 1, 5, 2, 1},
		{7, 7, 1, 1, 0},
		{-1e9, 1e9, 0.001, 2e12 + 1, 41},
	} {
		f := quantize.MustFloat(c.lo, c.hi, c.step)
		assert.Equal(t, c.levels, f.Levels(), c)
		assert.Equal(t, c.bits, f.Bits(), c)
	}
}

func TestFloatKeepsItsStatedErrorItsEndsAndItsCodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := math.Pow(10, between(t, -6, 4))
		lo := step * rapid.Float64Range(-1e13, 1e13).Draw(t, "first")
		hi := lo + step*rapid.Float64Range(0, 1e13).Draw(t, "steps")
		f := quantize.MustFloat(lo, hi, step)
		require.LessOrEqual(t, f.MaxError(), step/2+2e-15*max(-lo, hi))
		require.Equal(t, [2]float64{lo, hi}, [2]float64{relay(t, f, lo), relay(t, f, hi)})

		for _, x := range []float64{between(t, lo, hi), between(t, max(lo, hi-2*step), hi)} {
			require.LessOrEqual(t, math.Abs(relay(t, f, x)-x), f.MaxError())
		}
		last := f.Levels() - 1
		for _, code := range []uint64{rapid.Uint64Range(0, last).Draw(t, "code"), max(last, 1) - 1, last} {
			require.Equal(t, code, f.Encode(f.Decode(code)))
		}
	})
}

func TestDecimalLevelsComeBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		places := rapid.IntRange(0, 4).Draw(t, "places")
		decimal := func(n int) float64 {
			x, err := strconv.ParseFloat(fmt.Sprintf("%de-%d", n, places), 64)
			require.NoError(t, err)
			return x
		}
		lo := rapid.IntRange(-1e8, 1e8).Draw(t, "lo")
		hi := rapid.IntRange(lo, 1e8).Draw(t, "hi")
		f := quantize.MustFloat(decimal(lo), decimal(hi), decimal(1))
		require.Equal(t, uint64(hi-lo+1), f.Levels())

		n := rapid.IntRange(lo, hi).Draw(t, "n")
		require.Equal(t, uint64(n-lo), f.Encode(decimal(n)))
		require.Equal(t, decimal(n), relay(t, f, decimal(n)))
	})
}

func TestZeroIsExactWhereWholeStepsReachIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := between(t, 0.001, 50)
		lo := -step * float64(rapid.IntRange(0, 1e6).Draw(t, "steps"))
		f := quantize.MustFloat(lo, between(t, 0.001, 1000), step)
		require.True(t, relay(t, f, 0.0) == 0)
	})
}

func TestZeroAndTheIdentityDoNotDriftOverAThousandRelays(t *testing.T) {
	f, rotation := quantize.MustFloat(-1, 1, 0.01), quantize.MustRotation(10)
	x, q := 0.0, [4]float32{0, 0, 0, 1}
	for range 1000 {
		x, q = relay(t, f, x), relay(t, rotation, q)
	}
	assert.Zero(t, math.Float64bits(x))
	assert.Equal(t, [4]float32{0, 0, 0, 1}, q)
}

func TestOddFloatsHaveOneOutcomeAndSpareTheirNeighbours(t *testing.T) {
	f := quantize.MustFloat(-10, 10, 0.01)
	for _, c := range [][2]float64{
		{math.NaN(), 0}, {math.Copysign(0, -1), 0},
		{math.Inf(1), 10}, {1e30, 10}, {math.Inf(-1), -10}, {-1e30, -10},
	} {
		assert.Equal(t, math.Float64bits(c[1]), math.Float64bits(relay(t, f, c[0])), c)
	}
	assert.Equal(t, 5.0, relay(t, quantize.MustFloat(5, 6, 0.1), math.NaN()))
	assert.Equal(t, -5.0, relay(t, quantize.MustFloat(-6, -5, 0.1), math.NaN()))
}

func TestUnchangedValueIsNotResentEvenIfNaN(t *testing.T) {
	f := quantize.MustFloat(-10, 10, 0.01)
	for _, c := range []struct {
		x, baseline, want float64
		bits              int
	}{
		{math.NaN(), math.NaN(), 0, 1},
		{1.231, 1.229, 1.23, 1},
		{1.24, 1.23, 1.24, 1 + 11},
	} {
		var w bitstream.Writer
		f.WriteDefault(&w, c.x, c.baseline)
		assert.Equal(t, c.bits, w.Len(), c)
		assert.Equal(t, c.want, f.ReadDefault(reader(w.Bytes()), c.baseline), c)
	}
}

func TestFloatMatchesSerializeGoldenPacket(t *testing.T) {
	assert.Equal(t, uint64(500), quantize.MustFloat(0, 10, 0.01).Encode(5))
}

func TestFloatRefusesCodesBeyondItsLevels(t *testing.T) {
	f := quantize.MustFloat(-2000, 2000, 0.1)
	requireRefused(t, f, -2000)
	assert.Equal(t, 2000.0, f.Decode(math.MaxUint64))
}

func TestFitsFloat32OnlyIfEveryLevelKeepsItsCode(t *testing.T) {
	assert.True(t, quantize.MustFloat(-100_000, 100_000, 0.01).FitsFloat32())
	assert.False(t, quantize.MustFloat(-200_000, 0, 0.01).FitsFloat32(), "float32 steps by 1/64 there")
	assert.False(t, quantize.MustFloat(0, 1+1e-9, 0.5).FitsFloat32(), "the last step is too short")
	assert.False(t, quantize.MustFloat(0, 1e39, 1e38).FitsFloat32())
	rapid.Check(t, func(t *rapid.T) {
		lo := between(t, -1e6, 1e6)
		step := max(math.Abs(lo), 1) * math.Exp2(between(t, -25, -21))
		f := quantize.MustFloat(lo, lo+step*between(t, 0, 50), step)
		for code := uint64(0); f.FitsFloat32() && code < f.Levels(); code++ {
			require.Equal(t, code, f.Encode(float64(float32(f.Decode(code)))))
		}
	})
}
