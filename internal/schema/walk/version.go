package walk

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// FillMethod sets the fields that a version lacks to their defaults. Its
// parameter, FillVersion, is that version, or 0 for all the fields.
const (
	FillMethod  = "WireFill"
	FillVersion = "known"
)

// writeFields visits each field, under the condition that the writer's version has it.
func (w *Walker) writeFields(s *schema.Struct, visit func(f *schema.Field, x Place)) {
	w.knownFields("w", s, visit)
}

// readFields is writeFields for the reader, and then fills in the other fields.
// That comes last, since a delta may have copied them from a baseline.
func (w *Walker) readFields(s *schema.Struct, visit func(f *schema.Field, x Place)) {
	w.knownFields("r", s, visit)
	if s.Newest > 0 {
		w.When("!"+w.Target.Invoke("r", "Knows", s.Newest), func() { w.Target.Do(w.Target.Fill()) })
	}
}

func (w *Walker) knownFields(stream string, s *schema.Struct, visit func(f *schema.Field, x Place)) {
	for rest := s.Fields; len(rest) > 0; {
		since, n := rest[0].Since, 1
		for w.Joins != nil && n < len(rest) && rest[n].Since == since {
			n++
		}
		var known string
		if since > 0 {
			known = w.Target.Invoke(stream, "Knows", since)
		}
		w.When(known, func() { w.visit(rest[:n], visit) })
		rest = rest[n:]
	}
}

// Fill prints the body of [FillMethod].
func (w *Walker) Fill(s *schema.Struct) {
	if s.Union {
		w.When(FillVersion+" < 1", w.clearUnion)
		for _, f := range s.Fields[s.VariantsAt(1):] {
			lacking := Truth(fmt.Sprint(FillVersion, " < ", f.Since))
			w.When(AllOf(lacking, w.Target.Variant(Own, f).Present).Holds, w.clearUnion)
		}
		w.Each(s, Changes, func(t *schema.Type) bool { return t.Newest() > 0 }, w.fillStruct)
		return
	}
	w.Fields(s, func(f *schema.Field, x Place) {
		lacking := Branch{fmt.Sprint(FillVersion, " < ", max(f.Since, 1)), func() { w.reset(f.Type, x, f.Default) }}
		inside := Branch{"", func() { w.fillInside(f.Type, x) }}
		mayLack := f.Since > 0 || s.InAddition
		switch grown := f.Type.Newest() > f.Since; {
		case mayLack && grown:
			w.Target.If(lacking, inside)
		case mayLack:
			w.Target.If(lacking)
		case grown:
			inside.Body()
		}
	})
}

// fillInside fills each struct that a value holds.
func (w *Walker) fillInside(t *schema.Type, x Place) { w.inside(t, x, Changes, w.fillStruct) }

func (w *Walker) fillStruct(t *schema.Type, x Place) { w.call(t, x, FillMethod, FillVersion) }

// reset gives a value its default, or makes it blank if that is nil.
func (w *Walker) reset(t *schema.Type, x Place, value *schema.Value) {
	switch t.Kind {
	case schema.Nested, schema.Union:
		w.call(t, x, FillMethod, 0)
	case schema.Map:
		w.Target.Do(w.Target.MapCall(x, "Clear"))
	case schema.Optional:
		w.Target.Do(w.Target.Option(t, x).Empty)
	case schema.List, schema.Bytes:
		w.Target.Do(w.Target.Resize(x, "0"))
	case schema.Array:
		w.Items(t, x, func(_ string, item func(Place) Place) { w.reset(t.Elem, item(x), nil) })
	default:
		if value == nil {
			value = t.Blank()
		}
		w.Target.Do(w.Target.SetLeaf(t, x, value))
	}
}
