package walk

import "github.com/gamewire/gamewire/internal/schema"

// Encode prints the writing of a struct's fields.
func (w *Walker) Encode(s *schema.Struct) {
	if s.Union {
		w.writeUnion(s, func(f *schema.Field, o Option) { w.Write(f.Type, o.Value) })
		return
	}
	w.writeFields(s, func(f *schema.Field, x Place) {
		var sent string
		if f.Flagged() {
			sent = w.Target.WriteIf(w.Same(f.Type, x, w.Target.Default(f)).Negated)
		}
		w.When(sent, func() { w.Write(f.Type, x) })
	})
}

// Decode prints the reading of a struct's fields.
func (w *Walker) Decode(s *schema.Struct) {
	if s.Union {
		w.readUnion(s, func(f *schema.Field, o Option) {
			w.Target.Do(o.Fill)
			w.Read(f.Type, o.Value)
		})
		return
	}
	w.readFields(s, func(f *schema.Field, x Place) {
		if !f.Flagged() {
			w.Read(f.Type, x)
			return
		}
		w.Target.If(
			Branch{w.readBool(), func() { w.Read(f.Type, x) }},
			Branch{"", func() { w.Copy(f.Type, x, w.Target.Default(f)) }})
	})
}

// Write prints the writing of a value.
func (w *Walker) Write(t *schema.Type, x Place) {
	if w.joins(t) {
		w.Target.WriteLeaf(t, x)
		return
	}
	switch t.Kind {
	case schema.Nested, schema.Union:
		w.call(t, x, "Encode", "w")
	case schema.Map:
		w.writeMap(t, x)
	case schema.Array, schema.List:
		w.writeItems(t, x, func(_ string, item func(Place) Place) { w.Write(t.Elem, item(x)) })
	case schema.Optional:
		o := w.Target.Option(t, x)
		w.When(w.Target.WriteIf(o.Present.Holds), func() { w.Write(t.Elem, o.Value) })
	default:
		w.Target.WriteLeaf(t, x)
	}
}

// Read prints the reading of a value.
func (w *Walker) Read(t *schema.Type, x Place) {
	if w.joins(t) {
		w.Target.ReadLeaf(t, x)
		return
	}
	switch t.Kind {
	case schema.Nested, schema.Union:
		w.call(t, x, "Decode", "r")
	case schema.Map:
		w.Target.Do(w.Target.MapCall(x, "Clear"))
		w.readEntries(t, x)
	case schema.Array, schema.List:
		w.readItems(t, x, t.Elem.MinBits(), func(_ string, item func(Place) Place) { w.Read(t.Elem, item(x)) })
	case schema.Optional:
		o := w.Target.Option(t, x)
		w.Target.If(w.filled(w.readBool(), o, func() { w.Read(t.Elem, o.Value) }), w.emptied("", o))
	default:
		w.Target.ReadLeaf(t, x)
	}
}

// writeItems prints the writing of an array, or of a list and its length.
func (w *Walker) writeItems(t *schema.Type, x Place, body func(i string, item func(Place) Place)) {
	var fits string
	if t.Kind == schema.List {
		w.Target.Do(w.Target.Invoke("w", "WriteCount", w.Target.Count(x), t.Len))
	} else {
		fits = w.Target.CheckLength(t, x)
	}
	w.When(fits, func() { w.Items(t, x, body) })
}

// readItems prints the reading of an array, or of a list whose items take at least itemBits each.
func (w *Walker) readItems(t *schema.Type, x Place, itemBits int, body func(i string, item func(Place) Place)) {
	if t.Kind == schema.List {
		w.Target.Do(w.Target.Resize(x, w.Target.Invoke("r", "ReadCount", t.Len, itemBits)))
	}
	w.Items(t, x, body)
}
