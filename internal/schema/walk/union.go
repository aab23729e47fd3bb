package walk

import "github.com/gamewire/gamewire/internal/schema"

// A UnionTarget is the part of a [Target] that prints the methods of a union.
type UnionTarget interface {
	// Choice returns what tells which variant one of a method's values holds, and
	// the constant that stands for none.
	Choice(value Value) (choice Place, none string)
	// Variant returns a variant of one of a method's values, as if it were optional.
	Variant(value Value, f *schema.Field) Option
	// FailUnion returns a statement that fails w, for a choice that is neither a variant nor none.
	FailUnion(s *schema.Struct) string
}

// variants returns a branch for each variant of the receiver. Its tag counts from 1.
func (w *Walker) variants(s *schema.Struct, branch func(tag int, f *schema.Field, o Option) Branch) (branches []Branch) {
	for i, f := range s.Fields {
		branches = append(branches, branch(i+1, f, w.Target.Variant(Own, f)))
	}
	return branches
}

// highestTag returns the number of variants that a stream's version knows. It may print how to find that.
func (w *Walker) highestTag(stream string, s *schema.Struct) any {
	oldest := s.VariantsAt(1)
	if oldest == len(s.Fields) {
		return oldest
	}
	w.Target.Let("tags", Join(oldest))
	for i, f := range s.Fields[oldest:] {
		if count := oldest + i + 1; count == s.VariantsAt(f.Since) {
			w.When(w.Target.Invoke(stream, "Knows", f.Since), func() { w.Target.Do(Variable("tags").Set(Join(count))) })
		}
	}
	return "tags"
}

// writeUnion writes the receiver's tag, and has content write its variant.
// One that the writer's version lacks goes as none.
func (w *Walker) writeUnion(s *schema.Struct, content func(f *schema.Field, o Option)) {
	highest := w.highestTag("w", s)
	writeTag := func(tag int) { w.Target.Do(w.Target.Invoke("w", "WriteCount", tag, highest)) }
	branches := w.variants(s, func(tag int, f *schema.Field, o Option) Branch {
		write := func() {
			writeTag(tag)
			content(f, o)
		}
		if f.Since == 0 {
			return Branch{o.Present.Holds, write}
		}
		return Branch{o.Present.Holds, func() {
			w.Target.If(Branch{w.Target.Invoke("w", "Knows", f.Since), write}, Branch{"", func() { writeTag(0) }})
		}}
	})
	w.Target.If(append(branches,
		Branch{w.isNone(Own).Holds, func() { writeTag(0) }},
		Branch{"", func() { w.Target.Do(w.Target.FailUnion(s)) }})...)
}

// readUnion reads a tag, and has content make the receiver that variant.
func (w *Walker) readUnion(s *schema.Struct, content func(f *schema.Field, o Option)) {
	w.Target.Let("tag", w.Target.Invoke("r", "ReadCount", w.highestTag("r", s), 0))
	branches := w.variants(s, func(tag int, f *schema.Field, o Option) Branch {
		return Branch{Equals("tag", Join(tag)).Holds, func() { content(f, o) }}
	})
	w.Target.If(append(branches, Branch{"", w.clearUnion})...)
}

func (w *Walker) isNone(value Value) Condition {
	choice, none := w.Target.Choice(value)
	return Equals(choice.Get, none)
}

func (w *Walker) clearUnion() {
	choice, none := w.Target.Choice(Own)
	w.Target.Do(choice.Set(none))
}

func (w *Walker) copyUnion(s *schema.Struct) {
	branches := w.variants(s, func(_ int, f *schema.Field, o Option) Branch {
		source := w.Target.Variant(Other, f)
		return w.filled(source.Present.Holds, o, func() { w.Copy(f.Type, o.Value, source.Value) })
	})
	own, _ := w.Target.Choice(Own)
	other, _ := w.Target.Choice(Other)
	w.Target.If(append(branches, Branch{"", func() { w.Target.Do(own.Set(other.Get)) }})...)
}

func (w *Walker) equalUnion(s *schema.Struct) []Condition {
	all := []Condition{Equals(grouped(w.isNone(Own).Holds), grouped(w.isNone(Other).Holds))}
	for _, f := range s.Fields {
		all = append(all, w.sameContent(f.Type, w.Target.Variant(Own, f), w.Target.Variant(Other, f)))
	}
	return all
}
