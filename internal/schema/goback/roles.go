package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// roles prints the methods of the interfaces in package wire that s implements.
func (g *generator) roles(s *schema.Struct) {
	g.method(s, "WireRound", "()", "changes m to what a peer would decode.", g.walk.Round)
	if s.InInput {
		g.method(s, "WireFinite", "() bool", "reports whether no exact float is NaN or infinite.", g.finite)
	}
	if !s.InEntity {
		return
	}
	between := "(from, to *" + g.receiver(s) + ", t float64)"
	if !s.Union {
		g.method(s, "WireAdvance", between, "adds t × (to − from) to the continuous fields.", g.walk.Advance)
	}
	if s.Entity {
		g.method(s, "WireBlend", between, "makes m, which is neither of them, the state t of the way between from and to.", g.walk.Blend)
	}
	if s.Position() != nil {
		g.method(s, "WirePosition", "() [3]float32", "returns the field that is tagged position.", g.position)
	}
	if s.Parent() != nil {
		g.method(s, "WireParent", "() "+g.wire()+".Ref[any]", "returns the field that is tagged parent.", g.parent)
	}
}

func (g *generator) RoundLeaf(t *schema.Type, x walk.Place) {
	switch {
	case t.Kind == schema.Time:
		g.Do(x.Set(g.fromTime(t, operand(g.asTime(t, x.Get))+".UTC()")))
	case t.Kind == schema.Vector:
		g.flat(t, x, func(t *schema.Type, v string, _ int) { g.RoundLeaf(t, walk.Variable(v)) })
	case packs(t):
		g.Do(g.Invoke(g.codec(t), "Unpack", floats(t, x.Get), g.code(t, x.Get)))
	case t.Kind == schema.Quantized:
		g.Do(x.Set(g.level(t, g.code(t, x.Get))))
	default:
		g.Do(x.Set(g.decoded(t, g.code(t, x.Get))))
	}
}

func (g *generator) AdvanceLeaf(t *schema.Type, name string, x, from, to walk.Place, constants []float64) {
	if t.Kind == schema.Vector { // by axis, since Go passes an array through memory
		for i := range t.Len {
			axis := func(of walk.Place) walk.Place { return g.Item(t, of, fmt.Sprint(i)) }
			g.Do(axis(x).Set(g.helper("AdvanceNumber", axis(x), axis(from), axis(to), "t")))
		}
		return
	}
	args := []any{x, from, to, "t"}
	for _, constant := range constants {
		args = append(args, constant)
	}
	g.Do(x.Set(g.helper("Advance"+name, args...)))
}

func (g *generator) finite(s *schema.Struct) {
	g.walk.Each(s, walk.Values, (*schema.Type).HasExactFloats, func(t *schema.Type, x walk.Place) {
		var finite string
		switch t.Kind {
		case schema.Float:
			finite = g.helper("Finite", x)
		case schema.Vector:
			finite = g.helper("Finite", item(x.Get, ":")+"...")
		default:
			finite = g.Call(t, x, "WireFinite")
		}
		g.p("if !%s {\nreturn false\n}", finite)
	})
	g.p("return true")
}

func (g *generator) position(s *schema.Struct) {
	f := s.Position()
	x := g.FieldOf(walk.Own, f)
	if !f.Position {
		g.p("return %s", g.Call(f.Type, x, "WirePosition"))
		return
	}
	var parts []any
	for i := range f.Type.Parts() {
		parts = append(parts, item(x.Get, fmt.Sprint(i)))
	}
	if f.Type.Kind == schema.Nested {
		for _, axis := range f.Type.Struct.Fields {
			parts = append(parts, g.as("float32", axis.Type, x.Get+"."+axis.GoSelector()))
		}
	}
	g.p("return [3]float32{%s}", walk.Join(parts...))
}

func (g *generator) parent(s *schema.Struct) {
	f := s.Parent()
	if x := g.FieldOf(walk.Own, f); f.Parent {
		g.p("return %s.Ref[any](%s)", g.wire(), x)
	} else {
		g.p("return %s", g.Call(f.Type, x, "WireParent"))
	}
}

// listed returns a call that gives the Schema a value of each of some structs, if there are any.
func listed(method string, structs []*schema.Struct, argument func(name string) string) (call string) {
	for _, s := range structs {
		call += argument(s.Name) + ",\n"
	}
	if call == "" {
		return ""
	}
	return "." + method + "(\n" + call + ")"
}
