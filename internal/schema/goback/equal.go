package goback

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
	"github.com/gamewire/gamewire/quantize"
)

func (g *generator) equal(s *schema.Struct) {
	var terms []string
	for _, same := range g.walk.Equal(s) {
		terms = append(terms, same.Holds)
	}
	g.p("return %s", cmp.Or(strings.Join(terms, " &&\n"), "true"))
}

// exact reports whether == tells if two values of t encode alike.
func exact(t *schema.Type) bool {
	if t.Kind == schema.Array {
		return exact(t.Elem)
	}
	return t.Leaf() && t.Parts() == 0 && t.Kind != schema.Bytes && t.Kind != schema.Time
}

func (g *generator) Compare(t *schema.Type, x, y walk.Place) walk.Condition {
	a, b := x.Get, y.Get
	switch {
	case exact(t):
		return walk.Equals(a, b)
	case t.Quantizes() && g.defaults[b] != nil:
		return g.hasCodeOf(t, a, g.defaults[b].Floats)
	case t.Quantizes():
		return walk.Equals(g.code(t, a), g.code(t, b))
	case t.Kind == schema.Time:
		return walk.Truth(g.helper("EqualTimes", g.asTime(t, a), g.asTime(t, b)))
	case t.Kind == schema.Float:
		return walk.Equals(g.floatBits(t, a), g.floatBits(t, b))
	case t.Kind == schema.Vector:
		return walk.Truth(g.helper("EqualFloats", item(a, ":"), item(b, ":")))
	case t.Kind == schema.Array:
		a, b = item(a, ":"), item(b, ":")
	}
	library := "slices"
	if t.Kind == schema.Map {
		library = "maps"
	}
	if t.Kind == schema.Bytes || exact(t.Elem) {
		return walk.Truth(g.Invoke(g.use(library), "Equal", a, b))
	}
	same := g.walk.Same(t.Elem, walk.Variable("a"), walk.Variable("b"))
	items := fmt.Sprintf("func(a, b %s) bool {\nreturn %s\n}", g.typeName(t.Elem), same.Holds)
	return walk.Truth(g.Invoke(g.use(library), "EqualFunc", a, b, items))
}

// hasCodeOf returns the condition that v encodes as a constant does.
func (g *generator) hasCodeOf(t *schema.Type, v string, parts []float64) walk.Condition {
	var narrow [4]float32
	for i, x := range parts {
		narrow[i] = float32(x)
	}
	var code uint64
	switch t.Kind {
	case schema.Vector:
		var each []walk.Condition
		for i, axis := range g.axes(t) {
			each = append(each, g.hasCodeOf(axis, item(v, fmt.Sprint(i)), parts[i:]))
		}
		return walk.AllOf(each...)
	case schema.Quantized:
		code = t.Scale.Codec().Encode(parts[0])
	case schema.Angle:
		code = quantize.MustAngle(t.Turn, t.Bits).Encode(parts[0])
	case schema.UnitVec:
		code = quantize.MustUnitVec(t.Bits).Pack((*[3]float32)(narrow[:]))
	case schema.Rotation:
		code = quantize.MustRotation(t.Bits).Pack(&narrow)
	}
	return walk.Equals(g.code(t, v), fmt.Sprint(code))
}

func (g *generator) floatBits(t *schema.Type, v string) string {
	return fmt.Sprintf("%s.Float%dbits(%s)", g.use("math"), t.Width, g.as(fmt.Sprint("float", t.Width), t, v))
}
