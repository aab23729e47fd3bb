package interest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A Rule says which entities a viewer may know about. It is only a description:
// any number of viewers, worlds and goroutines may share one, and each viewer
// remembers its own margins and lingers. A rule keeps no slice that it was
// given. [World.NewViewer] reports a rule's bad arguments.
type Rule struct {
	bind func() selector
	err  error
}

func invalid(name string, err error) Rule { return Rule{err: fmt.Errorf("%s: %w", name, err)} }

// IsZero reports whether r is the zero Rule, which is no rule.
func (r Rule) IsZero() bool { return r.bind == nil && r.err == nil }

func (r Rule) check() error {
	if r.IsZero() {
		return errors.New("the zero Rule is not a rule")
	}
	return r.err
}

// A selector is a rule at work for one viewer.
type selector interface {
	// choose returns the entities in scope that pass, in order of id.
	// The slice is the selector's, and must not be changed.
	choose(v *Viewer, in scope) []item
}

// A scope is the whole world, or the entities that earlier rules have passed.
type scope struct {
	whole bool
	items []item // in order of id
}

func sortItems(items []item) {
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.id, b.id) })
}

func searchItems(items []item, id uint64) (int, bool) {
	return slices.BinarySearchFunc(items, id, func(it item, id uint64) int { return cmp.Compare(it.id, id) })
}

// Any selects the entities that at least one of the rules selects.
func Any(rules ...Rule) Rule {
	return combine("Any", rules, func(parts []selector) selector { return &union{parts: parts} })
}

// All selects the entities that every rule selects. The first rule searches the
// world and each of the others tests what is left, so put the narrowest first.
func All(rules ...Rule) Rule {
	return combine("All", rules, func(parts []selector) selector { return intersection(parts) })
}

func combine(name string, rules []Rule, join func([]selector) selector) Rule {
	if len(rules) == 0 {
		return invalid(name, errors.New("needs at least one rule"))
	}
	for _, r := range rules {
		if err := r.check(); err != nil {
			return invalid(name, err)
		}
	}
	rules = slices.Clone(rules)
	return Rule{bind: func() selector {
		parts := make([]selector, len(rules))
		for i, r := range rules {
			parts[i] = r.bind()
		}
		return join(parts)
	}}
}

type intersection []selector

func (parts intersection) choose(v *Viewer, in scope) []item {
	for _, part := range parts {
		in = scope{items: part.choose(v, in)}
	}
	return in.items
}

type union struct {
	parts   []selector
	buffers [2][]item
}

func (u *union) choose(v *Viewer, in scope) []item {
	all := u.parts[0].choose(v, in)
	for i, part := range u.parts[1:] {
		u.buffers[i&1] = unite(u.buffers[i&1][:0], all, part.choose(v, in))
		all = u.buffers[i&1]
	}
	return all
}

func unite(dst, a, b []item) []item {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].id < b[0].id:
			dst, a = append(dst, a[0]), a[1:]
		case a[0].id > b[0].id:
			dst, b = append(dst, b[0]), b[1:]
		default:
			b = b[1:]
		}
	}
	return append(append(dst, a...), b...)
}
