package goback

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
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

func (g *generator) floatBits(t *schema.Type, v string) string {
	return fmt.Sprintf("%s.Float%dbits(%s)", g.use("math"), t.Width, g.as(fmt.Sprint("float", t.Width), t, v))
}
