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
	v := x.Get
	if p, ok := primitiveOf(t); ok {
		if p.args != "" {
			p.args = ", " + p.args
		}
		g.p("w.Write%s(%s%s)", p.name, g.as(p.basic, t, v), p.args)
		return
	}
	if t.Quantizes() {
		g.p("%s.Write(w, %s)", g.codec(t), g.plain(t, v))
		return
	}
	switch t.Kind {
	case schema.Enumerated:
		if t.Grown() {
			g.p("%s.Write(w, %s)", g.grownEnum(t.Enum), v)
		} else {
			g.p("%s.WriteEnum(w, %s, %s)", g.wire(), v, g.members(t.Enum))
		}
	case schema.Reference:
		g.Do(g.helper("WriteRef", "w", v))
	case schema.Time:
		g.Do(g.helper("WriteTime", "w", g.asTime(t, v)))
	case schema.Flags:
		g.p("%s.WriteFlags(w, uint64(%s)%s, %#x%[3]s)", g.wire(), v, g.unknownFlags("w", t.Enum), t.Enum.Mask())
	case schema.Vector:
		g.p("%s.WriteFloats(w, %s)", g.wire(), item(v, ":"))
	case schema.String:
		g.p("%s.WriteString(w, %s, %d)", g.wire(), g.as("string", t, v), t.Len)
	case schema.Bytes:
		g.p("w.WriteBytes(%s, %d)", v, t.Len)
	}
}

func (g *generator) ReadLeaf(t *schema.Type, x walk.Place) {
	v := x.Get
	if p, ok := primitiveOf(t); ok {
		call := fmt.Sprintf("r.Read%s(%s)", p.name, p.args)
		// A type with a name may be an int, which has 32 bits on some machines.
		if t.Kind == schema.Int && !t.Ranged && (t.Varint && t.Width < 64 || t.Width == 64 && t.Go.Name != "") {
			g.p("%s = %s.Narrow[%s](r, %s)", v, g.wire(), g.typeName(t), call)
		} else {
			g.p("%s = %s", v, g.from(p.basic, t, call))
		}
		return
	}
	if t.Quantizes() {
		g.p("%s = %s", v, g.typed(t, g.codec(t)+".Read(r)"))
		return
	}
	switch t.Kind {
	case schema.Enumerated:
		if t.Grown() {
			g.p("%s = %s.Read(r)", v, g.grownEnum(t.Enum))
		} else {
			g.p("%s = %s.ReadEnum(r, %s)", v, g.wire(), g.members(t.Enum))
		}
	case schema.Reference:
		g.p("%s = %s.ReadRef[%s](r)", v, g.wire(), t.Target.Name)
	case schema.Time:
		g.p("%s = %s", v, g.fromTime(t, g.helper("ReadTime", "r")))
	case schema.Flags:
		g.p("%s = %s(%s.ReadFlags(r, %#x%s))", v, g.typeName(t), g.wire(), t.Enum.Mask(), g.unknownFlags("r", t.Enum))
	case schema.Vector:
		g.p("%s.ReadFloats(r, %s)", g.wire(), item(v, ":"))
	case schema.String:
		g.p("%s = %s", v, g.from("string", t, fmt.Sprintf("%s.ReadString(r, %s, %d)", g.wire(), g.as("string", t, v), t.Len)))
	case schema.Bytes:
		g.p("%s = r.ReadBytes(%s, %d)", v, item(v, ":0"), t.Len)
	}
}
