package goback

import (
	"fmt"
	"math/bits"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A primitive is a pair of bitstream's methods, such as WriteRange and
// ReadRange, with the type that they carry and the arguments that both take.
type primitive struct{ name, basic, args string }

// primitiveOf returns the primitive that sends t, if one is enough.
func primitiveOf(t *schema.Type) (primitive, bool) {
	ranged := func(lo, hi int64) (primitive, bool) {
		if lo == 0 && hi&(hi+1) == 0 { // the same bits, with less to check
			return primitive{"Bits", "uint64", fmt.Sprint(bits.Len64(uint64(hi)))}, true
		}
		return primitive{"Range", "int64", fmt.Sprintf("%d, %d", lo, hi)}, true
	}
	switch {
	case t.Grown():
		return primitive{}, false
	case t.Kind == schema.Bool:
		return primitive{"Bool", "bool", ""}, true
	case t.Kind == schema.Float:
		return primitive{fmt.Sprint("Float", t.Width), fmt.Sprint("float", t.Width), ""}, true
	case t.Kind == schema.Enumerated && t.Enum.Dense():
		return ranged(t.Enum.Members[0].Value, t.Enum.Members[len(t.Enum.Members)-1].Value)
	case t.Kind == schema.Flags && len(t.Enum.Members) == t.MaxBits():
		return primitive{"Bits", "uint64", fmt.Sprint(t.MaxBits())}, true
	case t.Kind != schema.Int:
		return primitive{}, false
	case t.Ranged:
		return ranged(t.Lo, t.Hi)
	case t.Varint && t.Signed:
		return primitive{"Varint", "int64", ""}, true
	case t.Varint:
		return primitive{"Uvarint", "uint64", ""}, true
	case t.Signed:
		return primitive{"Signed", "int64", fmt.Sprint(t.Width)}, true
	}
	return primitive{"Bits", "uint64", fmt.Sprint(t.Width)}, true
}

func (g *generator) WriteLeaf(t *schema.Type, x walk.Place) {
	switch {
	case g.joinsWhole(t):
		g.join(t, x.Get, false)
	case t.Leaf():
		g.Do(g.writeCall(t, x.Get))
	default:
		g.writeItems(t, x.Get)
	}
}

func (g *generator) ReadLeaf(t *schema.Type, x walk.Place) {
	switch {
	case g.joinsWhole(t):
		g.join(t, x.Get, true)
	case t.Leaf():
		g.Do(g.readCall(t, x.Get))
	default:
		g.readItems(t, x.Get)
	}
}

// narrows reports whether an integer may not fit its type once it is read.
// A type with a name may be an int, which has 32 bits on some machines.
func narrows(t *schema.Type) bool {
	return !t.Ranged && (t.Varint && t.Width < 64 || t.Width == 64 && t.Go.Name != "")
}

// writeCall returns the statement that writes a leaf by itself.
func (g *generator) writeCall(t *schema.Type, v string) string {
	if p, ok := primitiveOf(t); ok {
		if p.args != "" {
			p.args = ", " + p.args
		}
		return fmt.Sprintf("w.Write%s(%s%s)", p.name, g.as(p.basic, t, v), p.args)
	}
	if t.Quantizes() {
		return fmt.Sprintf("%s.Write(w, %s)", g.codec(t), g.plain(t, v))
	}
	switch t.Kind {
	case schema.Enumerated:
		if t.Grown() {
			return fmt.Sprintf("%s.Write(w, %s)", g.grownEnum(t.Enum), v)
		}
		return fmt.Sprintf("%s.WriteEnum(w, %s, %s)", g.wire(), v, g.members(t.Enum))
	case schema.Reference:
		return g.helper("WriteRef", "w", v)
	case schema.Time:
		return g.helper("WriteTime", "w", g.asTime(t, v))
	case schema.Flags:
		return fmt.Sprintf("%s.WriteFlags(w, uint64(%s)%s, %#x%[3]s)", g.wire(), v, g.unknownFlags("w", t.Enum), t.Enum.Mask())
	case schema.Vector:
		return fmt.Sprintf("%s.WriteFloats(w, %s)", g.wire(), item(v, ":"))
	case schema.String:
		return fmt.Sprintf("%s.WriteString(w, %s, %d)", g.wire(), g.as("string", t, v), t.Len)
	}
	return fmt.Sprintf("w.WriteBytes(%s, %d)", v, t.Len)
}

// readCall returns the statement that reads a leaf by itself.
func (g *generator) readCall(t *schema.Type, v string) string {
	if p, ok := primitiveOf(t); ok {
		call := fmt.Sprintf("r.Read%s(%s)", p.name, p.args)
		if t.Kind == schema.Int && narrows(t) {
			return fmt.Sprintf("%s = %s.Narrow[%s](r, %s)", v, g.wire(), g.typeName(t), call)
		}
		return fmt.Sprintf("%s = %s", v, g.from(p.basic, t, call))
	}
	if t.Quantizes() {
		return fmt.Sprintf("%s = %s", v, g.typed(t, g.codec(t)+".Read(r)"))
	}
	switch t.Kind {
	case schema.Enumerated:
		if t.Grown() {
			return fmt.Sprintf("%s = %s.Read(r)", v, g.grownEnum(t.Enum))
		}
		return fmt.Sprintf("%s = %s.ReadEnum(r, %s)", v, g.wire(), g.members(t.Enum))
	case schema.Reference:
		return fmt.Sprintf("%s = %s.ReadRef[%s](r)", v, g.wire(), t.Target.Name)
	case schema.Time:
		return fmt.Sprintf("%s = %s", v, g.fromTime(t, g.helper("ReadTime", "r")))
	case schema.Flags:
		return fmt.Sprintf("%s = %s(%s.ReadFlags(r, %#x%s))", v, g.typeName(t), g.wire(), t.Enum.Mask(), g.unknownFlags("r", t.Enum))
	case schema.Vector:
		return fmt.Sprintf("%s.ReadFloats(r, %s)", g.wire(), item(v, ":"))
	case schema.String:
		return fmt.Sprintf("%s = %s", v, g.from("string", t, fmt.Sprintf("%s.ReadString(r, %s, %d)", g.wire(), g.as("string", t, v), t.Len)))
	}
	return fmt.Sprintf("%s = r.ReadBytes(%s, %d)", v, item(v, ":0"), t.Len)
}
