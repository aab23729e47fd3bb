package replicate_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// newest is the version of the tests' game. Pets came with version 2.
const newest = 3

func listOf(most int, fields ...replicate.Field) *replicate.List {
	return &replicate.List{Max: most, Fields: fields}
}

func text(most int) *replicate.List { return listOf(most, replicate.Field{Name: "byte", Bits: 8}) }

func mapOf(most int, fields ...replicate.Field) *replicate.List {
	return &replicate.List{Max: most, Keys: 1, Fields: fields}
}

var lifeField = replicate.Field{Name: "life", Bits: 32, Life: true}

var petFields = []replicate.Field{{Name: "size", Bits: 4, Default: 3}, lifeField}

// heroFields has each sort of list, alone and inside others.
var heroFields = []replicate.Field{
	{Name: "x", Bits: 16},
	{Name: "name", List: text(24), Meaning: "utf-8"},
	{Name: "mana", Bits: 8, Default: 50, Since: 2},
	{Name: "bag", Private: true, List: mapOf(40, replicate.Field{Name: "item", Bits: 10}, replicate.Field{Name: "count", Bits: 16, Default: 1})},
	{Name: "target", List: replicate.RefList()},
	{Name: "gold", Bits: 20, Private: true},
	{Name: "quests", List: mapOf(4,
		replicate.Field{Name: "title", List: text(6)},
		replicate.Field{Name: "reward", Bits: 32, Float: true, Default: float(2.5), Private: true},
		replicate.Field{Name: "giver", List: replicate.RefList(), Since: 2},
		replicate.Field{Name: "notes", Private: true, List: listOf(2, replicate.Field{Name: "note", List: text(5)})},
		replicate.Field{Name: "step", Bits: 3, Since: 3},
	)},
	{Name: "halted", List: listOf(1)},
	{Name: "marks", List: listOf(3, replicate.Field{Name: "mark", Bits: 9, Since: 3})},
	{Name: "stats", Since: 2, List: listOf(1, slices.Repeat([]replicate.Field{{Name: "stat", Bits: 64}}, 10)...)},
	{Name: "scroll", List: text(1500)},
	{Name: "prey", Private: true, List: replicate.RefList()},
	{Name: "flags", List: listOf(9, replicate.Field{Name: "flag", Bits: 1})},
	{Name: "emote", List: listOf(1, replicate.Field{Name: "face", Bits: 2})},
	lifeField,
}

type (
	pet  struct{ codes }
	hero struct {
		codes
		version int // zero for the newest
	}
)

func (*pet) Fields() []replicate.Field    { return petFields }
func (*pet) WireSince() int               { return 2 }
func (h *hero) Fields() []replicate.Field { return fieldsAt(heroFields, h.version) }

// fieldsAt returns the fields that a build of some version was compiled with.
func fieldsAt(fields []replicate.Field, version int) (known []replicate.Field) {
	for _, f := range fields {
		if version != 0 && f.Since > version {
			continue
		}
		if f.List != nil {
			f.List = new(*f.List)
			f.List.Fields = fieldsAt(f.List.Fields, version)
		}
		known = append(known, f)
	}
	return known
}

func kindsAt(version int) []replicate.Entity {
	if version == 1 {
		return append(kinds(), &hero{version: 1})
	}
	return append(kinds(), new(pet), &hero{version: version})
}

func versionOf(cfg replicate.Config) int {
	if h, ok := cfg.Kinds[len(cfg.Kinds)-1].(*hero); ok {
		return h.version
	}
	return 0
}

// A node is the value of a field: a code, or a list's items.
type node struct {
	code  uint64
	items [][]node
}

func blank(fields []replicate.Field) []node {
	nodes := make([]node, len(fields))
	for i, f := range fields {
		nodes[i].code = f.Default
	}
	return nodes
}

// A lens says what of a value someone gets.
type lens struct {
	version int
	owned   bool
	sees    func(id, life uint64) bool
}

func (l lens) flatten(codes []uint64, fields []replicate.Field, nodes []node) []uint64 {
	for i, f := range fields {
		n := nodes[i]
		switch {
		case f.Since > l.version:
		case f.Private && !l.owned:
			codes = append(codes, f.Default)
		case f.List == nil:
			codes = append(codes, n.code)
		case f.List.Ref && len(n.items) > 0 && !l.sees(n.items[0][0].code, n.items[0][1].code):
			codes = append(codes, 0)
		default:
			codes = append(codes, uint64(len(n.items)))
			for _, item := range n.items {
				codes = l.flatten(codes, f.List.Fields, item)
			}
		}
	}
	return codes
}

func (g *game) spawn(t testing.TB, id uint64) {
	it := thing{kind: min(petKind+g.random.IntN(4), heroKind)}
	it.tree = blank(layouts[it.kind])
	g.things[id] = it
	g.stir(t, id, it)
	ref := replicate.RefTo[any](g.world, id)
	require.False(t, ref.IsZero() || g.lives[ref], "%+v is no new life", ref)
	g.lives[ref] = true
	it.tree[len(it.tree)-1].code = uint64(ref.Life)
}

// stir changes a pet or a hero, and sets it.
func (g *game) stir(t testing.TB, id uint64, it thing) {
	fields := layouts[it.kind][:len(it.tree)-1] // without the life
	for range g.random.IntN(4) {
		g.mutate(fields, it.tree)
	}
	e := kindsAt(newest)[it.kind]
	e.SetCodes(lens{newest, true, func(_, _ uint64) bool { return true }}.flatten(nil, fields, it.tree))
	require.NoError(t, g.world.Set(id, e))
}

// mutate changes one field.
func (g *game) mutate(fields []replicate.Field, nodes []node) {
	if len(fields) == 0 {
		return
	}
	i := g.random.IntN(len(fields))
	f, n := fields[i], &nodes[i]
	switch {
	case f.List == nil:
		n.code = []uint64{g.random.Uint64(), n.code + 1, n.code - 300}[g.random.IntN(3)] << (64 - f.Bits) >> (64 - f.Bits)
	case f.List.Ref:
		n.items = nil
		if ref := replicate.RefTo[any](g.world, g.ids[g.random.IntN(len(g.ids))]); !ref.IsZero() {
			n.items = [][]node{{{code: ref.ID}, {code: uint64(ref.Life)}}}
		}
	default:
		g.edit(f.List, n)
	}
}

// edit changes, removes or inserts some items of a list.
func (g *game) edit(list *replicate.List, n *node) {
	at := g.random.IntN(len(n.items) + 1)
	span := 1
	if g.random.IntN(3) == 0 {
		span += g.random.IntN(list.Max)
	}
	switch verb := g.random.IntN(5); {
	case verb < 2 && at < len(n.items):
		for range span {
			g.mutate(list.Fields, n.items[g.random.IntN(len(n.items))])
		}
	case verb == 2:
		n.items = slices.Delete(n.items, at, min(at+span, len(n.items)))
	default:
		added := make([][]node, min(span, list.Max-len(n.items)))
		for i := range added {
			added[i] = blank(list.Fields)
			for range list.Fields {
				g.mutate(list.Fields, added[i])
			}
		}
		n.items = slices.Insert(n.items, at, added...)
	}
}

// expect notes what the player should have of a pet or a hero that is in its view.
func (p *player) expect(truth map[uint64]thing, g *game, id uint64) {
	knows := func(it thing) bool { return it.kind != petKind || p.version > 1 }
	it := g.things[id]
	if !knows(it) {
		return
	}
	l := lens{p.version, p.owned[id] && it.kind == heroKind, func(id, life uint64) bool {
		to := g.things[id]
		return slices.Contains(p.view.IDs, id) && to.tree != nil && knows(to) && to.tree[len(to.tree)-1].code == life
	}}
	seen := thing{kind: it.kind, owned: l.owned, codes: l.flatten(nil, layouts[it.kind], it.tree)}
	if p.version == 1 {
		seen.kind-- // it has no pets
	}
	truth[id] = seen
}

// ref is the codes of a reference.
func ref[T any](r wire.Ref[T]) []uint64 {
	if r.IsZero() {
		return []uint64{0}
	}
	return []uint64{1, r.ID, uint64(r.Life)}
}
