package port

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

func (c target) Fill() string {
	return c.syntax.This + c.lang.Member(walk.FillMethod) + "(r." + c.syntax.Version + ")"
}

func (c target) SetLeaf(t *schema.Type, x walk.Place, v *schema.Value) string {
	if t.Kind == schema.Reference {
		return c.lang.SetParts(t, x, "0, 0")
	}
	if t.Parts() < 2 {
		return x.Set(c.lang.Literal(t, v))
	}
	return c.lang.SetParts(t, x, floatParts(v))
}

// Fingerprints spells the fingerprint of each version before the newest.
func Fingerprints(lang Language, s *schema.Schema) string {
	var older []string
	for _, fingerprint := range s.Older {
		older = append(older, lang.Unsigned(fingerprint))
	}
	return strings.Join(older, ", ")
}

// bodyLimit returns the most bytes that a compressed message has in a stream's version.
func (c *Class) bodyLimit(stream string) string {
	limits := c.st.BodyLimits()
	if len(limits) == 1 {
		return walk.Join(limits...)
	}
	return c.static("Compression", "Limit", stream+"."+c.syntax.Version, walk.Join(limits...))
}

// addedMembers tells an enum's codec of the members that versions have added.
func (c *Class) addedMembers(codec string, e *schema.Enum) string {
	for i, m := range e.Members {
		if m.Since > 0 {
			codec = c.call(codec, "Added", i, m.Since, e.Index(m.Older))
		}
	}
	return codec
}

// knownFlags returns flags, less those that a stream's version lacks.
func (c *Class) knownFlags(stream string, e *schema.Enum, flags string) string {
	for _, version := range e.Versions()[1:] {
		flags += fmt.Sprintf(" & ~(%s ? 0 : %s)", c.call(stream, "Knows", version), c.lang.Unsigned(e.AddedIn(version).Mask()))
	}
	return flags
}

// getGrownCodes prints the codes of an enum or a flag set that has grown, one for each version.
func (c *Class) getGrownCodes(t *schema.Type, x walk.Place) {
	value := c.lang.Widen(t, x.Get)
	for _, version := range t.Enum.Versions() {
		if t.Kind == schema.Flags {
			c.Line("%s = %s & %s;", nextCode, value, c.lang.Unsigned(t.Enum.AddedIn(version).Mask()))
		} else {
			c.Line("%s = %s;", nextCode, c.call(c.codecs[t][0], "Encode", value, version))
		}
	}
}

// grownValue undoes getGrownCodes.
func (c *Class) grownValue(s scalar) string {
	if s.Kind == schema.Flags {
		var parts []string
		for _, version := range s.Enum.Versions() {
			parts = append(parts, "("+nextCode+" & "+c.lang.Unsigned(s.Enum.AddedIn(version).Mask())+")")
		}
		return "(" + strings.Join(parts, " | ") + ")"
	}
	value := c.call(s.codec, "DecodeFirst", nextCode)
	for _, version := range s.Enum.Versions()[1:] {
		value = c.call(s.codec, "Decode", value, nextCode, version)
	}
	return value
}

// Since returns the further argument of a description of something that a version added.
func Since(version int) string {
	if version == 0 {
		return ""
	}
	return fmt.Sprint(", ", version)
}
