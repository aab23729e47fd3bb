package replicate

import (
	"fmt"
	"slices"
)

const (
	maxEntityCodes = 1 << 20 // in one entity, and so the most items in one List
	maxDepth       = 32      // of Lists inside Lists, which also stops one that holds itself
)

// A form is the fields of an entity or of a list's item, checked and copied.
// A value of it is a code for each number, and for each list a count and that
// many items.
type form struct {
	members  []member
	defaults []uint64 // a value, whose lists are empty

	// These take in the items of its lists too.
	lists, private, refs bool
	newest               int // version to add a field
}

// A member is one field of a form.
type member struct {
	Field       // without its List
	index int   // among its kind's or item's fields
	item  *form // nil for a number
	most  int   // items
	keys  int
	ref   bool
}

func newForm(fields []Field, depth int) (*form, error) {
	f := new(form)
	for i, field := range fields {
		if err := field.check(depth, i == len(fields)-1); err != nil {
			return nil, err
		}
		m := member{Field: field, index: len(f.members)}
		if list := field.List; list != nil {
			item, err := newForm(list.Fields, depth+1)
			if err != nil {
				return nil, err
			}
			m.List = nil
			m.item = item
			m.most = list.Max
			m.keys = list.Keys
			m.ref = list.Ref
		}
		f.add(m)
	}
	return f, nil
}

func (f *Field) check(depth int, last bool) error {
	list := f.List
	var fault string
	switch {
	case f.Since < 0:
		fault = fmt.Sprintf("has a Since of %d, which is no version", f.Since)
	case f.Life && (depth > 0 || !last || f.Bits != lifeBits || f.Float || f.Private):
		fault = "is a Life, so it must be its kind's last, public and of 32 Bits"
	case list == nil && (f.Bits < 1 || f.Bits > 64):
		fault = fmt.Sprintf("has %d Bits, outside 1..64", f.Bits)
	case f.Float && f.Bits != 32:
		fault = fmt.Sprintf("is a Float, so it needs 32 Bits, not %d", f.Bits)
	case list != nil && (f.Bits != 0 || f.Default != 0):
		fault = "is a List, so it has no Bits and no Default"
	case f.Default>>f.Bits != 0:
		fault = fmt.Sprintf("has a Default of %d, which exceeds its %d Bits", f.Default, f.Bits)
	case list == nil:
		return nil
	case list.Max < 0 || list.Max > maxEntityCodes:
		fault = fmt.Sprintf("has a Max of %d, outside 0..%d", list.Max, maxEntityCodes)
	case list.Keys < 0 || list.Keys > len(list.Fields):
		fault = fmt.Sprintf("has %d Keys among %d Fields", list.Keys, len(list.Fields))
	case list.Ref && (list.Max != 1 || !slices.Equal(list.Fields, RefList().Fields)):
		fault = "is a Ref, so its List must be as RefList makes it"
	case depth == maxDepth:
		fault = fmt.Sprintf("is inside %d Lists, which is too many", maxDepth)
	default:
		return nil
	}
	return fmt.Errorf("replicate: field %q %s", f.Name, fault)
}

func (f *form) add(m member) {
	f.members = append(f.members, m)
	f.defaults = append(f.defaults, m.Default)
	f.private = f.private || m.Private
	f.newest = max(f.newest, m.Since)
	if item := m.item; item != nil {
		f.lists = true
		f.private = f.private || item.private
		f.refs = f.refs || m.ref || item.refs
		f.newest = max(f.newest, item.newest)
	}
}

// size returns the length of the value at the start of codes.
func (f *form) size(codes []uint64) int {
	if !f.lists {
		return len(f.members)
	}
	n := 0
	for i := range f.members {
		n += f.members[i].size(codes[n:])
	}
	return n
}

func (m *member) size(codes []uint64) int {
	switch {
	case m.item == nil:
		return 1
	case !m.item.lists:
		return 1 + int(codes[0])*len(m.item.members)
	}
	n := 1
	for range codes[0] {
		n += m.item.size(codes[n:])
	}
	return n
}

// cut splits the member's value off the start of codes.
func (m *member) cut(codes []uint64) (value, rest []uint64) {
	n := m.size(codes)
	return codes[:n], codes[n:]
}

// check says what is wrong with the codes that a game gives an entity, as the end of a sentence.
func (k *kind) check(codes []uint64) error {
	given := form{members: k.form.members}
	if k.life {
		given.members = given.members[:len(given.members)-1]
	}
	switch {
	case !k.form.lists && len(codes) != len(given.members):
		return fmt.Errorf("has %d codes for %d fields", len(codes), len(given.members))
	case len(codes) > maxEntityCodes:
		return fmt.Errorf("has %d codes, and the most is %d; split it into several entities", len(codes), maxEntityCodes)
	}
	rest, err := given.check(codes)
	if len(rest) > 0 {
		return fmt.Errorf("has %d codes after its last field", len(rest))
	}
	return err
}

// check returns what follows a value, or the end of a sentence that says what is wrong with it.
func (f *form) check(codes []uint64) (rest []uint64, err error) {
	for i := range f.members {
		m := &f.members[i]
		if len(codes) == 0 {
			return nil, fmt.Errorf("has too few codes: they end before field %q", m.Name)
		}
		code := codes[0]
		codes = codes[1:]
		if m.item == nil {
			if !m.takes(code) {
				return nil, m.refusal(code)
			}
			continue
		}
		if code > uint64(m.most) {
			return nil, fmt.Errorf("has %d items in field %q, whose Max is %d", code, m.Name, m.most)
		}
		for range code {
			if codes, err = m.item.check(codes); err != nil {
				return nil, err
			}
		}
	}
	return codes, nil
}

func (f *Field) takes(code uint64) bool {
	return code>>f.Bits == 0 && (f.Levels == 0 || code < f.Levels) && code&f.Unused == 0
}

func (f *Field) refusal(code uint64) error {
	switch {
	case code>>f.Bits != 0:
		return fmt.Errorf("has code %d in field %q, which exceeds its %d Bits", code, f.Name, f.Bits)
	case f.Levels != 0 && code >= f.Levels:
		return fmt.Errorf("has code %d in field %q, whose last is %d", code, f.Name, f.Levels-1)
	}
	return fmt.Errorf("has code %#x in field %q, which does not use the bits %#x", code, f.Name, code&f.Unused)
}
