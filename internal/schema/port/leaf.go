package port

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

var axisNames = [...]string{"X", "Y", "Z"}

// A scalar is a leaf that is one number, or one part of a vector or a reference.
type scalar struct {
	*schema.Type
	codec  string // if it has one
	member string // what leads from the leaf to it
}

func (c *Class) scalars(t *schema.Type) []scalar {
	if t.Kind == schema.Reference {
		return []scalar{
			{&schema.Type{Kind: schema.Int, Width: 64}, "", "." + c.lang.Member("Id")},
			{&schema.Type{Kind: schema.Int, Width: 32}, "", "." + c.lang.Member("Life")},
		}
	}
	if t.Kind != schema.Vector {
		return []scalar{{Type: t, codec: strings.Join(c.codecs[t], "")}}
	}
	axes := make([]scalar, t.Len)
	for i := range axes {
		axes[i] = scalar{&schema.Type{Kind: schema.Float, Width: 32}, "", "." + c.lang.Member(axisNames[i])}
		if t.Axes != nil {
			axes[i].Kind, axes[i].codec = schema.Quantized, c.codecs[t][i]
		}
	}
	return axes
}

// store prints the setting of a leaf, given an expression for each of its scalars.
func (c *Class) store(t *schema.Type, x walk.Place, value func(scalar) string) {
	var parts []string
	for _, s := range c.scalars(t) {
		parts = append(parts, c.lang.Narrow(s.Type, value(s)))
	}
	if len(parts) > 1 {
		c.Do(c.lang.SetParts(t, x, strings.Join(parts, ", ")))
	} else {
		c.Do(x.Set(parts[0]))
	}
}

// format names the pair of methods that write and read a leaf without a codec,
// and gives the arguments that they share.
func (c *Class) format(stream string, t *schema.Type) (name string, args []any) {
	switch {
	case t.Kind == schema.Bool:
		return "Bool", nil
	case t.Kind == schema.Flags:
		return "Flags", []any{c.knownFlags(stream, t.Enum, c.lang.Unsigned(t.Enum.Mask()))}
	case t.Kind == schema.Float:
		return fmt.Sprint("Float", t.Width), nil
	case t.Kind == schema.String:
		return "String", []any{t.Len}
	case t.Kind == schema.Bytes:
		return "Bytes", []any{t.Len}
	case t.Ranged:
		return "Range", []any{c.lang.Long(t.Lo), c.lang.Long(t.Hi)}
	case t.Varint && t.Signed:
		return "Varint", []any{t.Width}
	case t.Varint:
		return "Uvarint", []any{t.Width}
	case t.Signed:
		return "Signed", []any{t.Width}
	}
	return "Bits", []any{t.Width}
}

func (c target) WriteLeaf(t *schema.Type, x walk.Place) {
	if t.Kind == schema.Reference {
		c.Do(c.call(x.Get, "Write", "w"))
		return
	}
	for _, s := range c.scalars(t) {
		value := c.lang.Widen(s.Type, x.Get+s.member)
		if s.codec != "" {
			c.Do(c.call(s.codec, "Write", "w", value))
			continue
		}
		if s.Kind == schema.Flags {
			value = c.knownFlags("w", s.Enum, value)
		}
		name, args := c.format("w", s.Type)
		c.Do(c.call("w", "Write"+name, append([]any{value}, args...)...))
	}
}

func (c target) ReadLeaf(t *schema.Type, x walk.Place) {
	switch t.Kind {
	case schema.String:
		c.Do(x.Set(c.call("r", "ReadString", t.Len, x.Get)))
	case schema.Reference:
		c.Do(c.lang.Fetch(t, x, c.lang.Statics(t)+"."+c.lang.Member("Read"), "r"))
	case schema.Bytes:
		c.Do(c.call("r", "ReadBytes", x.Get, t.Len))
	case schema.UnitVec, schema.Rotation, schema.Time:
		c.Do(c.lang.Fetch(t, x, c.codecs[t][0]+"."+c.lang.Member("Read"), "r"))
	default:
		c.store(t, x, func(s scalar) string {
			if s.codec != "" {
				return c.call(s.codec, "Read", "r")
			}
			name, args := c.format("r", s.Type)
			return c.call("r", "Read"+name, args...)
		})
	}
}

func (c target) RoundLeaf(t *schema.Type, x walk.Place) {
	switch t.Kind {
	case schema.Time: // these languages hold no more of one than is sent
	case schema.UnitVec, schema.Rotation:
		c.Do(c.lang.Fetch(t, x, c.codecs[t][0]+"."+c.lang.Member("Quantize"), x.Get))
	default:
		c.store(t, x, func(s scalar) string { return c.call(s.codec, "Decode", c.call(s.codec, "Encode", x.Get+s.member)) })
	}
}

func (c target) AdvanceLeaf(t *schema.Type, name string, x, from, to walk.Place, constants []float64) {
	args := []any{x, from, to, "t"}
	for _, constant := range constants {
		args = append(args, Float(constant, 64))
	}
	switch {
	case t.Parts() > 1:
		c.Do(c.lang.Fetch(t, x, c.lang.Runtime("Advance")+"."+c.lang.Member(name), walk.Join(args...)))
	case t.Kind == schema.Int:
		c.Do(x.Set(c.lang.Narrow(t, c.static("Advance", name, args...))))
	default:
		c.Do(x.Set(c.static("Advance", name, args...)))
	}
}
