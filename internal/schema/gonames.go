package schema

import (
	"cmp"
	"maps"
	"slices"
)

// GoFile is the name of the one file of Go that a schema becomes.
const GoFile = "gamewire_gen.go"

// GoMethods returns the names of the methods that s gets in Go.
func (s *Struct) GoMethods() []string {
	names := []string{"Encode", "Decode", "EncodeDelta", "DecodeDelta", "Equal", "CopyFrom", "WireRound"}
	if s.InInput {
		names = append(names, "WireFinite")
	}
	if s.Message != nil {
		if names = append(names, "WireType"); s.Message.Reply != nil {
			names = append(names, "WireReply")
		}
	}
	if s.InEntity {
		if names = append(names, "WireCheck", "AppendCodes", "SetCodes", "WireAdvance"); s.Entity {
			names = append(names, "Fields", "WireSince", "WireBlend")
		}
		if s.Varies {
			names = append(names, "WireTakeCodes")
		}
		if s.Position() != nil {
			names = append(names, "WirePosition")
		}
		if s.Parent() != nil {
			names = append(names, "WireParent")
		}
	}
	if s.Fills() {
		names = append(names, "WireFill")
	}
	return names
}

// goNames refuses a name that generated Go needs. The other languages can
// rename what clashes, but in Go the user's names are the real ones.
func (c *checker) goNames(s *Schema) {
	taken := map[string]Pos{}
	needed := []string{"Schema", "len", "append"}
	for _, st := range s.Structs {
		if st.Union { // its methods are unexported functions
			continue
		}
		if st.Go.Name != "" {
			c.standInNames(st)
			continue
		}
		taken[st.Name] = st.Pos
		for _, f := range st.Fields {
			taken[st.Name+"."+f.Name] = f.Pos
		}
		needed = append(needed, st.Name+"MaxBytes", st.Name+"MaxDeltaBytes")
		for _, method := range st.GoMethods() {
			needed = append(needed, st.Name+"."+method)
		}
	}
	maps.Copy(taken, s.Declared)
	for _, name := range needed {
		if pos, clash := taken[name]; clash {
			c.Add(pos, "generated code needs the name %s; rename this one", name)
		}
	}
}

// standInNames checks a struct whose methods go on a generated type, which has only its fields.
func (c *checker) standInNames(s *Struct) {
	for _, f := range s.Fields {
		if slices.Contains(s.GoMethods(), f.GoSelector()) {
			c.Add(f.Pos, "generated code needs the name %s.%s; rename that field, or send a struct of your own", s.Go.Name, f.Name)
		}
	}
}

// GoSelector returns the field's name in Go.
func (f *Field) GoSelector() string { return cmp.Or(f.GoName, f.Name) }
