package everytype

import (
	"bytes"
	"math"
	"reflect"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/quantize"
)

// This is a second codec, which follows docs/schema-format.md by reflection. It makes one
// general call of bitstream or quantize for each leaf. It has no maps, unions, references or times.

type floatCodec[T any] interface {
	Write(*bitstream.Writer, T)
	Read(*bitstream.Reader) T
}

// A leafCodec writes a value, and reads one as an int64, a float64, a string or an array.
type leafCodec struct {
	write func(*bitstream.Writer, reflect.Value)
	read  func(*bitstream.Reader) any
}

func leafOf[T any](write func(*bitstream.Writer, T), read func(*bitstream.Reader) T) leafCodec {
	return leafCodec{
		func(w *bitstream.Writer, v reflect.Value) { write(w, v.Convert(reflect.TypeFor[T]()).Interface().(T)) },
		func(r *bitstream.Reader) any { return read(r) },
	}
}

func quantized[T any](c floatCodec[T]) leafCodec { return leafOf(c.Write, c.Read) }

func unsigned(n int) leafCodec {
	return leafOf(
		func(w *bitstream.Writer, v uint64) { w.WriteBits(v, n) },
		func(r *bitstream.Reader) uint64 { return r.ReadBits(n) })
}

func ranged(lo, hi int64) leafCodec {
	if lo == 0 && hi&(hi+1) == 0 {
		return unsigned(bitstream.RangeBits(lo, hi))
	}
	return leafOf(
		func(w *bitstream.Writer, v int64) { w.WriteRange(v, lo, hi) },
		func(r *bitstream.Reader) int64 { return r.ReadRange(lo, hi) })
}

// narrowed refuses an integer that a field's type cannot hold.
func narrowed(c leafCodec, to reflect.Type) leafCodec {
	return leafCodec{c.write, func(r *bitstream.Reader) any {
		v := reflect.ValueOf(c.read(r))
		if !v.Convert(to).Convert(v.Type()).Equal(v) {
			r.Fail(bitstream.ErrRange)
			return 0
		}
		return v.Interface()
	}}
}

func integerCodec(t *schema.Type) leafCodec {
	switch {
	case t.Ranged:
		return ranged(t.Lo, t.Hi)
	case t.Varint && t.Signed:
		return leafOf((*bitstream.Writer).WriteVarint, (*bitstream.Reader).ReadVarint)
	case t.Varint:
		return leafOf((*bitstream.Writer).WriteUvarint, (*bitstream.Reader).ReadUvarint)
	case t.Signed:
		return leafOf(
			func(w *bitstream.Writer, v int64) { w.WriteSigned(v, t.Width) },
			func(r *bitstream.Reader) int64 { return r.ReadSigned(t.Width) })
	}
	return unsigned(t.Width)
}

func enumCodec(e *schema.Enum) leafCodec {
	var members []int64
	for _, m := range e.Members {
		members = append(members, m.Value)
	}
	switch {
	case e.Flags && e.Mask()&(e.Mask()+1) == 0:
		return unsigned(len(members))
	case e.Flags:
		return leafOf(
			func(w *bitstream.Writer, v uint64) { wire.WriteFlags(w, v, e.Mask()) },
			func(r *bitstream.Reader) uint64 { return wire.ReadFlags(r, e.Mask()) })
	case e.Dense():
		return ranged(members[0], members[len(members)-1])
	}
	return leafOf(
		func(w *bitstream.Writer, v int64) { wire.WriteEnum(w, v, members) },
		func(r *bitstream.Reader) int64 { return wire.ReadEnum(r, members) })
}

func codecOf(t *schema.Type, goType reflect.Type) leafCodec {
	switch t.Kind {
	case schema.Bool:
		return leafOf((*bitstream.Writer).WriteBool, (*bitstream.Reader).ReadBool)
	case schema.Int:
		return narrowed(integerCodec(t), goType)
	case schema.Enumerated, schema.Flags:
		return enumCodec(t.Enum)
	case schema.Float:
		if t.Width == 32 {
			return leafOf((*bitstream.Writer).WriteFloat32, (*bitstream.Reader).ReadFloat32)
		}
		return leafOf((*bitstream.Writer).WriteFloat64, (*bitstream.Reader).ReadFloat64)
	case schema.Quantized:
		return quantized(t.Scale.Codec())
	case schema.Angle:
		return quantized(quantize.MustAngle(t.Turn, t.Bits))
	case schema.Vector:
		if t.Len == 2 {
			return quantized(quantize.MustVec2(t.Axes[0].Codec(), t.Axes[1].Codec()))
		}
		return quantized(quantize.MustVec3(t.Axes[0].Codec(), t.Axes[1].Codec(), t.Axes[2].Codec()))
	case schema.UnitVec:
		return quantized(quantize.MustUnitVec(t.Bits))
	case schema.Rotation:
		return quantized(quantize.MustRotation(t.Bits))
	case schema.String:
		return leafOf(
			func(w *bitstream.Writer, s string) { wire.WriteString(w, s, t.Len) },
			func(r *bitstream.Reader) string { return wire.ReadString(r, "", t.Len) })
	}
	return leafOf(
		func(w *bitstream.Writer, b []byte) { w.WriteBytes(b, t.Len) },
		func(r *bitstream.Reader) []byte { return r.ReadBytes(nil, t.Len) })
}

// spelledOut returns an exact vector as the array that it is sent as.
func spelledOut(t *schema.Type) *schema.Type {
	if t.Kind == schema.Vector && t.Axes == nil {
		return &schema.Type{Kind: schema.Array, Len: t.Len, Elem: &schema.Type{Kind: schema.Float, Width: 32}}
	}
	return t
}

// content returns what an optional holds, and whether it is present.
func content(v reflect.Value) (reflect.Value, bool) {
	if v.Kind() == reflect.Pointer {
		return v.Elem(), !v.IsNil()
	}
	return v.FieldByName("Value"), v.FieldByName("Valid").Bool()
}

func defaultOf(f *schema.Field, goType reflect.Type) reflect.Value {
	v := reflect.New(goType).Elem()
	switch {
	case v.Kind() == reflect.String:
		v.SetString(f.Default.Text)
	case v.Kind() == reflect.Array:
		for i, x := range f.Default.Floats {
			v.Index(i).SetFloat(x)
		}
	case v.CanFloat():
		v.SetFloat(f.Default.Floats[0])
	default:
		v.Set(reflect.ValueOf(f.Default.Int).Convert(goType))
	}
	return v
}

func encodesAlike(t *schema.Type, a, b reflect.Value) bool {
	var first, second bitstream.Writer
	writeGenerally(&first, t, a)
	writeGenerally(&second, t, b)
	return first.Err() == nil && bytes.Equal(first.Bytes(), second.Bytes())
}

func writeGenerally(w *bitstream.Writer, t *schema.Type, v reflect.Value) {
	switch t = spelledOut(t); t.Kind {
	case schema.Nested:
		for _, f := range t.Struct.Fields {
			field := v.FieldByName(f.Name)
			if w.Knows(f.Since) && (!f.Flagged() || wire.WriteIf(w, !encodesAlike(f.Type, field, defaultOf(f, field.Type())))) {
				writeGenerally(w, f.Type, field)
			}
		}
	case schema.Array, schema.List:
		if t.Kind == schema.List {
			w.WriteCount(v.Len(), t.Len)
		}
		for _, item := range v.Seq2() {
			writeGenerally(w, t.Elem, item)
		}
	case schema.Optional:
		if inner, present := content(v); wire.WriteIf(w, present) {
			writeGenerally(w, t.Elem, inner)
		}
	default:
		codecOf(t, v.Type()).write(w, v)
	}
}

// readsAs reports whether reading from r gives v, to the last bit.
func readsAs(r *bitstream.Reader, t *schema.Type, v reflect.Value) bool {
	switch t = spelledOut(t); t.Kind {
	case schema.Nested:
		return !slices.ContainsFunc(t.Struct.Fields, func(f *schema.Field) bool { return !fieldReadsAs(r, f, v.FieldByName(f.Name)) })
	case schema.Array, schema.List:
		same := t.Kind == schema.Array || r.ReadCount(t.Len, t.Elem.MinBits()) == v.Len()
		for _, item := range v.Seq2() {
			same = same && readsAs(r, t.Elem, item)
		}
		return same
	case schema.Optional:
		inner, present := content(v)
		return r.ReadBool() == present && (!present || readsAs(r, t.Elem, inner))
	}
	return identical(reflect.ValueOf(codecOf(t, v.Type()).read(r)).Convert(v.Type()), v)
}

func fieldReadsAs(r *bitstream.Reader, f *schema.Field, v reflect.Value) bool {
	switch {
	case !r.Knows(f.Since):
		return true // the tests of package evolving cover how it is filled
	case f.Flagged() && !r.ReadBool():
		return identical(defaultOf(f, v.Type()), v)
	}
	return readsAs(r, f.Type, v)
}

func identical(a, b reflect.Value) bool {
	switch {
	case a.CanFloat():
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	case a.Kind() == reflect.Slice:
		return bytes.Equal(a.Bytes(), b.Bytes())
	case a.Kind() == reflect.Array:
		for i, item := range a.Seq2() {
			if !identical(item, b.Index(int(i.Int()))) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}
