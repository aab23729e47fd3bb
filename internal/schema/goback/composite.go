package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// temporary names a variable in a loop over a map, so that it hides none of the user's types.
func (g *generator) temporary(name string) walk.Place {
	for g.declared(name) {
		name += "_"
	}
	return walk.Variable(name)
}

// ordered returns a call of a helper that needs the order of a map's keys. One that is an array has none of its own in Go.
func (g *generator) ordered(t *schema.Type, helper string, args ...any) string {
	if t.Key.Kind != schema.Array {
		return g.helper(helper, args...)
	}
	compare := fmt.Sprintf("func(a, b %s) int { return %s.Compare(a[:], b[:]) }", g.typeName(t.Key), g.use("slices"))
	return g.helper(helper+"Func", append(args, compare)...)
}

func (g *generator) ForEntries(t *schema.Type, x walk.Place, use walk.Use, suffix string, body func(key, value walk.Place)) {
	key, value := g.temporary("k"+suffix), g.temporary("v"+suffix)
	switch use {
	case walk.SortedKeys:
		g.p("for %s := range %s {", key, g.ordered(t, "Sorted", x))
	case walk.SortedEntries:
		g.p("for %s, %s := range %s {", key, value, g.ordered(t, "Sorted", x))
	case walk.Values:
		g.p("for _, %s := range %s {", value, x)
	case walk.Changes:
		g.p("for %s, %s := range %s {", key, value, x)
	}
	body(key, value)
	if use == walk.Changes {
		g.p("%s = %s", item(x.Get, key.Get), value)
	}
	g.p("}")
}

func (g *generator) ReadEntries(t *schema.Type, x walk.Place, suffix string, read walk.Reading) {
	key, value, entries := g.temporary("k"+suffix), g.temporary("v"+suffix), g.temporary("entries"+suffix)
	g.p("for %s := %s; r.ReadBool(); {", entries, g.ordered(t, "Fill", x, t.Len))
	g.p("var %s %s\nvar %s %s", key, g.typeName(t.Key), value, g.typeName(t.Elem))
	read(t.Key, key)
	read(t.Elem, value)
	g.p("%s = %s.Admit(r, %s, %s)\n}", x, entries, key, value)
}

func (g *generator) ReadRemovals(t *schema.Type, x walk.Place, suffix string, read walk.Reading) {
	key := g.temporary("k" + suffix)
	g.p("for r.ReadBool() {\nvar %s %s", key, g.typeName(t.Key))
	read(t.Key, key)
	g.p("%s\n}", g.helper("Evict", x, "r", key))
}

func (g *generator) Lookup(_ *schema.Type, x, key walk.Place, suffix string) walk.Place {
	found := g.temporary("found" + suffix)
	g.Let(found.Get, item(x.Get, key.Get))
	return found
}

func (g *generator) CopyKeys(x, from walk.Place) string { return x.Set(g.helper("CopyKeys", x, from)) }

func (g *generator) MapCall(x walk.Place, method string, args ...any) string {
	return g.helper(method, append([]any{x}, args...)...)
}

// An interface cannot be given methods, so those of a union are functions that take m first.

func (g *generator) unionFunc(s *schema.Struct, method string) string {
	key := [2]any{s, method}
	if g.varNames[key] == "" {
		g.varNames[key] = g.fresh(unexported(method) + s.Name)
	}
	return g.varNames[key]
}

func (g *generator) Choice(value walk.Value) (choice walk.Place, none string) {
	return g.Whole(value), "nil"
}

func (g *generator) Variant(value walk.Value, f *schema.Field) walk.Option {
	union := g.Whole(value)
	pointer := g.helper(fmt.Sprintf("As[%s]", f.Name), union)
	return walk.Option{
		Present: walk.Equals(pointer, "nil").Not(),
		Value:   walk.Variable("*" + pointer),
		Fill:    union.Set(g.helper("Ensure", pointer)),
	}
}

func (g *generator) FailUnion(s *schema.Struct) string {
	return g.helper("FailUnion", "w", fmt.Sprintf("%q", s.Name), g.Whole(walk.Own))
}
