package port

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/gamewire/gamewire/internal/schema"
)

// FloatType names a type that is made of floats.
func FloatType(lang Language, t *schema.Type) string {
	switch parts := t.Parts(); {
	case parts == 4:
		return lang.Runtime("Quat")
	case parts > 1:
		return lang.Runtime(fmt.Sprint("Vec", parts))
	case t.Width == 64:
		return "double"
	}
	return "float"
}

// defaultOf returns an expression for a field's default, which makes a new object if the field holds one.
func defaultOf(lang Language, f *schema.Field) string {
	if f.Type.Parts() < 2 {
		return lang.Literal(f.Type, f.Default)
	}
	return fmt.Sprintf("new %s(%s)", lang.Type(f.Type), floatParts(f.Default))
}

func floatParts(v *schema.Value) string {
	parts := make([]string, len(v.Floats))
	for i, x := range v.Floats {
		parts[i] = Float(x, 32)
	}
	return strings.Join(parts, ", ")
}

// PlainLiteral spells a boolean, a string or a float.
func PlainLiteral(t *schema.Type, v *schema.Value) string {
	switch t.Kind {
	case schema.Bool:
		return strconv.FormatBool(v.Int != 0)
	case schema.String:
		return Quote(v.Text)
	}
	return Float(v.Floats[0], t.Width)
}

// EnumLiteral spells a member of an enum or a union of flags, given the class
// and the names of its members.
func EnumLiteral(e *schema.Enum, value int64, class string, members []string) string {
	var names []string
	for i, m := range e.Members {
		if value == m.Value || e.Flags && value&m.Value != 0 {
			names = append(names, class+"."+members[i])
		}
	}
	switch len(names) {
	case 0:
		return "0"
	case 1:
		return names[0]
	}
	return "(" + strings.Join(names, " | ") + ")"
}

// Float spells a finite number of the given width, so that it parses to the same bits.
func Float(x float64, width int) string {
	if width != 64 {
		return strconv.FormatFloat(x, 'g', -1, 32) + "f"
	}
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// Quote spells text as a string literal of ASCII. Java reads \u escapes before
// all else, so the characters that end a literal or a line have their own.
func Quote(text string) string {
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch at := strings.IndexRune("\"\\\n\r\t", rune(unit)); {
		case at >= 0:
			quoted.WriteString(`\` + `"\nrt`[at:at+1])
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		default:
			quoted.WriteByte(byte(unit))
		}
	}
	return `"` + quoted.String() + `"`
}
