package gofront

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// parseSince reads the N of since=N. The model has 0 for what every version knows.
func parseSince(text string) (int, error) {
	n, err := parseUint(text, 31)
	switch {
	case err != nil || n < 1 || n > schema.MaxVersion:
		return 0, fmt.Errorf("since=%s must be a version from 1 to %d; the first addition to a schema is since=2", text, schema.MaxVersion)
	case n == 1:
		return 0, nil
	}
	return int(n), nil
}

func (t *tag) since() (int, error) {
	if text, ok := t.take("since"); ok {
		return parseSince(text)
	}
	return 0, nil
}

// since reads the options of a directive whose only one is since=N.
func (m mark) since() (int, error) {
	if len(m.options) == 0 {
		return 0, nil
	}
	text, ok := strings.CutPrefix(m.options[0], "since=")
	if !ok || len(m.options) > 1 {
		return 0, fmt.Errorf("%s%s takes no options but since=N", directivePrefix, m.verb)
	}
	return parseSince(text)
}

// A memberMark is the directive of a constant that an enum has gained.
type memberMark struct {
	pos     schema.Pos
	options []string
	used    bool
}

func (m *memberMark) apply(e *schema.Enum, member *schema.Member) (err error) {
	options := map[string]string{}
	for _, option := range m.options {
		key, value, _ := strings.Cut(option, "=")
		if _, twice := options[key]; twice || !slices.Contains([]string{"since", "older"}, key) {
			return fmt.Errorf("%q: a member's options are since=N and older=MEMBER, once each", option)
		}
		options[key] = value
	}
	since, err := parseSince(options["since"])
	older, named := options["older"]
	switch {
	case err != nil || since == 0:
		return err
	case e.Flags && named:
		return errors.New("a flag takes no older=; builds that lack it get the others")
	case !e.Flags && !named:
		return fmt.Errorf("add older=MEMBER to its directive, to say what builds before version %d get in its place", since)
	case named:
		if member.Older, err = parseMembers(e, older); err != nil {
			return err
		}
	}
	member.Since = since
	return nil
}
