package gofront

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// rangeKey is the key of the one option that is written without any.
const rangeKey = ".."

// hasValue has every key, and says whether it is followed by =VALUE.
var hasValue = map[string]bool{
	"step": true, "x": true, "y": true, "z": true, "angle": true, "bits": true, "max": true, "default": true, "since": true,
	"varint": false, "unit": false, "rotation": false, "private": false,
	"key": true, "blend": true, "position": false, "parent": false,
}

// A tag is those of a field's options that nothing has taken yet.
type tag struct {
	skip    bool
	options []option
}

type option struct{ key, value, text string }

var (
	// Commas part options, except in a value in single quotes.
	optionPattern = regexp.MustCompile(`[^,=]*=\s*'[^']*'[^,]*|[^,]+`)
	looksLikeTag  = regexp.MustCompile(`(?i)(^|[\s,"])wire\s*[:=]`)
)

func parseTag(raw string) (*tag, error) {
	text, ok := reflect.StructTag(raw).Lookup("wire")
	if !ok && looksLikeTag.MatchString(raw) {
		return nil, errors.New(`its tag is malformed; write wire:"OPTION,OPTION"`)
	}
	// Taken for another tool's tag, this one would send everyone what was meant for the owner.
	if misplaced, _ := reflect.StructTag(raw).Lookup("gamewire"); strings.Contains(misplaced, "private") {
		return nil, errors.New(`the tag's key is wire, not gamewire; write wire:"private"`)
	}
	if text == "-" {
		return &tag{skip: true}, nil
	}
	t := new(tag)
	for _, item := range optionPattern.FindAllString(text, -1) {
		o := option{text: strings.TrimSpace(item)}
		key, value, assigned := strings.Cut(o.text, "=")
		o.key, o.value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch wanted, known := hasValue[o.key]; {
		case o.text == "":
			continue
		case !assigned && strings.Contains(o.text, rangeKey):
			o.key, o.value = rangeKey, o.text
		case !known:
			return nil, fmt.Errorf("unknown option %q; the options are LO..HI, step, x, y, z, varint, angle, unit, "+
				"rotation, bits, max, key, default, since, private, position, parent and blend", o.text)
		case wanted && !assigned:
			return nil, fmt.Errorf("%s needs a value, as in %[1]s=VALUE", o.key)
		case assigned && !wanted:
			return nil, fmt.Errorf("%s takes no value", o.key)
		}
		if o.key != "max" && t.has(o.key) {
			return nil, fmt.Errorf("%q repeats an earlier option", o.text)
		}
		t.options = append(t.options, o)
	}
	return t, nil
}

func (t *tag) find(key string) int {
	return slices.IndexFunc(t.options, func(o option) bool { return o.key == key })
}

func (t *tag) has(key string) bool { return t.find(key) >= 0 }

// take removes the first option with a key, and returns its value.
func (t *tag) take(key string) (value string, ok bool) {
	i := t.find(key)
	if i < 0 {
		return "", false
	}
	value = t.options[i].value
	t.options = slices.Delete(t.options, i, i+1)
	return value, true
}

func (t *tag) flag(key string) bool {
	_, ok := t.take(key)
	return ok
}

// finish refuses an option that no part of the field's type has taken.
func (t *tag) finish(of *schema.Type) error {
	if len(t.options) > 0 {
		return fmt.Errorf("%q does not apply to this %s field", t.options[0].text, of.Inner().Kind)
	}
	return nil
}
