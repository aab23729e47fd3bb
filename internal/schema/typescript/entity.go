package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// refItem is the item of every reference.
var refItem = []schema.Code{{Name: "id", Bits: 64}, {Name: "life", Bits: 32}}

func (f *file) entityParts(st *schema.Struct) {
	if st.Since > 0 {
		f.line("entitySince: %d,", st.Since)
	}
	f.role("position", st, (*schema.Struct).Position, func(field *schema.Field) bool { return field.Position })
	f.role("rotation", st, port.Rotation, func(field *schema.Field) bool { return field.Type.Kind == schema.Rotation })
	f.role("parent", st, (*schema.Struct).Parent, func(field *schema.Field) bool { return field.Parent })
	f.block("fields: [", "],", func() { f.codes(st.Codes()) })
}

// role prints a function that returns the field with a role, if there is one.
// holder gives the field of a struct that has the role, or that leads to it.
func (f *file) role(name string, st *schema.Struct, holder func(*schema.Struct) *schema.Field, has func(*schema.Field) bool) {
	path := "value"
	for field := holder(st); field != nil; field = holder(st) {
		path += "." + keys(st)[slices.Index(st.Fields, field)]
		if has(field) {
			f.line("%s: (value) => %s,", name, path)
			return
		}
		st = field.Type.Struct
	}
}

func (f *file) codes(codes []schema.Code) {
	for _, code := range codes {
		parts := describe(code)
		if code.List == nil {
			f.line("%s,", object(parts...))
			continue
		}
		items := code.List.Codes
		if code.List.Ref {
			items = refItem
		}
		f.block(fmt.Sprintf("{ %s, max: %d, items: [", strings.Join(parts, ", "), code.List.Max), "] },", func() { f.codes(items) })
	}
}

// describe spells the properties of a code, but for those that are zero.
func describe(code schema.Code) []string {
	parts := []string{"name: " + port.Quote(code.Name), fmt.Sprint("bits: ", code.Bits)}
	add := func(set bool, key string, value any) {
		if set {
			parts = append(parts, fmt.Sprint(key, ": ", value))
		}
	}
	add(code.Float, "float", true)
	add(code.Default != 0, "default", integer(code.Default, code.Default > maxSafe))
	add(code.Private, "private", true)
	add(code.Life, "life", true)
	add(code.Since > 0, "since", code.Since)
	add(code.Meaning != "", "meaning", port.Quote(code.Meaning))
	return parts
}
