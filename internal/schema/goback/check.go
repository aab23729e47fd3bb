package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// check prints a return for each value that has no code.
func (g *generator) check(s *schema.Struct) {
	g.walk.Fields(s, func(f *schema.Field, x walk.Place) {
		if !hasCheck(f.Type.Inner()) {
			return
		}
		g.walk.Flat(f.Type, x, func(t *schema.Type, x walk.Place) {
			place := fmt.Sprintf("%q", f.Name)
			for _, loop := range g.walk.Loops {
				place += ", " + loop.Index
			}
			// The call is made twice, since a variable could hide one of the user's names.
			g.p("if %s != nil {\nreturn %s.InField(%[1]s, %[3]s)\n}", g.checkCall(t, x.Get), g.wire(), place)
		})
	})
	g.p("return nil")
}

func hasCheck(t *schema.Type) bool {
	return t.Ranged || t.Enum != nil || t.Kind == schema.Nested || t.Kind == schema.Time || t.Quantizes()
}

func (g *generator) checkCall(t *schema.Type, v string) string {
	switch t.Kind {
	case schema.Nested:
		return g.Call(t, walk.Variable(v), "WireCheck")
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
