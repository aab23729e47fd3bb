// Package shipped compares a schema with the Go code that was generated for an
// earlier build, to tell whether that build's clients still connect.
package shipped

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// Every release writes these forms, so they can only grow.
var (
	schemaForm  = regexp.MustCompile(`(?s)\nvar Schema = \w+\.MustSchema\(0x([0-9a-f]+)[,)].*?\n\n`)
	olderForm   = regexp.MustCompile(`, // version \d+\n`)
	messageForm = regexp.MustCompile(`(?s)\.Type\{\s*Name:\s*"(\w+)",\s*ID:\s*(\d+),.*?Layout:\s*0x([0-9a-f]+),`)
	entityForm  = regexp.MustCompile(`(?s)\nfunc \(m \*(\w+)\) Fields\(\).*?\n}`)
	codeForm    = regexp.MustCompile(`\{Name: "([^"]+)",(?: Bits: (\d+))?(?:.*Meaning: "(\w+)")?(?:.*Max: (\d+))?`)
)

// A Build is what generated code says of its schema.
type Build struct {
	fingerprint uint64
	version     int
	messages    map[string]message
	entities    map[string][]schema.Code // as flatten gives them, with only Name, Bits and perhaps Meaning
}

type message struct{ id, layout uint64 }

// Parse reads the text of a [schema.GoFile], whose lines end in "\n".
func Parse(source []byte) (*Build, error) {
	text := string(source)
	found := schemaForm.FindStringSubmatch(text)
	if found == nil || !strings.HasPrefix(text, schema.BannerPrefix) {
		return nil, errors.New("it is not a whole " + schema.GoFile)
	}
	fingerprint, err := strconv.ParseUint(found[1], 16, 64)
	if err != nil {
		return nil, fmt.Errorf("its fingerprint is damaged: %w", err)
	}
	b := &Build{fingerprint, 1 + len(olderForm.FindAllString(found[0], -1)), map[string]message{}, map[string][]schema.Code{}}
	// The rest only explains the verdict, so a damaged number may read as any.
	for _, m := range messageForm.FindAllStringSubmatch(text, -1) {
		id, _ := strconv.ParseUint(m[2], 10, 32)
		layout, _ := strconv.ParseUint(m[3], 16, 64)
		b.messages[m[1]] = message{id, layout}
	}
	for _, e := range entityForm.FindAllStringSubmatch(text, -1) {
		b.entities[e[1]] = nil
		for _, code := range codeForm.FindAllStringSubmatch(e[0], -1) {
			bits, _ := strconv.Atoi(code[2] + code[4])
			b.entities[e[1]] = append(b.entities[e[1]], schema.Code{Name: code[1], Bits: bits, Meaning: code[3]})
		}
	}
	return b, nil
}

// Compare says in a sentence how s differs from the build, and whether a server of s serves the build's clients.
func (b *Build) Compare(s *schema.Schema) (verdict string, served bool) {
	switch newest := len(s.Older) + 1; {
	case b.fingerprint == s.Fingerprint:
		return "the schema is the same on the wire", true
	case slices.Contains(s.Older, b.fingerprint):
		return fmt.Sprintf("the change is an addition: version %d still serves clients of version %d", newest, b.version), true
	}
	known := s.At(b.version)
	differences := slices.Concat(b.compareMessages(known), b.compareEntities(known))
	if differences == nil {
		differences = []string{"a value, an input or an option of an entity differs"}
	}
	return fmt.Sprintf("the change is not an addition, so clients of version %d are refused: %s. To serve them, mark what is new since=%d, and undo the rest",
		b.version, strings.Join(differences, "; "), b.version+1), false
}

func (b *Build) compareMessages(s *schema.Schema) (differences []string) {
	gone := maps.Clone(b.messages)
	var moved []string
	for _, st := range s.Messages() {
		switch old, had := b.messages[st.Name]; {
		case !had:
			differences = append(differences, "message "+st.Name+" is new")
		case old.layout != st.Message.Layout:
			differences = append(differences, "message "+st.Name+" differs")
		case old.id != uint64(st.Message.ID):
			moved = append(moved, "message "+st.Name+" has another id")
		}
		delete(gone, st.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		differences = append(differences, "message "+name+" is gone")
	}
	if differences == nil { // or else ids have moved because of those
		return moved
	}
	return differences
}

func (b *Build) compareEntities(s *schema.Schema) (differences []string) {
	gone := maps.Clone(b.entities)
	for _, st := range s.Structs {
		if !st.Entity {
			continue
		}
		if old, had := b.entities[st.Name]; !had {
			differences = append(differences, "entity "+st.Name+" is new")
		} else if name := firstDifference(old, flatten(st.Codes())); name != "" {
			differences = append(differences, "entity "+st.Name+" differs at "+name)
		}
		delete(gone, st.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		differences = append(differences, "entity "+name+" is gone")
	}
	return differences
}

// flatten puts the codes of a list's items after it, and gives it its bound for Bits.
func flatten(codes []schema.Code) (flat []schema.Code) {
	for _, code := range codes {
		if code.List == nil || code.List.Ref {
			flat = append(flat, code)
			continue
		}
		code.Bits = code.List.Max
		flat = append(append(flat, code), flatten(code.List.Codes)...)
	}
	return flat
}

// firstDifference returns the name of a code that is new, gone or changed, if there is one.
func firstDifference(old, codes []schema.Code) string {
	for i := range min(len(old), len(codes)) {
		if old[i].Name != codes[i].Name && len(old) > len(codes) {
			return old[i].Name
		}
		if old[i].Name != codes[i].Name || old[i].Bits != codes[i].Bits || old[i].Meaning != "" && old[i].Meaning != codes[i].Meaning {
			return codes[i].Name
		}
	}
	switch {
	case len(old) > len(codes):
		return old[len(codes)].Name
	case len(codes) > len(old):
		return codes[len(old)].Name
	}
	return ""
}
