package typescript

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

var receivers = [...]string{schema.Both: "both", schema.ToServer: "server", schema.ToClient: "client"}

// keys returns the property of each field of a struct.
func keys(st *schema.Struct) []string {
	return port.NewScope(specialKeys).TakeAll(port.FieldNames(st, port.Camel))
}

// declare prints a struct or a union, once, after the constants that its own is made of.
func (f *file) declare(st *schema.Struct) {
	if st == nil || f.declared[st] {
		return
	}
	f.declared[st] = true
	for _, field := range st.Fields {
		for t := field.Type; t != nil; t = t.Elem {
			f.declare(t.Struct)
			f.declareEnumCodec(t.Enum)
			if t.Key != nil {
				f.declareEnumCodec(t.Key.Enum)
			}
			if t.Kind == schema.Union {
				f.declareUnionCodec(t.Struct)
			}
		}
	}
	f.gap()
	f.doc(st.Doc)
	if st.Union {
		f.unionType(st)
		return
	}
	f.structType(st)
	f.gap()
	f.structValue(st)
}

func (f *file) unionType(st *schema.Struct) {
	f.block("export type "+f.names[st.Name]+" =", "  | null;", func() {
		for _, variant := range st.Fields {
			f.line("| { kind: %q; value: %s }", variant.Name, f.typeOf(variant.Type))
		}
	})
}

func (f *file) declareUnionCodec(st *schema.Struct) {
	if f.codecs[st.Name] {
		return
	}
	f.codecs[st.Name] = true
	var variants, since []string
	for _, variant := range st.Fields {
		variants = append(variants, variant.Name+": "+f.codec(variant.Type))
		if variant.Since > 0 {
			since = append(since, fmt.Sprint(variant.Name, ": ", variant.Since))
		}
	}
	args := []any{object(variants...)}
	if since != nil {
		args = append(args, object(since...))
	}
	f.gap()
	f.line("const %s = %s;", f.codecName(st.Name), call("union<"+f.names[st.Name]+">", args...))
}

func (f *file) structType(st *schema.Struct) {
	if len(st.Fields) == 0 {
		f.line("export type %s = wire.Empty;", f.names[st.Name])
		return
	}
	f.block("export interface "+f.names[st.Name]+" {", "}", func() {
		for i, key := range keys(st) {
			field := st.Fields[i]
			if field.Type.Kind == schema.Optional {
				key += "?"
			}
			f.doc(field.Doc)
			f.line("%s: %s;", key, f.typeOf(field.Type))
		}
	})
}

// structValue prints the constant that describes a struct. A message wraps an entity, which wraps a struct.
func (f *file) structValue(st *schema.Struct) {
	name := f.names[st.Name]
	var types []string
	opening, closing := "wire.struct<"+name+">({", "})"
	if st.Entity {
		types = append(types, "wire.Entity<"+name+">")
		opening = "wire.entity(" + opening
	}
	switch m := st.Message; {
	case m != nil && m.Reply != nil:
		types = append(types, "wire.Request<"+name+", "+f.names[m.Reply.Name]+">")
		opening = "wire.request(" + opening
		closing += ", " + route(m) + ", () => " + f.names[m.Reply.Name] + ")"
	case m != nil:
		types = append(types, "wire.Message<"+name+">")
		opening = "wire.message(" + opening
		closing += ", " + route(m) + ")"
	case !st.Entity:
		types = append(types, "wire.Struct<"+name+">")
	}
	f.block(fmt.Sprintf("export const %s: %s = %s", name, strings.Join(types, " & "), opening), closing+";", func() {
		f.structParts(st)
		if st.Entity {
			f.depth--
			f.line("}), {")
			f.depth++
			f.entityParts(st)
		}
	})
}

func route(m *schema.Message) string {
	parts := []string{fmt.Sprint("id: ", m.ID), fmt.Sprint("channel: ", m.Channel), fmt.Sprintf("to: %q", receivers[m.Direction])}
	if m.Since > 0 {
		parts = append(parts, fmt.Sprint("since: ", m.Since))
	}
	return object(parts...)
}

func (f *file) structParts(st *schema.Struct) {
	f.line("name: %q,", st.Name)
	f.line("maxBytes: %d,", st.MaxBytes())
	if st.Compressed() {
		f.line("compression: %s,", call("deflate", st.BodyLimits()...))
	}
	if len(st.Fields) == 0 {
		f.line("fields: {},")
		return
	}
	var since, continuous []string
	f.block("fields: {", "},", func() {
		for i, key := range keys(st) {
			field := st.Fields[i]
			f.line("%s: %s,", key, f.fieldCodec(field))
			if field.Since > 0 {
				since = append(since, fmt.Sprint(key, ": ", field.Since))
			}
			if st.InEntity && field.Continuous() {
				continuous = append(continuous, port.Quote(key))
			}
		}
	})
	if since != nil {
		f.line("since: %s,", object(since...))
	}
	if continuous != nil {
		f.list("continuous", continuous)
	}
}
