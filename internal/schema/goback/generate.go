// Package goback prints a schema as Go.
package goback

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// Options says what to print besides the codecs.
type Options struct {
	// Structs asks for the structs themselves, for a schema that was not Go.
	Structs bool
}

// Generate returns [schema.GoFile]. If it cannot refer to one of the user's
// types, the error is a [schema.Mistakes].
func Generate(s *schema.Schema, opts Options) ([]schema.File, error) {
	g := newGenerator(s, opts)
	g.schemaVar()
	for _, st := range s.Structs {
		g.structure(st)
	}
	if err := g.mistakes.Err(); err != nil {
		return nil, err
	}
	source, err := format.Source(g.file())
	if err != nil {
		return nil, fmt.Errorf("the generated Go does not parse, which is a fault in gamewire: %w", err)
	}
	return []schema.File{{Name: schema.GoFile, Data: source}}, nil
}

type generator struct {
	schema   *schema.Schema
	opts     Options
	mistakes schema.Mistakes

	body, vars bytes.Buffer
	made       map[string]bool                 // the unexported names that the file declares
	everLocal  map[string]bool                 // the names that [generator.local] has given out
	imports    map[string]string               // by path
	varNames   map[any]string                  // by what each variable stands for
	defaults   map[string]*schema.Value        // by variable
	axisTypes  map[*schema.Type][]*schema.Type // by vector
	multiplies map[storedScale]bool            // the answers of [storedScale.multiplies]

	walk   walk.Walker
	owner  string         // the struct being printed, to name variables after
	locals map[string]int // the method's variables, each with the last number put after its name

	joining bool // whether leaves go into runs
	run     run
	codes   []string // that wait to be appended
}

// p prints a line of the body, after whatever waits.
func (g *generator) p(format string, args ...any) {
	g.flush()
	fmt.Fprintf(&g.body, format+"\n", args...)
}

func (g *generator) file() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s\n\npackage %s\n\n", g.schema.Banner(), g.schema.Package)
	var standard, others string
	for _, path := range slices.Sorted(maps.Keys(g.imports)) {
		line := fmt.Sprintf("%q\n", path)
		if name := g.imports[path]; !g.knownAs(path, name) {
			line = name + " " + line
		}
		if isStandard(path) {
			standard += line
		} else {
			others += line
		}
	}
	if len(g.imports) > 0 {
		fmt.Fprintf(&out, "import (\n%s\n%s)\n\n", standard, others)
	}
	out.WriteString(strings.ReplaceAll(g.body.String(), walk.SoftBreak, " "))
	if g.vars.Len() > 0 {
		fmt.Fprintf(&out, "\n// The codecs and tables of the fields above.\nvar (\n%s)\n", &g.vars)
	}
	return out.Bytes()
}

func (g *generator) schemaVar() {
	g.p("// Schema holds the package's messages, kinds and inputs.")
	g.p("var Schema = %s.MustSchema(%#016x,", g.use(messagePath), g.schema.Fingerprint)
	for _, st := range g.schema.Messages() {
		g.p("%s,", g.typeVar(st))
	}
	kinds := listed("WithKinds", g.schema.Kinds(), func(name string) string { return g.wire() + ".KindOf[" + name + "]()" })
	inputs := listed("WithInputs", g.schema.Inputs(), func(name string) string { return "&" + name + "{}" })
	g.p(")%s%s%s", g.olderVersions(), kinds, inputs)
}

func (g *generator) typeVar(s *schema.Struct) string {
	if g.varNames[s] == "" {
		g.varNames[s] = g.fresh(unexported(s.Name) + "Type")
	}
	return g.varNames[s]
}

// comment prints the user's text, with nothing in it that could end the
// comment or make it a directive.
func (g *generator) comment(text string) {
	for line := range strings.Lines(strings.ToValidUTF8(text, "?")) {
		line = strings.Join(strings.FieldsFunc(line, func(c rune) bool { return c <= ' ' || c == '\ufeff' }), " ")
		if strings.HasPrefix(line, "+build") {
			line = "(" + line + ")"
		}
		g.p("// %s", line)
	}
}
