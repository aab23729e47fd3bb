package codec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
)

const trials = 20_000

func TestTheHandWrittenEncoderGivesTheSameBytesAndRefusals(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	odd := []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 2000, -2000, 50, -50, 0.05, 0.25}
	within := func(limit float32) float32 {
		if rng.IntN(50) == 0 {
			return float32(odd[rng.IntN(len(odd))])
		}
		return limit * (2*rng.Float32() - 1)
	}
	var refused, declined int
	for range trials {
		e := Entity{
			ID: uint16(rng.IntN(4200)), Health: uint8(rng.IntN(104)), Flags: uint8(rng.IntN(132)),
			Position: [3]float32{within(2100), within(2100), within(2100)},
			Rotation: [4]float32{within(1), within(1), within(1), within(1)},
			Velocity: [3]float32{within(55), within(55), within(55)},
		}
		var w bitstream.Writer
		var out [EntityMaxBytes]byte
		e.Encode(&w)
		switch ok := encodeByHand(&out, &e); {
		case w.Err() != nil:
			require.False(t, ok, "%+v", e)
			refused++
		case ok:
			require.Equal(t, w.Bytes(), out[:], "%+v", e)
		default:
			declined++
		}
	}
	assert.Positive(t, refused)
	assert.Less(t, declined, trials/20, "only a near tie, or a part that is not finite")
}

func TestTheHandWrittenDecoderGivesTheSameValuesAndRefusals(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var refused, read int
	for range trials {
		data := make([]byte, EntityMaxBytes-rng.IntN(8)/7)
		for i := range data {
			data[i] = byte(rng.Uint32())
		}
		var r bitstream.Reader
		var generated, hand Entity
		r.Reset(data)
		generated.Decode(&r)
		switch ok := decodeByHand(data, &hand); {
		case r.Err() != nil:
			require.False(t, ok, "%x", data)
			refused++
		case ok:
			require.Equal(t, generated, hand, "%x", data)
			read++
		default:
			require.Contains(t, generated.Rotation, float32(0), "it may decline only a rotation with nothing left for its largest part")
		}
	}
	assert.Positive(t, min(refused, read))
}
