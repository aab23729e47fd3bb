package bitstream_test

import (
	"encoding/hex"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
)

// FuzzReader reads data by a layout that the fuzzer also chooses, and writes
// each value out again. What a Reader accepts must be the very bits that a
// Writer makes of it.
func FuzzReader(f *testing.F) {
	golden, err := hex.DecodeString(goldenPacket)
	require.NoError(f, err)
	for kind := range byte(fieldKinds) {
		f.Add([]byte{0, 3, kind, 9, kind, 40}, golden)
	}
	f.Fuzz(func(t *testing.T, layout, data []byte) {
		r := newReader(data[:len(data):len(data)])
		var w bitstream.Writer
		for ; len(layout) >= 2; layout = layout[2:] {
			start, before := r.Pos(), r.Err()
			copyField(&w, r, layout[0]%fieldKinds, int(layout[1])-2)
			if before != nil {
				require.Equal(t, before, r.Err())
				require.Equal(t, start, r.Pos())
			}
			if err := r.Err(); err != nil {
				require.True(t, errors.Is(err, bitstream.ErrRange) || errors.Is(err, bitstream.ErrTruncated), err)
				require.Zero(t, r.Remaining())
				require.LessOrEqual(t, r.Pos(), 8*len(data))
				continue
			}
			require.NoError(t, w.Err())
			require.Equal(t, r.Pos(), w.Len())
			require.Equal(t, 8*len(data), r.Pos()+r.Remaining())
			require.Equal(t, bitText(data, r.Pos()), bitText(w.Bytes(), w.Len()))
		}
	})
}

const fieldKinds = 17

// copyField reads one field and writes it again. n, which may be negative,
// sets the field's width or bounds.
func copyField(w *bitstream.Writer, r *bitstream.Reader, kind byte, n int) {
	lo, hi := -int64(n), int64(n)<<(n&63)
	peek := *r
	// A Reader also accepts a default that is spelled out.
	if spelled := (kind == 15 || kind == 16) && peek.ReadBool(); spelled {
		w.WriteBool(true)
		if kind == 15 {
			w.WriteBits(r.ReadBitsDefault(0, n), n)
		} else {
			w.WriteRange(r.ReadRangeDefault(lo, lo, hi), lo, hi)
		}
		return
	}
	switch kind {
	case 0:
		w.WriteBits(r.ReadBits(n), n)
	case 1:
		w.WriteBool(r.ReadBool())
	case 2:
		w.WriteRange(r.ReadRange(lo, hi), lo, hi)
	case 3:
		w.WriteSigned(r.ReadSigned(n), n)
	case 4:
		w.WriteUvarint(r.ReadUvarint())
	case 5:
		w.WriteVarint(r.ReadVarint())
	case 6:
		w.WriteFloat32(r.ReadFloat32())
	case 7:
		w.WriteFloat64(r.ReadFloat64())
	case 8:
		w.WriteDelta(r.ReadDelta(hi), hi)
	case 9:
		w.WriteCount(r.ReadCount(n<<20, n%5), n<<20)
	case 10:
		w.WriteBytes(r.ReadBytes(nil, n), n)
	case 11:
		w.WriteString(r.ReadString(n), n)
	case 12:
		w.WriteRaw(r.ReadRaw(nil, n), n)
	case 13:
		mask := bitstream.NewMask(192)
		r.ReadMask(mask, n)
		w.WriteMask(mask, n)
	case 14:
		r.Align()
		w.Align()
	case 15:
		w.WriteBitsDefault(r.ReadBitsDefault(0, n), 0, n)
	case 16:
		w.WriteRangeDefault(r.ReadRangeDefault(lo, lo, hi), lo, lo, hi)
	}
}
