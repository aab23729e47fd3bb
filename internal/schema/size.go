package schema

import (
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
)

// maxBits bounds every size, so that C# and Java can count bits in an int.
// Sums and products stop there, and Finish refuses a struct that reaches it.
const maxBits = 255 << 23

func sum(a, b int) int     { return int(min(int64(a)+int64(b), maxBits)) }
func product(a, b int) int { return int(min(int64(a)*int64(b), maxBits)) }

// MinBits returns the fewest bits that a value of t takes, in any version.
func (t *Type) MinBits() int {
	switch t.Kind {
	case String, Bytes, List:
		return t.countBits()
	case Array:
		return product(t.Len, t.Elem.MinBits())
	case Optional, Map, Reference:
		return 1
	case Nested, Union:
		return t.Struct.MinBits
	}
	if t.Varint {
		return 8
	}
	if t.Grown() {
		oldest := *t
		if oldest.Enum = t.Enum.At(1); len(oldest.Enum.Members) > 0 {
			return oldest.MaxBits()
		}
	}
	return t.MaxBits()
}

// MaxBits returns the most bits that a value of t takes.
func (t *Type) MaxBits() int {
	switch t.Kind {
	case String, Bytes:
		return sum(t.countBits(), product(t.Len, 8))
	case Array:
		return product(t.Len, t.Elem.MaxBits())
	case List:
		return sum(t.countBits(), product(t.Len, t.Elem.MaxBits()))
	case Optional:
		return sum(1, t.Elem.MaxBits())
	case Map:
		return sum(1, product(t.Len, sum(1+t.Key.MaxBits(), t.Elem.MaxBits())))
	case Reference:
		return 1 + varintBits(64) + varintBits(32)
	case Nested, Union:
		return t.Struct.MaxBits
	}
	if t.Varint {
		return varintBits(t.Width)
	}
	total := 0
	for _, width := range t.widths() {
		total += width
	}
	return total
}

func varintBits(width int) int { return (width + 6) / 7 * 8 }

// maxDeltaBits returns the most bits that follow a set "changed" bit.
func (t *Type) maxDeltaBits() int {
	switch t.Kind {
	case Array:
		return product(t.Len, sum(1, t.Elem.maxDeltaBits()))
	case List:
		return sum(t.countBits(), product(t.Len, max(sum(1, t.Elem.maxDeltaBits()), t.Elem.MaxBits())))
	case Optional:
		return sum(1, max(t.Elem.maxDeltaBits(), t.Elem.MaxBits()))
	case Map: // every key goes, and as many others come
		return sum(sum(1, product(t.Len, 1+t.Key.MaxBits())), t.MaxBits())
	case Nested, Union:
		return t.Struct.MaxDeltaBits
	}
	return t.MaxBits()
}

func (t *Type) countBits() int { return bits.Len(uint(t.Len)) }

// widths returns the size of each code of a leaf that has a fixed number of them.
func (t *Type) widths() []int {
	switch t.Kind {
	case Bool:
		return []int{1}
	case Enumerated:
		return []int{bits.Len(uint(len(t.Enum.Members) - 1))}
	case Flags:
		return []int{bits.Len64(t.Enum.Mask())}
	case Quantized:
		return []int{t.Scale.Codec().Bits()}
	case Angle:
		return []int{t.Bits}
	case Vector:
		widths := []int{32, 32, 32}[:t.Len]
		for i, axis := range t.Axes {
			widths[i] = axis.Codec().Bits()
		}
		return widths
	case UnitVec:
		return []int{t.Bits, t.Bits}
	case Time:
		return []int{40, 30} // seconds and nanoseconds
	case Rotation:
		return []int{2, t.Bits, t.Bits, t.Bits}
	}
	if t.Ranged {
		return []int{bitstream.RangeBits(t.Lo, t.Hi)}
	}
	return []int{t.Width}
}

// measure sets the sizes of a struct, from those of the structs inside it.
func (s *Struct) measure() {
	if s.Union {
		tag := bits.Len(uint(len(s.Fields)))
		s.MinBits = bits.Len(uint(s.VariantsAt(1)))
		s.MaxBits, s.MaxDeltaBits = tag, tag
		for _, f := range s.Fields {
			s.MaxBits = max(s.MaxBits, sum(tag, f.Type.MaxBits()))
			s.MaxDeltaBits = max(s.MaxDeltaBits, s.MaxBits, sum(tag, f.Type.maxDeltaBits()))
		}
		return
	}
	for _, f := range s.Fields {
		least, most := f.Type.MinBits(), f.Type.MaxBits()
		if f.Flagged() {
			least, most = 1, sum(1, most)
		}
		if f.Since > 0 {
			least = 0
		}
		s.MinBits, s.MaxBits = sum(s.MinBits, least), sum(s.MaxBits, most)
		s.MaxDeltaBits = sum(s.MaxDeltaBits, sum(1, f.Type.maxDeltaBits()))
	}
}

// Compressed reports whether s is a message that asks for compression.
func (s *Struct) Compressed() bool { return s.Message != nil && s.Message.Compress }

// BodyBytes returns the most bytes that the fields take, before any compression.
func (s *Struct) BodyBytes() int { return (s.MaxBits + 7) / 8 }

// MaxBytes returns the most bytes that encoding s writes.
func (s *Struct) MaxBytes() int {
	if !s.Compressed() {
		return s.BodyBytes()
	}
	payload := s.BodyBytes() + 1
	return payload + (bits.Len(uint(payload))+7)/8
}
