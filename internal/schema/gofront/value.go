package gofront

import (
	"errors"
	"fmt"
	"go/token"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// base lets a number have a prefix or underscores, but keeps 010 from being octal.
func base(text string) int {
	if strings.ContainsAny(text, "xXbBoO_") {
		return 0
	}
	return 10
}

func parseInt(text string) (int64, error) {
	v, err := strconv.ParseInt(text, base(text), 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number within the range of int64", text)
	}
	return v, nil
}

func parseUint(text string, bits int) (uint64, error) {
	v, err := strconv.ParseUint(text, base(text), bits)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number in the range 0..%d", text, ^uint64(0)>>(64-bits))
	}
	return v, nil
}

func parseFloat(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return v + 0, nil // not -0, which Go has no literal for
}

func parseRange[T any](text string, parse func(string) (T, error)) (lo, hi T, err error) {
	first, second, ok := strings.Cut(text, rangeKey)
	if !ok || strings.HasPrefix(second, ".") {
		return lo, hi, fmt.Errorf("%q is not a range; write LO..HI", text)
	}
	if lo, err = parse(strings.TrimSpace(first)); err == nil {
		hi, err = parse(strings.TrimSpace(second))
	}
	return lo, hi, err
}

func enumAdvice(t schema.GoType) string {
	if t.Import == "" {
		return "mark its type " + directivePrefix + "enum"
	}
	return fmt.Sprintf("declare `type %s = %s.%[1]s` under %[3]senum", t.Name, path.Base(t.Import), directivePrefix)
}

func parseDefault(t *schema.Type, text string) (*schema.Value, error) {
	v := new(schema.Value)
	var err error
	switch {
	case t.Kind == schema.Bool:
		if v.Int = int64(slices.Index([]string{"false", "true"}, text)); v.Int < 0 {
			err = fmt.Errorf("%q is neither true nor false", text)
		}
	case t.Kind == schema.Int && t.Go.Name != "" && token.IsExported(text):
		err = fmt.Errorf("%s is a plain integer here; give a number, or %s", t.Go.Name, enumAdvice(t.Go))
	case t.Kind == schema.Int && t.Width == 64 && !t.Signed:
		var bits uint64
		bits, err = parseUint(text, 64)
		v.Int = int64(bits)
	case t.Kind == schema.Int:
		v.Int, err = parseInt(text)
	case t.Enum != nil:
		v.Int, err = parseMembers(t.Enum, text)
	case t.Kind == schema.String:
		if v.Text = text; len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
			v.Text = text[1 : len(text)-1]
		}
	case t.Parts() > 0:
		v.Floats, err = parseParts(t, text)
	default:
		return nil, fmt.Errorf("this %s field cannot have a default", t.Kind)
	}
	if err != nil {
		return nil, fmt.Errorf("the default: %w", err)
	}
	return v, nil
}

// parseMembers reads a member's name or number, or several flags with | between.
func parseMembers(e *schema.Enum, text string) (value int64, err error) {
	if !e.Flags && strings.Contains(text, "|") {
		return 0, errors.New("only flags can be joined with |")
	}
	for name := range strings.SplitSeq(text, "|") {
		name = strings.TrimSpace(name)
		one, err := parseInt(name)
		if i := slices.IndexFunc(e.Members, func(m schema.Member) bool { return m.Name == name }); i >= 0 {
			one = e.Members[i].Value
		} else if err != nil {
			return 0, fmt.Errorf("%q is not a member of %s", name, e.Name)
		}
		value |= one
	}
	return value, nil
}

// parseParts reads numbers with spaces between. One number fills a whole vector.
func parseParts(t *schema.Type, text string) (parts []float64, err error) {
	if t.Kind == schema.Rotation && text == "identity" {
		return []float64{0, 0, 0, 1}, nil
	}
	for word := range strings.FieldsSeq(text) {
		x, err := parseFloat(word)
		if err != nil {
			return nil, err
		}
		parts = append(parts, x)
	}
	if t.Kind == schema.Vector && len(parts) == 1 {
		parts = slices.Repeat(parts, t.Len)
	}
	return parts, nil
}
