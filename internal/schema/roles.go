package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Blend is what a field's tag says of its values between two states.
type Blend uint8

// The ways to blend. None has any bearing on the wire.
const (
	ByType Blend = iota
	Line
	Step
)

// maxBlended is the largest integer that a blend, which works in float64, keeps exact.
const maxBlended = 1 << 53

// Kinds returns the entities, in the order that generated code lists them.
func (s *Schema) Kinds() []*Struct { return s.listed(func(st *Struct) bool { return st.Entity }) }

// Inputs returns the inputs, in the order that generated code lists them.
func (s *Schema) Inputs() []*Struct { return s.listed(func(st *Struct) bool { return st.Input }) }

func (s *Schema) listed(wanted func(*Struct) bool) (structs []*Struct) {
	for _, st := range s.Structs {
		if wanted(st) {
			structs = append(structs, st)
		}
	}
	slices.SortFunc(structs, ByAge)
	return structs
}

// Quantizes reports whether package quantize sends t.
func (t *Type) Quantizes() bool {
	return t.Parts() > 0 && t.Kind != Float && (t.Kind != Vector || t.Axes != nil)
}

// Lossy reports whether a valid value of t may decode as another.
func (t *Type) Lossy() bool {
	inner := t.Inner()
	return inner.Quantizes() || inner.Kind == Time || inner.Struct != nil && inner.Struct.lossy
}

// HasExactFloats reports whether a value of t may decode with a NaN or an infinity.
func (t *Type) HasExactFloats() bool {
	inner := t.Inner()
	return inner.Parts() > 0 && !inner.Quantizes() || inner.Struct != nil && inner.Struct.exactFloats
}

// blended returns what is inside t's arrays and optionals. A blend goes into nothing else.
func (t *Type) blended() *Type {
	for t.Kind == Array || t.Kind == Optional {
		t = t.Elem
	}
	return t
}

// Continuous reports whether some part of a field blends other than in steps.
func (f *Field) Continuous() bool {
	t := f.Type.blended()
	if f.Blend != ByType {
		return f.Blend == Line
	}
	return t.Kind == Nested && t.Struct.continuous || t.Parts() > 0 && t.Kind != Float
}

// Span returns the least and greatest value of an Int that can be sent, within int64.
func (t *Type) Span() (lo, hi int64) {
	if t.Ranged {
		return t.Lo, t.Hi
	}
	return t.Limits()
}

// IsPoint reports whether a struct is a vector by another spelling: the floats X, Y and perhaps Z.
func (s *Struct) IsPoint() bool {
	var names string
	for _, f := range s.Fields {
		if f.Type.Kind != Float && f.Type.Kind != Quantized {
			return false
		}
		names += f.Name + " "
	}
	return names == "X Y " || names == "X Y Z "
}

// checkRoles reports a tag that does not suit its field's type.
func (f *Field) checkRoles() error {
	t := f.Type.blended()
	switch {
	case f.Position && f.Type.Kind != Vector && (f.Type.Kind != Nested || !f.Type.Struct.IsPoint()):
		return errors.New("a position is a [2]float32, a [3]float32, or a struct of the floats X, Y and perhaps Z")
	case f.Parent && f.Type.Kind != Reference:
		return errors.New("a parent is a wire.Ref")
	case f.Blend != Line:
	case t.Kind == Int:
		if lo, hi := t.Span(); lo < -maxBlended || hi > maxBlended {
			return fmt.Errorf("blend=line needs a range within ±%d on this integer; give it LO..HI", int64(maxBlended))
		}
	case t.Kind != Float && t.Kind != Quantized && t.Kind != Vector:
		return fmt.Errorf("blend=line is for numbers and vectors, and not for this %s field", t.Kind)
	}
	return nil
}

// survey notes what is in a struct, from what is in those inside it.
func (s *Struct) survey() {
	point := s.IsPoint()
	for _, f := range s.Fields {
		if point && f.Blend == ByType {
			f.Blend = Line
		}
		s.lossy = s.lossy || f.Type.Lossy()
		s.exactFloats = s.exactFloats || f.Type.HasExactFloats()
		s.continuous = s.continuous || f.Continuous()
	}
	s.positions = s.holders(func(f *Field) bool { return f.Position }, (*Struct).Position)
	s.parents = s.holders(func(f *Field) bool { return f.Parent }, (*Struct).Parent)
}

// holders returns the fields that have a tag or, if none has, those whose struct holds one.
func (s *Struct) holders(tagged func(*Field) bool, inside func(*Struct) *Field) []*Field {
	var own, nested []*Field
	for _, f := range s.Fields {
		if tagged(f) {
			own = append(own, f)
		} else if f.Type.Kind == Nested && inside(f.Type.Struct) != nil {
			nested = append(nested, f)
		}
	}
	if own != nil {
		return own
	}
	return nested
}

// Position returns the field that is tagged position, or whose struct holds that. It may be nil.
func (s *Struct) Position() *Field { return first(s.positions) }

// Parent is like Position, for the tag parent.
func (s *Struct) Parent() *Field { return first(s.parents) }

func first(fields []*Field) *Field {
	if len(fields) == 0 {
		return nil
	}
	return fields[0]
}

func (s *Struct) markInput() {
	if s.InInput {
		return
	}
	s.InInput = true
	for _, f := range s.Fields {
		if inner := f.Type.Inner().Struct; inner != nil {
			inner.markInput()
		}
	}
}

// roles refuses what needs an entity and has none, once the entities are known.
func (c *checker) roles(s *Struct) {
	if s.Input {
		s.markInput()
	}
	for _, f := range s.Fields {
		if target := f.Type.Inner().Target; target != nil && !target.Entity {
			c.Add(f.Pos, "%s.%s: a wire.Ref refers to an entity; mark %s //gamewire:entity", s.Name, f.Name, target.Name)
		}
		if (f.Position || f.Parent || f.Blend != ByType && !s.IsPoint()) && !s.InEntity && s.Go.Import == "" {
			c.Add(f.Pos, "%s.%s: position, parent and blend apply only to an entity, or a struct inside one", s.Name, f.Name)
		}
	}
	c.single(s, "position", s.positions)
	c.single(s, "parent", s.parents)
}

func (c *checker) single(s *Struct, tag string, fields []*Field) {
	if len(fields) < 2 || !s.InEntity {
		return
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	c.Add(fields[1].Pos, "%s has a %s in each of %s; tag just one of its fields %[2]s", s.Name, tag, strings.Join(names, " and "))
}
