package schema

import "cmp"

// MaxVersion bounds since=N, because generated code lists a fingerprint for each version.
const MaxVersion = 1000

// ByAge orders kinds: by the version that added them, and then by name. An addition so moves none.
func ByAge(a, b *Struct) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Name, b.Name))
}

// newest returns the highest version that the schema names.
func (s *Schema) newest() int {
	version := 1
	for _, e := range s.Enums {
		for _, m := range e.Members {
			version = max(version, m.Since)
		}
	}
	for _, st := range s.Structs {
		version = max(version, st.Since)
		if st.Message != nil {
			version = max(version, st.Message.Since)
		}
		for _, f := range st.Fields {
			version = max(version, f.Since)
		}
	}
	return version
}

// addOlder records what generated code must know of the next older version.
func (s *Schema) addOlder(version int) {
	older := s.At(version)
	s.Older = append(s.Older, older.Fingerprint)
	for i, st := range s.Structs {
		if st.Compressed() {
			st.olderBodies = append(st.olderBodies, older.Structs[i].BodyBytes())
		}
	}
}

// BodyLimits returns a compressed message's BodyBytes in each version from 1, up
// to the last that changed it. The width of the payload's length depends on it.
func (s *Struct) BodyLimits() (limits []any) {
	for _, size := range s.olderBodies {
		if size != s.BodyBytes() {
			limits = append(limits, size)
		}
	}
	return append(limits, s.BodyBytes())
}

// A view copies the parts of a schema that one version knows, so that they can be hashed.
type view struct {
	version int
	structs map[*Struct]*Struct
	enums   map[*Enum]*Enum
}

// At returns what a build of an older version had. Only its ids, hashes, sizes and codes are right.
func (s *Schema) At(version int) *Schema {
	v := view{version, map[*Struct]*Struct{}, map[*Enum]*Enum{}}
	older := new(Schema)
	for _, st := range s.Structs {
		older.Structs = append(older.Structs, v.structure(st))
	}
	for _, st := range older.Messages() {
		if reply := st.Message.Reply; reply != nil {
			st.Message.Reply = v.structs[reply]
		}
	}
	older.hash()
	return older
}

func (v view) structure(s *Struct) *Struct {
	if v.structs[s] != nil {
		return v.structs[s]
	}
	known := &Struct{Decl: s.Decl}
	if s.Since <= v.version {
		*known = *s
	}
	known.Message, known.Fields = nil, nil
	known.life = s.life && s.lifeSince <= v.version
	if s.Message != nil && s.Message.Since <= v.version {
		known.Message = new(*s.Message)
	}
	for _, f := range s.Fields {
		if f.Since <= v.version {
			field := *f
			field.Type = v.typeOf(f.Type)
			known.Fields = append(known.Fields, &field)
		}
	}
	known.shape = known.hashFields()
	known.MinBits, known.MaxBits, known.MaxDeltaBits = 0, 0, 0
	known.measure()
	v.structs[s] = known
	return known
}

func (v view) typeOf(t *Type) *Type {
	if t == nil {
		return nil
	}
	known := *t
	known.Key = v.typeOf(t.Key)
	known.Elem = v.typeOf(t.Elem)
	if t.Struct != nil {
		known.Struct = v.structure(t.Struct)
	}
	if t.Enum != nil {
		if v.enums[t.Enum] == nil {
			v.enums[t.Enum] = t.Enum.At(v.version)
		}
		known.Enum = v.enums[t.Enum]
	}
	return &known
}

// Blank returns what a leaf reads as if its sender's version lacks it, and it
// has no default: the value nearest to zero that it can carry.
func (t *Type) Blank() *Value {
	v := new(Value)
	switch {
	case t.Parts() > 0:
		v.Floats = make([]float64, t.Parts())
		t.settle(v)
	case t.Ranged:
		v.Int = min(max(0, t.Lo), t.Hi)
	case t.Kind == Enumerated && t.Enum.At(1).Index(0) < 0:
		v.Int = t.Enum.At(1).Members[0].Value
	}
	return v
}

// Newest returns the last version to add a field to a struct inside t, or 0.
func (t *Type) Newest() int {
	if inner := t.Inner().Struct; inner != nil {
		return inner.Newest
	}
	return 0
}

// VariantsAt returns how many variants a union has in a version. Those are its first.
func (s *Struct) VariantsAt(version int) (n int) {
	for _, f := range s.Fields {
		if f.Since <= version {
			n++
		}
	}
	return n
}

// Fills reports whether s needs the method that fills in what an older version lacks.
func (s *Struct) Fills() bool { return s.Newest > 0 || s.InAddition }

// markAdditions sets InAddition on the structs inside s that need it.
func (s *Struct) markAdditions(all bool) {
	for _, f := range s.Fields {
		if inner := f.Type.Inner().Struct; inner != nil && !inner.InAddition && (all || f.Since > 0) {
			inner.InAddition = true
			inner.markAdditions(true)
		}
	}
}

// growth checks the members that an enum has gained.
func (c *checker) growth(e *Enum) {
	if len(e.Members) > 0 && len(e.At(1).Members) == 0 {
		c.Add(e.Pos, "%s: every member is marked since; leave the mark off those that the type began with", e.Name)
	}
	for _, m := range e.Members {
		if e.Flags || m.Since == 0 {
			continue
		}
		if i := e.Index(m.Older); i < 0 || e.Members[i].Since >= m.Since {
			c.Add(m.Pos, "%s: older= must name a member of %s from before version %d", m.Name, e.Name, m.Since)
		}
	}
}

// ages checks that no part of a struct needs something that came after it.
func (c *checker) ages(s *Struct) {
	if m := s.Message; m != nil && m.Reply != nil && m.Reply.Message != nil && m.Reply.Message.Since > m.Since {
		c.Add(s.Pos, "%s: its reply, %s, is only there since version %d; mark the request since=%[3]d too",
			s.Name, m.Reply.Name, m.Reply.Message.Since)
	}
	for _, f := range s.Fields {
		if f.Type.Grown() && f.Default != nil {
			known := *f.Type
			known.Enum = f.Type.Enum.At(max(f.Since, s.firstVersion()))
			if known.checkDefault(f.Default) != nil {
				c.Add(f.Pos, "%s.%s: its default is newer than the field; choose a member that older builds know", s.Name, f.Name)
			}
		}
	}
}

// firstVersion returns the oldest version that may send s. A struct inside others may be in any.
func (s *Struct) firstVersion() int {
	switch marked := s.Entity || s.Value; {
	case s.Message == nil:
		return max(s.Since, 1)
	case marked:
		return max(min(s.Since, s.Message.Since), 1)
	}
	return max(s.Message.Since, 1)
}
