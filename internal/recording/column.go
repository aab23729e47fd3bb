package recording

import (
	"cmp"
	"math"
	"strconv"
)

// A Kind says how a column holds its numbers.
type Kind uint8

// The kinds of column. Each column has the first that holds all its cells.
const (
	Int   Kind = iota // int64
	Uint              // uint64
	Float             // float64
)

// maxExact is the end of the range in which a float64 holds every integer.
const maxExact = 1 << 53

// A Column is a named list of numbers of one kind.
type Column struct {
	Name string
	Kind Kind

	cells []uint64 // each number's 64 bits
}

// NewColumn makes a column of generated numbers.
func NewColumn(name string, values []float64) *Column {
	c := &Column{Name: name, cells: make([]uint64, 0, len(values))}
	for _, v := range values {
		c.add(floatNumber(v)) // cannot fail: no float64 is too wide for the others
	}
	return c
}

// Len returns the number of rows.
func (c *Column) Len() int { return len(c.cells) }

// Bits returns a cell as the 64 bits of its kind.
func (c *Column) Bits(row int) uint64 { return c.cells[row] }

// Float returns the float64 nearest to a cell.
func (c *Column) Float(row int) float64 { return number{c.Kind, c.cells[row]}.float() }

// Format appends the number that bits stands for in a column of this kind.
func (k Kind) Format(dst []byte, bits uint64) []byte {
	switch k {
	case Int:
		return strconv.AppendInt(dst, int64(bits), 10)
	case Uint:
		return strconv.AppendUint(dst, bits, 10)
	}
	return strconv.AppendFloat(dst, math.Float64frombits(bits), 'g', -1, 64)
}

func (c *Column) text(row int) string { return string(c.Kind.Format(nil, c.cells[row])) }

// compare orders two rows of a column of integers.
func (c *Column) compare(i, j int) int {
	if c.Kind == Int {
		return cmp.Compare(int64(c.cells[i]), int64(c.cells[j]))
	}
	return cmp.Compare(c.cells[i], c.cells[j])
}

// add appends n, widening the column's kind if need be. It reports false if
// no kind holds both n and the earlier cells exactly.
func (c *Column) add(n number) bool {
	for kind := c.Kind; kind <= Float; kind++ {
		if bits, ok := n.as(kind); ok && c.widen(kind) {
			c.cells = append(c.cells, bits)
			return true
		}
	}
	return false
}

func (c *Column) widen(kind Kind) bool {
	if kind == c.Kind {
		return true
	}
	wide := make([]uint64, len(c.cells), cap(c.cells))
	for i, bits := range c.cells {
		var ok bool
		if wide[i], ok = (number{c.Kind, bits}).as(kind); !ok {
			return false
		}
	}
	c.Kind, c.cells = kind, wide
	return true
}

// A number is one cell, in the first kind that holds it.
type number struct {
	kind Kind
	bits uint64
}

// floatNumber takes 3.0 for the integer that it is. Minus zero stays a float.
func floatNumber(v float64) number {
	if v == math.Trunc(v) && math.Abs(v) <= maxExact && (v != 0 || !math.Signbit(v)) {
		return number{Int, uint64(int64(v))}
	}
	return number{Float, math.Float64bits(v)}
}

func (n number) float() float64 {
	switch n.kind {
	case Int:
		return float64(int64(n.bits))
	case Uint:
		return float64(n.bits)
	}
	return math.Float64frombits(n.bits)
}

// as converts n to the same or a later kind, if that loses nothing.
func (n number) as(kind Kind) (bits uint64, ok bool) {
	switch {
	case kind == n.kind:
		return n.bits, true
	case kind < n.kind:
		return 0, false
	case kind == Uint:
		return n.bits, int64(n.bits) >= 0
	}
	v := n.float()
	if n.kind == Int {
		return math.Float64bits(v), v < 1<<63 && int64(v) == int64(n.bits)
	}
	return math.Float64bits(v), v < 1<<64 && uint64(v) == n.bits
}
