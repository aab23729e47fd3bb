package schema

import (
	"math"

	"github.com/gamewire/gamewire/quantize"
)

// A Kind says what a Type is, and which of its fields apply.
type Kind uint8

// The kinds of type, each with the fields of Type that it uses.
const (
	Bool       Kind = iota + 1
	Int             // Width, Signed; and Ranged with Lo and Hi, or Varint, or neither
	Enumerated      // Enum
	Flags           // Enum
	Float           // Width; sent exactly
	Quantized       // Width, Scale
	Angle           // Width, Turn, Bits
	Vector          // Len (2 or 3) float32s; Axes, or nil if it is sent exactly
	UnitVec         // Bits; three float32s
	Rotation        // Bits; four float32s
	Time            // an instant
	Reference       // Target; a wire.Ref
	String          // Len, the most bytes of UTF-8
	Bytes           // Len, the most bytes
	Array           // Len, Elem
	List            // Len, the most items; Elem
	Optional        // Elem, which is not itself Optional
	Nested          // Struct
	Map             // Len, the most entries; Key, an Int, Enumerated, String or Array of Int; Elem
	Union           // Struct, which is a union
)

// A Type is what a field holds, and how that is sent.
type Type struct {
	Kind   Kind
	Width  int // in bits, of the number in memory
	Signed bool

	Ranged, Varint bool
	Lo, Hi         int64

	Scale Scale
	Axes  []Scale
	Turn  float64
	Bits  int // as quantize.NewAngle, NewUnitVec and NewRotation take it

	Len       int
	Key, Elem *Type
	Enum      *Enum
	Struct    *Struct
	Target    *Struct // an entity, which is no part of the value

	Go GoType
}

// A GoType is how Go source spells a type, where its Kind does not say. It has
// no bearing on the wire, or on other languages.
type GoType struct {
	Name    string // of a named type, or "int" or "uint"
	Import  string // the path of Name's package, if that is another
	Pointer bool   // an Optional is *T, not wire.Optional[T]
}

// A Scale is the arguments of quantize.NewExactFloat.
type Scale struct{ Lo, Hi, Step float64 }

// Codec returns the codec of a Scale that Finish has accepted.
func (s Scale) Codec() *quantize.Float { return quantize.MustExactFloat(s.Lo, s.Hi, s.Step) }

// NeedsExact reports whether the plain constructor would take a number of s for
// a rounded float32, and so give other levels than the schema says.
func (s Scale) NeedsExact() bool { return *quantize.MustFloat(s.Lo, s.Hi, s.Step) != *s.Codec() }

// Leaf reports whether t holds no other Type or Struct.
func (t *Type) Leaf() bool { return t.Kind < Array }

// Inner returns what is inside all of t's arrays, lists, maps and optionals.
func (t *Type) Inner() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// Parts returns how many floats a value of t has, or 0 if it is not made of floats.
func (t *Type) Parts() int {
	switch t.Kind {
	case Float, Quantized, Angle:
		return 1
	case Vector:
		return t.Len
	case UnitVec:
		return 3
	case Rotation:
		return 4
	}
	return 0
}

// Limits returns the least and greatest value that an Int can hold in memory,
// but no more than int64 can.
func (t *Type) Limits() (lo, hi int64) {
	switch {
	case t.Signed:
		return -1 << (t.Width - 1), 1<<(t.Width-1) - 1
	case t.Width == 64:
		return 0, math.MaxInt64
	}
	return 0, 1<<t.Width - 1
}
