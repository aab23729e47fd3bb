package quantize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/quantize"
)

func TestGridSendsACellAsOneIndex(t *testing.T) {
	g := quantize.MustGrid(801, 801)
	assert.Equal(t, 20, g.Bits())
	assert.Equal(t, uint64(641_601), g.Levels())
	assert.Equal(t, uint64(2*801+5), g.Encode([2]int{5, 2}))
	assert.Equal(t, [2]int{800, 800}, g.Decode(641_601))
	requireRefused(t, g, [2]int{})

	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 1<<30).Draw(t, "width"), rapid.IntRange(1, 1<<30).Draw(t, "height")
		g, cells := quantize.MustGrid(width, height), uint64(width)*uint64(height)
		require.True(t, cells <= 1<<g.Bits() && 2*cells > 1<<g.Bits(), "%d bits", g.Bits())
		cell := [2]int{rapid.IntRange(0, width-1).Draw(t, "x"), rapid.IntRange(0, height-1).Draw(t, "y")}
		require.Equal(t, cell, relay(t, g, cell))
	})
}

func TestCellOffTheBoardClampsOrWraps(t *testing.T) {
	grid, torus := quantize.MustGrid(10, 8), quantize.MustTorus(10, 8)
	assert.Equal(t, [2]int{0, 7}, relay(t, grid, [2]int{-1, 8}))
	assert.Equal(t, [2]int{9, 0}, relay(t, torus, [2]int{-1, 8}))
	assert.Equal(t, [2]int{2, 7}, relay(t, torus, [2]int{math.MinInt, math.MaxInt}))

	assert.Equal(t, [2]int{9, -7}, grid.Offset([2]int{0, 7}, [2]int{9, 0}))
	assert.Equal(t, [2]int{-1, 1}, torus.Offset([2]int{0, 7}, [2]int{9, 0}))
	assert.Equal(t, [2]int{5, 4}, torus.Offset([2]int{5, 0}, [2]int{0, 4}), "halfway is positive")
}

func TestTorusDistanceIsToTheNearestCopyOfTheCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 900).Draw(t, "width"), rapid.IntRange(1, 900).Draw(t, "height")
		cell := func() [2]int {
			return [2]int{int(between(t, 0, float64(width))) % width, int(between(t, 0, float64(height))) % height}
		}
		g, from, to := quantize.MustTorus(width, height), cell(), cell()

		nearest := math.Inf(1)
		for _, x := range []int{to[0] - width, to[0], to[0] + width} {
			for _, y := range []int{to[1] - height, to[1], to[1] + height} {
				nearest = min(nearest, math.Hypot(float64(x-from[0]), float64(y-from[1])))
			}
		}
		require.InDelta(t, nearest, g.Distance(from, to), 1e-9)

		move := g.Offset(from, to)
		require.Equal(t, to, relay(t, g, [2]int{from[0] + move[0], from[1] + move[1]}))
	})
}
