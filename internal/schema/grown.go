package schema

import (
	"fmt"
	"math/bits"
	"slices"
)

// In an entity, an enum or a flag set has a code for each version that gave it
// members. A build gets the codes of the versions that it knows, so the first
// is all that it ever was.

// grownCode returns what a value of e has in one version's code.
func (e *Enum) grownCode(value int64, version int) uint64 {
	added := e.AddedIn(version)
	if e.Flags {
		return uint64(value) & added.Mask()
	}
	if e.Index(value) < 0 {
		value = e.At(1).Members[0].Value
	}
	for m := e.Members[e.Index(value)]; m.Since > version; m = e.Members[e.Index(value)] {
		value = m.Older
	}
	if version == 1 {
		return uint64(added.Index(value))
	}
	return uint64(added.Index(value) + 1) // zero leaves the choice to the earlier codes
}

func (t *Type) appendGrownCodes(codes []Code, name string, def *Value, private bool) []Code {
	for _, version := range t.Enum.Versions() {
		known := *t
		known.Enum = t.Enum.At(version)
		added := t.Enum.AddedIn(version)
		code := Code{Name: name, Private: private, Default: t.Enum.grownCode(def.Int, version)}
		code.Meaning = fmt.Sprintf("%016x", hash(known.describe()))
		levels := uint64(len(added.Members))
		if version > 1 {
			code.Name += fmt.Sprint(".v", version)
			code.Since = version
			levels++
		}
		if t.Kind == Flags {
			code.Bits = bits.Len64(added.Mask())
			code.Unused = (1<<code.Bits - 1) &^ added.Mask()
		} else if code.Bits = max(bits.Len64(levels-1), 1); levels != 1<<code.Bits {
			code.Levels = levels
		}
		codes = append(codes, code)
	}
	return codes
}

// Grown reports whether t is an enum or a flag set that a version has added a member to.
func (t *Type) Grown() bool { return t.Enum != nil && len(t.Enum.Versions()) > 1 }

// Versions returns 1 and each version that added a member, in order.
func (e *Enum) Versions() []int {
	versions := []int{1}
	for _, m := range e.Members {
		versions = append(versions, max(m.Since, 1))
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// AddedIn returns the enum with only the members of one version.
func (e *Enum) AddedIn(version int) *Enum {
	added := *e
	added.Members = slices.DeleteFunc(slices.Clone(e.Members), func(m Member) bool { return max(m.Since, 1) != version })
	return &added
}

// At returns the enum as a version knows it.
func (e *Enum) At(version int) *Enum {
	known := *e
	known.Members = slices.DeleteFunc(slices.Clone(e.Members), func(m Member) bool { return m.Since > version })
	return &known
}
