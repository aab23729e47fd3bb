package quantize_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

func TestSegmentProjectsClampsAndKeepsItsEnds(t *testing.T) {
	a, b := [3]float32{1, 2, 3}, [3]float32{61, 82, 3} // 100 apart
	s := quantize.MustSegment(a, b, 0.1)
	assert.Equal(t, 10, s.Bits())
	assert.Equal(t, uint64(1000), s.Encode(b))
	assert.Equal(t, a, relay(t, s, a))
	assert.Equal(t, b, relay(t, s, [3]float32{500, 500, 0}))
	assert.Equal(t, [3]float32{31, 42, 3}, relay(t, s, [3]float32{31 + 4, 42 - 3, 99}))
	assert.Equal(t, a, relay(t, s, [3]float32{50, 50, nan32}))
	requireRefused(t, s, a)

	dot := quantize.MustSegment(a, a, 0.1)
	assert.Zero(t, dot.Bits())
	assert.Equal(t, a, relay(t, dot, b))
}

func TestSegmentKeepsItsStatedBitsErrorAndCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, step := point(t, 1000), point(t, 1000), math.Pow(10, between(t, -3, 2))
		s := quantize.MustSegment(a, b, step)
		require.Equal(t, bitstream.RangeBits(0, int64(math.Ceil(distance(a[:], b[:])/step))), s.Bits())
		require.LessOrEqual(t, s.MaxError(), step/2+3e-4)

		var p [3]float32
		along := between(t, 0, 1)
		for i := range p {
			p[i] = float32((1-along)*float64(a[i]) + along*float64(b[i]))
		}
		got := relay(t, s, p)
		require.LessOrEqual(t, distance(p[:], got[:]), s.MaxError())
		require.Equal(t, s.Encode(p), s.Encode(got))
	})
}

func TestPlaneProjectsAndClampsOntoItsRectangle(t *testing.T) {
	corner := [3]float32{0, 0, 5}
	wall := quantize.MustPlane(corner, [3]float32{10, 0, 5}, [3]float32{4, 3, 5}, 0.01)
	assert.Equal(t, 10+9, wall.Bits())
	assert.Equal(t, [2]uint64{250, 125}, wall.Encode([3]float32{2.5, 1.25, 7}))
	assert.Equal(t, [3]float32{2.5, 1.25, 5}, relay(t, wall, [3]float32{2.5, 1.25, 7}))
	assert.Equal(t, [3]float32{10, 0, 5}, relay(t, wall, [3]float32{11, -1, 5}))
	assert.Equal(t, corner, relay(t, wall, [3]float32{1, nan32, 1}))
	requireRefused(t, wall, corner)
}

func TestPlaneKeepsItsStatedBitsErrorAndCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Two perpendicular edges, 7 times their scale long, of whole numbers.
		corner := [3]float32{float32(rapid.IntRange(-500, 500).Draw(t, "x")), 20, -300}
		scaleU, scaleV := float64(rapid.IntRange(1, 50).Draw(t, "u")), float64(rapid.IntRange(1, 50).Draw(t, "v"))
		at := func(s, t float64) [3]float32 {
			u, v := s*scaleU, t*scaleV
			return [3]float32{float32(float64(corner[0]) + 2*u + 3*v), float32(20 + 3*u - 6*v), float32(-300 + 6*u + 2*v)}
		}
		step := between(t, 0.001, 3)
		plane := quantize.MustPlane(corner, at(1, 0), at(0, 1), step)
		require.Equal(t, bitstream.RangeBits(0, int64(math.Ceil(7*scaleU/step)))+
			bitstream.RangeBits(0, int64(math.Ceil(7*scaleV/step))), plane.Bits())
		require.LessOrEqual(t, plane.MaxError(), step/math.Sqrt2+2e-4)

		p := at(between(t, 0, 1), between(t, 0, 1))
		got := relay(t, plane, p)
		require.LessOrEqual(t, distance(p[:], got[:]), plane.MaxError())
		require.Equal(t, plane.Encode(p), plane.Encode(got))
	})
}

func TestTrianglesThirdCornerCostsOneBit(t *testing.T) {
	c := quantize.MustPolygon(3, worldVec2())
	assert.Equal(t, 2*32+1, c.Bits())
	assert.InDelta(t, 2*math.Hypot(0.05, 0.05), c.MaxError(), 0.002)

	a, b, height := [2]float32{0, 0}, [2]float32{2, 0}, float32(math.Sqrt(3))
	for _, apex := range [][2]float32{{1, height}, {1, -height}} {
		code := c.Encode(a, b, apex)
		assert.Equal(t, apex[1] < 0, code.Clockwise)
		assert.Equal(t, [][2]float32{a, b, apex}, c.Decode(nil, code))
	}

	r := reader(make([]byte, 8))
	assert.Equal(t, [][2]float32{b}, c.Read(r, [][2]float32{b}))
	assert.ErrorIs(t, r.Err(), bitstream.ErrTruncated)
}

func TestPolygonKeepsItsStatedBitsAndError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sides := rapid.IntRange(3, 64).Draw(t, "sides")
		c := quantize.MustPolygon(sides, worldVec2())
		require.LessOrEqual(t, c.MaxError(), 2/math.Sin(math.Pi/float64(sides))*0.0713)

		centre := complex(between(t, -1000, 1000), between(t, -1000, 1000))
		radius, phase := between(t, 20, 1000), between(t, 0, 7)
		turn := math.Copysign(2*math.Pi/float64(sides), between(t, -1, 1))
		want := make([][2]float32, sides)
		for i := range want {
			p := centre + cmplx.Rect(radius, phase+float64(i)*turn)
			want[i] = [2]float32{float32(real(p)), float32(imag(p))}
		}

		var w bitstream.Writer
		c.Write(&w, want[0], want[1], want[2])
		require.Equal(t, c.Bits(), w.Len())
		got := c.Read(reader(w.Bytes()), nil)
		require.Len(t, got, sides)
		for i := range got {
			require.LessOrEqual(t, distance(want[i][:], got[i][:]), c.MaxError(), "vertex %d", i)
		}
		require.Equal(t, c.Encode(want[0], want[1], want[2]), c.Encode(got[0], got[1], got[2]))
	})
}
