package schema

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/gamewire/gamewire/quantize"
)

// A Code is one integer or one list of an entity, as a replicate.Field describes it.
type Code struct {
	Name    string // such as "Health", "Position.x" or "Slots[2].Ammo"
	Bits    int    // at least 1, unless it is a list
	Float   bool   // it is the bits of a float32
	Default uint64
	Private bool
	Since   int // the version that added it, or 0

	Meaning string // a hash of the type that it is part of
	Levels  uint64 // the number of codes, or 0 if its bits hold no more
	Unused  uint64 // the bits between a flag set's members

	List *CodeList // nil for an integer
	Life bool      // the World supplies it
}

// Codes returns the flat form of an entity, or of a struct inside one.
func (s *Struct) Codes() []Code {
	codes := s.appendCodes(nil, "", false)
	if s.life {
		codes = append(codes, Code{Name: "life", Bits: 32, Since: s.lifeSince, Life: true})
	}
	return codes
}

func (s *Struct) appendCodes(codes []Code, prefix string, private bool) []Code {
	for _, f := range s.Fields {
		first := len(codes)
		t := f.Type
		if s.Union || f.Wrapped() {
			t = &Type{Kind: Optional, Elem: t}
		}
		codes = t.appendCodes(codes, prefix+f.Name, f.Default, private || f.Private)
		for i := first; i < len(codes); i++ {
			codes[i].Since = max(codes[i].Since, f.Since)
		}
	}
	return codes
}

func (t *Type) appendCodes(codes []Code, name string, def *Value, private bool) []Code {
	switch t.Kind {
	case String, Bytes, List, Optional, Map, Reference:
		return append(codes, t.listCode(name, private))
	case Nested, Union:
		return t.Struct.appendCodes(codes, name+".", private)
	case Array:
		for i := range t.Len {
			codes = t.Elem.appendCodes(codes, fmt.Sprintf("%s[%d]", name, i), nil, private)
		}
		return codes
	}
	if t.Grown() {
		return t.appendGrownCodes(codes, name, cmp.Or(def, t.Blank()), private)
	}
	if def == nil {
		def = &Value{Floats: make([]float64, t.Parts())}
	}
	suffixes := []string{""}
	switch t.Kind {
	case Vector, UnitVec:
		suffixes = []string{".x", ".y", ".z"}
	case Time:
		suffixes = []string{".seconds", ".nanos"}
	case Rotation:
		suffixes = []string{".largest", ".a", ".b", ".c"}
	}
	float := t.Kind == Float && t.Width == 32 || t.Kind == Vector && t.Axes == nil
	defaults := t.encode(def)
	for i, width := range t.widths() {
		code := Code{Name: name + suffixes[i], Bits: max(width, 1), Float: float, Default: defaults[i], Private: private}
		code.Meaning = fmt.Sprintf("%016x", hash(t.describe()))
		if levels := t.levels(i); levels != 1<<code.Bits {
			code.Levels = levels
		}
		if t.Kind == Flags {
			code.Unused = (1<<code.Bits - 1) &^ t.Enum.Mask()
		}
		codes = append(codes, code)
	}
	return codes
}

// levels returns how many codes a part of a leaf has, or 0 if it has no range.
func (t *Type) levels(part int) uint64 {
	switch {
	case t.Kind == Enumerated:
		return uint64(len(t.Enum.Members))
	case t.Kind == Time && part == 1:
		return uint64(time.Second)
	case t.Kind == Quantized:
		return t.Scale.Codec().Levels()
	case t.Axes != nil:
		return t.Axes[part].Codec().Levels()
	case t.Ranged:
		return uint64(t.Hi-t.Lo) + 1
	}
	return 0
}

// CodeCount returns how many codes a value of t has in an entity. If that varies,
// it counts each list and one item of it.
func (t *Type) CodeCount() int {
	switch t.Kind {
	case String, Bytes:
		return 2
	case Reference:
		return 3
	case List, Optional:
		return sum(1, t.Elem.CodeCount())
	case Map:
		return sum(1+t.Key.CodeCount(), t.Elem.CodeCount())
	case Union:
		return sum(len(t.Struct.Fields), t.Struct.codeCount)
	case Nested:
		return t.Struct.codeCount
	case Array:
		return product(t.Len, t.Elem.CodeCount())
	}
	if t.Grown() {
		return len(t.Enum.Versions())
	}
	return len(t.widths())
}

// encode returns the codes of a leaf's value, clamped.
func (t *Type) encode(v *Value) []uint64 {
	var parts [4]float32
	for i, x := range v.Floats {
		parts[i] = float32(x)
	}
	switch t.Kind {
	case Enumerated:
		return []uint64{uint64(max(t.Enum.Index(v.Int), 0))}
	case Time:
		return []uint64{0, 0} // it has no default but its zero
	case Float:
		if t.Width == 32 {
			return []uint64{uint64(math.Float32bits(parts[0]))}
		}
		return []uint64{math.Float64bits(v.Floats[0])}
	case Quantized:
		return []uint64{t.Scale.Codec().Encode(v.Floats[0])}
	case Angle:
		return []uint64{quantize.MustAngle(t.Turn, t.Bits).Encode(v.Floats[0])}
	case Vector:
		codes := make([]uint64, t.Len)
		for i := range codes {
			if codes[i] = uint64(math.Float32bits(parts[i])); t.Axes != nil {
				codes[i] = t.Axes[i].Codec().Encode(float64(parts[i]))
			}
		}
		return codes
	case UnitVec:
		code := quantize.MustUnitVec(t.Bits).Encode([3]float32(parts[:3]))
		return code[:]
	case Rotation:
		code := quantize.MustRotation(t.Bits).Encode(parts)
		return []uint64{uint64(code.Largest), uint64(code.Parts[0]), uint64(code.Parts[1]), uint64(code.Parts[2])}
	}
	if t.Ranged {
		return []uint64{uint64(min(max(v.Int, t.Lo), t.Hi) - t.Lo)}
	}
	return []uint64{uint64(v.Int) & (1<<t.widths()[0] - 1)}
}

// settle replaces a value made of floats with what a reader would get for it.
func (t *Type) settle(v *Value) {
	narrow := func() {
		for i, x := range v.Floats {
			if t.Width != 64 {
				x = float64(float32(x))
			}
			v.Floats[i] = x + 0 // not -0, which Go has no literal for
		}
	}
	narrow() // as the sender holds it
	var parts []float32
	switch codes := t.encode(v); t.Kind {
	case Quantized:
		v.Floats[0] = t.Scale.Codec().Decode(codes[0])
	case Angle:
		v.Floats[0] = quantize.MustAngle(t.Turn, t.Bits).Decode(codes[0])
	case Vector:
		for i, axis := range t.Axes {
			v.Floats[i] = axis.Codec().Decode(codes[i])
		}
	case UnitVec:
		direction := quantize.MustUnitVec(t.Bits).Decode([2]uint64(codes))
		parts = direction[:]
	case Rotation:
		q := quantize.MustRotation(t.Bits).Decode(quantize.RotationCode{
			Largest: uint8(codes[0]), Parts: [3]uint32{uint32(codes[1]), uint32(codes[2]), uint32(codes[3])},
		})
		parts = q[:]
	}
	for i, x := range parts {
		v.Floats[i] = float64(x)
	}
	narrow()
}
