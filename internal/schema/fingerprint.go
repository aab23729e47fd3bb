package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// docs/schema-format.md gives the texts that are hashed here. Released builds
// compare these hashes, so the texts can never change.

func hash(text string) uint64 {
	digest := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(digest[:])
}

// hash sets the layouts and the fingerprint.
func (s *Schema) hash() {
	var text strings.Builder
	for _, st := range s.Structs {
		if st.Message != nil {
			st.Message.Layout = st.layout()
		}
		text.WriteString(st.roles())
	}
	s.Fingerprint = hash(text.String())
}

// roles returns the lines that s adds to the fingerprint.
func (s *Struct) roles() (text string) {
	if m := s.Message; m != nil {
		text += fmt.Sprintf("message %d %016x\n", m.ID, m.Layout)
	}
	if s.Entity {
		text += fmt.Sprintf("entity %s %016x%s\n", s.Name, s.shape, describeSince(s.Since))
	}
	if s.Input {
		text += fmt.Sprintf("input %s %016x%s\n", s.Name, s.shape, describeSince(s.Since))
	} else if s.Value {
		text += fmt.Sprintf("value %s %016x%s\n", s.Name, s.shape, describeSince(s.Since))
	}
	return text
}

func describeSince(version int) string {
	if version == 0 {
		return ""
	}
	return fmt.Sprint(" since ", version)
}

func (s *Struct) layout() uint64 {
	m := s.Message
	text := fmt.Sprintf("%s %d %d %016x", s.Name, m.Channel, m.Direction, s.shape)
	if m.Compress {
		text += " compress"
	}
	if m.Reply != nil {
		text += fmt.Sprintf(" reply %016x", m.Reply.layout())
	}
	return hash(text + describeSince(m.Since))
}

func (s *Struct) hashFields() uint64 {
	var text strings.Builder
	for _, f := range s.Fields {
		text.WriteString(f.Name + " " + f.Type.describe())
		if v := f.Default; v != nil {
			text.WriteString(" default")
			switch {
			case f.Type.Kind == String:
				fmt.Fprintf(&text, " %x", v.Text)
			case v.Floats != nil:
				text.WriteString(describeFloats(v.Floats...))
			default:
				fmt.Fprintf(&text, " %d", v.Int)
			}
		}
		if f.Private {
			text.WriteString(" private")
		}
		text.WriteString(describeSince(f.Since) + "\n")
	}
	return hash(text.String())
}

var kindNames = [...]string{
	Bool: "bool", Int: "int", Enumerated: "enum", Flags: "flags", Float: "float", Quantized: "quantized",
	Angle: "angle", Vector: "vector", UnitVec: "unit", Rotation: "rotation", Time: "time", String: "string", Bytes: "bytes",
	Array: "array", List: "list", Optional: "optional", Nested: "struct", Map: "map", Union: "union", Reference: "ref",
}

func (k Kind) String() string { return kindNames[k] }

func (t *Type) describe() string {
	text := t.Kind.String()
	switch t.Kind {
	case Int:
		if !t.Signed {
			text = "uint"
		}
		if text += fmt.Sprintf(" %d", t.Width); t.Ranged {
			text += fmt.Sprintf(" %d %d", t.Lo, t.Hi)
		} else if t.Varint {
			text += " varint"
		}
	case Enumerated, Flags:
		for _, m := range t.Enum.Members {
			text += fmt.Sprintf(" %s=%d", m.Name, m.Value) + describeSince(m.Since)
			if m.Since > 0 && t.Kind == Enumerated {
				text += fmt.Sprint(" older ", m.Older)
			}
		}
	case Float:
		text += fmt.Sprintf(" %d", t.Width)
	case Quantized:
		text += fmt.Sprintf(" %d", t.Width) + describeFloats(t.Scale.Lo, t.Scale.Hi, t.Scale.Step)
	case Angle:
		text += fmt.Sprintf(" %d %d", t.Width, t.Bits) + describeFloats(t.Turn)
	case UnitVec, Rotation:
		text += fmt.Sprintf(" %d", t.Bits)
	case Vector, String, Bytes, Array, List:
		text += fmt.Sprintf(" %d", t.Len)
		for _, axis := range t.Axes {
			text += describeFloats(axis.Lo, axis.Hi, axis.Step)
		}
	case Map:
		text += fmt.Sprintf(" %d %s", t.Len, t.Key.describe())
	case Reference:
		text += " " + t.Target.Name
	case Nested, Union:
		text += fmt.Sprintf(" %016x", t.Struct.shape)
	}
	if t.Elem != nil {
		text += " " + t.Elem.describe()
	}
	return text
}

func describeFloats(floats ...float64) (text string) {
	for _, x := range floats {
		text += fmt.Sprintf(" %016x", math.Float64bits(x))
	}
	return text
}
