package goback

import (
	"cmp"
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// check prints a return for each value that has no code.
func (g *generator) check(s *schema.Struct) {
	if s.Union {
		g.checkUnion(s)
		return
	}
	g.walk.Fields(s, func(f *schema.Field, x walk.Place) { g.checkValue(f.Type, x, fmt.Sprintf("%q", f.Name)) })
	g.p("return nil")
}

func (g *generator) checkUnion(s *schema.Struct) {
	for _, f := range s.Fields {
		o := g.Variant(walk.Own, f)
		g.p("if %s {\nreturn %s\n}", o.Present.Holds, g.Call(f.Type, o.Value, "WireCheck"))
	}
	g.p("if *m != nil {\nreturn %s\n}", g.helper("UnionError", fmt.Sprintf("%q", s.Name), "*m"))
	g.p("return nil")
}

// checkValue takes the arguments of wire.InField that say where the value is.
func (g *generator) checkValue(t *schema.Type, x walk.Place, place string) {
	refuse := func(call string) {
		// The call is made twice, since a variable could hide one of the user's names.
		g.p("if %s != nil {\nreturn %s.InField(%[1]s, %[3]s)\n}", call, g.wire(), place)
	}
	if t.Kind == schema.List || t.Kind == schema.Map || t.Kind == schema.Bytes {
		refuse(g.helper("CheckLength", g.Count(x), t.Len))
	}
	if t.Kind == schema.Map && hasCheck(t.Key) {
		key := g.temporary(g.walk.Local("k"))
		g.p("for %s := range %s {", key, x)
		g.checkValue(t.Key, key, place)
		g.p("}")
	}
	switch {
	case t.Kind == schema.Bytes || !hasCheck(cmp.Or(t.Elem, t)):
	case t.Kind == schema.Array || t.Kind == schema.List:
		g.walk.Items(t, x, func(i string, item func(walk.Place) walk.Place) { g.checkValue(t.Elem, item(x), place+", "+i) })
	case t.Kind == schema.Map:
		g.walk.Entries(t, x, walk.Values, func(_, value walk.Place) { g.checkValue(t.Elem, value, place) })
	case t.Kind == schema.Optional:
		o := g.Option(t, x)
		g.walk.When(o.Present.Holds, func() { g.checkValue(t.Elem, o.Value, place) })
	default:
		refuse(g.checkCall(t, x.Get))
	}
}

func hasCheck(t *schema.Type) bool {
	switch t.Kind {
	case schema.Array, schema.Optional:
		return hasCheck(t.Elem)
	case schema.String, schema.Bytes, schema.List, schema.Map, schema.Nested, schema.Union, schema.Time:
		return true
	}
	return t.Ranged || t.Enum != nil || t.Quantizes()
}

func (g *generator) checkCall(t *schema.Type, v string) string {
	switch t.Kind {
	case schema.Nested, schema.Union:
		return g.Call(t, walk.Variable(v), "WireCheck")
	case schema.String:
		return g.helper("CheckString", g.as("string", t, v), t.Len)
	case schema.Time:
		return g.helper("CheckTime", g.asTime(t, v))
	case schema.Enumerated:
		return fmt.Sprintf("%s.CheckEnum(%s, %s)", g.wire(), v, g.members(t.Enum))
	case schema.Flags:
		return fmt.Sprintf("%s.CheckFlags(uint64(%s), %#x)", g.wire(), v, t.Enum.Mask())
	case schema.Quantized:
		return fmt.Sprintf("%s.CheckNumbers(%s)", g.wire(), v)
	case schema.Vector:
		return fmt.Sprintf("%s.CheckNumbers(%s...)", g.wire(), item(v, ":"))
	case schema.Angle:
		return fmt.Sprintf("%s.CheckFinite(%s)", g.wire(), v)
	case schema.UnitVec, schema.Rotation:
		return fmt.Sprintf("%s.CheckFinite(%s...)", g.wire(), item(v, ":"))
	}
	return fmt.Sprintf("%s.CheckRange(%s, %d, %d)", g.wire(), v, t.Lo, t.Hi)
}
