package scene

import "reflect"

// An empty map reaches a client as nil, which cannot be added to. A step that adds to one
// on the server must be able to here, so a predicted entity's nil maps are made first.

// A mapMaker makes the nil maps in values. It remembers which types can hold any.
type mapMaker map[reflect.Type]func(reflect.Value)

// fill takes a value that can be set, or a pointer to one.
func (m mapMaker) fill(v reflect.Value) {
	if fill := m.of(v.Type()); fill != nil {
		fill(v)
	}
}

// of returns nil for a type that holds no map.
func (m mapMaker) of(t reflect.Type) func(reflect.Value) {
	fill, known := m[t]
	if !known {
		m[t] = nil // in case it refers to itself
		fill = m.plan(t)
		m[t] = fill
	}
	return fill
}

func (m mapMaker) plan(t reflect.Type) func(reflect.Value) {
	switch kind := t.Kind(); {
	case kind == reflect.Map:
		return m.fillMap
	case kind == reflect.Struct:
		return m.planStruct(t)
	case kind == reflect.Interface, kind == reflect.Pointer && m.of(t.Elem()) != nil:
		return func(v reflect.Value) {
			if !v.IsNil() {
				m.fill(v.Elem())
			}
		}
	case (kind == reflect.Array || kind == reflect.Slice) && m.of(t.Elem()) != nil:
		return func(v reflect.Value) {
			for i := range v.Len() {
				m.fill(v.Index(i))
			}
		}
	}
	return nil
}

func (m mapMaker) planStruct(t reflect.Type) func(reflect.Value) {
	var holders []int
	for i := range t.NumField() {
		field := t.Field(i)
		if field.IsExported() && field.Tag.Get("wire") != "-" && m.of(field.Type) != nil {
			holders = append(holders, i)
		}
	}
	if holders == nil {
		return nil
	}
	return func(v reflect.Value) {
		for _, i := range holders {
			m.fill(v.Field(i))
		}
	}
}

func (m mapMaker) fillMap(v reflect.Value) {
	if v.IsNil() && v.CanSet() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	if v.Len() == 0 || m.of(v.Type().Elem()) == nil {
		return
	}
	item := reflect.New(v.Type().Elem()).Elem() // an entry cannot be set in place
	for entry := v.MapRange(); entry.Next(); {
		item.SetIterValue(entry)
		m.fill(item)
		v.SetMapIndex(entry.Key(), item)
	}
}
