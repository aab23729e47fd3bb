package typescript

import (
	"fmt"
	"math"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// bigEnum reports whether the values of an enum or a flag set are bigints.
func bigEnum(e *schema.Enum) bool {
	if e.Flags {
		return e.Mask() > math.MaxInt32 // on numbers, | and & give 32 bits with a sign
	}
	return !safe(e.Members[0].Value) || !safe(e.Members[len(e.Members)-1].Value)
}

func enumValue(e *schema.Enum, value int64) string {
	if e.Flags {
		return integer(fmt.Sprintf("%#x", uint64(value)), bigEnum(e))
	}
	return integer(value, bigEnum(e))
}

// enum prints an object of constants, since TypeScript's own enums are more than types and cannot be erased.
func (f *file) enum(e *schema.Enum) {
	name := f.names[e.Name]
	f.gap()
	f.doc(e.Doc)
	f.block("export const "+name+" = {", "} as const;", func() {
		for i, member := range port.MemberNames(e) {
			f.doc(e.Members[i].Doc)
			f.line("%s: %s,", member, enumValue(e, e.Members[i].Value))
		}
	})
	if e.Flags {
		f.line("export type %s = %s;", name, integerType(bigEnum(e)))
	} else {
		f.line("export type %s = (typeof %[1]s)[keyof typeof %[1]s];", name)
	}
}

// declareEnumCodec prints the codec of an enum or a flag set, once. One that nothing uses would fail noUnusedLocals.
func (f *file) declareEnumCodec(e *schema.Enum) {
	if e == nil || f.codecs[e.Name] {
		return
	}
	f.codecs[e.Name] = true
	f.gap()
	f.line("const %s = %s;", f.codecName(e.Name), f.enumCodec(e))
}

func (f *file) codecName(typeName string) string { return "codecOf" + f.names[typeName] }

func (f *file) enumCodec(e *schema.Enum) string {
	var parts []string
	if e.Flags {
		for _, version := range e.Versions() {
			parts = append(parts, fmt.Sprint(version, ": ", enumValue(e, int64(e.AddedIn(version).Mask()))))
		}
		return call("flags", object(parts...))
	}
	for _, m := range e.Members {
		if m.Since > 0 {
			parts = append(parts, object("value: "+f.member(e, m.Value), fmt.Sprint("since: ", m.Since), "older: "+f.member(e, m.Older)))
		}
	}
	name := f.names[e.Name]
	if parts == nil {
		return call("enumeration<"+name+">", name)
	}
	return call("enumeration<"+name+">", name, "[\n  "+strings.Join(parts, ",\n  ")+",\n]")
}

// member spells a member of an enum, or a union of flags.
func (f *file) member(e *schema.Enum, value int64) string {
	if e.Flags && value == 0 {
		return integer(0, bigEnum(e))
	}
	return strings.Trim(port.EnumLiteral(e, value, f.names[e.Name], port.MemberNames(e)), "()")
}
