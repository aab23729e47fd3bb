package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// maxSafe is the greatest integer that a number tells from its neighbours.
const maxSafe = 1<<53 - 1

func safe(n int64) bool { return -maxSafe <= n && n <= maxSafe }

// big reports whether the values of an Int are bigints.
func big(t *schema.Type) bool {
	if t.Ranged {
		return !safe(t.Lo) || !safe(t.Hi) || !safe(t.Hi-t.Lo)
	}
	return t.Width == 64
}

func integerType(big bool) string {
	if big {
		return "bigint"
	}
	return "number"
}

func integer(digits any, big bool) string {
	if big {
		return fmt.Sprint(digits, "n")
	}
	return fmt.Sprint(digits)
}

// typeOf spells the type of a value.
func (f *file) typeOf(t *schema.Type) string {
	switch t.Kind {
	case schema.Bool:
		return "boolean"
	case schema.Int:
		return integerType(big(t))
	case schema.Enumerated, schema.Flags:
		return f.names[t.Enum.Name]
	case schema.Vector, schema.UnitVec:
		return fmt.Sprint("wire.Vec", t.Parts())
	case schema.Rotation:
		return "wire.Quat"
	case schema.Time:
		return "wire.Timestamp"
	case schema.Reference:
		return "wire.Ref<" + f.names[t.Target.Name] + "> | null"
	case schema.String:
		return "string"
	case schema.Bytes:
		return f.global("Uint8Array")
	case schema.Array, schema.List:
		if t.Elem.Kind == schema.Optional || t.Elem.Kind == schema.Reference {
			return "(" + f.typeOf(t.Elem) + ")[]"
		}
		return f.typeOf(t.Elem) + "[]"
	case schema.Optional:
		return f.typeOf(t.Elem) + " | undefined"
	case schema.Map:
		key := "string"
		if t.Key.Kind != schema.Array {
			key = f.typeOf(t.Key)
		}
		return f.global("Map") + "<" + key + ", " + f.typeOf(t.Elem) + ">"
	case schema.Nested, schema.Union:
		return f.names[t.Struct.Name]
	}
	return "number"
}

// global spells a built-in type, which one of the schema's may hide.
func (f *file) global(name string) string {
	if f.names[name] != "" {
		return "globalThis." + name
	}
	return name
}

// codec spells the codec of a type.
func (f *file) codec(t *schema.Type) string {
	switch t.Kind {
	case schema.Bool:
		return "wire.bool"
	case schema.Int:
		return integerCodec(t)
	case schema.Enumerated, schema.Flags:
		return f.codecName(t.Enum.Name)
	case schema.Float:
		return fmt.Sprint("wire.float", t.Width)
	case schema.Quantized:
		return floatCodec("quantized", t.Width, t.Scale.Lo, t.Scale.Hi, t.Scale.Step)
	case schema.Angle:
		return floatCodec("angle", t.Width, t.Turn, t.Bits)
	case schema.Vector:
		return call(fmt.Sprint("vec", t.Len), axisCodecs(t)...)
	case schema.UnitVec:
		return call("unit", t.Bits)
	case schema.Rotation:
		return call("rotation", t.Bits)
	case schema.Time:
		return "wire.time"
	case schema.Reference:
		return call("ref<" + f.names[t.Target.Name] + ">")
	case schema.String:
		return call("string", t.Len)
	case schema.Bytes:
		return call("bytes", t.Len)
	case schema.Array:
		return call("array", f.codec(t.Elem), t.Len)
	case schema.List:
		return call("list", f.codec(t.Elem), t.Len, t.Elem.MinBits())
	case schema.Optional:
		return call("optional", f.codec(t.Elem))
	case schema.Map:
		if t.Key.Kind == schema.Array {
			return call("map", call("arrayKey", f.codec(t.Key.Elem), t.Key.Len), f.codec(t.Elem), t.Len)
		}
		return call("map", f.codec(t.Key), f.codec(t.Elem), t.Len)
	case schema.Union:
		return f.codecName(t.Struct.Name)
	}
	return f.names[t.Struct.Name]
}

func integerCodec(t *schema.Type) string {
	switch {
	case t.Ranged && big(t):
		return call("bigRange", integer(t.Lo, true), integer(t.Hi, true))
	case t.Ranged:
		return call("range", t.Lo, t.Hi)
	}
	name := "uint"
	if t.Signed {
		name = "int"
	}
	var args []any
	if big(t) {
		name += "64"
	} else {
		args = append(args, t.Width)
	}
	if t.Varint {
		args = append(args, `"varint"`)
	}
	return call(name, args...)
}

func floatCodec(name string, width int, args ...any) string {
	if width == 64 {
		args = append(args, width)
	}
	return call(name, args...)
}

// axisCodecs spells the codec of each axis of a vector, or one that serves them all.
func axisCodecs(t *schema.Type) (codecs []any) {
	if t.Axes == nil {
		return []any{"wire.float32"}
	}
	for _, axis := range t.Axes {
		codecs = append(codecs, call("quantized", axis.Lo, axis.Hi, axis.Step))
	}
	if len(slices.Compact(slices.Clone(t.Axes))) == 1 {
		return codecs[:1]
	}
	return codecs
}

// fieldCodec spells the codec of a field, with its default.
func (f *file) fieldCodec(field *schema.Field) string {
	if field.Default == nil {
		return f.codec(field.Type)
	}
	return call("withDefault", f.codec(field.Type), f.literal(field.Type, field.Default))
}

func (f *file) literal(t *schema.Type, v *schema.Value) string {
	switch {
	case t.Kind == schema.Int && t.Signed:
		return integer(v.Int, big(t))
	case t.Kind == schema.Int:
		return integer(uint64(v.Int), big(t))
	case t.Enum != nil:
		return f.member(t.Enum, v.Int)
	case t.Parts() == 0:
		return port.PlainLiteral(t, v)
	case t.Parts() == 1:
		return fmt.Sprint(v.Floats[0])
	}
	var parts []string
	for i, axis := range strings.Fields("x y z w")[:t.Parts()] {
		parts = append(parts, fmt.Sprint(axis, ": ", v.Floats[i]))
	}
	return object(parts...)
}
