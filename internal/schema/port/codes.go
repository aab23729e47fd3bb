package port

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

const nextCode = "codes[at++]"

// codesMethod prints a method that goes through an entity's codes.
func (c *Class) codesMethod(name string, statements func(*schema.Struct)) {
	params := c.params(c.syntax.Codes, "codes", c.syntax.Int, "at")
	body := func(s *schema.Struct) {
		statements(s)
		c.Do("return at")
	}
	c.entityMethod(c.syntax.Int, name, params, body)
}

func (c target) PutFlag(code int) string { return fmt.Sprint(nextCode, " = ", code) }

func (c target) PutCount(x walk.Place) string {
	return nextCode + " = " + c.static("Codes", "OfCount", c.Count(x))
}

func (c target) TakeCount(limit int) string { return c.static("Codes", "ToCount", nextCode, limit) }

func (c target) TakeEntries(t *schema.Type, x walk.Place, suffix string, take walk.Reading) {
	i, n := "i"+suffix, "n"+suffix
	c.control(fmt.Sprintf("for (%s; %s > 0; %[2]s--)", c.local(c.syntax.Int, n, c.TakeCount(t.Len)), n), func() {
		c.readKey(t.Key, suffix, c.local(c.syntax.Int, i, c.call(x.Get, "Place", "%s")), take)
		take(t.Elem, c.lang.ValueAt(t, x.Get, i))
	})
}

func (c target) PutValue(t *schema.Type, x walk.Place) {
	switch t.Kind {
	case schema.Nested, schema.Union, schema.Reference:
		c.Line("at = %s;", c.call(x.Get, "GetCodes", "codes", "at"))
	case schema.String:
		c.Line("at = %s;", c.static("Codes", "OfText", x, "codes", "at"))
	case schema.Bytes:
		c.Line("at = %s;", c.static("Codes", "OfBytes", x, "codes", "at"))
	case schema.UnitVec, schema.Rotation, schema.Time:
		c.Line("at = %s;", c.call(c.codecs[t][0], "GetCodes", x.Get, "codes", "at"))
	default:
		if t.Grown() {
			c.getGrownCodes(t, x)
			return
		}
		for _, s := range c.scalars(t) {
			c.Line("%s = %s;", nextCode, c.codeOf(s, x.Get+s.member))
		}
	}
}

func (c target) TakeValue(t *schema.Type, x walk.Place) {
	switch t.Kind {
	case schema.Nested, schema.Union:
		c.Line("at = %s;", c.call(x.Get, "SetCodes", "codes", "at"))
	case schema.String:
		c.Do(x.Set(c.static("Codes", "ToText", "codes", "at", t.Len, x)))
		c.Line("at += 1 + %s;", c.static("Codes", "ToCount", "codes[at]", t.Len))
	case schema.Bytes:
		c.Line("at = %s;", c.static("Codes", "ToBytes", "codes", "at", t.Len, x))
	case schema.Reference:
		c.Do(c.lang.Fetch(t, x, c.lang.Statics(t)+"."+c.lang.Member("FromCodes"), "codes, at"))
		c.Do("at += codes[at] == 0 ? 1 : 3")
	case schema.UnitVec, schema.Rotation, schema.Time:
		codes := strings.Join(slices.Repeat([]string{nextCode}, t.CodeCount()), ", ")
		c.Do(c.lang.Fetch(t, x, c.codecs[t][0]+"."+c.lang.Member("Decode"), codes))
	default:
		c.store(t, x, c.valueOf)
	}
}

// mask returns the bits that a flag set or an unsigned integer can have.
func (c *Class) mask(s scalar) string {
	if s.Kind == schema.Flags {
		return c.lang.Unsigned(s.Enum.Mask())
	}
	return c.lang.Unsigned(^uint64(0) >> (64 - s.Width))
}

func (c *Class) codeOf(s scalar, x string) string {
	switch {
	case s.codec != "":
		return c.call(s.codec, "Encode", c.lang.Widen(s.Type, x))
	case s.Kind == schema.Bool:
		return c.static("Codes", "OfBool", x)
	case s.Kind == schema.Float:
		return c.static("Codes", fmt.Sprint("OfFloat", s.Width), x)
	case s.Ranged && s.Width == 64 && !s.Signed:
		return c.static("Codes", "OfUnsignedRange", x, c.lang.Long(s.Lo), c.lang.Long(s.Hi))
	case s.Ranged:
		return c.static("Codes", "OfRange", x, c.lang.Long(s.Lo), c.lang.Long(s.Hi))
	case s.Kind == schema.Int && s.Signed:
		return c.static("Codes", "OfSigned", x, s.Width)
	}
	return c.lang.Widen(s.Type, x) + " & " + c.mask(s)
}

func (c *Class) valueOf(s scalar) string {
	switch {
	case s.Grown():
		return c.grownValue(s)
	case s.codec != "":
		return c.call(s.codec, "Decode", nextCode)
	case s.Kind == schema.Bool:
		return nextCode + " != 0"
	case s.Kind == schema.Float:
		return c.static("Codes", fmt.Sprint("ToFloat", s.Width), nextCode)
	case s.Ranged:
		return c.static("Codes", "ToRange", nextCode, c.lang.Long(s.Lo), c.lang.Long(s.Hi))
	case s.Kind == schema.Int && s.Signed:
		return c.static("Codes", "ToSigned", nextCode, s.Width)
	}
	return "(" + nextCode + " & " + c.mask(s) + ")"
}

// EntityFields returns an expression for the description of each of an entity's codes.
func (c *Class) EntityFields() []string { return c.entityFields(c.st.Codes()) }

func (c *Class) entityFields(codes []schema.Code) (fields []string) {
	for _, code := range codes {
		var field string
		switch list := code.List; {
		case code.Life:
			field = c.static("EntityField", "OfLife", Quote(code.Name), code.Since)
		case list == nil:
			args := walk.Join(Quote(code.Name), code.Bits, code.Float, c.lang.Unsigned(code.Default), code.Private, Quote(code.Meaning))
			field = fmt.Sprintf("new %s(%s%s)", c.lang.Runtime("EntityField"), args, Since(code.Since))
		case list.Ref:
			field = c.static("EntityField", "OfRef", Quote(code.Name), code.Private, Quote(code.Meaning), code.Since)
		default:
			head := walk.Join(Quote(code.Name), list.Max, code.Private, Quote(code.Meaning), code.Since)
			args := strings.Join(append([]string{head}, c.entityFields(list.Codes)...), ",\n")
			field = c.static("EntityField", "OfList", strings.ReplaceAll(args, "\n", "\n"+indent))
		}
		fields = append(fields, field)
	}
	return fields
}
