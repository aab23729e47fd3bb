package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

// FuzzCodecs builds every codec from the fuzzer's settings, and gives each the
// input twice: as bits from a peer, and as raw floats to encode.
func FuzzCodecs(f *testing.F) {
	f.Add(-2000.0, 2000.0, 0.1, uint8(10), []byte("some bits from a peer, and then a few more of them"))
	f.Add(0.25, 1.0, 0.3, uint8(20), []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff})
	f.Add(5.0, 5.0, 1.0, uint8(4), []byte{})
	f.Fuzz(func(t *testing.T, lo, hi, step float64, bits uint8, data []byte) {
		raw := reader(append(data[:len(data):len(data)], make([]byte, 16)...))
		peek := *raw
		x := peek.ReadFloat64()
		q := [4]float32{raw.ReadFloat32(), raw.ReadFloat32(), raw.ReadFloat32(), raw.ReadFloat32()}
		v := [3]float32(q[:3])
		a, b := [3]float32{float32(lo), 1, 0}, [3]float32{float32(hi), 0, float32(bits)}

		if c, err := quantize.NewFloat(lo, hi, step); err == nil {
			for _, got := range []float64{c.Read(reader(data)), c.ReadDefault(reader(data), x), relay(t, c, x)} {
				require.True(t, got >= lo && got <= hi, got)
				require.Equal(t, got, relay(t, c, got))
			}
			if x >= lo && x <= hi {
				require.LessOrEqual(t, math.Abs(relay(t, c, x)-x), c.MaxError())
			}
			fuzzVectors(t, c, int(bits), data, v)
		}
		if c, err := quantize.NewAngle(hi, int(bits)); err == nil {
			for _, got := range []float64{c.Read(reader(data)), relay(t, c, x)} {
				require.True(t, got >= 0 && got < hi, got)
				require.Equal(t, got, relay(t, c, got))
			}
		}
		if c, err := quantize.NewRotation(int(bits)); err == nil {
			for _, sent := range [][4]float32{c.Read(reader(data)), q} {
				got := relay(t, c, sent)
				require.InDelta(t, 1, length(got[:]), 1e-6)
				require.Equal(t, got, relay(t, c, got))
				require.False(t, rotationAngle(sent, got) > c.MaxError())
			}
			got := c.Read(reader(data))
			require.InDelta(t, 1, length(got[:]), 1e-6)
		}
		if c, err := quantize.NewUnitVec(int(bits)); err == nil {
			for _, got := range [][3]float32{c.Read(reader(data)), relay(t, c, v)} {
				require.InDelta(t, 1, length(got[:]), 1e-6)
				require.Equal(t, got, relay(t, c, got))
			}
		}
		if c, err := quantize.NewTorus(int(bits)*int(bits), len(data)); err == nil {
			got := c.Read(reader(data))
			require.True(t, got[0] >= 0 && got[0] < int(bits)*int(bits) && got[1] >= 0 && got[1] < len(data), got)
		}
		if c, err := quantize.NewSegment(a, b, step); err == nil {
			requireFinite(t, c.Read(reader(data)), relay(t, c, v))
		}
		if c, err := quantize.NewPlane(a, b, v, step); err == nil {
			requireFinite(t, c.Read(reader(data)), relay(t, c, [3]float32(q[1:])))
		}
	})
}

func fuzzVectors(t *testing.T, axis *quantize.Float, sides int, data []byte, v [3]float32) {
	c, err := quantize.NewVec3(axis, axis, axis)
	if err != nil {
		return
	}
	for _, got := range [][3]float32{c.Read(reader(data)), relay(t, c, v)} {
		requireFinite(t, got)
		require.Equal(t, c.Encode(got), c.Encode(relay(t, c, got)))
	}
	require.Equal(t, c.Encode(v), c.Encode(relay(t, c, v)))
	if polygon, err := quantize.NewPolygon(sides, quantize.MustVec2(axis, axis)); err == nil {
		for _, vertex := range polygon.Read(reader(data), nil) {
			requireFinite(t, [3]float32{vertex[0], vertex[1]})
		}
	}
}

func requireFinite(t *testing.T, points ...[3]float32) {
	for _, p := range points {
		require.True(t, length(p[:]) < math.Inf(1), p)
	}
}

func reader(data []byte) *bitstream.Reader {
	var r bitstream.Reader
	r.Reset(data)
	return &r
}
