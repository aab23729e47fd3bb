package goback

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// Values are passed around as the Go expressions that address them.

func operand(v string) string {
	if strings.HasPrefix(v, "*") {
		return "(" + v + ")"
	}
	return v
}

func item(v, index string) string { return operand(v) + "[" + index + "]" }

func address(v string) string {
	if pointer, ok := strings.CutPrefix(v, "*"); ok {
		return pointer
	}
	return "&" + v
}

func (g *generator) typeName(t *schema.Type) string {
	switch {
	case t.Go.Import != "":
		return g.use(t.Go.Import) + "." + t.Go.Name
	case isLocal(t.Go.Name):
		g.mistakes.Add(g.schema.Declared[t.Go.Name], "generated code has a variable called %s; rename this type", t.Go.Name)
		fallthrough
	case t.Go.Name != "":
		return t.Go.Name
	}
	switch t.Kind {
	case schema.Bool, schema.String:
		return t.Kind.String()
	case schema.Int:
		if t.Signed {
			return fmt.Sprintf("int%d", t.Width)
		}
		return fmt.Sprintf("uint%d", t.Width)
	case schema.Enumerated, schema.Flags:
		return g.enumName(t.Enum)
	case schema.Float, schema.Quantized, schema.Angle:
		return fmt.Sprintf("float%d", t.Width)
	case schema.Bytes:
		return "[]byte"
	case schema.Array:
		return fmt.Sprintf("[%d]%s", t.Len, g.typeName(t.Elem))
	case schema.List:
		return "[]" + g.typeName(t.Elem)
	case schema.Optional:
		if t.Go.Pointer {
			return "*" + g.typeName(t.Elem)
		}
		return fmt.Sprintf("%s.Optional[%s]", g.wire(), g.typeName(t.Elem))
	case schema.Map:
		return fmt.Sprintf("map[%s]%s", g.typeName(t.Key), g.typeName(t.Elem))
	case schema.Reference:
		return fmt.Sprintf("%s.Ref[%s]", g.wire(), t.Target.Name)
	case schema.Nested, schema.Union:
		return g.structName(t.Struct)
	}
	return fmt.Sprintf("[%d]float32", t.Parts())
}

func (g *generator) enumName(e *schema.Enum) string {
	if e.Go.Name != "" {
		return g.qualified(e.Go)
	}
	return e.Name
}

// asTime converts v, which is of type t, to a time.Time.
func (g *generator) asTime(t *schema.Type, v string) string {
	if t.Go == timeType {
		return v
	}
	return g.qualified(timeType) + "(" + v + ")"
}

// fromTime undoes asTime.
func (g *generator) fromTime(t *schema.Type, v string) string {
	if t.Go == timeType {
		return v
	}
	return g.typeName(t) + "(" + v + ")"
}

var timeType = schema.GoType{Name: "Time", Import: "time"}

// as converts v, a scalar of type t, to a basic type.
func (g *generator) as(basic string, t *schema.Type, v string) string {
	if t.Go.Name == "" && g.typeName(t) == basic {
		return v
	}
	return basic + "(" + v + ")"
}

// from converts v, which has a basic type, to t.
func (g *generator) from(basic string, t *schema.Type, v string) string {
	if name := g.typeName(t); name != basic {
		return name + "(" + v + ")"
	}
	return v
}

// plain returns v as its codec takes it.
func (g *generator) plain(t *schema.Type, v string) string {
	if t.Parts() == 1 {
		return g.as("float64", t, v)
	}
	return v
}

// typed undoes plain.
func (g *generator) typed(t *schema.Type, v string) string {
	if t.Parts() == 1 {
		return g.from("float64", t, v)
	}
	return v
}

func (g *generator) newFloat(s schema.Scale) string {
	if s.NeedsExact() {
		return g.Invoke(g.use(quantizePath), "MustExactFloat", s.Lo, s.Hi, s.Step)
	}
	return g.Invoke(g.use(quantizePath), "MustFloat", s.Lo, s.Hi, s.Step)
}

func (g *generator) codec(t *schema.Type) string {
	return g.variable(t, g.owner+g.walk.Field.Name+"Codec", func() string {
		quantize := g.use(quantizePath)
		switch t.Kind {
		case schema.Quantized:
			return g.newFloat(t.Scale)
		case schema.Angle:
			return fmt.Sprintf("%s.MustAngle(%v, %d)", quantize, t.Turn, t.Bits)
		case schema.UnitVec:
			return fmt.Sprintf("%s.MustUnitVec(%d)", quantize, t.Bits)
		case schema.Rotation:
			return fmt.Sprintf("%s.MustRotation(%d)", quantize, t.Bits)
		}
		var axes []any
		for _, axis := range g.axes(t) {
			axes = append(axes, g.codec(axis))
		}
		return g.Invoke(quantize, fmt.Sprint("MustVec", t.Len), axes...)
	})
}

// members returns a slice of an enum's values. They are numbers, not names, so
// that stale code still agrees with its own fingerprint.
func (g *generator) members(e *schema.Enum) string {
	return g.variable(e, e.Name+"Members", func() string {
		var values string
		for _, m := range e.Members {
			values += fmt.Sprintf("%d, // %s\n", m.Value, m.Name)
		}
		return fmt.Sprintf("[]%s{\n%s}", g.enumName(e), values)
	})
}

func (g *generator) defaultOf(f *schema.Field) string {
	if f.Type.Parts() == 0 {
		return g.literal(f.Type, f.Default)
	}
	// A variable is rounded to its type, as the field is. A constant would not be.
	name := g.variable(f, g.owner+f.Name+"Default", func() string { return g.literal(f.Type, f.Default) })
	g.defaults[name] = f.Default
	return name
}

// literal spells a value of any leaf but bytes.
func (g *generator) literal(t *schema.Type, v *schema.Value) string {
	switch {
	case t.Kind == schema.Bool:
		return strconv.FormatBool(v.Int != 0)
	case t.Kind == schema.String:
		return strconv.Quote(v.Text)
	case t.Kind == schema.Time || t.Kind == schema.Reference:
		return g.typeName(t) + "{}"
	case t.Kind == schema.Flags:
		return fmt.Sprintf("%#x", uint64(v.Int))
	case t.Kind == schema.Int && !t.Signed:
		return strconv.FormatUint(uint64(v.Int), 10)
	case t.Parts() == 0:
		return strconv.FormatInt(v.Int, 10)
	}
	parts := make([]string, len(v.Floats))
	for i, x := range v.Floats {
		parts[i] = strconv.FormatFloat(x, 'g', -1, max(t.Width, 32))
	}
	if len(parts) == 1 {
		return g.typeName(t) + "(" + parts[0] + ")"
	}
	return g.typeName(t) + "{" + strings.Join(parts, ", ") + "}"
}
