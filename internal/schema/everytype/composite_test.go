package everytype

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

func TestAMapIsItsEntriesInOrderOfKey(t *testing.T) {
	var want bitstream.Writer
	for key := range uint64(200) {
		want.WriteBits(1|key<<1|(key+7)<<11, 1+10+13)
	}
	want.WriteBits(0, modelOf[Maps](t).MinBits) // its end, and the other fields, which are empty

	rng := rand.New(rand.NewPCG(11, 11))
	for range 20 {
		m := Maps{Counts: map[uint16]uint16{}}
		for _, key := range rng.Perm(200) {
			m.Counts[uint16(key)] = uint16(key + 7)
		}
		require.Equal(t, want.Bytes(), encode(t, &m))
	}
}

func TestArrayKeysRiseByTheFirstItemThatDiffers(t *testing.T) {
	tiles := func(keys ...[2]int64) []byte {
		var w bitstream.Writer
		w.WriteBits(0, modelOf[Maps](t).MinBits-2) // Tiles is the last field but one
		for _, key := range keys {
			w.WriteBool(true)
			w.WriteBits(uint64(key[0]+1), 2)
			w.WriteBits(uint64(key[1]+1), 2)
			w.WriteBits(0, 16)
		}
		w.WriteBits(0, 2)
		return w.Bytes()
	}
	sent := Maps{Tiles: map[[2]int16][2]uint8{{0, 0}: {}, {-1, 1}: {}, {0, -1}: {}}}
	assert.Equal(t, tiles([2]int64{-1, 1}, [2]int64{0, -1}, [2]int64{0, 0}), encode(t, &sent))

	var got Maps
	require.NoError(t, decode(encode(t, &sent), &got))
	assert.Equal(t, sent.Tiles, got.Tiles)
	assert.ErrorContains(t, decode(tiles([2]int64{0, 0}, [2]int64{0, -1}), &got), "out of order")
	assert.ErrorContains(t, decode(tiles([2]int64{0, 0}, [2]int64{0, 0}), &got), "repeated")
}

func TestAMapsDeltaCostsWhatChanged(t *testing.T) {
	base := Maps{Counts: map[uint16]uint16{}}
	for key := range uint16(200) {
		base.Counts[key] = key
	}
	bits := func(change func(map[uint16]uint16)) int {
		var now Maps
		now.CopyFrom(&base)
		change(now.Counts)
		var w bitstream.Writer
		now.EncodeDelta(&w, &base)
		require.NoError(t, w.Err())
		return w.Len() - len(modelOf[Maps](t).Fields)
	}
	assert.Zero(t, bits(func(map[uint16]uint16) {}))
	assert.Equal(t, 2+1+10+13, bits(func(m map[uint16]uint16) { m[77]++ }))
	assert.Equal(t, 2+1+10, bits(func(m map[uint16]uint16) { delete(m, 0) }))
}

func TestCompositesSurviveInAReusedStruct(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(12, 12)), modelOf[Composites](t)
	var sent, before, got Composites
	for range 1000 {
		sample.Fill(rng, s, &sent)
		data := encode(t, &sent)
		require.LessOrEqual(t, len(data), CompositesMaxBytes)
		require.NoError(t, decode(data, &got))
		require.True(t, got.Equal(&sent))
		require.Equal(t, sent.Escort, got.Escort)
		require.Equal(t, data, encode(t, &got))

		before.CopyFrom(&sent)
		sample.Mutate(rng, s, &sent)
		require.Equal(t, bytes.Equal(data, encode(t, &sent)), sent.Equal(&before))
	}
}

func TestAUnionIsItsTagAndItsVariant(t *testing.T) {
	for want, order := range map[byte]Order{0: nil, 3: &Halt{}, 2: &Attack{}} {
		var w bitstream.Writer
		encodeOrder(&order, &w)
		assert.Equal(t, []byte{want}, w.Bytes())
	}
}

type stranger struct{}

func (stranger) isOrder() {}

func TestEncodeRefusesWhatAMapOrAUnionCannotCarry(t *testing.T) {
	for name, m := range map[string]*Composites{
		"too many entries":    {Maps: Maps{Owners: map[uint32]wire.Ref[Rider]{1: {}, 2: {}, 3: {}}}},
		"a key out of range":  {Maps: Maps{Counts: map[uint16]uint16{1000: 0}}},
		"a part out of range": {Maps: Maps{Tiles: map[[2]int16][2]uint8{{0, 2}: {}}}},
		"a long key":          {Maps: Maps{Names: map[string]string{"fives": ""}}},
		"not a variant":       {Order: stranger{}},
		"a nil variant":       {Order: (*Walk)(nil)},
	} {
		var whole, delta bitstream.Writer
		m.Encode(&whole)
		m.EncodeDelta(&delta, new(Composites))
		assert.ErrorIs(t, whole.Err(), bitstream.ErrRange, name)
		assert.ErrorIs(t, delta.Err(), bitstream.ErrRange, name)
	}
}

func TestNoInputGrowsAMapBeyondItsBound(t *testing.T) {
	var w bitstream.Writer
	for key := range uint64(1000) {
		w.WriteBits(1|key<<1, 1+10+13)
	}
	var got Maps
	assert.ErrorContains(t, decode(w.Bytes(), &got), "more than its 200 entries")
	assert.Len(t, got.Counts, 200)

	assert.Error(t, decodeDelta(encodeDelta(t, &Maps{Counts: map[uint16]uint16{999: 1}}, new(Maps)), &got, &got))
	assert.Len(t, got.Counts, 200)
}
