package goback

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// These methods, with those for leaves and comparison, make a generator a [walk.Target].

func (g *generator) Do(statement string) {
	if statement != "" {
		g.p("%s", statement)
	}
}

func (g *generator) Let(name, value string) { g.p("%s := %s", name, value) }

func (g *generator) If(branches ...walk.Branch) {
	joint := ""
	for _, b := range branches {
		if b.Condition == "" {
			g.p("%s{", joint)
		} else {
			g.p("%sif %s {", joint, b.Condition)
		}
		b.Body()
		joint = "} else "
	}
	g.p("}")
}

func (g *generator) For(_ *schema.Type, x walk.Place, i string, body func()) {
	g.p("for %s := range %s {", i, x)
	body()
	g.p("}")
}

func (g *generator) Whole(value walk.Value) walk.Place { return walk.Variable("*" + string(value)) }

func (g *generator) FieldOf(value walk.Value, f *schema.Field) walk.Place {
	return walk.Variable(string(value) + "." + f.GoSelector())
}

func (g *generator) Default(f *schema.Field) walk.Place { return walk.Place{Get: g.defaultOf(f)} }

func (g *generator) Item(_ *schema.Type, x walk.Place, i string) walk.Place {
	return walk.Variable(item(x.Get, i))
}

func (g *generator) Count(list walk.Place) string { return "len(" + list.Get + ")" }

func (g *generator) Resize(list walk.Place, count string) string {
	return list.Set(g.helper("Resize", list, count))
}

func (g *generator) Option(t *schema.Type, x walk.Place) walk.Option {
	if t.Go.Pointer {
		return walk.Option{
			Present: walk.Equals(x.Get, "nil").Not(),
			Value:   walk.Variable("*" + x.Get),
			Fill:    x.Set(g.helper("Ensure", x)),
			Empty:   x.Set("nil"),
		}
	}
	o := walk.Boxed(x.Get+".Valid", x.Get+".Value")
	if assignable(t) { // or else keep the memory inside
		o.Empty = x.Set(g.typeName(t) + "{}")
	}
	return o
}

// assignable reports whether = copies a t. A struct may have fields that are
// not sent, which a copy must leave alone.
func assignable(t *schema.Type) bool {
	if t.Kind == schema.Array || t.Kind == schema.Optional {
		return !t.Go.Pointer && assignable(t.Elem)
	}
	return t.Leaf() && t.Kind != schema.Bytes
}

func (g *generator) Assign(t *schema.Type, x, from walk.Place) string {
	switch {
	case assignable(t):
		return x.Set(from.Get)
	case t.Kind == schema.Map && assignable(t.Elem):
		return x.Set(g.helper("CopyMap", x, from))
	case t.Kind == schema.Bytes || t.Kind == schema.List && assignable(t.Elem):
		return x.Set(fmt.Sprintf("append(%s, %s...)", item(x.Get, ":0"), from))
	}
	return ""
}

func (g *generator) Invoke(on, method string, args ...any) string {
	return on + "." + method + "(" + walk.Join(args...) + ")"
}

// helper returns a call of a function of package wire.
func (g *generator) helper(name string, args ...any) string { return g.Invoke(g.wire(), name, args...) }

func (g *generator) Call(t *schema.Type, x walk.Place, method string, args ...any) string {
	for i, arg := range args {
		if value, ok := arg.(walk.Place); ok {
			args[i] = g.pointer(t, value.Get)
		}
	}
	if t.Kind == schema.Union {
		return g.unionFunc(t.Struct, method) + "(" + walk.Join(append([]any{address(x.Get)}, args...)...) + ")"
	}
	return g.Invoke(strings.TrimPrefix(g.pointer(t, x.Get), "&"), method, args...)
}

func (g *generator) WriteIf(condition string) string { return g.helper("WriteIf", "w", condition) }

func (g *generator) CheckLength(*schema.Type, walk.Place) string { return "" }
