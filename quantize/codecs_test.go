package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

func errOf[T any](_ T, err error) error {
	return err
}

func TestBadSettingsAreRefusedByCause(t *testing.T) {
	unit, fine := quantize.MustFloat(0, 1, 0.1), quantize.MustFloat(0, 1e6, 0.001)
	vast := quantize.MustFloat(-3e38, 3e38, 1e37)
	origin, x, y := [3]float32{}, [3]float32{1000, 0, 0}, [3]float32{0, 1000, 0}
	for want, errs := range map[string][]error{
		"give the low end first": {errOf(quantize.NewFloat(1, 0, 0.1))},
		"ends must be numbers":   {errOf(quantize.NewFloat(math.NaN(), 1, 0.1)), errOf(quantize.NewFloat(0, math.Inf(1), 1))},
		"too fine for float64":   {errOf(quantize.NewFloat(0, 1e15, 0.001))},
		"a turn must be":         {errOf(quantize.NewAngle(0, 8)), errOf(quantize.NewAngle(math.NaN(), 8))},
		"1 to 32 bits":           {errOf(quantize.NewAngle(360, 0)), errOf(quantize.NewAngle(360, 33))},
		"2 to 20 bits":           {errOf(quantize.NewUnitVec(1)), errOf(quantize.NewUnitVec(21))},
		"4 to 20 bits":           {errOf(quantize.NewRotation(3)), errOf(quantize.NewRotation(21))},
		"axis z: float32 cannot": {errOf(quantize.NewVec3(unit, unit, fine))},
		"is nil":                 {errOf(quantize.NewVec2(unit, nil)), errOf(quantize.NewPolygon(3, nil))},
		"cells a side":           {errOf(quantize.NewGrid(0, 5)), errOf(quantize.NewTorus(5, 1<<30+1))},
		"too fine for float32":   {errOf(quantize.NewSegment(origin, x, 1e-5)), errOf(quantize.NewPlane(origin, x, y, 1e-5))},
		"every point must be":    {errOf(quantize.NewSegment(origin, [3]float32{nan32}, 1))},
		"span no plane":          {errOf(quantize.NewPlane(origin, x, x, 1)), errOf(quantize.NewPlane(origin, origin, y, 1))},
		"3 to 64 sides":          {errOf(quantize.NewPolygon(2, worldVec2())), errOf(quantize.NewPolygon(65, worldVec2()))},
		"could overflow float32": {errOf(quantize.NewPolygon(3, quantize.MustVec2(vast, vast)))},
		"step must be a positive": {
			errOf(quantize.NewFloat(0, 1, 0)), errOf(quantize.NewFloat(0, 1, -1)),
			errOf(quantize.NewFloat(0, 1, math.NaN())), errOf(quantize.NewSegment(origin, x, 0)),
		},
	} {
		for _, err := range errs {
			assert.ErrorContains(t, err, want)
		}
	}
	assert.PanicsWithError(t, "quantize: 1..0 by 0.1: the range is empty; give the low end first", func() {
		quantize.MustFloat(1, 0, 0.1)
	})
}

func TestCodecsAllocateNothing(t *testing.T) {
	axis, p := quantize.MustFloat(-10, 10, 0.01), [3]float32{1, 2, 3}
	angle, rotation, grid := quantize.MustAngle(360, 8), quantize.MustRotation(10), quantize.MustTorus(801, 801)
	points := []codec[[3]float32]{
		quantize.MustVec3(axis, axis, axis),
		quantize.MustUnitVec(8),
		quantize.MustSegment([3]float32{}, p, 0.1),
		quantize.MustPlane([3]float32{}, p, [3]float32{1}, 0.1),
	}
	hexagon, vertices := quantize.MustPolygon(6, worldVec2()), make([][2]float32, 6)
	var w bitstream.Writer
	var r bitstream.Reader
	allocs := testing.AllocsPerRun(10, func() {
		w.Truncate(0)
		for _, c := range points {
			c.Write(&w, p)
		}
		angle.Write(&w, 725)
		rotation.Write(&w, [4]float32{0.5, 0.5, 0.5, 0.5})
		grid.Write(&w, [2]int{-1, 5})
		hexagon.Write(&w, [2]float32{}, [2]float32{1, 0}, [2]float32{0, 1})

		r.Reset(w.Bytes())
		for _, c := range points {
			c.Read(&r)
		}
		angle.Read(&r)
		rotation.Read(&r)
		grid.Read(&r)
		hexagon.Read(&r, vertices[:0])
	})
	require.NoError(t, r.Err())
	assert.Zero(t, allocs)
}
