package walk

import "github.com/gamewire/gamewire/internal/schema"

// EncodeDelta prints the writing of how a struct differs from [Base].
func (w *Walker) EncodeDelta(s *schema.Struct) {
	if s.Union {
		w.writeUnion(s, func(f *schema.Field, o Option) { w.writeContent(f.Type, o, w.Target.Variant(Base, f)) })
		return
	}
	w.writeFields(s, func(f *schema.Field, x Place) { w.Target.If(w.writeChange(f.Type, x, w.Target.FieldOf(Base, f))) })
}

// DecodeDelta prints the reading of what [Walker.EncodeDelta] writes.
func (w *Walker) DecodeDelta(s *schema.Struct) {
	if s.Union {
		w.readUnion(s, func(f *schema.Field, o Option) { w.Target.If(w.readContent(f.Type, o, w.Target.Variant(Base, f))) })
		return
	}
	w.readFields(s, func(f *schema.Field, x Place) { w.Target.If(w.readChange(f.Type, x, w.Target.FieldOf(Base, f))) })
}

// writeChange writes a bit, set if x differs from base, and then how.
func (w *Walker) writeChange(t *schema.Type, x, base Place) Branch {
	return Branch{w.Target.WriteIf(w.Same(t, x, base).Negated), func() { w.writeDelta(t, x, base) }}
}

func (w *Walker) readChange(t *schema.Type, x, base Place) (changed, same Branch) {
	return Branch{w.readBool(), func() { w.readDelta(t, x, base) }}, Branch{"", func() { w.Copy(t, x, base) }}
}

// sentWhole reports whether the delta of a type is just its value.
func sentWhole(t *schema.Type) bool { return t.Leaf() || t.Kind == schema.Optional && t.Elem.Leaf() }

func (w *Walker) writeDelta(t *schema.Type, x, base Place) {
	switch {
	case sentWhole(t):
		w.Write(t, x)
	case t.Kind == schema.Optional:
		o, old := w.Target.Option(t, x), w.Target.Option(t, base)
		w.When(w.Target.WriteIf(o.Present.Holds), func() { w.writeContent(t.Elem, o, old) })
	case t.Kind == schema.Array:
		w.writeItems(t, x, func(_ string, item func(Place) Place) { w.Target.If(w.writeChange(t.Elem, item(x), item(base))) })
	case t.Kind == schema.List:
		w.writeItems(t, x, func(i string, item func(Place) Place) {
			added := Branch{i + " >= " + w.Target.Count(base), func() { w.Write(t.Elem, item(x)) }}
			w.Target.If(added, w.writeChange(t.Elem, item(x), item(base)))
		})
	case t.Kind == schema.Map:
		w.writeMapDelta(t, x, base)
	default:
		w.call(t, x, "EncodeDelta", "w", base)
	}
}

// writeContent writes what is in an option: its delta if the old one is present too.
func (w *Walker) writeContent(t *schema.Type, o, old Option) {
	w.Target.If(
		Branch{old.Present.Holds, func() { w.writeDelta(t, o.Value, old.Value) }},
		Branch{"", func() { w.Write(t, o.Value) }})
}

// readDelta looks at each part of base before it changes that of x, because they may be one.
func (w *Walker) readDelta(t *schema.Type, x, base Place) {
	switch {
	case sentWhole(t):
		w.Read(t, x)
	case t.Kind == schema.Optional:
		o := w.Target.Option(t, x)
		changed, added := w.readContent(t.Elem, o, w.Target.Option(t, base))
		w.Target.If(w.emptied("!"+w.readBool(), o), changed, added)
	case t.Kind == schema.Array:
		w.Items(t, x, func(_ string, item func(Place) Place) { w.Target.If(w.readChange(t.Elem, item(x), item(base))) })
	case t.Kind == schema.List:
		known := w.Local("known")
		w.Target.Let(known, w.Target.Count(base))
		w.readItems(t, x, min(t.Elem.MinBits(), 1), func(i string, item func(Place) Place) {
			changed, same := w.readChange(t.Elem, item(x), item(base))
			w.Target.If(Branch{i + " >= " + known, func() { w.Read(t.Elem, item(x)) }}, changed, same)
		})
	case t.Kind == schema.Map:
		w.readMapDelta(t, x, base)
	default:
		w.call(t, x, "DecodeDelta", "r", base)
	}
}

func (w *Walker) readContent(t *schema.Type, o, old Option) (changed, added Branch) {
	return w.filled(old.Present.Holds, o, func() { w.readDelta(t, o.Value, old.Value) }),
		w.filled("", o, func() { w.Read(t, o.Value) })
}
