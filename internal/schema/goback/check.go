package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

func (g *generator) checkMethod(s *schema.Struct) {
	g.method(s, "WireCheck", "() error", "names the first field whose value has no code, if any has none.", func() {
		g.fields(s, func(f *schema.Field) { g.check(f.Type, "m."+f.Name, fmt.Sprintf("%q", f.Name)) })
		g.p("return nil")
	})
}

// check prints a return for a value that has no code. Its place is the field's
// name and an index for each array around it, as arguments.
func (g *generator) check(t *schema.Type, v, place string) {
	if !hasCheck(t.Inner()) {
		return
	}
	if t.Kind == schema.Array {
		g.loop(v, func(i string) { g.check(t.Elem, item(v, i), place+", "+i) })
		return
	}
	// The call is made twice, since a variable could hide one of the user's names.
	g.p("if %s != nil {\nreturn %s.InField(%[1]s, %[3]s)\n}", g.checkCall(t, v), g.wire(), place)
}

func hasCheck(t *schema.Type) bool {
	return t.Ranged || t.Enum != nil || t.Kind == schema.Nested || hasCodec(t)
}

func (g *generator) checkCall(t *schema.Type, v string) string {
	switch t.Kind {
	case schema.Nested:
		return v + ".WireCheck()"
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
