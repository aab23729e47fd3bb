// Package sample makes random values of a schema's Go structs, for tests.
//
// Every value can be encoded. Floats are not quantized, and some are NaN or out
// of range. Ends of ranges, empty and full lists, and defaults are common.
package sample

import (
	"math"
	"math/rand/v2"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/schema"
)

// Fill overwrites the fields of s in the struct that ptr points to.
func Fill(rng *rand.Rand, s *schema.Struct, ptr any) {
	sampler{rng, ptr}.fields(s, reflect.ValueOf(ptr).Elem(), true)
}

// Mutate changes a few parts of a valid value, in place.
func Mutate(rng *rand.Rand, s *schema.Struct, ptr any) {
	sampler{rng, ptr}.fields(s, reflect.ValueOf(ptr).Elem(), false)
}

// Field returns a field of an addressable struct. It can be set even if it is embedded and unexported.
func Field(v reflect.Value, f *schema.Field) reflect.Value {
	field := v.FieldByName(f.GoSelector())
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

type sampler struct {
	*rand.Rand
	root any // the pointer that the caller gave
}

func (r sampler) oneIn(n int) bool { return r.IntN(n) == 0 }

func (r sampler) fields(s *schema.Struct, v reflect.Value, all bool) {
	for _, f := range s.Fields {
		if field := Field(v, f); f.Default != nil && all && r.oneIn(3) {
			set(f.Type, field, f.Default)
		} else {
			r.value(f.Type, field, all)
		}
	}
}

func (r sampler) value(t *schema.Type, v reflect.Value, all bool) {
	all = all || t.Kind != schema.Nested && r.oneIn(5)
	switch t.Kind {
	case schema.Nested:
		r.fields(t.Struct, v, all)
	case schema.Array, schema.List:
		kept := v.Len()
		if t.Kind == schema.List && (all || r.oneIn(4)) {
			n := int(r.between(0, int64(t.Len)))
			resized := reflect.MakeSlice(v.Type(), n, n)
			kept = reflect.Copy(resized, v)
			v.Set(resized)
		}
		for i := range v.Len() {
			r.value(t.Elem, v.Index(i), all || i >= kept)
		}
	case schema.Optional:
		r.optional(t, v, all)
	case schema.Map:
		r.entries(t, v, all)
	case schema.Union:
		r.union(t.Struct, v, all)
	case schema.Reference:
		if all {
			r.reference(v)
		}
	case schema.Time:
		if all {
			v.Set(reflect.ValueOf(r.time()).Convert(v.Type()))
		}
	default:
		if all {
			set(t, v, r.leaf(t))
		}
	}
}

func (r sampler) optional(t *schema.Type, v reflect.Value, all bool) {
	switch {
	case all && r.oneIn(3):
		v.SetZero()
	case t.Go.Pointer && (all || !v.IsNil()):
		if all {
			v.Set(reflect.New(v.Type().Elem()))
		}
		r.value(t.Elem, v.Elem(), all)
	case !t.Go.Pointer && (all || v.FieldByName("Valid").Bool()):
		v.FieldByName("Valid").SetBool(true)
		r.value(t.Elem, v.FieldByName("Value"), all)
	}
}

func (r sampler) leaf(t *schema.Type) *schema.Value {
	v := new(schema.Value)
	switch {
	case t.Kind == schema.Bool:
		v.Int = r.Int64N(2)
	case t.Ranged:
		v.Int = r.between(t.Lo, t.Hi)
	case t.Kind == schema.Int:
		lo, hi := t.Limits()
		v.Int = [...]int64{lo, hi, int64(r.Uint64()), int64(r.Uint64()) >> r.IntN(64)}[r.IntN(4)]
	case t.Kind == schema.Enumerated:
		v.Int = t.Enum.Members[r.IntN(len(t.Enum.Members))].Value
	case t.Kind == schema.Flags:
		v.Int = int64(r.Uint64() & t.Enum.Mask())
	case t.Kind == schema.String || t.Kind == schema.Bytes:
		v.Text = r.text(t)
	}
	for i := range t.Parts() {
		v.Floats = append(v.Floats, r.float(t, i))
	}
	return v
}

func (r sampler) time() time.Time {
	if r.oneIn(4) {
		return time.Time{}
	}
	zone := time.FixedZone("", r.IntN(24*3600)-12*3600)
	return time.Unix(time.Time{}.Unix()+r.between(-1<<39, 1<<39-1), r.between(0, 1e9-1)).In(zone)
}

func (r sampler) between(lo, hi int64) int64 {
	span := uint64(hi - lo)
	switch {
	case r.oneIn(4):
		return [...]int64{lo, hi}[r.IntN(2)]
	case span == math.MaxUint64:
		return int64(r.Uint64())
	}
	return lo + int64(r.Uint64N(span+1))
}

var letters = []rune("abc <\x00\u007f\u0080é\u07ff\u0800世\ufeff\ufffd\uffff😀\U0010ffff")

func (r sampler) text(t *schema.Type) string {
	size, variety := int(r.between(0, int64(t.Len))), 1<<r.IntN(9)
	var text []byte
	for len(text) < size {
		if t.Kind == schema.Bytes {
			text = append(text, ^byte(r.IntN(variety))) // so that some can be compressed
		} else if c := letters[r.IntN(len(letters))]; len(text)+utf8.RuneLen(c) <= size {
			text = utf8.AppendRune(text, c)
		}
	}
	return string(text)
}

// The NaN is the quiet one, which every language keeps as it is.
var oddFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 1e30, 1e-40, math.Inf(1), math.Inf(-1), math.Float64frombits(0x7ff8 << 48),
}

func (r sampler) float(t *schema.Type, part int) float64 {
	scale := t.Scale
	if t.Axes != nil {
		scale = t.Axes[part]
	}
	switch x := scale.Lo + (scale.Hi-scale.Lo)*(1.1*r.Float64()-0.05); {
	case r.oneIn(12):
		return oddFloats[r.IntN(len(oddFloats))]
	case scale.Step == 0:
		return r.NormFloat64() * max(t.Turn, 1)
	case r.oneIn(4): // halfway between two levels
		return scale.Lo + (math.Floor((x-scale.Lo)/scale.Step)+0.5)*scale.Step
	default:
		return x
	}
}

func set(t *schema.Type, v reflect.Value, to *schema.Value) {
	switch {
	case t.Kind == schema.Bool:
		v.SetBool(to.Int != 0)
	case t.Kind == schema.String:
		v.SetString(to.Text)
	case t.Kind == schema.Bytes:
		v.SetBytes([]byte(to.Text))
	case v.CanInt():
		v.SetInt(to.Int)
	case v.CanUint():
		v.SetUint(uint64(to.Int))
	case v.CanFloat():
		v.SetFloat(to.Floats[0])
	default:
		for i, x := range to.Floats {
			v.Index(i).SetFloat(x)
		}
	}
}
