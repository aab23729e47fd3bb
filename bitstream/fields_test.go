package bitstream_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
)

// requireField requires that write yields exactly the bits in want, at a drawn
// offset. It returns a Reader at the start of them.
func requireField(t *rapid.T, want string, write func(*bitstream.Writer)) *bitstream.Reader {
	offset := rapid.IntRange(0, 64).Draw(t, "offset")
	var w bitstream.Writer
	w.WriteBits(0, offset)
	write(&w)
	require.NoError(t, w.Err())
	require.Equal(t, want, bitText(w.Bytes(), w.Len())[offset:])

	r := newReader(packText(strings.Repeat("0", offset) + want))
	r.ReadBits(offset)
	t.Cleanup(func() {
		require.NoError(t, r.Err())
		require.Equal(t, offset+len(want), r.Pos())
	})
	return r
}

func TestRangeTakesTheFewestBitsThatHoldIt(t *testing.T) {
	assert.Equal(t, 0, bitstream.RangeBits(7, 7))
	assert.Equal(t, 8, bitstream.RangeBits(0, 255))
	assert.Equal(t, 9, bitstream.RangeBits(0, 256))
	assert.Equal(t, 64, bitstream.RangeBits(math.MinInt64, math.MaxInt64))
	rapid.Check(t, func(t *rapid.T) {
		sorted := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.Int64(), 3, 3).Draw(t, "lo, v, hi")))
		lo, v, hi := sorted[0], sorted[1], sorted[2]
		span := new(big.Int).Sub(big.NewInt(hi), big.NewInt(lo))
		offset := new(big.Int).Sub(big.NewInt(v), big.NewInt(lo))
		r := requireField(t, fieldText(offset.Uint64(), span.BitLen()), func(w *bitstream.Writer) { w.WriteRange(v, lo, hi) })
		assert.Equal(t, v, r.ReadRange(lo, hi))
	})
}

func TestSignedIsTwosComplement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 64).Draw(t, "n")
		v := rapid.Int64Range(math.MinInt64>>(64-n), math.MaxInt64>>(64-n)).Draw(t, "v")
		r := requireField(t, fieldText(uint64(v), n), func(w *bitstream.Writer) { w.WriteSigned(v, n) })
		assert.Equal(t, v, r.ReadSigned(n))
	})
}

func TestFloatsKeepEveryBit(t *testing.T) {
	const negativeZero, nanWithPayload = 1 << 63, 0x7ff8_0000_7fc0_0123 // the low half is a float32 NaN
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{negativeZero, nanWithPayload})).Draw(t, "bits")
		r := requireField(t, fieldText(v, 64)+fieldText(v, 32), func(w *bitstream.Writer) {
			w.WriteFloat64(math.Float64frombits(v))
			w.WriteFloat32(math.Float32frombits(uint32(v)))
		})
		assert.Equal(t, v, math.Float64bits(r.ReadFloat64()))
		assert.Equal(t, uint32(v), math.Float32bits(r.ReadFloat32()))
	})
}

func TestVarintsMatchEncodingBinary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		u, v := rapid.Uint64().Draw(t, "u"), rapid.Int64().Draw(t, "v")
		want := binary.AppendVarint(binary.AppendUvarint(nil, u), v)
		r := requireField(t, bitText(want, 8*len(want)), func(w *bitstream.Writer) {
			w.WriteUvarint(u)
			w.WriteVarint(v)
		})
		assert.Equal(t, u, r.ReadUvarint())
		assert.Equal(t, v, r.ReadVarint())
	})
}

func TestDeltaHasItsStatedBits(t *testing.T) {
	cases := map[int64]string{ // zeros and a one, the rest of the width, the rest of the difference
		0:             "1",
		-1:            "01 0",
		1:             "01 1 0",
		-2:            "01 1 1",
		2:             "001 00 00",
		31:            "001 11 01111",
		32:            "0001 000 000000",
		-8191:         "0001 111 1011111111111",
		8192:          "00001 0000 00000000000000",
		math.MinInt64: "0000001 100000 " + strings.Repeat("1", 63),
	}
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Int64().Draw(t, "base")
		change := rapid.SampledFrom(slices.Sorted(maps.Keys(cases))).Draw(t, "change")
		want := strings.ReplaceAll(cases[change], " ", "")
		r := requireField(t, want, func(w *bitstream.Writer) { w.WriteDelta(base+change, base) })
		assert.Equal(t, base+change, r.ReadDelta(base))
	})
}

func TestDeltaCarriesAnyPairInAtMost76Bits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, base := rapid.Int64().Draw(t, "v"), rapid.Int64().Draw(t, "base")
		var w bitstream.Writer
		w.WriteDelta(v, base)
		assert.LessOrEqual(t, w.Len(), 76)
		assert.Equal(t, v, newReader(w.Bytes()).ReadDelta(base))
	})
}

func TestValueAtItsDefaultTakesOneBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, def := rapid.Int64Range(2, 9).Draw(t, "v"), rapid.Int64Range(2, 9).Draw(t, "def")
		want := "00"
		if v != def {
			want = "1" + fieldText(uint64(v-2), 3) + "1" + fieldText(uint64(v), 4)
		}
		r := requireField(t, want, func(w *bitstream.Writer) {
			w.WriteRangeDefault(v, def, 2, 9)
			w.WriteBitsDefault(uint64(v), uint64(def), 4)
		})
		assert.Equal(t, v, r.ReadRangeDefault(def, 2, 9))
		assert.Equal(t, uint64(v), r.ReadBitsDefault(uint64(def), 4))
	})
}

func TestBytesAndStringsAreALengthThenOctets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 200).Draw(t, "n")
		content := rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "content")
		field := fieldText(uint64(n), 8) + bitText(content, 8*n)
		r := requireField(t, field+field, func(w *bitstream.Writer) {
			w.WriteBytes(content, 200)
			w.WriteString(string(content), 200)
		})
		room := bytes.Repeat([]byte{'.'}, 220)
		got := r.ReadBytes(room[:2], 200)
		assert.Equal(t, ".."+string(content), string(got))
		assert.Empty(t, bytes.Trim(room[len(got):], "."), "wrote beyond the result")
		assert.Equal(t, string(content), r.ReadString(200))
	})
}

func TestRawBitsAreCopiedAtAnyOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("([01]{29}){0,9}[01]{0,9}").Draw(t, "bits")
		r := requireField(t, text, func(w *bitstream.Writer) { w.WriteRaw(packText(text+"111"), len(text)) })
		assert.Equal(t, packText(text), r.ReadRaw([]byte{}, len(text)))
	})
}

func TestMaskTakesOneBitAMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 32, 33, 63, 64, 65, 128, 200}).Draw(t, "n")
		members := rapid.SliceOfDistinct(rapid.IntRange(0, n-1), rapid.ID).Draw(t, "members")
		mask, want := bitstream.NewMask(n), bytes.Repeat([]byte{'0'}, n)
		for _, i := range members {
			mask.Set(i)
			want[i] = '1'
		}
		r := requireField(t, string(want), func(w *bitstream.Writer) { w.WriteMask(mask, n) })

		got := slices.Repeat(bitstream.Mask{math.MaxUint64}, 5) // stale, and larger than needed
		r.ReadMask(got, n)
		assert.Equal(t, slices.Sorted(slices.Values(members)), slices.Collect(got.All()))
		for i := -1; i < 400; i++ {
			require.Equal(t, slices.Contains(members, i), got.Has(i), i)
		}
		for first := range got.All() {
			assert.Equal(t, slices.Min(members), first)
			break
		}
	})
}
