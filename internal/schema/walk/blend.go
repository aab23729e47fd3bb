package walk

import "github.com/gamewire/gamewire/internal/schema"

// Blend prints the making of the state a fraction t of the way between [From]
// and [To]. It starts from the one whose steps hold, so both ends are exact.
func (w *Walker) Blend(s *schema.Struct) {
	t := &schema.Type{Kind: schema.Nested, Struct: s}
	own, from, to := w.Target.Whole(Own), w.Target.Whole(From), w.Target.Whole(To)
	start := func(at Place, fraction string) func() {
		return func() {
			w.call(t, own, "CopyFrom", at)
			w.call(t, own, "WireAdvance", from, to, fraction)
		}
	}
	w.Target.If(Branch{"t >= 1", start(to, "t - 1")}, Branch{"", start(from, "t")})
}

// Advance prints the adding of t × ([To] − [From]) to the continuous fields.
func (w *Walker) Advance(s *schema.Struct) {
	w.Fields(s, func(f *schema.Field, x Place) {
		if f.Continuous() {
			w.advance(f.Type, x, w.Target.FieldOf(From, f), w.Target.FieldOf(To, f))
		}
	})
}

func (w *Walker) advance(t *schema.Type, x, from, to Place) {
	leaf := func(name string, constants ...float64) { w.Target.AdvanceLeaf(t, name, x, from, to, constants) }
	switch t.Kind {
	case schema.Nested:
		w.call(t, x, "WireAdvance", from, to, "t")
	case schema.Array:
		w.Items(t, x, func(_ string, item func(Place) Place) { w.advance(t.Elem, item(x), item(from), item(to)) })
	case schema.Optional:
		o, a, b := w.Target.Option(t, x), w.Target.Option(t, from), w.Target.Option(t, to)
		w.When(AllOf(o.Present, a.Present, b.Present).Holds, func() { w.advance(t.Elem, o.Value, a.Value, b.Value) })
	case schema.Int:
		lo, hi := t.Span()
		leaf("Integer", float64(lo), float64(hi))
	case schema.Angle:
		leaf("Angle", t.Turn)
	case schema.Vector:
		leaf("Vector")
	case schema.UnitVec:
		leaf("Direction")
	case schema.Rotation:
		leaf("Rotation")
	default:
		leaf("Number")
	}
}
