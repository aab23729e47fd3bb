package java

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A language spells Java inside one file.
type language struct {
	*generator
	*port.Printer
	imports port.Scope // the runtime's classes that the file has named
}

func (l language) Syntax() port.Syntax {
	return port.Syntax{
		Bool: "boolean", Int: "int", Double: "double", Codes: "long[]", This: "this.", Inherit: "@" + l.builtin("Override"), Count: "size()", Version: "version()",
		Local: "%s %s", Param: "%s %s", Field: "%s %s", Constant: "private static final %s %s", Method: "%s %s(%s)",
	}
}

func (language) Member(name string) string { return port.Camel(name) }

var wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)

// Constant makes HP_MAX of HPMax.
func (language) Constant(name string) string {
	return strings.ToUpper(wordBreak.ReplaceAllString(name, "$1${3}_$2$4"))
}

func (l language) Enumerator(name string) string { return l.Constant(name) }

func (l language) Statics(*schema.Type) string { return l.Runtime("Ref") }

func (l language) Runtime(name string) string {
	if l.types[name] {
		return "gamewire." + name
	}
	l.imports[name] = true
	return name
}

func (l language) builtin(name string) string {
	if l.types[name] {
		return "java.lang." + name
	}
	return name
}

// long reports whether an integer or a flag set can exceed an int.
func long(t *schema.Type) bool {
	if t.Kind == schema.Flags {
		return t.Enum.Width >= 32
	}
	return t.Width == 64 || t.Width == 32 && !t.Signed
}

// assignable reports whether a value of t has no object that decoding changes in place.
func assignable(t *schema.Type) bool {
	return t.Leaf() && t.Kind != schema.Bytes && t.Kind != schema.Reference && t.Parts() < 2
}

// primitives names each primitive type in the runtime's lists and optionals.
var primitives = map[string]string{"boolean": "Bool", "int": "Int", "long": "Long", "float": "Float", "double": "Double"}

func (l language) Type(t *schema.Type) string {
	switch t.Kind {
	case schema.Bool:
		return "boolean"
	case schema.Int, schema.Flags:
		if long(t) {
			return "long"
		}
		return "int"
	case schema.Enumerated:
		return l.classes[t.Enum.Name]
	case schema.String:
		return l.builtin("String")
	case schema.Time:
		return "java.time.Instant"
	case schema.Bytes:
		return l.Runtime("ByteList")
	case schema.Array:
		return l.Type(t.Elem) + "[]"
	case schema.List, schema.Optional:
		return l.container(t, l.Type(t.Elem))
	case schema.Map:
		return l.Runtime("WireMap") + "<" + l.boxed(t.Key) + ", " + l.boxed(t.Elem) + ">"
	case schema.Reference:
		return l.Runtime("Ref") + "<" + l.classes[t.Target.Name] + ">"
	case schema.Nested, schema.Union:
		return l.classes[t.Struct.Name]
	}
	return port.FloatType(l, t)
}

// container names the class of a list or an optional, with a type argument if it takes one.
func (l language) container(t *schema.Type, argument string) string {
	switch primitive := primitives[l.Type(t.Elem)]; {
	case t.Kind == schema.List && primitive != "":
		return l.Runtime(primitive + "List")
	case t.Kind == schema.List:
		return l.Runtime("RefList") + "<" + argument + ">"
	case primitive != "":
		return l.Runtime("Maybe") + ".Of" + primitive
	}
	return l.Runtime("Maybe") + ".Of<" + argument + ">"
}

func (l language) Fresh(t *schema.Type) string {
	var item string
	if t.Elem != nil {
		item = l.Fresh(t.Elem)
	}
	switch {
	case t.Kind == schema.String:
		return `""`
	case t.Kind == schema.Enumerated && t.Enum.Index(0) < 0:
		return "null" // as in Go, a field that is never set fails the writer
	case t.Kind == schema.Enumerated || t.Kind == schema.Time:
		return l.Literal(t, &schema.Value{})
	case assignable(t):
		return ""
	case t.Kind == schema.Map:
		return fmt.Sprintf("new %s(%s, () -> %s)", l.Type(t), l.order(t.Key), cmp.Or(item, boxes[l.Type(t.Elem)].zero))
	case t.Elem == nil:
		return "new " + l.Type(t) + "()"
	case t.Kind == schema.Array && item == "":
		return fmt.Sprintf("new %s[%d]", l.Type(t.Elem), t.Len)
	case t.Kind == schema.Array:
		return fmt.Sprintf("%s.array(%d, () -> %s)", l.Runtime("Wire"), t.Len, item)
	case t.Kind == schema.List && item != "":
		item = "() -> " + item
	}
	return "new " + l.container(t, "") + "(" + item + ")"
}

func (language) Long(v int64) string {
	if v == int64(int32(v)) {
		return strconv.FormatInt(v, 10)
	}
	return strconv.FormatInt(v, 10) + "L"
}

func (language) Unsigned(v uint64) string { return fmt.Sprintf("%#xL", v) }

func (l language) Literal(t *schema.Type, v *schema.Value) string {
	switch {
	case t.Kind == schema.Time:
		return l.Runtime("Timestamp") + ".ZERO"
	case t.Enum != nil:
		return port.EnumLiteral(t.Enum, v.Int, l.classes[t.Enum.Name], l.members(t.Enum))
	case t.Kind == schema.Int:
		return l.Long(v.Int)
	}
	return port.PlainLiteral(t, v)
}

func (language) Widen(_ *schema.Type, x string) string { return x }

func (l language) Narrow(t *schema.Type, x string) string {
	if t.Kind == schema.Enumerated || t.Kind == schema.Float {
		return x
	}
	if narrow := l.Type(t); narrow == "int" || narrow == "float" {
		return "(" + narrow + ") " + x
	}
	return x
}

func (l language) EnumCodec(t *schema.Type) (class, members string) {
	return l.Runtime("EnumCodec") + "<" + l.Type(t) + ">", l.Type(t) + ".values()"
}

func (language) Item(list, i string) walk.Place {
	return walk.Place{Get: list + ".get(" + i + ")", Setter: list + ".set(" + i + ", %s)"}
}

func (language) Option(_ *schema.Type, x walk.Place) walk.Option {
	return walk.Boxed(x.Get+".present", x.Get+".value")
}

func (l language) Assign(t *schema.Type, x walk.Place, from string) string {
	switch {
	case t.Parts() > 1 || t.Kind == schema.Reference:
		return l.SetParts(t, x, from)
	case assignable(t):
		return x.Set(from)
	}
	return ""
}

func (language) SetParts(_ *schema.Type, x walk.Place, parts string) string {
	return x.Get + ".set(" + parts + ")"
}

func (language) Fetch(t *schema.Type, x walk.Place, method, args string) string {
	if assignable(t) {
		return x.Set(method + "(" + args + ", " + x.Get + ")")
	}
	return method + "(" + args + ", " + x.Get + ")"
}
