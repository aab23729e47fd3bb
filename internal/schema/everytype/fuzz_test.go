package everytype

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

// Whatever decodes can be sent on, within the stated size, and is then unchanged.
func FuzzDecode(f *testing.F) {
	names := []string{"Everything", "Archive", "Shot", "Buy", "Composites"}
	rng := rand.New(rand.NewPCG(9, 9))
	for i := range 3 * len(names) {
		m := New(names[i%len(names)]).(message.Message)
		sample.Fill(rng, model(f, m.WireType().Name), m)
		f.Add(uint8(i), encode(f, m))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		m := New(names[int(which)%len(names)]).(message.Message)
		if decode(data, m) != nil {
			return
		}
		again := encode(t, m)
		require.LessOrEqual(t, len(again), m.WireType().MaxBytes)
		require.NoError(t, decode(again, m))
		require.Equal(t, again, encode(t, m))
	})
}

func FuzzDecodeDelta(f *testing.F) { fuzzDelta[Everything](f, EverythingMaxDeltaBytes) }

func FuzzDecodeCompositeDelta(f *testing.F) { fuzzDelta[Composites](f, CompositesMaxDeltaBytes) }

func fuzzDelta[T any, P generated[T]](f *testing.F, maxBytes int) {
	rng, s := rand.New(rand.NewPCG(10, 10)), modelOf[T](f)
	base, next := P(new(T)), P(new(T))
	sample.Fill(rng, s, base)
	next.CopyFrom(base)
	for range 5 {
		f.Add(encodeDelta[T](f, next, base))
		sample.Mutate(rng, s, next)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		apart, inPlace := P(new(T)), P(new(T))
		inPlace.CopyFrom(base)
		err := decodeDelta[T](data, apart, base)
		require.Equal(t, err, decodeDelta[T](data, inPlace, inPlace))
		if err == nil {
			require.Equal(t, encode(t, apart), encode(t, inPlace))
			require.LessOrEqual(t, len(encodeDelta[T](t, apart, base)), maxBytes)
		}
	})
}
