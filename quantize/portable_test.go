package quantize_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

// The checksums in this file come from a second implementation, in Java, of
// the formulas in docs/quantize-format.md. Each is the IEEE CRC-32 of one bitstream
// that holds, for each input, its code and then the IEEE 754 bits of its
// decoded value. They must hold on every CPU.

type transcript struct {
	bitstream.Writer
}

func (s *transcript) add(values ...float32) {
	for _, v := range values {
		s.WriteFloat32(v)
	}
}

func (s *transcript) check(t *testing.T, want string) {
	t.Helper()
	require.NoError(t, s.Err())
	assert.Equal(t, want, fmt.Sprintf("%08x", crc32.ChecksumIEEE(s.Bytes())))
}

// inputs is a linear congruential generator, simple enough to port.
type inputs uint64

// next returns a number in -size..size.
func (s *inputs) next(size float32) float32 {
	*s = *s*6364136223846793005 + 1442695040888963407
	return float32(float32(int64(*s)>>40) / (1 << 23) * size)
}

func (s *inputs) point(size float32) [3]float32 {
	return [3]float32{s.next(size), s.next(size), s.next(size)}
}

const samples = 2000

func TestEveryHalfStepAndItsNeighboursEncodeAlikeEverywhere(t *testing.T) {
	for _, c := range []struct {
		lo, hi, step float64
		want         string
	}{
		{0, 10, 0.01, "6b5a3743"},
		{-3.7, 6.3, 0.01, "94da938c"},
		{0.123, 10, 0.01, "edac87ad"},
		{-2000, 2000, 0.1, "b2aef3a8"},
		{1.1, 700, 0.3, "9e1d01c4"},
	} {
		f := quantize.MustFloat(c.lo, c.hi, c.step)
		var s transcript
		for k := range f.Levels() {
			half := c.lo + float64((float64(k)+0.5)*c.step)
			for _, x := range []float64{math.Nextafter(half, math.Inf(-1)), half, math.Nextafter(half, math.Inf(1))} {
				code := f.Encode(x)
				require.True(t, code == k || code == k+1, "%v has code %d", x, code)
				f.Write(&s.Writer, x)
				s.WriteFloat64(f.Decode(code))
			}
		}
		s.check(t, c.want)
	}
}

func TestAnglesEncodeAlikeEverywhere(t *testing.T) {
	var s transcript
	var in inputs
	for bits := 1; bits <= 32; bits++ {
		c := quantize.MustAngle(2*math.Pi, bits)
		for range samples {
			x := float64(in.next(32))
			c.Write(&s.Writer, x)
			s.WriteFloat64(c.Decode(c.Encode(x)))
		}
	}
	s.check(t, "ccfe7f67")
}

func TestUnitVectorsEncodeAlikeEverywhere(t *testing.T) {
	var s transcript
	var in inputs
	for bits := 2; bits <= 20; bits++ {
		c := quantize.MustUnitVec(bits)
		for range samples {
			v := in.point(1)
			c.Write(&s.Writer, v)
			got := c.Decode(c.Encode(v))
			s.add(got[:]...)
		}
	}
	s.check(t, "00715b8f")
}

func TestRotationsEncodeAlikeEverywhere(t *testing.T) {
	var s transcript
	var in inputs
	for bits := 4; bits <= 20; bits++ {
		c := quantize.MustRotation(bits)
		for i := range samples {
			q := [4]float32{in.next(1), in.next(1), in.next(1), in.next(1)}
			for j := range i % 5 { // bring up to four parts near a tie
				q[j] = q[j]/float32(int32(1)<<(bits-2)) + 1
			}
			c.Write(&s.Writer, q)
			got := c.Decode(c.Encode(q))
			s.add(got[:]...)
		}
	}
	s.check(t, "94bf6c2d")
}

func TestSegmentsAndPlanesEncodeAlikeEverywhere(t *testing.T) {
	var s transcript
	var in inputs
	for i := range samples {
		a, b, c, p := in.point(64), in.point(64), in.point(64), in.point(32)
		if i%2 == 1 { // a midpoint is often a half step, where a fused multiply shows
			p = [3]float32{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2}
		}
		segment, plane := quantize.MustSegment(a, b, 0.01), quantize.MustPlane(a, b, c, 0.01)
		segment.Write(&s.Writer, p)
		plane.Write(&s.Writer, p)
		onSegment, onPlane := segment.Decode(segment.Encode(p)), plane.Decode(plane.Encode(p))
		s.add(onSegment[:]...)
		s.add(onPlane[:]...)
	}
	s.check(t, "98fcc8ca")
}

func TestPolygonsEncodeAlikeEverywhere(t *testing.T) {
	var s transcript
	var in inputs
	for sides := 3; sides <= 64; sides++ {
		c := quantize.MustPolygon(sides, worldVec2())
		for range 20 {
			var p [3][2]float32
			for i := range p {
				p[i] = [2]float32{in.next(2048), in.next(2048)}
			}
			c.Write(&s.Writer, p[0], p[1], p[2])
			for _, vertex := range c.Decode(nil, c.Encode(p[0], p[1], p[2])) {
				s.add(vertex[:]...)
			}
		}
	}
	s.check(t, "6c98b8d7")
}
