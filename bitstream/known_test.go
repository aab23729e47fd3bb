package bitstream_test

import (
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
)

// goldenPacket is the first 42 bytes of the golden packet of the C++ library
// github.com/mas-bandwidth/serialize.
const goldenPacket = "5ddaf7e6d577df56ef9f751952bcda0f4940f455555555555555fffcd148e059d148c07bf36ae259d148"

func TestBitOrderMatchesSerializeGoldenPacket(t *testing.T) {
	var w bitstream.Writer
	w.WriteBits(13, 4)
	w.WriteBits(1445, 11)
	w.WriteBits(11259375, 24)
	w.WriteBits(0xDEADBEEF, 32)
	w.WriteRange(-37, -100, 100)
	w.WriteRange(-123456789, math.MinInt32, math.MaxInt32)
	w.WriteBool(true)
	w.WriteFloat32(3.1415926)
	w.WriteRange(500, 0, 1000) // 5.0 in 0..10 by 0.01
	w.WriteFloat64(1.0 / 3)
	w.WriteBits(0x7F, 8)
	w.WriteBits(0x1234, 16)
	w.WriteBits(0x12345678, 32)
	w.WriteBits(0x123456789ABCDEF0, 64)
	require.NoError(t, w.Err())
	assert.Equal(t, 338, w.Len())
	// The last field's two top bits, both zero, begin a 43rd byte.
	require.Equal(t, goldenPacket+"00", hex.EncodeToString(w.Bytes()))

	r := newReader(w.Bytes())
	assert.Equal(t, uint64(13), r.ReadBits(4))
	assert.Equal(t, uint64(1445), r.ReadBits(11))
	assert.Equal(t, uint64(11259375), r.ReadBits(24))
	assert.Equal(t, uint64(0xDEADBEEF), r.ReadBits(32))
	assert.Equal(t, int64(-37), r.ReadRange(-100, 100))
	assert.Equal(t, int64(-123456789), r.ReadRange(math.MinInt32, math.MaxInt32))
	assert.True(t, r.ReadBool())
	assert.Equal(t, float32(3.1415926), r.ReadFloat32())
	assert.Equal(t, int64(500), r.ReadRange(0, 1000))
	assert.Equal(t, 1.0/3, r.ReadFloat64())
	assert.Equal(t, uint64(0x7F), r.ReadBits(8))
	assert.Equal(t, uint64(0x1234), r.ReadBits(16))
	assert.Equal(t, uint64(0x12345678), r.ReadBits(32))
	assert.Equal(t, uint64(0x123456789ABCDEF0), r.ReadBits(64))
	assert.NoError(t, r.Err())
}
