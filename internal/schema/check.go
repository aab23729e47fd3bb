package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gamewire/gamewire/quantize"
)

// maxAngleBits32 is the finest angle whose code survives being stored in a float32.
const maxAngleBits32 = 22

// maxEntries bounds a map. C# and Java keep one in sorted arrays, so the time that
// a delta can take them grows with the square of this.
const maxEntries = 1 << 14

// check reports what is wrong with a type, short of the structs inside it.
func (t *Type) check() (err error) {
	switch t.Kind {
	case Int:
		return t.checkRange()
	case Quantized:
		return t.Scale.check(t.Width)
	case Angle:
		if t.Width == 32 && (t.Bits > maxAngleBits32 || t.Turn < 1e-20 || t.Turn > 1e20) {
			return fmt.Errorf("a turn of %v in %d bits is finer than float32 can hold; use up to %d bits, or float64",
				t.Turn, t.Bits, maxAngleBits32)
		}
		_, err = quantize.NewAngle(t.Turn, t.Bits)
	case Vector:
		for _, axis := range t.Axes {
			if err := axis.check(32); err != nil {
				return err
			}
		}
	case UnitVec:
		_, err = quantize.NewUnitVec(t.Bits)
	case Rotation:
		_, err = quantize.NewRotation(t.Bits)
	case String, Bytes, Array, List:
		if t.Len < 1 || t.Len > maxBits/8 {
			return fmt.Errorf("a length of %d is outside 1..%d", t.Len, maxBits/8)
		}
	case Map:
		if t.Len < 1 || t.Len > maxEntries {
			return fmt.Errorf("a map's bound of %d is outside 1..%d; for more, use a list of structs", t.Len, maxEntries)
		}
		if t.Key.Kind == Flags {
			return errors.New("a map's key cannot be a flag set; use a plain integer")
		}
		if t.Key.Kind == Array && t.Key.Elem.Kind != Int {
			return errors.New("an array that is a map's key cannot hold enums or flag sets; use plain integers")
		}
		if err := t.Key.check(); err != nil {
			return fmt.Errorf("its key: %w", err)
		}
	case Optional:
		if t.Elem.Kind == Optional {
			return errors.New("an optional value cannot itself be optional; put it in a struct")
		}
	}
	if t.Elem != nil {
		return t.Elem.check()
	}
	return unprefixed(err)
}

// unprefixed takes the package's name off one of quantize's errors.
func unprefixed(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(err.Error(), "quantize: "))
}

func (t *Type) checkRange() error {
	switch lo, hi := t.Limits(); {
	case !t.Ranged:
	case t.Lo > t.Hi:
		return fmt.Errorf("the range %d..%d is empty; give the low end first", t.Lo, t.Hi)
	case t.Lo < lo || t.Hi > hi:
		return fmt.Errorf("the range %d..%d does not fit the field, which holds %d..%d", t.Lo, t.Hi, lo, hi)
	}
	return nil
}

func (s Scale) check(width int) error {
	codec, err := quantize.NewExactFloat(s.Lo, s.Hi, s.Step)
	if err == nil && width == 32 && !codec.FitsFloat32() {
		return fmt.Errorf("a step of %v is finer than float32 can hold in %v..%v; use a larger step or a narrower range",
			s.Step, s.Lo, s.Hi)
	}
	return unprefixed(err)
}

// maxPathShown is how many structs of a cycle fit a message.
const maxPathShown = 16

// nesting checks the struct inside a field, if there is one.
func (c *checker) nesting(f *Field) error {
	inner := f.Type.Inner().Struct
	if inner == nil {
		return nil
	}
	if at := slices.Index(c.open, inner); at >= 0 {
		var path string
		for i, s := range c.open[at:] {
			if i == maxPathShown {
				path += "... holds "
				break
			}
			path += s.Name + " holds "
		}
		return fmt.Errorf("the type is recursive (%s%s), so its size is unbounded; refer to items of a list by index",
			path, inner.Name)
	}
	if c.structure(inner); inner.Compressed() {
		return fmt.Errorf("%s is compressed, so it cannot be inside another struct; compress the outer message", inner.Name)
	}
	return nil
}

// checkDefault also quantizes v.
func (t *Type) checkDefault(v *Value) error {
	switch t.Kind {
	case Int:
		lo, hi := t.Limits()
		if t.Ranged {
			lo, hi = t.Lo, t.Hi
		} else if t.Width == 64 {
			return nil
		}
		if v.Int < lo || v.Int > hi {
			return fmt.Errorf("the default %d is out of range %d..%d", v.Int, lo, hi)
		}
	case Enumerated:
		if t.Enum.Index(v.Int) < 0 {
			return fmt.Errorf("the default %d is not a member of %s", v.Int, t.Enum.Name)
		}
	case Flags:
		if uint64(v.Int)&^t.Enum.Mask() != 0 {
			return fmt.Errorf("the default %#x has a bit that is not a flag of %s", uint64(v.Int), t.Enum.Name)
		}
	case String:
		if len(v.Text) > t.Len || !utf8.ValidString(v.Text) {
			return fmt.Errorf("the default %q is not UTF-8 of at most %d bytes", v.Text, t.Len)
		}
	}
	if t.Parts() == 0 {
		return nil
	}
	if len(v.Floats) != t.Parts() {
		return fmt.Errorf("the default has %d numbers, and the field %d", len(v.Floats), t.Parts())
	}
	for i, x := range v.Floats {
		if lo, hi := t.span(i); !(x >= lo && x <= hi) {
			return fmt.Errorf("the default %v is out of range %v..%v", x, lo, hi)
		}
	}
	t.settle(v)
	return nil
}

// span returns the range of one of a type's floats.
func (t *Type) span(part int) (lo, hi float64) {
	switch {
	case t.Kind == Quantized:
		return t.Scale.Lo, t.Scale.Hi
	case t.Axes != nil:
		return t.Axes[part].Lo, t.Axes[part].Hi
	case t.Width == 64:
		return -math.MaxFloat64, math.MaxFloat64
	}
	return -math.MaxFloat32, math.MaxFloat32
}

func (c *checker) entity(s *Struct) {
	if c.flatten(s); s.codeCount > maxCodes {
		c.Add(s.Pos, "%s has %d codes, and an entity may have %d; split it", s.Name, s.codeCount, maxCodes)
	}
}

// flatten marks s and the structs inside it as in an entity, and counts their codes.
func (c *checker) flatten(s *Struct) {
	if s.InEntity {
		return
	}
	s.InEntity = true
	s.Varies = s.Union
	for _, f := range s.Fields {
		for t := f.Type; t != nil; t = t.Elem {
			if t.Kind != Array && t.Len > maxEntityItems {
				c.Add(f.Pos, "%s.%s: in an entity, max is at most %d; lower it, or send a message", s.Name, f.Name, maxEntityItems)
			}
			if t.Struct != nil {
				c.flatten(t.Struct)
			}
		}
		s.Varies = s.Varies || f.Type.Varies()
		s.codeCount = sum(s.codeCount, f.Type.CodeCount())
	}
}

// privacy refuses a private field that nothing would keep private.
func (c *checker) privacy(s *Schema) {
	for _, st := range s.Structs {
		for _, f := range st.Fields {
			if f.Private && !st.InEntity && st.Go.Import == "" {
				c.Add(f.Pos, "%s.%s: private applies only to an entity; a message sends all its fields", st.Name, f.Name)
			}
		}
	}
}
