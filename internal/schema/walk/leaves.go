package walk

import "github.com/gamewire/gamewire/internal/schema"

// Each visits the leaves and the structs that a struct's fields hold at the
// moment, in those fields whose type is wanted. use is what visit does in a map.
func (w *Walker) Each(s *schema.Struct, use Use, wanted func(*schema.Type) bool, visit func(*schema.Type, Place)) {
	w.Fields(s, func(f *schema.Field, x Place) {
		switch {
		case !wanted(f.Type):
		case s.Union:
			o := w.Target.Variant(Own, f)
			w.When(o.Present.Holds, func() { visit(f.Type, o.Value) })
		default:
			w.inside(f.Type, x, use, visit)
		}
	})
}

func (w *Walker) inside(t *schema.Type, x Place, use Use, visit func(*schema.Type, Place)) {
	switch t.Kind {
	case schema.Array, schema.List:
		w.Items(t, x, func(_ string, item func(Place) Place) { w.inside(t.Elem, item(x), use, visit) })
	case schema.Map:
		w.Entries(t, x, use, func(_, value Place) { w.inside(t.Elem, value, use, visit) })
	case schema.Optional:
		o := w.Target.Option(t, x)
		w.When(o.Present.Holds, func() { w.inside(t.Elem, o.Value, use, visit) })
	default:
		visit(t, x)
	}
}

// Round prints the changing of each field to what a reader would get for it.
func (w *Walker) Round(s *schema.Struct) {
	w.Each(s, Changes, (*schema.Type).Lossy, func(t *schema.Type, x Place) {
		if t.Leaf() {
			w.Target.RoundLeaf(t, x)
		} else {
			w.call(t, x, "WireRound")
		}
	})
}
