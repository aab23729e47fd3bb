package port

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A Class prints the part of a struct's class that the languages have alike.
type Class struct {
	*Printer
	lang   Language
	syntax Syntax
	walk   walk.Walker
	st     *schema.Struct
	name   string
	scope  Scope

	names     map[*schema.Field]string
	defaults  map[*schema.Field]string  // as expressions
	codecs    map[*schema.Type][]string // of a leaf, or of each of its axes
	comparers map[*schema.Type]string   // the method that compares an array, a list or a map
	compared  []*schema.Type            // the keys of comparers, in order

	cases                      cases  // of a union
	encodeFields, decodeFields string // the methods for the body of a compressed message
}

// NewClass prepares to print a struct as the named class, whose fields have the
// given names. It takes the names of its private methods from scope at once,
// so that lang knows which types they hide.
func NewClass(p *Printer, lang Language, st *schema.Struct, name string, fieldNames []string, scope Scope) *Class {
	c := &Class{
		Printer: p, lang: lang, syntax: lang.Syntax(), st: st, name: name, scope: scope,
		names: map[*schema.Field]string{}, defaults: map[*schema.Field]string{},
		codecs: map[*schema.Type][]string{}, comparers: map[*schema.Type]string{},
	}
	c.walk.Target = target{c}
	if st.Union {
		c.nameCases()
	}
	if st.Compressed() {
		c.encodeFields, c.decodeFields = scope.Take(lang.Member("EncodeFields")), scope.Take(lang.Member("DecodeFields"))
	}
	for i, f := range st.Fields {
		c.names[f] = fieldNames[i]
		helper := "Same" + f.Name
		for t := f.Type; t.Elem != nil; t = t.Elem {
			if t.Kind != schema.Optional && c.comparers[t] == "" {
				c.comparers[t] = scope.Take(lang.Member(helper))
				c.compared = append(c.compared, t)
				helper += "Item"
			}
		}
	}
	return c
}

// Interfaces returns what the class implements. prefix begins the name of each
// interface, and classOf gives the class of a struct.
func (c *Class) Interfaces(prefix string, classOf func(*schema.Struct) string) string {
	all := []string{c.lang.Runtime(prefix+"Value") + "<" + c.name + ">", c.lang.Runtime(prefix + "Rounded")}
	if m := c.st.Message; m != nil && m.Reply != nil {
		all = append(all, c.lang.Runtime(prefix+"Request")+"<"+classOf(m.Reply)+">")
	} else if m != nil {
		all = append(all, c.lang.Runtime(prefix+"Message"))
	}
	if c.st.Entity {
		all = append(all, c.lang.Runtime(prefix+"Entity"), c.lang.Runtime(prefix+"Blended")+"<"+c.name+">")
	}
	return strings.Join(all, ", ")
}

// FieldName returns the name that a field has in the class.
func (c *Class) FieldName(f *schema.Field) string { return c.names[f] }

// Fields declares the fields, each of which begins as its default or else empty.
// One that decoding changes in place, and does not assign, is fixed.
func (c *Class) Fields(fixed string, assignable func(*schema.Type) bool) {
	if c.st.Union {
		c.declareCases()
	}
	for _, f := range c.st.Fields {
		declaration := fmt.Sprintf(c.syntax.Field, c.lang.Type(f.Type), c.names[f])
		if !assignable(f.Type) {
			declaration = fixed + " " + declaration
		}
		if f.Default != nil {
			declaration += " = " + defaultOf(c.lang, f)
		} else if fresh := c.lang.Fresh(f.Type); fresh != "" {
			declaration += " = " + fresh
		}
		c.Documented(f.Doc, c.lang.Doc, "public "+declaration+";")
	}
	c.Gap()
}

// Constants prints the codecs and the defaults that Methods goes on to use.
func (c *Class) Constants() {
	c.Gap()
	for _, f := range c.st.Fields {
		c.codecs[f.Type.Inner()] = c.declareCodecs(f.Name, f.Type.Inner())
		for t := f.Type; t != nil; t = t.Elem {
			if t.Key != nil {
				c.codecs[t.Key] = c.declareCodecs(f.Name+"Key", t.Key)
			}
		}
		if f.Default == nil {
			continue
		}
		if c.defaults[f] = defaultOf(c.lang, f); f.Type.Parts() > 1 {
			c.defaults[f] = c.declare(f.Name+"Default", c.lang.Type(f.Type), c.defaults[f])
		}
	}
}

func (c *Class) declare(name, class, value string) string {
	name = c.scope.Take(c.lang.Constant(name))
	c.Do(fmt.Sprintf(c.syntax.Constant, class, name) + " = " + value)
	return name
}

func (c *Class) declareCodec(name, class string, args ...any) []string {
	return []string{c.declare(name+"Codec", class, fmt.Sprintf("new %s(%s)", class, walk.Join(args...)))}
}

func (c *Class) declareScale(name string, s schema.Scale) []string {
	class, args := c.lang.Runtime("FloatCodec"), walk.Join(Float(s.Lo, 64), Float(s.Hi, 64), Float(s.Step, 64))
	if s.NeedsExact() {
		return []string{c.declare(name+"Codec", class, c.call(class, "Exact", args))}
	}
	return c.declareCodec(name, class, args)
}

func (c *Class) declareCodecs(name string, t *schema.Type) (codecs []string) {
	switch t.Kind {
	case schema.Enumerated:
		class, members := c.lang.EnumCodec(t)
		codec := fmt.Sprintf("new %s(%s, %s)", class, Quote(t.Enum.Name), members)
		return []string{c.declare(name+"Codec", class, c.addedMembers(codec, t.Enum))}
	case schema.Time:
		return []string{c.lang.Runtime("Timestamp")}
	case schema.Quantized:
		return c.declareScale(name, t.Scale)
	case schema.Angle:
		return c.declareCodec(name, c.lang.Runtime("AngleCodec"), Float(t.Turn, 64), t.Bits)
	case schema.UnitVec:
		return c.declareCodec(name, c.lang.Runtime("UnitVecCodec"), t.Bits)
	case schema.Rotation:
		return c.declareCodec(name, c.lang.Runtime("RotationCodec"), t.Bits)
	}
	for i, axis := range t.Axes {
		if first := slices.Index(t.Axes, axis); first < i {
			codecs = append(codecs, codecs[first])
		} else if i == 0 {
			codecs = c.declareScale(name, axis)
		} else {
			codecs = append(codecs, c.declareScale(name+axisNames[i], axis)...)
		}
	}
	return codecs
}

// call spells a call of a method of the runtime or of a generated class.
func (c *Class) call(on, method string, args ...any) string {
	return on + "." + c.lang.Member(method) + "(" + walk.Join(args...) + ")"
}

// static spells a call of a static method of the runtime.
func (c *Class) static(class, method string, args ...any) string {
	return c.call(c.lang.Runtime(class), method, args...)
}

// Rotation returns a struct's first rotation, or else its first field whose struct has one. It may be nil.
func Rotation(st *schema.Struct) (nested *schema.Field) {
	for _, f := range st.Fields {
		switch {
		case f.Type.Kind == schema.Rotation:
			return f
		case nested == nil && f.Type.Kind == schema.Nested && Rotation(f.Type.Struct) != nil:
			nested = f
		}
	}
	return nested
}
