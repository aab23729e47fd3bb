package schema

import "fmt"

// maxEntityItems is the most that a replicate.List holds.
const maxEntityItems = 1 << 20

// A CodeList is the items of a Code that is a list, as a replicate.List describes them.
type CodeList struct {
	Max, Keys int
	Ref       bool // its items are those of every reference, and Codes is empty
	Codes     []Code
}

// Varies reports whether the number of a value's codes depends on the value.
func (t *Type) Varies() bool {
	switch t.Kind {
	case String, Bytes, List, Optional, Map, Union, Reference:
		return true
	case Array:
		return t.Elem.Varies()
	case Nested:
		return t.Struct.Varies
	}
	return false
}

// Wrapped reports whether a field's codes are those of an optional value, which
// is absent for the default. A list has no default but to be empty.
func (f *Field) Wrapped() bool { return f.Type.Kind == String && f.Default != nil }

// listCode returns the one code of a type that is a list to package replicate.
// Its Meaning leaves out the items, which a later version may add to.
func (t *Type) listCode(name string, private bool) Code {
	list := &CodeList{Max: t.Len}
	code := Code{Name: name, Private: private, Meaning: t.Kind.String(), List: list}
	switch t.Kind {
	case String, Bytes:
		list.Codes = []Code{{Name: name + "[]", Bits: 8}}
	case Reference:
		list.Max = 1
		list.Ref = true
		code.Meaning = fmt.Sprintf("%016x", hash(t.describe()))
	case Optional:
		list.Max = 1
	case Map:
		list.Codes = t.Key.appendCodes(nil, name+".key", nil, false)
		list.Keys = len(list.Codes)
	}
	if t.Elem != nil {
		list.Codes = t.Elem.appendCodes(list.Codes, name+"[]", nil, false)
	}
	return code
}

// markLives finds the entities that a reference can refer to, and since which version.
func (s *Schema) markLives() {
	earliest := map[*Struct]int{}
	var visit func(st *Struct, since int)
	visit = func(st *Struct, since int) {
		if before, seen := earliest[st]; seen && before <= since {
			return
		}
		earliest[st] = since
		for _, f := range st.Fields {
			inner, since := f.Type.Inner(), max(since, f.Since)
			if inner.Struct != nil {
				visit(inner.Struct, since)
			}
			if to := inner.Target; to != nil && (!to.life || since < to.lifeSince) {
				to.life = true
				to.lifeSince = since
			}
		}
	}
	for _, st := range s.Structs {
		if st.Message != nil {
			visit(st, st.Message.Since)
		}
		if st.Entity || st.Value {
			visit(st, st.Since)
		}
	}
}
