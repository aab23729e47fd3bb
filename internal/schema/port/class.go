package port

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// A Class prints the part of a struct's class that both languages have alike.
type Class struct {
	*Printer
	lang   Language
	syntax Syntax
	st     *schema.Struct
	name   string
	scope  Scope
	fields []*field
	depth  int // of loops, where printing is

	encodeFields, decodeFields string // the methods for the body of a compressed message
}

// A field prints the statements for one field of a class, and all inside it.
type field struct {
	*Class
	decl     *schema.Field
	name     string
	codecs   []string                // of its leaf, or of each axis
	fallback string                  // an expression for its default
	comparer map[*schema.Type]string // the method that compares each of its arrays and lists
}

// NewClass prepares to print a struct as the named class, whose fields have the
// given names. It takes the names of its private methods from scope at once,
// so that lang knows which types they hide.
func NewClass(p *Printer, lang Language, st *schema.Struct, name string, fieldNames []string, scope Scope) *Class {
	c := &Class{Printer: p, lang: lang, syntax: lang.Syntax(), st: st, name: name, scope: scope}
	if st.Compressed() {
		c.encodeFields, c.decodeFields = scope.Take(lang.Member("EncodeFields")), scope.Take(lang.Member("DecodeFields"))
	}
	for i, decl := range st.Fields {
		f := &field{Class: c, decl: decl, name: fieldNames[i], comparer: map[*schema.Type]string{}}
		helper := "Same" + decl.Name
		for t := decl.Type; t != nil; t = t.Elem {
			if t.Kind == schema.Array || t.Kind == schema.List {
				f.comparer[t] = scope.Take(lang.Member(helper))
				helper += "Item"
			}
		}
		c.fields = append(c.fields, f)
	}
	return c
}

// Interfaces returns what the class implements. prefix begins the name of each
// interface, and classOf gives the class of a struct.
func (c *Class) Interfaces(prefix string, classOf func(*schema.Struct) string) string {
	all := []string{c.lang.Runtime(prefix+"Value") + "<" + c.name + ">"}
	if m := c.st.Message; m != nil && m.Reply != nil {
		all = append(all, c.lang.Runtime(prefix+"Request")+"<"+classOf(m.Reply)+">")
	} else if m != nil {
		all = append(all, c.lang.Runtime(prefix+"Message"))
	}
	if c.st.Entity {
		all = append(all, c.lang.Runtime(prefix+"Entity"))
	}
	return strings.Join(all, ", ")
}

// Constants prints the codecs and the defaults that Methods goes on to use.
func (c *Class) Constants() {
	c.Gap()
	for _, f := range c.fields {
		f.declareCodecs(f.decl.Type.Inner())
		if f.decl.Default == nil {
			continue
		}
		if f.fallback = defaultOf(c.lang, f.decl); f.decl.Type.Parts() > 1 {
			f.fallback = f.declare("Default", c.lang.Type(f.decl.Type), f.fallback)
		}
	}
}

func (f *field) declare(suffix, class, value string) string {
	name := f.scope.Take(f.lang.Constant(f.decl.Name + suffix))
	f.Line("%s %s %s = %s;", f.syntax.Constant, class, name, value)
	return name
}

func (f *field) declareCodec(axis, class, args string) {
	f.codecs = append(f.codecs, f.declare(axis+"Codec", class, fmt.Sprintf("new %s(%s)", class, args)))
}

func (f *field) declareScale(axis string, s schema.Scale) {
	class, args := f.lang.Runtime("FloatCodec"), join(Float(s.Lo, 64), Float(s.Hi, 64), Float(s.Step, 64))
	if !s.NeedsExact() {
		f.declareCodec(axis, class, args)
		return
	}
	f.codecs = append(f.codecs, f.declare(axis+"Codec", class, fmt.Sprintf("%s.%s(%s)", class, f.lang.Member("Exact"), args)))
}

func (f *field) declareCodecs(t *schema.Type) {
	switch t.Kind {
	case schema.Enumerated:
		class, members := f.lang.EnumCodec(t)
		f.declareCodec("", class, join(Quote(t.Enum.Name), members))
	case schema.Quantized:
		f.declareScale("", t.Scale)
	case schema.Angle:
		f.declareCodec("", f.lang.Runtime("AngleCodec"), join(Float(t.Turn, 64), t.Bits))
	case schema.UnitVec:
		f.declareCodec("", f.lang.Runtime("UnitVecCodec"), join(t.Bits))
	case schema.Rotation:
		f.declareCodec("", f.lang.Runtime("RotationCodec"), join(t.Bits))
	case schema.Vector:
		for i, axis := range t.Axes {
			if first := slices.Index(t.Axes, axis); first < i {
				f.codecs = append(f.codecs, f.codecs[first])
			} else if i == 0 {
				f.declareScale("", axis)
			} else {
				f.declareScale(axisNames[i], axis)
			}
		}
	}
}

// join spells the arguments of a call.
func join(args ...any) string {
	spelled := make([]string, len(args))
	for i, arg := range args {
		spelled[i] = fmt.Sprint(arg)
	}
	return strings.Join(spelled, ", ")
}

// call spells a call of a method of the runtime or of a generated class.
func (c *Class) call(on, method string, args ...any) string {
	return on + "." + c.lang.Member(method) + "(" + join(args...) + ")"
}

// static spells a call of a static method of the runtime.
func (c *Class) static(class, method string, args ...any) string {
	return c.call(c.lang.Runtime(class), method, args...)
}

// do prints a call as a statement.
func (c *Class) do(on, method string, args ...any) { c.Add(c.call(on, method, args...) + ";") }
