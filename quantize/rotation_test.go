package quantize_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/quantize"
)

var identity = [4]float32{0, 0, 0, 1}

func negated(q [4]float32) [4]float32 {
	return [4]float32{-q[0], -q[1], -q[2], -q[3]}
}

func TestRotationKeepsItsStatedBitsErrorAndCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.IntRange(4, 20).Draw(t, "bits")
		c := quantize.MustRotation(bits)
		require.Equal(t, 2+3*bits, c.Bits())

		// Errors are worst, and codes least stable, where parts nearly tie.
		ties, spread := rapid.IntRange(0, 4).Draw(t, "ties"), math.Ldexp(3, -bits)
		var parts []float32
		for i := range 4 {
			size := between(t, 0.001, 0.5)
			if i < ties {
				size = between(t, 0.5-spread, 0.5+spread)
			}
			parts = append(parts, float32(math.Copysign(size, between(t, -1, 1))))
		}
		q := [4]float32(rapid.Permutation(parts).Draw(t, "q"))

		got := relay(t, c, q)
		require.LessOrEqual(t, rotationAngle(q, got), c.MaxError())
		require.InDelta(t, 1, length(got[:]), 1e-7)
		require.Equal(t, got, c.Decode(c.Encode(q)))
		require.Equal(t, c.Encode(q), c.Encode(got))
		require.Equal(t, c.Encode(q), c.Encode(negated(q)))
	})
}

func TestRotationAndItsNegationAgreeWithTheLargePartInAnySlot(t *testing.T) {
	c := quantize.MustRotation(10)
	assert.Less(t, degrees(c.MaxError()), 0.28)
	assert.Less(t, degrees(quantize.MustRotation(18).MaxError()), 0.0011)

	var cases [][4]float32
	for slot := range 4 {
		q := [4]float32(slices.Insert([]float32{0.1, 0.2, 0.3}, slot, -0.92736))
		// A step is 1/(511√2), and the sign is flipped: 511 - 0.1*511√2 is 438.7.
		assert.Equal(t, quantize.RotationCode{Largest: uint8(slot), Parts: [3]uint32{439, 366, 294}}, c.Encode(q))
		cases = append(cases, q)
	}
	for signs := range 16 {
		var tie [4]float32
		for i := range tie {
			tie[i] = 0.5 - float32(signs>>i&1)
		}
		cases = append(cases, tie)
	}
	for _, q := range cases {
		got := relay(t, c, q)
		assert.Less(t, degrees(rotationAngle(q, got)), 0.3, q)
		assert.Equal(t, got, relay(t, c, negated(q)), q)
	}
}

func TestQuarterAndHalfTurnsAboutAnAxisAreExact(t *testing.T) {
	const part = float32(math.Sqrt2 / 2)
	for bits := 4; bits <= 20; bits++ {
		c := quantize.MustRotation(bits)
		assert.Equal(t, identity, relay(t, c, identity))
		for axis := range 3 {
			var half, quarter [4]float32
			half[axis], quarter[axis], quarter[3] = 1, part, -part
			assert.Equal(t, half, relay(t, c, half))
			assert.Equal(t, quarter, relay(t, c, quarter))

			noisy := quarter
			noisy[3] = math.Nextafter32(-part, -1)
			assert.Equal(t, quarter, relay(t, c, noisy))
		}
	}
}

func TestQuaternionWithNoDirectionBecomesTheIdentity(t *testing.T) {
	c := quantize.MustRotation(10)
	for _, q := range [][4]float32{{}, {nan32, nan32, nan32, nan32}, {1, nan32, 0, 0}, {0, 0, -inf32, 1}} {
		assert.Equal(t, identity, relay(t, c, q), q)
		assert.Equal(t, c.Encode(identity), c.Encode(q), "an unchanged NaN would be resent")
	}
}

func TestQuaternionOfAnyLengthIsNormalised(t *testing.T) {
	c := quantize.MustRotation(10)
	for _, k := range []float32{0x1p-140, 0x1p120} {
		assert.Equal(t, c.Encode([4]float32{1, 2, 3, 4}), c.Encode([4]float32{k, 2 * k, 3 * k, 4 * k}))
	}
}

func TestAnyRotationCodeDecodesToUnitLength(t *testing.T) {
	c := quantize.MustRotation(10)
	requireRefused(t, c, identity)
	rapid.Check(t, func(t *rapid.T) {
		q := c.Decode(rapid.Make[quantize.RotationCode]().Draw(t, "code"))
		require.InDelta(t, 1, length(q[:]), 1e-7)
	})
}
