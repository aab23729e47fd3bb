package goback

import (
	"fmt"
	"strconv"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

func (g *generator) Fill() string { return g.Invoke("m", walk.FillMethod, "r.Version()") }

func (g *generator) SetLeaf(t *schema.Type, x walk.Place, v *schema.Value) string {
	return x.Set(g.literal(t, v))
}

// olderVersions returns what follows the call that makes the Schema.
func (g *generator) olderVersions() (call string) {
	if len(g.schema.Older) == 0 {
		return ""
	}
	for i, fingerprint := range g.schema.Older {
		call += fmt.Sprintf("%#016x, // version %d\n", fingerprint, i+1)
	}
	return ".WithOlder(\n" + call + ")"
}

// bodyLimit returns the most bytes that a compressed message has in a stream's version.
func (g *generator) bodyLimit(stream string, s *schema.Struct) string {
	limits := s.BodyLimits()
	if len(limits) == 1 {
		return walk.Join(limits...)
	}
	return g.helper("BodyLimit", stream+".Version()", walk.Join(limits...))
}

// sinceMethod is printed for every kind or for none, so that none gets that of a kind that it embeds.
func (g *generator) sinceMethod(s *schema.Struct) {
	if len(g.schema.Older) > 0 {
		g.method(s, "WireSince", "() int", "returns the version that added the kind, or 0 if all have it.", func(*schema.Struct) {
			g.p("return %d", s.Since)
		})
	}
}

// grownEnum returns a variable that describes an enum which has gained members.
func (g *generator) grownEnum(e *schema.Enum) string {
	type key struct{ *schema.Enum }
	members := g.members(e)
	return g.variable(key{e}, e.Name+"Versions", func() string {
		var added string
		for i, m := range e.Members {
			if m.Since > 0 {
				added += fmt.Sprintf("%s.Added{Index: %d, Since: %d, Older: %d}, // %s\n", g.wire(), i, m.Since, e.Index(m.Older), m.Name)
			}
		}
		return fmt.Sprintf("%s.NewGrownEnum(%s,\n%s)", g.wire(), members, added)
	})
}

// unknownFlags returns an operator and operands that clear the flags which a stream's version lacks.
func (g *generator) unknownFlags(stream string, e *schema.Enum) (cleared string) {
	for _, version := range e.Versions()[1:] {
		cleared += "&^" + g.helper("Unless", g.Invoke(stream, "Knows", version), fmt.Sprintf("%#x", e.AddedIn(version).Mask()))
	}
	return cleared
}

// grownCodes returns the codes of an enum or a flag set that has grown, one for each version.
func (g *generator) grownCodes(t *schema.Type, v string) (codes []string) {
	for _, version := range t.Enum.Versions() {
		if t.Kind == schema.Flags {
			codes = append(codes, fmt.Sprintf("uint64(%s)&%#x", v, t.Enum.AddedIn(version).Mask()))
		} else {
			codes = append(codes, g.Invoke(g.grownEnum(t.Enum), "Code", v, version))
		}
	}
	return codes
}

// grownValue undoes grownCodes.
func (g *generator) grownValue(t *schema.Type, at string) string {
	value := "0"
	for i, version := range t.Enum.Versions() {
		code := "codes[" + strconv.Itoa(i) + "+" + at + "]"
		if t.Kind == schema.Flags {
			value += fmt.Sprintf("|%s&%#x", code, t.Enum.AddedIn(version).Mask())
		} else {
			value = g.Invoke(g.grownEnum(t.Enum), "Value", value, code, version)
		}
	}
	if t.Kind == schema.Flags {
		return g.typeName(t) + "(" + value[len("0|"):] + ")"
	}
	return value
}
