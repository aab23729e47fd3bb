package java

import (
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// boxes has the class that a map keeps each primitive type in, and its zero.
var boxes = map[string]struct{ class, zero string }{
	"boolean": {"Boolean", "false"}, "int": {"Integer", "0"}, "long": {"Long", "0L"}, "float": {"Float", "0f"}, "double": {"Double", "0.0"},
}

func (l language) boxed(t *schema.Type) string {
	if box, primitive := boxes[l.Type(t)]; primitive {
		return l.builtin(box.class)
	}
	return l.Type(t)
}

// unboxed makes a primitive of a map's value, so that == compares numbers and not objects.
func (l language) unboxed(t *schema.Type, x string) string {
	if _, primitive := boxes[l.Type(t)]; primitive {
		return x + "." + l.Type(t) + "Value()"
	}
	return x
}

// order returns the comparator of a map's keys.
func (l language) order(key *schema.Type) string {
	number := key.Inner()
	switch unsigned := number.Kind == schema.Int && number.Width == 64 && !number.Signed; {
	case key.Kind == schema.String:
		return l.Runtime("WireMap") + "::compareText"
	case key.Kind == schema.Array && unsigned:
		return "java.util.Arrays::compareUnsigned"
	case key.Kind == schema.Array:
		return "java.util.Arrays::compare"
	case unsigned:
		return l.builtin("Long") + "::compareUnsigned"
	}
	return "java.util.Comparator.naturalOrder()"
}

func (l language) ValueAt(t *schema.Type, x, i string) walk.Place {
	return walk.Place{Get: l.unboxed(t.Elem, x+".valueAt("+i+")"), Setter: x + ".setValueAt(" + i + ", %s)"}
}

func (l language) Lookup(t *schema.Type, x, key string) string {
	return l.unboxed(t.Elem, x+".get("+key+")")
}
