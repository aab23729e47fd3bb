package goback

import "github.com/gamewire/gamewire/internal/schema"

// A struct that cannot have the methods itself has a stand-in: an unexported
// type that is declared over it. A pointer to either converts to the other.

// receiver returns the type that has a struct's methods.
func (g *generator) receiver(s *schema.Struct) string {
	if s.Go.Name == "" {
		return s.Name
	}
	type key struct{ *schema.Struct }
	if g.varNames[key{s}] == "" {
		g.varNames[key{s}] = g.fresh("wire" + s.Name)
	}
	return g.varNames[key{s}]
}

// structName returns the type that the user's fields have.
func (g *generator) structName(s *schema.Struct) string {
	switch {
	case s.Go.Name == "":
		return s.Name
	case hidden(s):
		type key struct{ name string }
		if g.varNames[key{s.Name}] == "" {
			g.varNames[key{s.Name}] = g.fresh("own" + s.Name)
		}
		return g.varNames[key{s.Name}]
	}
	return g.qualified(s.Go)
}

// hidden reports whether a variable of generated code would hide the name of a struct.
func hidden(s *schema.Struct) bool { return s.Go.Import == "" && isLocal(s.Go.Name) }

func (g *generator) qualified(t schema.GoType) string {
	if t.Import == "" {
		return t.Name
	}
	return g.use(t.Import) + "." + t.Name
}

func (g *generator) standIn(s *schema.Struct) {
	g.p("\n// %s has the codecs of %s.\ntype %[1]s %[2]s", g.receiver(s), g.qualified(s.Go))
	if hidden(s) {
		g.p("\n// %s is a name for %s that no variable hides.\ntype %[1]s = %[2]s", g.structName(s), s.Go.Name)
	}
}

// pointer returns the address of v, as the methods of its type take it.
func (g *generator) pointer(t *schema.Type, v string) string {
	if t.Struct == nil || t.Struct.Go.Name == "" {
		return address(v)
	}
	return "(*" + g.receiver(t.Struct) + ")(" + address(v) + ")"
}
