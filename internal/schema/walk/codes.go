package walk

import "github.com/gamewire/gamewire/internal/schema"

// A CodeTarget is the part of a [Target] that goes through an entity's codes in order.
type CodeTarget interface {
	// PutFlag returns a statement that adds the code 0 or 1.
	PutFlag(code int) string
	// PutCount returns a statement that adds the length of a list or a map.
	PutCount(x Place) string
	// PutValue prints the adding of the codes of a leaf, a struct or a union.
	PutValue(t *schema.Type, x Place)

	// TakeCount returns an expression that takes the next code, as a number up to limit.
	TakeCount(limit int) string
	// TakeValue undoes PutValue.
	TakeValue(t *schema.Type, x Place)
	// TakeEntries prints a loop that takes a count, and then that many entries of a map.
	TakeEntries(t *schema.Type, x Place, suffix string, take Reading)
}

// PutCodes prints the adding of a struct's codes.
func (w *Walker) PutCodes(s *schema.Struct) {
	w.Fields(s, func(f *schema.Field, x Place) {
		switch {
		case s.Union:
			w.putOption(f.Type, w.Target.Variant(Own, f))
		case f.Wrapped():
			w.putOption(f.Type, Option{Present: w.Same(f.Type, x, w.Target.Default(f)).Not(), Value: x})
		default:
			w.put(f.Type, x)
		}
	})
}

func (w *Walker) put(t *schema.Type, x Place) {
	switch t.Kind {
	case schema.Array, schema.List:
		if t.Kind == schema.List {
			w.Target.Do(w.Target.PutCount(x))
		}
		w.Items(t, x, func(_ string, item func(Place) Place) { w.put(t.Elem, item(x)) })
	case schema.Map:
		w.Target.Do(w.Target.PutCount(x))
		w.Entries(t, x, SortedEntries, func(key, value Place) {
			w.put(t.Key, key)
			w.put(t.Elem, value)
		})
	case schema.Optional:
		w.putOption(t.Elem, w.Target.Option(t, x))
	default:
		w.Target.PutValue(t, x)
	}
}

func (w *Walker) putOption(t *schema.Type, o Option) {
	w.Target.If(
		Branch{o.Present.Holds, func() {
			w.Target.Do(w.Target.PutFlag(1))
			w.put(t, o.Value)
		}},
		Branch{"", func() { w.Target.Do(w.Target.PutFlag(0)) }})
}

// TakeCodes undoes PutCodes.
func (w *Walker) TakeCodes(s *schema.Struct) {
	w.Fields(s, func(f *schema.Field, x Place) {
		switch {
		case s.Union:
			o := w.Target.Variant(Own, f)
			w.takeOption(f.Type, o, Branch{o.Present.Holds, w.clearUnion})
		case f.Wrapped():
			w.takeOption(f.Type, Option{Value: x}, Branch{"", func() { w.Copy(f.Type, x, w.Target.Default(f)) }})
		default:
			w.take(f.Type, x)
		}
	})
}

func (w *Walker) take(t *schema.Type, x Place) {
	switch t.Kind {
	case schema.Array, schema.List:
		if t.Kind == schema.List {
			w.Target.Do(w.Target.Resize(x, w.Target.TakeCount(t.Len)))
		}
		w.Items(t, x, func(_ string, item func(Place) Place) { w.take(t.Elem, item(x)) })
	case schema.Map:
		w.Target.Do(w.Target.MapCall(x, "Clear"))
		w.inLoop(t, func(suffix string) { w.Target.TakeEntries(t, x, suffix, w.take) })
	case schema.Optional:
		o := w.Target.Option(t, x)
		w.takeOption(t.Elem, o, w.emptied("", o))
	default:
		w.Target.TakeValue(t, x)
	}
}

func (w *Walker) takeOption(t *schema.Type, o Option, absent Branch) {
	w.Target.If(w.filled(w.Target.TakeCount(1)+" > 0", o, func() { w.take(t, o.Value) }), absent)
}
