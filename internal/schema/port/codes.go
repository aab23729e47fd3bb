package port

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

const nextCode = "codes[at++]"

// codesMethod prints a method that goes through an entity's codes. In a struct
// that is only inside an entity, it implements no interface.
func (c *Class) codesMethod(name string, statements func(*field, *schema.Type, Place)) {
	params := c.syntax.Codes + " codes, int at"
	body := func() {
		c.each(func(f *field) { statements(f, f.decl.Type, f.own()) })()
		c.Add("return at;")
	}
	if c.st.Entity {
		c.method("int", name, params, body)
		return
	}
	c.Gap()
	c.Block(fmt.Sprintf("%sint %s(%s)", c.syntax.Internal, c.lang.Member(name), params), body)
}

func (f *field) getCodes(t *schema.Type, x Place) {
	switch t.Kind {
	case schema.Nested:
		f.Line("at = %s;", f.call(x.Get, "GetCodes", "codes", "at"))
	case schema.Array:
		f.items(t, x, func(_ string, item func(Place) Place) { f.getCodes(t.Elem, item(x)) })
	case schema.UnitVec, schema.Rotation:
		f.Line("at = %s;", f.call(f.codecs[0], "GetCodes", x.Get, "codes", "at"))
	default:
		for _, s := range f.scalars(t) {
			f.Line("%s = %s;", nextCode, f.codeOf(s, x.Get+s.member))
		}
	}
}

func (f *field) setCodes(t *schema.Type, x Place) {
	switch t.Kind {
	case schema.Nested:
		f.Line("at = %s;", f.call(x.Get, "SetCodes", "codes", "at"))
	case schema.Array:
		f.items(t, x, func(_ string, item func(Place) Place) { f.setCodes(t.Elem, item(x)) })
	case schema.UnitVec, schema.Rotation:
		codes := strings.Join(slices.Repeat([]string{nextCode}, t.CodeCount()), ", ")
		f.Add(f.lang.Fetch(x, f.codecs[0]+"."+f.lang.Member("Decode"), codes))
	default:
		f.store(t, x, f.valueOf)
	}
}

// mask returns the bits that a flag set or an unsigned integer can have.
func (f *field) mask(s scalar) string {
	if s.Kind == schema.Flags {
		return f.lang.Unsigned(s.Enum.Mask())
	}
	return f.lang.Unsigned(^uint64(0) >> (64 - s.Width))
}

func (f *field) codeOf(s scalar, x string) string {
	switch {
	case s.codec != "":
		return f.call(s.codec, "Encode", f.lang.Widen(s.Type, x))
	case s.Kind == schema.Bool:
		return f.static("Codes", "OfBool", x)
	case s.Kind == schema.Float:
		return f.static("Codes", fmt.Sprint("OfFloat", s.Width), x)
	case s.Ranged && s.Width == 64 && !s.Signed:
		return f.static("Codes", "OfUnsignedRange", x, f.lang.Long(s.Lo), f.lang.Long(s.Hi))
	case s.Ranged:
		return f.static("Codes", "OfRange", x, f.lang.Long(s.Lo), f.lang.Long(s.Hi))
	case s.Kind == schema.Int && s.Signed:
		return f.static("Codes", "OfSigned", x, s.Width)
	}
	return f.lang.Widen(s.Type, x) + " & " + f.mask(s)
}

func (f *field) valueOf(s scalar) string {
	switch {
	case s.codec != "":
		return f.call(s.codec, "Decode", nextCode)
	case s.Kind == schema.Bool:
		return nextCode + " != 0"
	case s.Kind == schema.Float:
		return f.static("Codes", fmt.Sprint("ToFloat", s.Width), nextCode)
	case s.Ranged:
		return f.static("Codes", "ToRange", nextCode, f.lang.Long(s.Lo), f.lang.Long(s.Hi))
	case s.Kind == schema.Int && s.Signed:
		return f.static("Codes", "ToSigned", nextCode, s.Width)
	}
	return "(" + nextCode + " & " + f.mask(s) + ")"
}

// EntityFields returns an expression for the description of each of an entity's codes.
func (c *Class) EntityFields() (fields []string) {
	for _, code := range c.st.Codes() {
		fields = append(fields, fmt.Sprintf("new %s(%s)", c.lang.Runtime("EntityField"),
			join(Quote(code.Name), code.Bits, code.Float, c.lang.Unsigned(code.Default), code.Private, Quote(code.Meaning))))
	}
	return fields
}
