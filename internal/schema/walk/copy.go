package walk

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// CopyFrom prints the copying of a struct's fields from [Other].
func (w *Walker) CopyFrom(s *schema.Struct) {
	if s.Union {
		w.copyUnion(s)
		return
	}
	w.Fields(s, func(f *schema.Field, x Place) { w.Copy(f.Type, x, w.Target.FieldOf(Other, f)) })
}

// Copy prints a deep copy, whose two sides may be one.
func (w *Walker) Copy(t *schema.Type, x, from Place) {
	if statement := w.Target.Assign(t, x, from); statement != "" {
		w.Target.Do(statement)
		return
	}
	switch t.Kind {
	case schema.Nested, schema.Union:
		w.call(t, x, "CopyFrom", from)
	case schema.Map:
		w.copyMap(t, x, from)
	case schema.Optional:
		o, source := w.Target.Option(t, x), w.Target.Option(t, from)
		w.Target.If(w.filled(source.Present.Holds, o, func() { w.Copy(t.Elem, o.Value, source.Value) }), w.emptied("", o))
	default:
		if t.Kind == schema.List {
			w.Target.Do(w.Target.Resize(x, w.Target.Count(from)))
		}
		w.Items(t, x, func(_ string, item func(Place) Place) { w.Copy(t.Elem, item(x), item(from)) })
	}
}

// Equal returns the conditions that together say that a struct encodes as [Other] does.
func (w *Walker) Equal(s *schema.Struct) (all []Condition) {
	if s.Union {
		return w.equalUnion(s)
	}
	w.Fields(s, func(f *schema.Field, x Place) { all = append(all, w.Same(f.Type, x, w.Target.FieldOf(Other, f))) })
	return all
}

// Same returns the condition that two values encode alike.
func (w *Walker) Same(t *schema.Type, a, b Place) Condition {
	switch t.Kind {
	case schema.Nested, schema.Union:
		return Truth(w.Target.Call(t, a, "Equal", b))
	case schema.Optional:
		return w.sameContent(t.Elem, w.Target.Option(t, a), w.Target.Option(t, b))
	}
	return w.Target.Compare(t, a, b)
}

func (w *Walker) sameContent(t *schema.Type, x, y Option) Condition {
	values := w.Same(t, x.Value, y.Value)
	if strings.Contains(values.Negated, "||") {
		values.Negated = "(" + values.Negated + ")"
	}
	return AllOf(Equals(grouped(x.Present.Holds), grouped(y.Present.Holds)), Condition{
		fmt.Sprintf("(%s || %s)", x.Present.Negated, values.Holds),
		fmt.Sprintf("(%s && %s)", x.Present.Holds, values.Negated),
	})
}

// grouped makes an operand of a condition.
func grouped(condition string) string {
	if strings.Contains(condition, " ") {
		return "(" + condition + ")"
	}
	return condition
}
