package goback

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// A part is one bit field of a run: a number, an axis of a vector, or a whole rotation.
type part struct {
	bits  int
	plain bool // by itself, it is as quick through its general call

	// For writing.
	prepare string // a statement that the others need, if any
	fits    string // the condition that code holds, or "" if it always does
	code    string // a uint64

	// For reading. Each function takes an expression for the code.
	place  string
	value  func(code string) string // must not panic, since it comes before the checks
	valid  func(code string) string // a condition, or nil if every code stands for a value
	unpack func(code string) string // instead of those two: a call that sets place, or returns false

	// For reading the length of a list, whose place is a new variable. It is the last of its run.
	maxLen, itemBits int
}

// maxSearched is the most members that an enum with gaps may have in a run, which searches them in order.
const maxSearched = 16

// partCount returns how many parts t has, or 0 if it cannot be in a run.
func partCount(t *schema.Type) int {
	switch t.Kind {
	case schema.Array:
		return min(t.Len, maxRunParts+1) * min(partCount(t.Elem), maxRunParts+1)
	case schema.Nested:
		return structPartCount(t.Struct)
	case schema.Vector:
		if slices.ContainsFunc(t.Axes, func(axis schema.Scale) bool { return axis.Codec().Bits() == 0 }) {
			return 0
		}
		return t.Len
	case schema.Enumerated:
		if !t.Enum.Dense() && len(t.Enum.Members) > maxSearched {
			return 0
		}
	case schema.Bool, schema.Int, schema.Flags, schema.Float, schema.Quantized, schema.Angle, schema.UnitVec, schema.Rotation:
	default:
		return 0
	}
	if t.Varint || t.Grown() || t.MaxBits() == 0 {
		return 0
	}
	return 1
}

func structPartCount(s *schema.Struct) (count int) {
	if s.Compressed() {
		return 0
	}
	for _, f := range s.Fields {
		n := partCount(f.Type)
		if n == 0 || f.Flagged() || f.Since > 0 {
			return 0
		}
		if count += n; count > maxRunParts {
			break
		}
	}
	return count
}

// axes returns the type of each number of a vector.
func (g *generator) axes(t *schema.Type) []*schema.Type {
	if t.Axes == nil {
		return slices.Repeat([]*schema.Type{{Kind: schema.Float, Width: 32}}, t.Len)
	}
	if g.axisTypes[t] != nil {
		return g.axisTypes[t]
	}
	alike := len(slices.Compact(slices.Clone(t.Axes))) == 1
	for i, scale := range t.Axes {
		axis, name := &schema.Type{Kind: schema.Quantized, Width: 32, Scale: scale}, "XYZ"[i:i+1]
		if alike {
			name = "Axis"
		}
		if alike && i > 0 {
			axis = g.axisTypes[t][0]
		}
		g.variable(axis, g.owner+g.walk.Field.Name+name, func() string { return g.newFloat(scale) })
		g.axisTypes[t] = append(g.axisTypes[t], axis)
	}
	return g.axisTypes[t]
}

// eachAxis returns what f gives for each number of a vector.
func eachAxis[T any](g *generator, t *schema.Type, v string, f func(t *schema.Type, v string) T) (all []T) {
	for i, axis := range g.axes(t) {
		all = append(all, f(axis, item(v, fmt.Sprint(i))))
	}
	return all
}

// span returns the range of a ranged integer or of an enum with no gaps.
func span(t *schema.Type) (lo, hi int64, ok bool) {
	if t.Kind == schema.Enumerated && t.Enum.Dense() {
		return t.Enum.Members[0].Value, t.Enum.Members[len(t.Enum.Members)-1].Value, true
	}
	return t.Lo, t.Hi, t.Ranged
}

// plus returns a uint64 expression with n added, or taken away if sign is -1. It wraps, as the library does.
func plus(x string, sign, n int64) string {
	size := uint64(n)
	if n < 0 {
		size, sign = -size, -sign
	}
	switch {
	case n == 0:
		return x
	case sign < 0:
		return fmt.Sprintf("%s - %d", x, size)
	}
	return fmt.Sprintf("%s + %d", x, size)
}

func (g *generator) writeParts(t *schema.Type, v string) []part {
	if t.Kind == schema.Vector {
		return eachAxis(g, t, v, g.writePart)
	}
	return []part{g.writePart(t, v)}
}

func (g *generator) writePart(t *schema.Type, v string) part {
	call, _ := primitiveOf(t)
	p := part{bits: t.MaxBits(), plain: call.name == "Bits" || call.name == "Bool"}
	switch lo, hi, ranged := span(t); {
	case ranged:
		p.code = plus(g.as("uint64", t, v), -1, lo)
		if !fillsType(t) {
			p.fits = fmt.Sprintf("%s <= %d", p.code, uint64(hi-lo))
		}
		if lo != 0 {
			p.code = "(" + p.code + ")"
		}
	case t.Kind == schema.Enumerated:
		index := g.local(localName(v))
		p.prepare = fmt.Sprintf("%s := %s.Index(%s, %s)", index, g.use("slices"), g.members(t.Enum), v)
		p.fits = index + " >= 0"
		p.code = "uint64(" + index + ")"
	case t.Kind == schema.Flags:
		p.code = "uint64(" + v + ")"
		p.fits = fmt.Sprintf("%s&^%#x == 0", p.code, t.Enum.Mask())
	case t.Kind == schema.Angle:
		// An angle of many turns is no error, but it is left to the general call.
		p.fits = fmt.Sprintf("%s.Abs(%s) < %v", g.use("math"), g.plain(t, v), t.Turn)
		p.code = g.helper("AngleCode", g.plain(t, v), t.Turn, t.Bits)
	default:
		p.code = g.code(t, v)
	}
	return p
}

// fillsType reports whether a ranged integer's type holds nothing outside its range.
func fillsType(t *schema.Type) bool {
	if t.Kind != schema.Int || t.Width == 64 && !t.Signed {
		return false
	}
	lo, hi := t.Limits()
	return t.Lo <= lo && t.Hi >= hi
}

func (g *generator) readParts(t *schema.Type, v string) []part {
	if t.Kind == schema.Vector {
		return eachAxis(g, t, v, g.readPart)
	}
	return []part{g.readPart(t, v)}
}

func (g *generator) readPart(t *schema.Type, v string) part {
	p := part{bits: t.MaxBits(), plain: t.Kind == schema.Bool, place: v}
	p.value = func(code string) string { return g.decoded(t, code) }
	all := uint64(math.MaxUint64) >> (64 - p.bits)
	last := all
	switch lo, hi, ranged := span(t); {
	case ranged:
		last = uint64(hi - lo)
		p.value = func(code string) string { return g.from("uint64", t, plus(code, 1, lo)) }
	case t.Kind == schema.Enumerated:
		last = uint64(len(t.Enum.Members) - 1)
	case t.Kind == schema.Flags:
		p.value = func(code string) string { return g.from("uint64", t, code) }
		if mask := t.Enum.Mask(); mask != all {
			p.valid = func(code string) string { return fmt.Sprintf("%s&^%#x == 0", code, mask) }
		}
	case t.Kind == schema.Int && narrows(t):
		p.valid = func(code string) string { return fmt.Sprintf("uint64(%s) == %s", v, code) }
	case t.Kind == schema.Quantized:
		last = t.Scale.Codec().Levels() - 1
		p.value = func(code string) string { return g.level(t, code) }
	case packs(t):
		p.unpack = func(code string) string { return g.Invoke(g.codec(t), "Unpack", floats(t, v), code) }
	}
	if last != all {
		p.valid = func(code string) string { return fmt.Sprintf("%s <= %d", code, last) }
	}
	return p
}

// packs reports whether t's codec has Pack and Unpack.
func packs(t *schema.Type) bool { return t.Kind == schema.UnitVec || t.Kind == schema.Rotation }

// floats returns the address of v as Pack and Unpack take it.
func floats(t *schema.Type, v string) string {
	if t.Go.Name == "" {
		return address(v)
	}
	return fmt.Sprintf("(*[%d]float32)(%s)", t.Parts(), address(v))
}
