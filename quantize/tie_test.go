package quantize

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Pack picks the largest part without tieMargin, and relies on tieSteps to notice when that matters.
func TestPackAgreesWithTheFullRuleAtEveryDistanceFromATie(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for bits := minRotationBits; bits <= maxRotationBits; bits++ {
		c := MustRotation(bits)
		for range 20_000 {
			size, spread := 0.5+rng.Float64(), math.Ldexp(1, -rng.IntN(26))
			var q [4]float32
			var square float64
			for i := range q {
				part := size * (1 + spread*rng.NormFloat64())
				if rng.IntN(4) == 0 {
					part *= rng.Float64()
				}
				q[i] = float32(math.Copysign(part, rng.NormFloat64()))
				square += mul(float64(q[i]), float64(q[i]))
			}
			if got, want := c.Pack(&q), c.packNearTie(&q, c.scale/math.Sqrt(square)); got != want {
				require.Equal(t, want, got, "%v in %d bits", q, bits)
			}
		}
	}
}
