package goback

import (
	"fmt"
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A list's length joins the run before it. Small items of a list or of a long array go
// several to a word, until too few are left or one fails its check. The rest go singly.

// maxGroup bounds the items in a word. More would gain little, and make the code long.
const maxGroup = 8

// groupOf returns an array of as many of t's items as go in one word, or nil if they go singly.
func groupOf(t *schema.Type) *schema.Type {
	parts := partCount(t.Elem)
	if parts == 0 {
		return nil
	}
	n := min(bitstream.PeekBits/t.Elem.MaxBits(), maxRunParts/parts, maxGroup)
	if n < 2 || n > t.Len {
		return nil
	}
	return &schema.Type{Kind: schema.Array, Len: n, Elem: t.Elem}
}

// eachItem prints the loops over v.
func (g *generator) eachItem(t *schema.Type, v string, reading bool) {
	if group := groupOf(t); group != nil {
		rest := g.local(localName(v) + "Left")
		g.Let(rest, item(v, ":"))
		g.p("for ; len(%s) >= %d; %[1]s = %[1]s[%[2]d:] {", rest, group.Len)
		g.run.breaks = true
		g.joinLeaves(group, rest, reading)
		g.p("}")
		v = rest
	}
	g.walk.Items(t, walk.Variable(v), func(_ string, item func(walk.Place) walk.Place) {
		if reading {
			g.walk.Read(t.Elem, item(walk.Variable(v)))
		} else {
			g.walk.Write(t.Elem, item(walk.Variable(v)))
		}
	})
}

func (g *generator) writeItems(t *schema.Type, v string) {
	if t.Kind == schema.List {
		count := "len(" + v + ")"
		g.add(false, g.Invoke("w", "WriteCount", count, t.Len), part{
			bits: bits.Len(uint(t.Len)),
			fits: fmt.Sprintf("%s <= %d", count, t.Len),
			code: "uint64(" + count + ")",
		})
	}
	g.eachItem(t, v, false)
}

func (g *generator) readItems(t *schema.Type, v string) {
	if t.Kind == schema.List {
		count, itemBits := g.local(localName(v)+"Len"), t.Elem.MinBits()
		g.add(true, count+" = "+g.Invoke("r", "ReadCount", t.Len, itemBits), part{
			bits:     bits.Len(uint(t.Len)),
			place:    count,
			value:    func(code string) string { return "int(" + code + ")" },
			maxLen:   t.Len,
			itemBits: itemBits,
		})
		g.Do(g.Resize(walk.Variable(v), count))
	}
	g.eachItem(t, v, true)
}
