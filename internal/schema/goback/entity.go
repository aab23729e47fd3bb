package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// axis is one part of an exact vector.
var axis = &schema.Type{Kind: schema.Float, Width: 32}

func (g *generator) entity(s *schema.Struct) {
	if s.Entity {
		result := "[]" + g.use(replicatePath) + ".Field"
		g.method(s, "Fields", "() "+result, "describes the entity's codes, in a new slice. It works on a nil pointer.", func() {
			g.p("return %s{", result)
			for _, code := range s.Codes() {
				g.p("{%s},", describe(code))
			}
			g.p("}")
		})
	}
	g.checkMethod(s)
	g.method(s, "AppendCodes", "(codes []uint64) []uint64", "appends m's codes. A value that WireCheck refuses is clamped.", func() {
		g.fields(s, func(f *schema.Field) { g.appendCodes(f.Type, "m."+f.Name) })
		g.p("return codes")
	})
	g.method(s, "SetCodes", "(codes []uint64)", "overwrites m from as many codes as AppendCodes appends.", func() {
		var at offset
		g.fields(s, func(f *schema.Field) {
			g.setCodes(f.Type, "m."+f.Name, at)
			at = at.plus(f.Type.CodeCount())
		})
	})
}

func describe(code schema.Code) string {
	text := fmt.Sprintf("Name: %q, Bits: %d", code.Name, code.Bits)
	if code.Float {
		text += ", Float: true"
	}
	if code.Default != 0 {
		text += fmt.Sprintf(", Default: %d", code.Default)
	}
	if code.Private {
		text += ", Private: true"
	}
	if code.Levels != 0 {
		text += fmt.Sprintf(", Levels: %d", code.Levels)
	}
	if code.Unused != 0 {
		text += fmt.Sprintf(", Unused: %#x", code.Unused)
	}
	return text + fmt.Sprintf(", Meaning: %q", code.Meaning)
}

func (g *generator) appendCodes(t *schema.Type, v string) {
	switch {
	case t.Kind == schema.Nested:
		g.p("codes = %s.AppendCodes(codes)", v)
	case t.Kind == schema.Array:
		g.loop(v, func(i string) { g.appendCodes(t.Elem, item(v, i)) })
	case t.Kind == schema.Vector && t.Axes == nil:
		g.loop(v, func(i string) { g.appendCodes(axis, item(v, i)) })
	case t.Kind == schema.Rotation:
		g.p("codes = %s.AppendRotation(codes, %s.Encode(%s))", g.wire(), g.codec(t), v)
	case t.Parts() > 1:
		g.p("for _, a := range %s.Encode(%s) {\ncodes = append(codes, a)\n}", g.codec(t), v)
	default:
		g.p("codes = append(codes, %s)", g.code(t, v))
	}
}

// code returns the code of a scalar.
func (g *generator) code(t *schema.Type, v string) string {
	switch {
	case hasCodec(t):
		return fmt.Sprintf("%s.Encode(%s)", g.codec(t), g.plain(t, v))
	case t.Kind == schema.Bool:
		return fmt.Sprintf("%s.BoolCode(%s)", g.wire(), g.as("bool", t, v))
	case t.Kind == schema.Enumerated:
		return fmt.Sprintf("%s.EnumCode(%s, %s)", g.wire(), v, g.members(t.Enum))
	case t.Kind == schema.Flags:
		return fmt.Sprintf("uint64(%s)&%#x", v, t.Enum.Mask())
	case t.Kind == schema.Float && t.Width == 64:
		return g.floatBits(t, v)
	case t.Kind == schema.Float:
		return "uint64(" + g.floatBits(t, v) + ")"
	case t.Ranged:
		return fmt.Sprintf("%s.RangeCode(%s, %d, %d)", g.wire(), v, t.Lo, t.Hi)
	case t.Signed && t.Width < 64:
		return fmt.Sprintf("uint64(uint%d(%s))", t.Width, v)
	}
	return g.as("uint64", t, v)
}

// An offset is an index into codes: a number, and a term for each loop around it.
type offset struct {
	terms string
	n     int
}

func (o offset) plus(n int) offset { return offset{o.terms, o.n + n} }

func (o offset) String() string { return fmt.Sprint(o.n) + o.terms }

func (g *generator) setCodes(t *schema.Type, v string, at offset) {
	each := func(elem *schema.Type) {
		g.loop(v, func(i string) {
			term := "+" + i
			if n := elem.CodeCount(); n != 1 {
				term = fmt.Sprintf("+%d*%s", n, i)
			}
			g.setCodes(elem, item(v, i), offset{at.terms + term, at.n})
		})
	}
	switch {
	case t.Kind == schema.Nested:
		g.p("%s.SetCodes(codes[%s:])", v, at)
	case t.Kind == schema.Array:
		each(t.Elem)
	case t.Kind == schema.Vector && t.Axes == nil:
		each(axis)
	case t.Kind == schema.Rotation:
		g.p("%s = %s.Decode(%s.RotationAt(codes[%s:]))", v, g.codec(t), g.wire(), at)
	case t.Parts() > 1:
		g.p("%s = %s.Decode([%d]uint64(codes[%s:]))", v, g.codec(t), t.CodeCount(), at)
	default:
		g.p("%s = %s", v, g.decoded(t, fmt.Sprintf("codes[%s]", at)))
	}
}

// decoded undoes code.
func (g *generator) decoded(t *schema.Type, code string) string {
	switch {
	case hasCodec(t):
		return g.typed(t, fmt.Sprintf("%s.Decode(%s)", g.codec(t), code))
	case t.Kind == schema.Bool:
		return code + " != 0"
	case t.Kind == schema.Enumerated:
		return fmt.Sprintf("%s.EnumValue(%s, %s)", g.wire(), code, g.members(t.Enum))
	case t.Kind == schema.Flags:
		return fmt.Sprintf("%s(%s & %#x)", t.Enum.Name, code, t.Enum.Mask())
	case t.Kind == schema.Float && t.Width == 64:
		return g.from("float64", t, fmt.Sprintf("%s.Float64frombits(%s)", g.use("math"), code))
	case t.Kind == schema.Float:
		return g.from("float32", t, fmt.Sprintf("%s.Float32frombits(uint32(%s))", g.use("math"), code))
	case t.Ranged:
		return g.from("int64", t, fmt.Sprintf("%s.RangeValue(%s, %d, %d)", g.wire(), code, t.Lo, t.Hi))
	}
	return g.from("uint64", t, code)
}
