package goback

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema"
)

// Encode and Decode join leaves of a fixed size, which follow each other with
// no branch between, into a run. A run is checked once and moved in whole words.
// If the check fails, each leaf goes through its general call instead, so that
// errors and their positions are those of the library.
//
// Leaves wait in the generator until it prints anything else.

// maxRunParts bounds a run, so that its codes stay in registers and a reader can take it in.
const maxRunParts = 16

// A run is the leaves that wait to be printed.
type run struct {
	reading bool
	parts   []part
	general []string // a statement for each leaf
	breaks  bool     // a failed check leaves the loop around it, to general calls further on
}

// joinsWhole reports whether the leaves of t go into the run, with no loop or call.
func (g *generator) joinsWhole(t *schema.Type) bool {
	n := partCount(t)
	return g.joining && n > 0 && n <= maxRunParts
}

// joins reports whether the walk leaves t to WriteLeaf and ReadLeaf.
func (g *generator) joins(t *schema.Type) bool {
	return g.joinsWhole(t) || g.joining && (t.Kind == schema.Array || t.Kind == schema.List)
}

// join adds the leaves of v to the run.
func (g *generator) join(t *schema.Type, v string, reading bool) {
	if partCount(t) > 1 && strings.ContainsAny(v, "[(") { // so that it is found only once
		pointer := g.local("item")
		g.Let(pointer, address(v))
		v = "*" + pointer
	}
	g.joinLeaves(t, v, reading)
}

func (g *generator) joinLeaves(t *schema.Type, v string, reading bool) {
	g.leaves(t, v, func(t *schema.Type, v string) {
		if reading {
			g.add(reading, g.readCall(t, v), g.readParts(t, v)...)
		} else {
			g.add(reading, g.writeCall(t, v), g.writeParts(t, v)...)
		}
	})
}

// add puts a leaf at the end of the run, or else begins another with it.
func (g *generator) add(reading bool, general string, parts ...part) {
	if len(g.run.parts)+len(parts) > maxRunParts {
		g.flush()
	}
	g.run.reading = reading
	g.run.parts = append(g.run.parts, parts...)
	g.run.general = append(g.run.general, general)
}

// otherwise returns the inside of the block that follows a failed check.
func (r run) otherwise() string {
	if r.breaks {
		return "\nbreak\n"
	}
	return " // the general calls, which report any error\n" + strings.Join(r.general, "\n") + "\n"
}

// leaves visits what is inside v's arrays and structs.
func (g *generator) leaves(t *schema.Type, v string, visit func(t *schema.Type, v string)) {
	switch t.Kind {
	case schema.Array:
		for i := range t.Len {
			g.leaves(t.Elem, item(v, fmt.Sprint(i)), visit)
		}
	case schema.Nested:
		// A codec is named after the field that declares it.
		defer func(owner string, f *schema.Field) { g.owner, g.walk.Field = owner, f }(g.owner, g.walk.Field)
		for _, f := range t.Struct.Fields {
			g.owner, g.walk.Field = t.Struct.Name, f
			g.leaves(f.Type, strings.TrimPrefix(v, "*")+"."+f.GoSelector(), visit)
		}
	default:
		visit(t, v)
	}
}

// flush prints whatever waits.
func (g *generator) flush() {
	r, codes := g.run, g.codes
	g.run, g.codes = run{}, nil
	switch {
	case len(codes) == 1:
		g.p("codes = append(codes, %s)", codes[0])
	case len(codes) > 1:
		g.p("codes = append(codes,\n%s,\n)", strings.Join(codes, ",\n"))
	case len(r.parts) == 0:
	case len(r.parts) == 1 && r.parts[0].plain:
		g.Do(r.general[0])
	case r.reading:
		g.readRun(r)
	default:
		g.writeRun(r)
	}
}

// words divides parts into groups of at most some bits. A wider part is alone in its group.
func words(parts []part, limit int) (groups [][]part) {
	used := limit
	for _, p := range parts {
		if used += p.bits; used > limit {
			groups = append(groups, nil)
			used = p.bits
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], p)
	}
	return groups
}

func (g *generator) writeRun(r run) {
	var fits []string
	for _, p := range r.parts {
		g.Do(p.prepare)
		if p.fits != "" {
			fits = append(fits, p.fits)
		}
	}
	if fits != nil {
		g.p("if %s {", strings.Join(fits, " &&\n"))
	}
	for _, word := range words(r.parts, 64) {
		var terms []string
		at := 0
		for _, p := range word {
			terms = append(terms, shifted(p.code, "<<", at))
			at += p.bits
		}
		if len(terms) == 1 {
			terms[0] = ungrouped(terms[0])
		}
		g.p("w.WriteBits(%s, %d)", strings.Join(terms, "|\n"), at)
	}
	if fits != nil {
		g.p("} else {%s}", r.otherwise())
	}
}

func (g *generator) readRun(r run) {
	// All the input is taken first. After a store, Go would load r's fields again.
	codes, size := g.peek(r.parts)
	var checks, unpacks []string
	for i, p := range r.parts {
		code := codes[i]
		if p.valid != nil {
			code = g.local(localName(p.place))
			g.Let(code, codes[i])
			checks = append(checks, p.valid(code))
		}
		switch {
		case p.unpack != nil:
			unpacks = append(unpacks, p.unpack(code))
		case p.maxLen > 0:
			g.Let(p.place, p.value(code))
			checks = append(checks, fmt.Sprintf("%s <= %d", p.place, p.maxLen))
			if p.itemBits > 0 {
				checks = append(checks, fmt.Sprintf("r.Remaining() >= %d+%s*%d", size, p.place, p.itemBits))
			}
		default:
			g.p("%s = %s", p.place, p.value(code))
		}
	}
	checks = slices.Concat(checks, unpacks, []string{fmt.Sprintf("r.Skip(%d)", size)})
	all := strings.Join(checks, " &&\n")
	if len(checks) > 1 { // as a chain of ||, Go would lay out each check that passes as a jump
		all = "(" + all + ")"
	}
	g.p("if !%s {%s}", all, r.otherwise())
}

// peek prints the loading of the words that hold parts. It returns an expression for each part's code, and their size.
func (g *generator) peek(parts []part) (codes []string, size int) {
	for _, group := range words(parts, bitstream.PeekBits) {
		word := fmt.Sprintf("r.Peek(%d)", size)
		if group[0].bits > bitstream.PeekBits {
			word = fmt.Sprintf("(%s | r.Peek(%d)<<32)", word, size+32)
		}
		if len(parts) > 1 {
			name := g.local("word")
			g.Let(name, ungrouped(word))
			word = name
		}
		at := 0
		for _, p := range group {
			code := shifted(word, ">>", at)
			if p.bits < 64 {
				code += fmt.Sprintf("&%#x", uint64(1)<<p.bits-1)
			}
			codes = append(codes, code)
			at += p.bits
		}
		size += at
	}
	return codes, size
}

func shifted(x, operator string, n int) string {
	if n == 0 {
		return x
	}
	return fmt.Sprint(x, operator, n)
}

func ungrouped(x string) string {
	if inner, ok := strings.CutPrefix(x, "("); ok {
		return strings.TrimSuffix(inner, ")")
	}
	return x
}
