package quantize

import (
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

// maxGridSide keeps coordinates and their differences within a 32-bit int.
const maxGridSide = 1 << 30

// A Grid is a codec for the cells of a board, as x and y from zero. It sends
// one index, y*width + x, which can save a bit over two coordinates. Cells on
// the board come back exactly. It is safe for concurrent use.
type Grid struct {
	x, y gridAxis
}

type gridAxis struct {
	cells int
	wraps bool
}

// NewGrid returns a codec for a board with edges: a cell beyond one clamps.
// Each side has 1 to 2^30 cells.
func NewGrid(width, height int) (*Grid, error) {
	return newGrid(width, height, false)
}

// MustGrid is like [NewGrid] but panics on error.
func MustGrid(width, height int) *Grid {
	return must(NewGrid(width, height))
}

// NewTorus is like [NewGrid] for a board whose opposite edges join: cells
// wrap, and offsets and distances go the short way round.
func NewTorus(width, height int) (*Grid, error) {
	return newGrid(width, height, true)
}

// MustTorus is like [NewTorus] but panics on error.
func MustTorus(width, height int) *Grid {
	return must(NewTorus(width, height))
}

func newGrid(width, height int, wraps bool) (*Grid, error) {
	if min(width, height) < 1 || max(width, height) > maxGridSide {
		return nil, fmt.Errorf("quantize: a grid has 1 to %d cells a side, not %d by %d", maxGridSide, width, height)
	}
	return &Grid{gridAxis{width, wraps}, gridAxis{height, wraps}}, nil
}

// Levels returns the number of cells. Codes run from 0 to Levels-1.
func (g *Grid) Levels() uint64 {
	return uint64(g.last()) + 1
}

func (g *Grid) last() int64 {
	return int64(g.x.cells)*int64(g.y.cells) - 1
}

// Bits returns the size of a code.
func (g *Grid) Bits() int {
	return bitstream.RangeBits(0, g.last())
}

// Encode returns the index of cell, after clamping or wrapping it.
func (g *Grid) Encode(cell [2]int) uint64 {
	return uint64(g.y.place(cell[1]))*uint64(g.x.cells) + uint64(g.x.place(cell[0]))
}

// Decode returns the cell with the given index. Indexes above the last give
// the last cell.
func (g *Grid) Decode(code uint64) [2]int {
	code, width := min(code, uint64(g.last())), uint64(g.x.cells)
	return [2]int{int(code % width), int(code / width)}
}

// Write writes the index of cell.
func (g *Grid) Write(w *bitstream.Writer, cell [2]int) {
	w.WriteBits(g.Encode(cell), g.Bits())
}

// Read reads what Write wrote. An index above the last is an error. After any
// error it returns cell 0, 0.
func (g *Grid) Read(r *bitstream.Reader) [2]int {
	return g.Decode(uint64(r.ReadRange(0, g.last())))
}

// Offset returns the shortest move between two cells, after clamping or
// wrapping them. Exactly halfway round a torus, it is the positive one.
func (g *Grid) Offset(from, to [2]int) [2]int {
	return [2]int{g.x.offset(from[0], to[0]), g.y.offset(from[1], to[1])}
}

// Distance returns the straight-line length of [Grid.Offset], in cells.
func (g *Grid) Distance(from, to [2]int) float64 {
	offset := g.Offset(from, to)
	dx, dy := int64(offset[0]), int64(offset[1])
	return math.Sqrt(float64(dx*dx + dy*dy))
}

// place brings a coordinate onto the board.
func (a gridAxis) place(i int) int {
	switch {
	case i >= 0 && i < a.cells:
		return i
	case a.wraps:
		return (i%a.cells + a.cells) % a.cells
	default:
		return min(max(i, 0), a.cells-1)
	}
}

func (a gridAxis) offset(from, to int) int {
	d := a.place(to) - a.place(from)
	if a.wraps {
		if d = a.place(d); d > a.cells/2 {
			d -= a.cells
		}
	}
	return d
}
