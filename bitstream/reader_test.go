package bitstream_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
)

func TestFirstReadErrorSticksAndNamesItsBit(t *testing.T) {
	type reader = bitstream.Reader
	short, outside := bitstream.ErrTruncated, bitstream.ErrRange
	ones := strings.Repeat("1", 200)
	for _, c := range []struct {
		input string
		read  func(*reader)
		is    error
		text  string
	}{
		{"11111", func(r *reader) { r.ReadBits(6) }, short, "6 bits wanted, 5 left"},
		{ones, func(r *reader) { r.ReadBits(65) }, outside, "wide, not 65"},
		{ones, func(r *reader) { r.ReadSigned(-1) }, outside, "wide, not -1"},
		{ones, func(r *reader) { r.ReadRange(10, 110) }, outside, "10+127 is outside 10..110"},
		{ones, func(r *reader) { r.ReadRange(1, 0) }, outside, "1..0 is empty"},
		{ones, func(r *reader) { r.Align() }, outside, "padding is not zero"},
		{ones, func(r *reader) { r.ReadUvarint() }, outside, "varint exceeds 64 bits"},
		{ones[:72] + "01000000", func(r *reader) { r.ReadUvarint() }, outside, "varint exceeds 64 bits"},
		{"10000001" + "00000000", func(r *reader) { r.ReadVarint() }, outside, "shortest form"},
		{"0000000" + ones, func(r *reader) { r.ReadDelta(0) }, outside, "delta exceeds 64 bits"},
		{"0000001" + "010000" + ones, func(r *reader) { r.ReadDelta(0) }, outside, "delta exceeds 64 bits"},
		{ones, func(r *reader) { r.ReadString(10) }, outside, "0+15 is outside 0..10"},
		{ones, func(r *reader) { r.ReadBytes(nil, 255) }, short, "255 items of 8 bits announced"},
		{ones, func(r *reader) { r.ReadRaw(nil, 300) }, short, "300 bits wanted"},
		{ones, func(r *reader) { r.ReadRaw(nil, -1) }, outside, "cannot read -1 bits"},
		{ones, func(r *reader) { r.ReadMask(nil, 1) }, outside, "make it with NewMask"},
		{"0", func(r *reader) { r.ReadRangeDefault(9, 0, 5) }, outside, "9 is outside 0..5"},
		{"0", func(r *reader) { r.ReadBitsDefault(9, 70) }, outside, "wide, not 70"},
	} {
		t.Run(c.text, func(t *testing.T) {
			r := newReader(packText("111" + c.input))
			r.ReadBits(3)
			c.read(r)
			requireReadsNothing(t, r)

			require.ErrorIs(t, r.Err(), c.is)
			assert.ErrorContains(t, r.Err(), "read at bit 3: ")
			assert.ErrorContains(t, r.Err(), c.text)
			assert.Equal(t, 3, r.Pos())

			r.Reset([]byte{1})
			assert.True(t, r.ReadBool())
			assert.NoError(t, r.Err())
		})
	}
}

func requireReadsNothing(t *testing.T, r *bitstream.Reader) {
	t.Helper()
	mask := bitstream.Mask{1}
	r.ReadMask(mask, 1)
	for i, v := range []any{
		r.ReadBits(1), r.ReadBool(), r.ReadSigned(4), r.ReadFloat32(), r.ReadFloat64(), r.ReadUvarint(), r.ReadVarint(),
		r.ReadDelta(7), r.ReadBitsDefault(7, 3), r.ReadCount(9, 0), r.ReadString(9), r.ReadBytes(nil, 9),
		r.ReadRaw(nil, 8), r.Remaining(), mask[0],
	} {
		require.Zero(t, v, "read %d", i)
	}
	require.Equal(t, int64(-4), r.ReadRange(-4, 9))
	require.Equal(t, int64(-4), r.ReadRangeDefault(7, -4, 9))
}

func TestZeroReaderIsEmpty(t *testing.T) {
	var r bitstream.Reader
	assert.Zero(t, r.ReadBits(0))
	assert.Equal(t, int64(7), r.ReadRange(7, 7))
	r.Align()
	require.NoError(t, r.Err())
	assert.False(t, r.ReadBool())
	assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated)
}

func TestEveryCutOfAMessageIsAnError(t *testing.T) {
	var w bitstream.Writer
	w.WriteBool(true)
	w.WriteString("a player's name", 32)
	w.WriteVarint(math.MinInt64)
	w.WriteDelta(1<<40, 0)
	w.WriteMask(bitstream.Mask{1, 1}, 65)
	w.WriteRangeDefault(37, 100, 0, 100)
	w.WriteFloat64(math.Pi)
	data := w.Bytes()
	for n := range len(data) + 1 {
		r := newReader(data[:n])
		r.ReadBool()
		r.ReadString(32)
		r.ReadVarint()
		r.ReadDelta(0)
		r.ReadMask(bitstream.NewMask(65), 65)
		r.ReadRangeDefault(100, 0, 100)
		if last := r.ReadFloat64(); n == len(data) {
			assert.Equal(t, math.Pi, last)
		} else {
			assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated, "cut to %d bytes", n)
		}
	}
}

func TestCountInACutPacketFailsBeforeItSteersALoopOrAllocation(t *testing.T) {
	const limit = 1<<30 - 1
	var w bitstream.Writer
	w.WriteCount(limit, limit)
	w.WriteBits(0, 34)

	r := newReader(w.Bytes())
	assert.Zero(t, r.ReadCount(limit, 1))
	assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated)

	r = newReader(w.Bytes())
	assert.Zero(t, cap(r.ReadBytes(nil, limit)))
	assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated)

	r = newReader(w.Bytes())
	assert.Empty(t, r.ReadString(limit))
	assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated)
}

func TestCountMayFillTheInputExactly(t *testing.T) {
	data := append([]byte{4}, bytes.Repeat([]byte{0xff}, 3)...)
	assert.Equal(t, 4, newReader(data).ReadCount(255, 6))
	assert.Zero(t, newReader(data).ReadCount(255, 7))
	assert.Equal(t, 4, newReader(data[:1]).ReadCount(255, 0))
}

func TestPeekSeesTheInputAndThenZeros(t *testing.T) {
	const pattern = "1101001110111100010"
	for size := range 20 {
		text := strings.Repeat(pattern, 9)[:8*size]
		padded := text + strings.Repeat("0", 200)
		for pos := range len(text) + 1 {
			r := newReader(packText(text))
			require.True(t, r.Skip(pos))
			for _, offset := range []int{0, 1, 13, 57, 130} {
				got := fieldText(r.Peek(uint(offset)), bitstream.PeekBits)
				require.Equal(t, padded[pos+offset:][:bitstream.PeekBits], got, "%d+%d of %d bytes", pos, offset, size)
			}
		}
	}
}

func TestSkipMovesOnlyWithinTheInput(t *testing.T) {
	r := newReader([]byte{0xff, 0xff})
	assert.True(t, r.Skip(3))
	for _, n := range []int{14, -1, math.MaxInt, math.MinInt} {
		assert.False(t, r.Skip(n), n)
	}
	assert.Equal(t, 3, r.Pos())
	require.NoError(t, r.Err())

	r.Fail(bitstream.ErrRange)
	assert.False(t, r.Skip(1))
	assert.Zero(t, r.Peek(0))
}

func TestAMissingBoolIsTheErrorOfAMissingBit(t *testing.T) {
	asBool, asBit := newReader([]byte{1}), newReader([]byte{1})
	for range 10 {
		assert.Equal(t, asBit.ReadBits(1) == 1, asBool.ReadBool())
	}
	assert.EqualError(t, asBool.Err(), asBit.Err().Error())
	assert.Equal(t, 8, asBool.Pos())
}
