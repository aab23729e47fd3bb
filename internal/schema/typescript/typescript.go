// Package typescript is the back end that prints a schema as TypeScript, for the
// package in clients/typescript. It prints types and a description of each, from
// which that package's codecs do the work. docs/codecs.md describes the result.
package typescript

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// FileName is that of the one file.
const FileName = "gamewire_gen.ts"

const (
	// constants is the globals that no module should hide.
	constants = "Infinity NaN"

	// specialKeys is what every object inherits, so that such a field could never be absent, and what linters take for a promise.
	specialKeys = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf then"
)

// Generate returns one file, which exports a type and a value for each struct and enum, and the schema itself.
func Generate(s *schema.Schema) []schema.File {
	reserved := port.NewScope(constants)
	f := &file{
		names:    port.TypeNames(s, func(name string) bool { return reserved[name] }),
		declared: map[*schema.Struct]bool{},
		codecs:   map[string]bool{},
	}
	f.line("%s", s.Banner())
	f.line(`import { wire } from "gamewire";`)
	for _, e := range s.Enums {
		f.enum(e)
	}
	for _, st := range s.Structs {
		f.declare(st)
	}
	f.schema(s)
	return []schema.File{{Name: FileName, Data: f.source}}
}

// A file is the source so far. The names of a schema begin with a capital, and the file's own do not.
type file struct {
	source   []byte
	depth    int
	names    map[string]string // of types, by the names in the schema
	declared map[*schema.Struct]bool
	codecs   map[string]bool // the enums and unions whose codec is declared
}

func (f *file) line(format string, args ...any) {
	f.source = append(f.source, strings.Repeat("  ", f.depth)...)
	f.source = append(fmt.Appendf(f.source, format, args...), '\n')
}

func (f *file) gap() { f.source = append(f.source, '\n') }

// block prints two lines, and what body prints between them, indented.
func (f *file) block(opening, closing string, body func()) {
	f.line("%s", opening)
	f.depth++
	body()
	f.depth--
	f.line("%s", closing)
}

// doc prints a comment. An editor reads it as Markdown with tags, so entities
// stand for what would end it or begin a tag.
func (f *file) doc(text string) {
	lines := port.DocLines(text, func(c rune) string {
		if c == '@' {
			return "&#64;"
		}
		return string(c)
	})
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "*/", "*&#47;")
	}
	switch {
	case len(lines) == 1:
		f.line("/** %s */", lines[0])
	case len(lines) > 1:
		f.line("/**")
		for _, line := range lines {
			f.line("%s", strings.TrimRight(" * "+line, " "))
		}
		f.line(" */")
	}
}

func (f *file) schema(s *schema.Schema) {
	var fingerprints []string
	for _, older := range s.Older {
		fingerprints = append(fingerprints, fmt.Sprintf(`"%016x"`, older))
	}
	fingerprints = append(fingerprints, fmt.Sprintf(`"%016x"`, s.Fingerprint))
	f.gap()
	f.doc("The messages, kinds and inputs in this file.")
	f.block("export const schema: wire.Schema = new wire.Schema({", "});", func() {
		f.list("fingerprints", fingerprints)
		f.list("messages", f.namesOf(s.Messages()))
		f.list("kinds", f.namesOf(s.Kinds()))
		f.list("inputs", f.namesOf(s.Inputs()))
	})
}

func (f *file) namesOf(structs []*schema.Struct) (names []string) {
	for _, st := range structs {
		names = append(names, f.names[st.Name])
	}
	return names
}

// list prints a property that is an array, on one line if that is short.
func (f *file) list(key string, items []string) {
	const longest = 100
	if joined := strings.Join(items, ", "); len(joined) <= longest {
		f.line("%s: [%s],", key, joined)
		return
	}
	f.block(key+": [", "],", func() {
		for _, item := range items {
			f.line("%s,", item)
		}
	})
}

// object spells an object literal of some properties.
func object(properties ...string) string { return "{ " + strings.Join(properties, ", ") + " }" }

// call spells a call of a function of the package.
func call(function string, args ...any) string {
	spelled := make([]string, len(args))
	for i, arg := range args {
		spelled[i] = fmt.Sprint(arg) // a float64 gets the fewest digits that give it back
	}
	return "wire." + function + "(" + strings.Join(spelled, ", ") + ")"
}
