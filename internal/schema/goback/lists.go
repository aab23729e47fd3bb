package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// takeCodes prints how a struct is set from codes whose number varies.
func (g *generator) takeCodes(s *schema.Struct) {
	if s.Entity {
		g.method(s, "SetCodes", "(codes []uint64)", "overwrites m from what AppendCodes appends, reusing its memory.", func(*schema.Struct) {
			g.p("m.WireTakeCodes(codes)")
		})
	}
	g.method(s, "WireTakeCodes", "(codes []uint64) []uint64", "overwrites m from the first of codes, and returns the rest.", func(*schema.Struct) {
		g.walk.TakeCodes(s)
		g.p("return codes")
	})
}

func (g *generator) PutFlag(code int) string { return fmt.Sprintf("codes = append(codes, %d)", code) }

func (g *generator) PutCount(x walk.Place) string {
	return fmt.Sprintf("codes = append(codes, uint64(%s))", g.Count(x))
}

func (g *generator) PutValue(t *schema.Type, x walk.Place) {
	g.flat(t, x, func(t *schema.Type, v string, _ int) { g.appendCodes(t, v) })
}

func (g *generator) TakeCount(limit int) string { return g.helper("TakeCount", "&codes", limit) }

func (g *generator) TakeValue(t *schema.Type, x walk.Place) {
	switch {
	case !t.Varies():
		g.flat(t, x, func(t *schema.Type, v string, _ int) {
			g.setCodes(t, v, "0")
			g.p("codes = codes[%d:]", t.CodeCount())
		})
	case t.Kind == schema.String:
		g.Do(x.Set(g.from("string", t, g.helper("TakeString", "&codes", g.as("string", t, x.Get), t.Len))))
	case t.Kind == schema.Bytes:
		g.Do(x.Set(g.helper("TakeBytes", "&codes", x, t.Len)))
	case t.Kind == schema.Reference:
		g.Do(x.Set(g.helper("TakeRef["+t.Target.Name+"]", "&codes")))
	default:
		g.p("codes = %s", g.Call(t, x, "WireTakeCodes", "codes"))
	}
}

func (g *generator) TakeEntries(t *schema.Type, x walk.Place, suffix string, take walk.Reading) {
	key, value := g.temporary("k"+suffix), g.temporary("v"+suffix)
	g.p("for range %s {", g.TakeCount(t.Len))
	g.p("var %s %s\nvar %s %s", key, g.typeName(t.Key), value, g.typeName(t.Elem))
	take(t.Key, key)
	take(t.Elem, value)
	g.p("%s\n}", x.Set(g.helper("Put", x, key, value)))
}
