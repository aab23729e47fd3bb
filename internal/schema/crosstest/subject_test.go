package crosstest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

// generated is what gamewire gen makes of a struct in Go.
type generated[T any] interface {
	*T
	Encode(*bitstream.Writer)
	Decode(*bitstream.Reader)
	EncodeDelta(*bitstream.Writer, *T)
	DecodeDelta(*bitstream.Reader, *T)
	Equal(*T) bool
	CopyFrom(*T)
	WireRound()
}

// A subject keeps, in Go, the value and the baseline that a driver holds.
type subject[T any, P generated[T]] struct {
	*script
	st              *schema.Struct
	value, baseline P
	version         int    // of the streams
	line            []byte // for spell
}

// use makes T, of one of the schemas, the subject of a script.
func use[T any, P generated[T]](s *script) *subject[T, P] {
	pkg, name, _ := strings.Cut(reflect.TypeFor[T]().String(), ".")
	structs := schemas()[slices.IndexFunc(schemas(), func(s *schema.Schema) bool { return s.Package == pkg })].Structs
	st := structs[slices.IndexFunc(structs, func(st *schema.Struct) bool { return st.Name == name })]
	s.ask("", "use", pkg+"."+name)
	u := &subject[T, P]{script: s, st: st, value: new(T), baseline: new(T)}
	s.judge(func(string) error { return nil }, "value", u.spell(u.value)) // Go's zero has no defaults, so it may differ
	return u
}

// next makes the value the baseline, and a changed copy of it the value.
func (u *subject[T, P]) next(change func(P)) {
	u.baseline, u.value = u.value, new(T)
	u.value.CopyFrom(u.baseline)
	change(u.value)
	u.ask(word(u.value.Equal(u.baseline)), "value", u.spell(u.value))
}

func (u *subject[T, P]) encode() []byte {
	return u.write("encode", u.value.Encode)
}

func (u *subject[T, P]) encodeDelta() []byte {
	return u.write("delta", func(w *bitstream.Writer) { u.value.EncodeDelta(w, u.baseline) })
}

func (u *subject[T, P]) write(verb string, write func(*bitstream.Writer)) []byte {
	var w bitstream.Writer
	w.SetVersion(u.version)
	write(&w)
	u.ask(unless(w.Err(), word(w.Bytes())), verb)
	return w.Bytes()
}

// decode expects what Go gets from an input, and returns whether that is a value.
// The verb is "decode", or else "apply" or "update" for a delta.
func (u *subject[T, P]) decode(verb string, input []byte) bool {
	var r bitstream.Reader
	r.Reset(input)
	r.SetVersion(u.version)
	got := P(new(T))
	if verb == "decode" {
		got.Decode(&r)
	} else {
		got.DecodeDelta(&r, u.baseline)
	}
	u.ask(unless(r.Err(), words(r.Pos(), u.spell(got))), verb, input)
	return r.Err() == nil
}

func (u *subject[T, P]) spell(value P) string {
	u.line = u.line[:0]
	walk(&schema.Type{Kind: schema.Nested, Struct: u.st}, reflect.ValueOf(value).Elem(), func(v any) {
		u.line = append(appendWord(u.line, v), ' ')
	})
	return string(u.line[:max(len(u.line)-1, 0)])
}

var anyNumber = new(schema.Type)

// walk yields the words of a value, in the form that Mirror.cs describes.
func walk(t *schema.Type, v reflect.Value, yield func(any)) {
	switch t.Kind {
	case schema.Nested:
		for i, at := range fieldIndexes(t.Struct, v.Type()) {
			walk(t.Struct.Fields[i].Type, v.FieldByIndex(at), yield)
		}
	case schema.Time:
		instant := v.Convert(reflect.TypeFor[time.Time]()).Interface().(time.Time)
		yield(instant.Unix() - time.Time{}.Unix())
		yield(instant.Nanosecond())
	case schema.Reference:
		yield(v.FieldByName("ID").Uint())
		yield(v.FieldByName("Life").Uint())
	case schema.Map:
		yield(v.Len())
		for _, key := range sample.SortedKeys(v) {
			if t.Key.Kind == schema.Array { // a key has no old value to give its length
				yield(t.Key.Len)
			}
			walk(t.Key, key, yield)
			walk(t.Elem, v.MapIndex(key), yield)
		}
	case schema.Union:
		walkUnion(t.Struct, v, yield)
	case schema.Optional:
		walkOptional(t, v, yield)
	case schema.String:
		yield([]byte(v.String()))
	case schema.Array, schema.List, schema.Bytes, schema.Vector, schema.UnitVec, schema.Rotation:
		if v.Kind() == reflect.Slice {
			yield(v.Len())
		}
		for i := range v.Len() {
			walk(cmp.Or(t.Elem, anyNumber), v.Index(i), yield)
		}
	default:
		yield(number(v))
	}
}

var knownIndexes sync.Map // by *schema.Struct; FieldByName is too slow to call for every value

func fieldIndexes(st *schema.Struct, t reflect.Type) (indexes [][]int) {
	if known, ok := knownIndexes.Load(st); ok {
		return known.([][]int)
	}
	for _, f := range st.Fields {
		field, _ := t.FieldByName(f.GoSelector())
		indexes = append(indexes, field.Index)
	}
	knownIndexes.Store(st, indexes)
	return indexes
}

func walkUnion(st *schema.Struct, v reflect.Value, yield func(any)) {
	if v.IsNil() {
		yield(0)
		return
	}
	variant := v.Elem().Elem()
	at := slices.IndexFunc(st.Fields, func(f *schema.Field) bool { return f.Name == variant.Type().Name() })
	yield(at + 1)
	walk(st.Fields[at].Type, variant, yield)
}

func walkOptional(t *schema.Type, v reflect.Value, yield func(any)) {
	var inner reflect.Value
	if t.Go.Pointer {
		inner = v.Elem()
	} else if v.FieldByName("Valid").Bool() {
		inner = v.FieldByName("Value")
	}
	if t.Elem.Kind != schema.String {
		yield(inner.IsValid())
	} else if !inner.IsValid() {
		yield("none")
	}
	if inner.IsValid() {
		walk(t.Elem, inner, yield)
	}
}

func number(v reflect.Value) any {
	switch {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.Kind() == reflect.Float32:
		return v.Convert(reflect.TypeFor[float32]()).Interface() // keeps a signalling NaN, as Float would not
	case v.CanFloat():
		return v.Float()
	}
	return v.Bool()
}
