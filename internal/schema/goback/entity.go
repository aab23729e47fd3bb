package goback

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// flat visits the parts of a value of a fixed size. A vector's are its axes.
func (g *generator) flat(t *schema.Type, x walk.Place, visit func(t *schema.Type, v string, part int)) {
	g.walk.Flat(t, x, func(t *schema.Type, x walk.Place) {
		if t.Kind != schema.Vector {
			visit(t, x.Get, 0)
			return
		}
		for i, axis := range g.axes(t) {
			visit(axis, item(x.Get, fmt.Sprint(i)), i)
		}
	})
}

func (g *generator) entity(s *schema.Struct) {
	if s.Entity {
		g.method(s, "Fields", "() []"+g.use(replicatePath)+".Field", "describes the entity's codes, in a new slice. It works on a nil pointer.", func(*schema.Struct) {
			g.p("return %s", g.fields(s.Codes()))
		})
		g.sinceMethod(s)
	}
	g.method(s, "WireCheck", "() error", "names the first field whose value has no code, if any has none.", g.check)
	g.method(s, "AppendCodes", "(codes []uint64) []uint64", "appends m's codes. A number that WireCheck refuses is clamped.", func(*schema.Struct) {
		g.walk.PutCodes(s)
		g.p("return codes")
	})
	if s.Varies {
		g.takeCodes(s)
		return
	}
	g.method(s, "SetCodes", "(codes []uint64)", "overwrites m from as many codes as AppendCodes appends.", func(*schema.Struct) {
		first := 0
		g.walk.Fields(s, func(f *schema.Field, x walk.Place) {
			g.flat(f.Type, x, func(t *schema.Type, v string, part int) { g.setCodes(t, v, g.offset(first+part)) })
			first += f.Type.CodeCount()
		})
	})
}

// fields returns an expression for a []replicate.Field.
func (g *generator) fields(codes []schema.Code) string {
	replicate := g.use(replicatePath)
	text := "[]" + replicate + ".Field{\n"
	for _, code := range codes {
		text += "{" + describe(code)
		switch list := code.List; {
		case list == nil:
		case list.Ref:
			text += ", List: " + replicate + ".RefList()"
		default:
			text += fmt.Sprintf(", List: &%s.List{Max: %d, ", replicate, list.Max)
			if list.Keys > 0 {
				text += fmt.Sprintf("Keys: %d, ", list.Keys)
			}
			text += "Fields: " + g.fields(list.Codes) + "}"
		}
		text += "},\n"
	}
	return text + "}"
}

func describe(code schema.Code) string {
	text := fmt.Sprintf("Name: %q", code.Name)
	if code.List == nil {
		text += fmt.Sprintf(", Bits: %d", code.Bits)
	}
	if code.Float {
		text += ", Float: true"
	}
	if code.Default != 0 {
		text += fmt.Sprintf(", Default: %d", code.Default)
	}
	if code.Private {
		text += ", Private: true"
	}
	if code.Since != 0 {
		text += fmt.Sprintf(", Since: %d", code.Since)
	}
	if code.Levels != 0 {
		text += fmt.Sprintf(", Levels: %d", code.Levels)
	}
	if code.Unused != 0 {
		text += fmt.Sprintf(", Unused: %#x", code.Unused)
	}
	if code.Life {
		text += ", Life: true"
	}
	if code.Meaning != "" {
		text += fmt.Sprintf(", Meaning: %q", code.Meaning)
	}
	return text
}

func (g *generator) appendCodes(t *schema.Type, v string) {
	switch {
	case t.Struct != nil:
		g.p("codes = %s", g.Call(t, walk.Variable(v), "AppendCodes", "codes"))
	case t.Kind == schema.Reference:
		g.p("codes = %s", g.helper("AppendRef", "codes", v))
	case t.Kind == schema.String || t.Kind == schema.Bytes:
		g.p("codes = %s", g.helper("AppendBytes", "codes", v))
	case t.Kind == schema.Time:
		g.p("codes = %s", g.helper("AppendTime", "codes", g.asTime(t, v)))
	case t.Grown():
		g.codes = append(g.codes, g.grownCodes(t, v)...)
	case packs(t):
		g.appendPacked(t, v)
	default:
		g.codes = append(g.codes, g.code(t, v))
	}
}

// appendPacked appends each code in the field of a rotation or a direction.
func (g *generator) appendPacked(t *schema.Type, v string) {
	field := g.local(localName(v))
	g.Let(field, g.code(t, v))
	at := 0
	if t.Kind == schema.Rotation {
		g.codes = append(g.codes, field+"&3")
		at = 2
	}
	for ; at < t.MaxBits(); at += t.Bits {
		g.codes = append(g.codes, fmt.Sprintf("%s&%#x", shifted(field, ">>", at), 1<<t.Bits-1))
	}
}

// code returns the code of a leaf as one number, or as an array for a vector.
func (g *generator) code(t *schema.Type, v string) string {
	switch {
	case packs(t):
		return g.Invoke(g.codec(t), "Pack", floats(t, v))
	case t.Quantizes():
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

// offset returns an index into codes: a field's first, and a term for each loop around it.
func (g *generator) offset(first int) string {
	at := fmt.Sprint(first)
	for _, loop := range g.walk.Loops {
		at += "+"
		if n := loop.Elem.CodeCount(); n != 1 {
			at += fmt.Sprint(n, "*")
		}
		at += loop.Index
	}
	return at
}

func (g *generator) setCodes(t *schema.Type, v, at string) {
	switch {
	case t.Kind == schema.Nested:
		g.Do(g.Call(t, walk.Variable(v), "SetCodes", "codes["+at+":]"))
	case t.Kind == schema.Time:
		g.p("%s = %s", v, g.fromTime(t, g.helper("TimeAt", "codes["+at+":]")))
	case t.Grown():
		g.p("%s = %s", v, g.grownValue(t, at))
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
	case t.Quantizes():
		return g.typed(t, fmt.Sprintf("%s.Decode(%s)", g.codec(t), code))
	case t.Kind == schema.Bool:
		return code + " != 0"
	case t.Kind == schema.Enumerated:
		return fmt.Sprintf("%s.EnumValue(%s, %s)", g.wire(), code, g.members(t.Enum))
	case t.Kind == schema.Flags:
		return fmt.Sprintf("%s(%s & %#x)", g.typeName(t), code, t.Enum.Mask())
	case t.Kind == schema.Float && t.Width == 64:
		return g.from("float64", t, fmt.Sprintf("%s.Float64frombits(%s)", g.use("math"), code))
	case t.Kind == schema.Float:
		return g.from("float32", t, fmt.Sprintf("%s.Float32frombits(uint32(%s))", g.use("math"), code))
	case t.Ranged:
		return g.from("int64", t, fmt.Sprintf("%s.RangeValue(%s, %d, %d)", g.wire(), code, t.Lo, t.Hi))
	}
	return g.from("uint64", t, code)
}
