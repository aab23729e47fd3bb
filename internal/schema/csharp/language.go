package csharp

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A language spells C# inside one class.
type language struct {
	*file
	scope port.Scope        // the class's members
	enums map[string]string // the enum, if any, that each field is of
}

func (language) Syntax() port.Syntax {
	return port.Syntax{
		Bool: "bool", Int: "int", Double: "double", Codes: "ulong[]", Inherit: "/// <inheritdoc/>", Count: "Count", Version: "Version", Internal: "internal ",
		Local: "%s %s", Param: "%s %s", Field: "%s %s", Constant: "private static readonly %s %s", Method: "%s %s(%s)",
	}
}

func (language) Member(name string) string { return name }

func (language) Enumerator(name string) string { return name }

// Constant begins with a small letter, so that it hides none of the schema's names.
func (language) Constant(name string) string { return port.Camel(name) }

func (l language) Runtime(name string) string {
	if l.types[name] || l.scope[name] {
		return "global::Gamewire." + name
	}
	return name
}

// expression refers to one of the schema's types where a member could be meant.
// C# tells the two apart by itself if the member is of that very type.
func (l language) expression(name string) string {
	class := l.classes[name]
	if l.scope[class] && l.enums[class] != name {
		return "global::" + l.namespace + "." + class
	}
	return class
}

func integer(width int, signed bool) string {
	if signed {
		return map[int]string{8: "sbyte", 16: "short", 32: "int", 64: "long"}[width]
	}
	return map[int]string{8: "byte", 16: "ushort", 32: "uint", 64: "ulong"}[width]
}

// assignable reports whether a value of t has no object that decoding changes in place.
func assignable(t *schema.Type) bool {
	if t.Kind == schema.Optional {
		t = t.Elem
	}
	return t.Leaf() && t.Kind != schema.Bytes
}

func (l language) Type(t *schema.Type) string {
	switch t.Kind {
	case schema.Bool:
		return "bool"
	case schema.Int:
		return integer(t.Width, t.Signed)
	case schema.Enumerated, schema.Flags:
		return l.classes[t.Enum.Name]
	case schema.String:
		return "string"
	case schema.Time:
		return l.Runtime("Timestamp")
	case schema.Bytes:
		return l.Runtime("WireList") + "<byte>"
	case schema.Array:
		return l.Type(t.Elem) + "[]"
	case schema.List:
		return l.Runtime("WireList") + "<" + l.Type(t.Elem) + ">"
	case schema.Optional:
		if assignable(t) {
			return l.Type(t.Elem) + "?"
		}
		return l.Runtime("Optional") + "<" + l.Type(t.Elem) + ">"
	case schema.Map:
		return l.Runtime("WireMap") + "<" + l.Type(t.Key) + ", " + l.Type(t.Elem) + ">"
	case schema.Reference:
		return l.Runtime("Ref") + "<" + l.classes[t.Target.Name] + ">"
	case schema.Nested, schema.Union:
		return l.classes[t.Struct.Name]
	}
	return port.FloatType(l, t)
}

func (l language) Statics(t *schema.Type) string { return l.Type(t) }

func (l language) Fresh(t *schema.Type) string {
	if t.Kind == schema.String {
		return `""`
	}
	if assignable(t) {
		return ""
	}
	var args string
	if t.Elem != nil {
		args = l.Fresh(t.Elem)
	}
	switch {
	case t.Kind == schema.Array && args == "":
		return fmt.Sprintf("new %s[%d]", l.Type(t.Elem), t.Len)
	case t.Kind == schema.Array:
		return fmt.Sprintf("%s.Array(%d, () => %s)", l.Runtime("Wire"), t.Len, args)
	case (t.Kind == schema.List || t.Kind == schema.Map) && args != "":
		args = "() => " + args
	}
	if t.Kind == schema.Map && t.Key.Kind == schema.Enumerated {
		args = cmp.Or(args, "null") + ", (a, b) => ((long)a).CompareTo((long)b)"
	}
	if t.Kind == schema.Map && t.Key.Kind == schema.Array {
		args = cmp.Or(args, "null") + ", " + l.Runtime("Wire") + ".CompareKeys"
	}
	return "new " + l.Type(t) + "(" + args + ")"
}

func (language) Long(v int64) string      { return strconv.FormatInt(v, 10) }
func (language) Unsigned(v uint64) string { return fmt.Sprintf("%#xUL", v) }

func (l language) Literal(t *schema.Type, v *schema.Value) string {
	switch {
	case t.Kind == schema.Time:
		return "default(" + l.Type(t) + ")"
	case t.Enum != nil:
		return port.EnumLiteral(t.Enum, v.Int, l.expression(t.Enum.Name), port.MemberNames(t.Enum))
	case t.Kind == schema.Int && t.Signed:
		return l.Long(v.Int)
	case t.Kind == schema.Int:
		return strconv.FormatUint(uint64(v.Int), 10)
	}
	return port.PlainLiteral(t, v)
}

func (language) Widen(t *schema.Type, x string) string {
	switch {
	case t.Kind == schema.Flags:
		return "(ulong)" + x
	case t.Kind == schema.Enumerated && (t.Enum.Width < 64 || t.Enum.Signed):
		return "(long)" + x
	case t.Kind == schema.Enumerated || t.Ranged && t.Width == 64 && !t.Signed:
		return "unchecked((long)" + x + ")" // too high a value must fail the writer, not throw
	}
	return x
}

func (l language) Narrow(t *schema.Type, x string) string {
	exact := t.Width == 64 && (t.Signed || !t.Ranged)
	if t.Kind == schema.Bool || t.Kind == schema.Float || t.Enum == nil && exact {
		return x
	}
	return "(" + l.Type(t) + ")" + x
}

func (l language) EnumCodec(t *schema.Type) (class, members string) {
	values := make([]string, len(t.Enum.Members))
	for i, m := range t.Enum.Members {
		values[i] = l.Long(m.Value)
	}
	return l.Runtime("EnumCodec"), strings.Join(values, ", ")
}

func (language) Item(list, i string) walk.Place { return walk.Variable(list + "[" + i + "]") }

func (language) ValueAt(_ *schema.Type, x, i string) walk.Place {
	return walk.Variable(x + ".ValueAt(" + i + ")")
}

func (language) Lookup(_ *schema.Type, x, key string) string { return x + "[" + key + "]" }

func (language) Option(t *schema.Type, x walk.Place) walk.Option {
	switch {
	case !assignable(t):
		return walk.Boxed(x.Get+".HasValue", x.Get+".Value")
	case t.Elem.Kind == schema.String:
		return walk.Option{Present: walk.Equals(x.Get, "null").Not(), Value: x, Empty: x.Set("null")}
	}
	value := walk.Place{Get: x.Get + ".GetValueOrDefault()", Setter: x.Setter}
	return walk.Option{Present: walk.Truth(x.Get + ".HasValue"), Value: value, Empty: x.Set("null")}
}

func (language) Assign(t *schema.Type, x walk.Place, from string) string {
	if assignable(t) {
		return x.Set(from)
	}
	return ""
}

func (l language) SetParts(t *schema.Type, x walk.Place, parts string) string {
	return x.Set("new " + l.Type(t) + "(" + parts + ")")
}

func (language) Fetch(_ *schema.Type, x walk.Place, method, args string) string {
	return x.Set(method + "(" + args + ")")
}
