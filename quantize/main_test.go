package quantize_test

import (
	"flag"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	_ = flag.Set("rapid.checks", "1000")
	m.Run()
}

var (
	nan32 = float32(math.NaN())
	inf32 = float32(math.Inf(1))
)

type codec[T any] interface {
	Bits() int
	Write(*bitstream.Writer, T)
	Read(*bitstream.Reader) T
}

// relay sends v between two neighbours and returns what arrives. It requires
// that v takes the bits that c states, and leaves the neighbours intact.
func relay[T any](t require.TestingT, c codec[T], v T) T {
	var w bitstream.Writer
	w.WriteBits(0b101, 3)
	c.Write(&w, v)
	w.WriteBits(0b1001, 4)
	require.NoError(t, w.Err())
	require.Equal(t, 3+c.Bits()+4, w.Len())

	r := reader(w.Bytes())
	before, got, after := r.ReadBits(3), c.Read(r), r.ReadBits(4)
	require.NoError(t, r.Err())
	require.Equal(t, [2]uint64{0b101, 0b1001}, [2]uint64{before, after})
	return got
}

// requireRefused requires that c refuses a field of all ones, and a cut one,
// and returns fallback for both.
func requireRefused[T any](t *testing.T, c codec[T], fallback T) {
	t.Helper()
	for want, data := range map[error][]byte{
		bitstream.ErrRange:     {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff},
		bitstream.ErrTruncated: nil,
	} {
		r := reader(data)
		require.Equal(t, fallback, c.Read(r))
		require.ErrorIs(t, r.Err(), want)
	}
}

// between draws evenly from lo..hi. rapid's own floats crowd round zero.
func between(t *rapid.T, lo, hi float64) float64 {
	const golden = 0x9e3779b97f4a7c15 // spreads small draws over all 64 bits
	share := float64(rapid.Uint64().Draw(t, "share")*golden>>11) / (1 << 53)
	return min(lo+share*(hi-lo), hi)
}

func point(t *rapid.T, size float64) (p [3]float32) {
	for i := range p {
		p[i] = float32(between(t, -size, size))
	}
	return p
}

func length(v []float32) float64 {
	return distance(v, make([]float32, len(v)))
}

func distance(a, b []float32) (d float64) {
	for i := range a {
		d = math.Hypot(d, float64(a[i])-float64(b[i]))
	}
	return d
}

// angleBetween stays accurate for tiny angles, where an arc cosine does not.
func angleBetween(a, b []float32) float64 {
	var apart, together float64
	la, lb := length(a), length(b)
	for i := range a {
		x, y := float64(a[i])/la, float64(b[i])/lb
		apart, together = math.Hypot(apart, x-y), math.Hypot(together, x+y)
	}
	return 2 * math.Atan2(apart, together)
}

func rotationAngle(p, q [4]float32) float64 {
	angle := angleBetween(p[:], q[:])
	return 2 * min(angle, math.Pi-angle)
}

func degrees(radians float64) float64 {
	return radians * 180 / math.Pi
}
