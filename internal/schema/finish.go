package schema

import (
	"cmp"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

const (
	maxChannel = 31
	maxCodes   = 1024 // of an entity

	// maxDeclarations bounds structs and fields together, each of which takes
	// the generator some tens of kilobytes.
	maxDeclarations = 1 << 16
)

// Finish checks a schema, adding what is wrong to mistakes. If there are then
// none, it has also put the schema in order and worked out its ids, sizes and
// hashes. A front end leaves out each field that it has found fault with.
func (s *Schema) Finish(mistakes *Mistakes) {
	c := checker{Mistakes: mistakes, done: map[*Struct]bool{}}
	if !c.fits(s) {
		return
	}
	slices.SortStableFunc(s.Structs, func(a, b *Struct) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(s.Enums, func(a, b *Enum) int { return cmp.Compare(a.Name, b.Name) })

	types := scope{}
	for _, e := range s.Enums {
		c.declare(types, e.Decl)
		c.enum(e)
		c.growth(e)
	}
	for _, st := range s.Structs {
		c.declare(types, st.Decl)
		c.structure(st)
	}
	for _, st := range s.Structs {
		if st.Entity {
			c.entity(st)
		}
	}
	for _, st := range s.Structs {
		c.ages(st)
		c.roles(st)
		st.markAdditions(false)
	}
	c.privacy(s)
	c.goNames(s)
	messages := s.Messages()
	c.number(messages)
	for _, st := range messages {
		c.message(st)
	}
	if len(*mistakes) > 0 {
		return
	}
	s.markLives()
	s.hash()
	for version := range s.newest() - 1 {
		s.addOlder(version + 1)
	}
}

type checker struct {
	*Mistakes
	done map[*Struct]bool
	open []*Struct // the structs being checked, outermost first
}

// fits reports whether the schema is small enough to check and to generate.
func (c *checker) fits(s *Schema) bool {
	count := 0
	for _, st := range s.Structs {
		if count += 1 + len(st.Fields); count > maxDeclarations {
			c.Add(st.Pos, "the schema exceeds the limit of %d structs and fields in all; split it into packages", maxDeclarations)
			return false
		}
	}
	return true
}

// A scope holds declarations by their names in lower case. Names that differ
// only in case would be one file on Windows, or one field in Java.
type scope map[string]Decl

var validName = regexp.MustCompile(`^[A-Z][A-Za-z0-9_]*$`)

func (c *checker) declare(in scope, d Decl) {
	if !validName.MatchString(d.Name) {
		c.Add(d.Pos, "the name %q must begin with a capital and have only ASCII letters, digits and _", d.Name)
	}
	key := strings.ToLower(d.Name)
	if first, taken := in[key]; taken {
		c.Add(d.Pos, "%s repeats the name %s, from %s; names must differ by more than case", d.Name, first.Name, first.Pos)
		return
	}
	in[key] = d
}

// enum drops aliases, and the flags that stand for none or several.
func (c *checker) enum(e *Enum) {
	if e.Flags {
		e.Members = slices.DeleteFunc(e.Members, func(m Member) bool { return bits.OnesCount64(uint64(m.Value)) != 1 })
	}
	slices.SortStableFunc(e.Members, func(a, b Member) int {
		if e.Flags {
			return cmp.Compare(uint64(a.Value), uint64(b.Value))
		}
		return cmp.Compare(a.Value, b.Value)
	})
	e.Members = slices.CompactFunc(e.Members, func(a, b Member) bool { return a.Value == b.Value })
	names := scope{}
	for _, m := range e.Members {
		c.declare(names, m.Decl)
	}
	switch {
	case len(e.Members) > 0:
	case e.Flags:
		c.Add(e.Pos, "%s has no flags; declare exported constants of its type, of one bit each", e.Name)
	default:
		c.Add(e.Pos, "%s has no members; declare exported constants of its type", e.Name)
	}
}

// structure checks s after the structs inside it, and drops its faulty fields
// so that the rest can be measured.
func (c *checker) structure(s *Struct) {
	if c.done[s] {
		return
	}
	c.open = append(c.open, s)
	names := scope{}
	s.Fields = slices.DeleteFunc(s.Fields, func(f *Field) bool {
		c.declare(names, f.Decl)
		err := cmp.Or(f.Type.check(), c.nesting(f))
		if err == nil && f.Default != nil {
			err = f.Type.checkDefault(f.Default)
		}
		if err == nil {
			err = f.checkRoles()
		}
		if err != nil {
			c.Add(f.Pos, "%s.%s: %v", s.Name, f.Name, err)
		}
		return err != nil
	})
	c.open, c.done[s] = c.open[:len(c.open)-1], true

	s.measure()
	s.survey()
	for _, f := range s.Fields {
		s.Newest = max(s.Newest, f.Since, f.Type.Newest())
	}
	s.shape = s.hashFields()
	if max(s.MaxBits, s.MaxDeltaBits) >= maxBits {
		c.Add(s.Pos, "%s can take %d MiB or more; lower the bounds of its lists and strings (for XML, --max-array and --max-string)",
			s.Name, maxBits>>23)
		s.MinBits, s.MaxBits, s.MaxDeltaBits = 0, 0, 0 // or all that holds it would be blamed too
	}
}

// number goes a version at a time, so that an addition moves no id.
func (c *checker) number(messages []*Struct) {
	added := map[int][]*Struct{}
	for _, s := range messages {
		added[s.Message.Since] = append(added[s.Message.Since], s)
	}
	owners := map[uint32]*Struct{}
	for _, version := range slices.Sorted(maps.Keys(added)) {
		c.numberAdded(added[version], owners)
	}
}

// numberAdded gives the messages without an id the lowest free ones, in order of name.
func (c *checker) numberAdded(messages []*Struct, owners map[uint32]*Struct) {
	for _, s := range messages {
		if !s.Message.FixedID {
			continue
		}
		if first := owners[s.Message.ID]; first != nil {
			c.Add(s.Pos, "%s has a duplicate id: %d belongs to %s, at %s", s.Name, s.Message.ID, first.Name, first.Pos)
			continue
		}
		owners[s.Message.ID] = s
	}
	var next uint32
	for _, s := range messages {
		if s.Message.FixedID {
			continue
		}
		for owners[next] != nil {
			next++
		}
		s.Message.ID, owners[next] = next, s
	}
}

func (c *checker) message(s *Struct) {
	m := s.Message
	if m.Channel < 0 || m.Channel > maxChannel {
		c.Add(s.Pos, "%s: channel %d is outside 0..%d", s.Name, m.Channel, maxChannel)
	}
	switch reply := m.Reply; {
	case reply == nil:
	case reply.Message == nil:
		c.Add(s.Pos, "%s: its reply, %s, is not a message; mark it //gamewire:message", s.Name, reply.Name)
	case reply.Message.Reply != nil:
		c.Add(s.Pos, "%s: its reply, %s, is itself a request; reply with another message", s.Name, reply.Name)
	case reply.Message.Direction != Both && (m.Direction == Both || m.Direction == reply.Message.Direction):
		c.Add(s.Pos, "%s: its reply, %s, cannot travel back to every sender; give them opposite directions", s.Name, reply.Name)
	}
}
