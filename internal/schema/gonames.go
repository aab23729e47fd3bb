package schema

import "maps"

// GoFile is the name of the one file of Go that a schema becomes.
const GoFile = "gamewire_gen.go"

// GoMethods returns the names of the methods that s gets in Go.
func (s *Struct) GoMethods() []string {
	names := []string{"Encode", "Decode", "EncodeDelta", "DecodeDelta", "Equal", "CopyFrom"}
	if s.Message != nil {
		if names = append(names, "WireType"); s.Message.Reply != nil {
			names = append(names, "WireReply")
		}
	}
	if s.InEntity {
		if names = append(names, "WireCheck", "AppendCodes", "SetCodes"); s.Entity {
			names = append(names, "Fields")
		}
	}
	return names
}

// goNames refuses a name that generated Go needs. The other languages can
// rename what clashes, but in Go the user's names are the real ones.
func (c *checker) goNames(s *Schema) {
	taken := map[string]Pos{}
	needed := []string{"Schema", "len", "append"}
	for _, st := range s.Structs {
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
