package everytype

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

type deltaCodec[T any] interface {
	EncodeDelta(*bitstream.Writer, *T)
	DecodeDelta(*bitstream.Reader, *T)
}

func encodeDelta[T any](t testing.TB, m deltaCodec[T], base *T) []byte {
	var w bitstream.Writer
	m.EncodeDelta(&w, base)
	require.NoError(t, w.Err())
	return w.Bytes()
}

func decodeDelta[T any](data []byte, m deltaCodec[T], base *T) error {
	var r bitstream.Reader
	r.Reset(data)
	m.DecodeDelta(&r, base)
	return r.Err()
}

func TestAChainOfDeltasFollowsTheSender(t *testing.T) {
	followDeltas[Everything](t, EverythingMaxDeltaBytes)
	followDeltas[Composites](t, CompositesMaxDeltaBytes)
}

func followDeltas[T any, P generated[T]](t *testing.T, maxBytes int) {
	rng, s := rand.New(rand.NewPCG(7, 7)), modelOf[T](t)
	sent, base, inPlace, apart := P(new(T)), P(new(T)), P(new(T)), P(new(T))
	sample.Fill(rng, s, sent)
	require.NoError(t, decode(encode(t, sent), inPlace))
	for range 2000 {
		base.CopyFrom(sent)
		before := encode(t, base)
		sample.Mutate(rng, s, sent)
		require.Equal(t, before, encode(t, base), "a copy shares no memory")

		data := encodeDelta[T](t, sent, base)
		require.LessOrEqual(t, len(data), maxBytes)
		require.NoError(t, decodeDelta[T](data, apart, inPlace))
		require.Equal(t, encode(t, sent), encode(t, apart))
		sample.Mutate(rng, s, apart)
		require.Equal(t, before, encode(t, inPlace), "a decoded value shares none with its baseline")

		require.NoError(t, decodeDelta[T](data, inPlace, inPlace))
		require.Equal(t, encode(t, sent), encode(t, inPlace))
	}
}

func TestADeltaSpendsOneBitOnAnUnchangedField(t *testing.T) {
	base := Shot{Barrel: 1, Origin: [3]float32{10, 20, 30}, Health: 50}
	now := Shot{Barrel: 1, Origin: [3]float32{10.01, 20, 30}, Health: 9}
	assert.Equal(t, []byte{0b100 | 9<<3, 0}, encodeDelta(t, &now, &base), "a move within a step is no change")

	nan := float32(math.NaN())
	floats := Floats{F32: nan, F64: math.NaN(), Speed: nan, Exact3: [3]float32{nan}, Facing: [4]float32{nan}}
	assert.Equal(t, []byte{0, 0}, encodeDelta(t, &floats, &floats), "an unchanged NaN is not sent again")
}

func TestAValueThatReturnsToItsBaselineIsRestored(t *testing.T) {
	// The ack of the 0 is lost, so the second 100 is against the first.
	acked, shown := Shot{Health: 100}, Shot{Health: 100}
	for _, health := range []uint8{0, 100} {
		require.NoError(t, decodeDelta(encodeDelta(t, &Shot{Health: health}, &acked), &shown, &acked))
		assert.Equal(t, health, shown.Health)
	}
}
