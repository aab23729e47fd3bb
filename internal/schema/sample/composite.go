package sample

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// A unionHolder is a value with unions inside. Reflection cannot find their variants.
type unionHolder interface {
	// NewVariant returns a pointer to a zero struct of a name.
	NewVariant(name string) any
}

// SortedKeys returns the keys of a map, in the order of the wire.
func SortedKeys(m reflect.Value) []reflect.Value {
	return slices.SortedFunc(m.Seq(), compareKeys)
}

func compareKeys(a, b reflect.Value) (order int) {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	}
	for i := 0; order == 0 && i < a.Len(); i++ {
		order = compareKeys(a.Index(i), b.Index(i))
	}
	return order
}

func (r sampler) entries(t *schema.Type, m reflect.Value, all bool) {
	next := reflect.MakeMap(m.Type())
	put := func(key, old reflect.Value) {
		value := reflect.New(m.Type().Elem()).Elem()
		if old.IsValid() {
			value.Set(old)
		}
		r.value(t.Elem, value, !old.IsValid())
		next.SetMapIndex(key, value)
	}
	for _, key := range SortedKeys(m) {
		if !all && !r.oneIn(6) {
			put(key, m.MapIndex(key))
		}
	}
	if all || r.oneIn(3) {
		for range r.between(0, int64(t.Len-next.Len())) {
			key := reflect.New(m.Type().Key()).Elem()
			r.value(t.Key, key, true)
			put(key, reflect.Value{})
		}
	}
	m.Set(next)
}

func (r sampler) union(s *schema.Struct, v reflect.Value, all bool) {
	if all {
		v.SetZero()
		if i := r.IntN(len(s.Fields) + 1); i > 0 {
			v.Set(reflect.ValueOf(r.root.(unionHolder).NewVariant(s.Fields[i-1].Name)))
		}
	}
	for _, f := range s.Fields {
		if !v.IsNil() && v.Elem().Type().Elem().Name() == f.Name {
			r.value(f.Type, v.Elem().Elem(), all)
		}
	}
}

func (r sampler) reference(v reflect.Value) {
	v.SetZero()
	if !r.oneIn(3) {
		v.FieldByName("ID").SetUint(r.Uint64() >> r.IntN(65))
		v.FieldByName("Life").SetUint(uint64(r.Uint32() >> r.IntN(33)))
	}
}
