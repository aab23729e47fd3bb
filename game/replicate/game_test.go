package replicate_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// The kinds of the tests' game. A marker has no fields. Only some games have the last two.
const (
	shipKind = iota
	flagKind
	markerKind
	petKind
	heroKind
)

// A ship's fields.
const (
	x = iota
	ammo
	vx
	y
	heading
	aim
	clock
	mass
	health
	hash
	secret
	firing
)

var layouts = [][]replicate.Field{
	shipKind: {
		x:       {Name: "x", Bits: 20, Default: 1 << 19},
		ammo:    {Name: "ammo", Bits: 6, Default: 40, Private: true},
		vx:      {Name: "vx", Bits: 12, Default: 1 << 11},
		y:       {Name: "y", Bits: 32, Float: true},
		heading: {Name: "heading", Bits: 8, Meaning: "turns/256"},
		aim:     {Name: "aim", Bits: 8},
		clock:   {Name: "clock", Bits: 32},
		mass:    {Name: "mass", Bits: 32, Float: true, Default: float(1.5)},
		health:  {Name: "health", Bits: 7, Default: 100},
		hash:    {Name: "hash", Bits: 64},
		secret:  {Name: "secret", Bits: 32, Float: true, Private: true},
		firing:  {Name: "firing", Bits: 1},
	},
	flagKind:   {{Name: "team", Bits: 2}, {Name: "held", Bits: 3, Default: 7}},
	markerKind: nil,
	petKind:    petFields,
	heroKind:   heroFields,
}

func float(v float32) uint64 { return uint64(math.Float32bits(v)) }

type codes []uint64

func (c *codes) AppendCodes(dst []uint64) []uint64 { return append(dst, *c...) }
func (c *codes) SetCodes(src []uint64)             { *c = slices.Clone(src) }

type (
	ship   struct{ codes }
	banner struct{ codes }
	marker struct{ codes }
)

func (*ship) Fields() []replicate.Field   { return layouts[shipKind] }
func (*banner) Fields() []replicate.Field { return layouts[flagKind] }
func (*marker) Fields() []replicate.Field { return layouts[markerKind] }

func kinds() []replicate.Entity { return []replicate.Entity{new(ship), new(banner), new(marker)} }

func defaults(kind int) (c []uint64) {
	for _, f := range layouts[kind] {
		c = append(c, f.Default)
	}
	return c
}

// A thing is an entity as the game has it, or as a client should.
type thing struct {
	kind  int
	owned bool
	codes []uint64
	tree  []node // of a pet or a hero, in place of codes while the game has it
}

func (a thing) is(s replicate.State) bool {
	return a.kind == s.Kind && a.owned == s.Owned && slices.Equal(a.codes, s.Codes)
}

// A game moves things at random. They come, go and rest, and ids are used again.
type game struct {
	world  *replicate.World
	random *rand.Rand
	rich   bool                   // whether it has pets and heroes
	lives  map[wire.Ref[any]]bool // that there have been
	ids    []uint64
	things map[uint64]thing
	churn  float64 // the chance in a tick of each rare event
}

func newGame(t testing.TB, cfg replicate.Config, seed uint64, ids int) *game {
	g := &game{random: rand.New(rand.NewPCG(seed, 1)), things: map[uint64]thing{}, churn: 0.02}
	g.rich = len(cfg.Kinds) > heroKind
	g.lives = map[wire.Ref[any]]bool{}
	var err error
	g.world, err = replicate.NewWorld(cfg)
	require.NoError(t, err)
	for i := range uint64(ids - 1) {
		g.ids = append(g.ids, i*i)
	}
	g.ids = append(g.ids, math.MaxUint64)
	return g
}

func (g *game) rarely() bool { return g.random.Float64() < g.churn }

// step changes the things, without committing them.
func (g *game) step(t testing.TB) {
	for _, id := range g.ids {
		it, exists := g.things[id]
		if exists && g.rarely() {
			g.world.Remove(id)
			delete(g.things, id)
			exists = false
		}
		switch {
		case exists && it.tree != nil:
			g.stir(t, id, it)
			continue
		case !exists && g.rich && g.random.IntN(3) == 0:
			g.spawn(t, id)
			continue
		case exists:
			g.move(id, it)
		case g.random.IntN(3) == 0:
			it = thing{kind: max(g.random.IntN(8)-5, 0)}
			it.codes = defaults(it.kind)
			g.move(id, it)
			g.things[id] = it
		default:
			continue
		}
		e := kinds()[it.kind]
		e.SetCodes(it.codes)
		require.NoError(t, g.world.Set(id, e))
	}
}

func (g *game) move(id uint64, it thing) {
	c := it.codes
	if it.kind == shipKind && (id%64+g.world.Tick()/16)%5 != 0 {
		before := c[vx]
		c[vx] = (c[vx] + g.random.Uint64N(201) - 100) % (1 << 12)
		c[x] = (c[x] + (before+c[vx])/2 - 1<<11) % (1 << 20)
		c[y] = float(math.Float32frombits(uint32(c[y])) + float32(id%50) - 20)
		c[heading] = (c[heading] + g.random.Uint64N(30)) % 256
		c[aim], c[clock] = c[heading], (c[clock]+33)%(1<<32)
	}
	for i, f := range layouts[it.kind] {
		if g.rarely() {
			edges := []uint64{g.random.Uint64(), f.Default, f.Default + 9, math.MaxUint64, 1 << 31, float(-1 << 24), float(1<<24 + 2), float(7)}
			c[i] = edges[g.random.IntN(len(edges))] & (math.MaxUint64 >> (64 - f.Bits))
		}
	}
}

// A player is a client's view of a game, and checks its Replica against that.
type player struct {
	sender  *replicate.Sender
	replica *replicate.Replica
	view    replicate.View
	version int // of its schema
	most    int // ids in its view, or 0 for any number
	hidden  map[uint64]bool
	owned   map[uint64]bool
	truth   map[uint64]map[uint64]thing // by tick and id
	mirror  map[uint64]thing            // kept from the Replica's Changes alone
}

func (g *game) join(t testing.TB, cfg replicate.Config) *player {
	replica, err := replicate.NewReplica(cfg)
	require.NoError(t, err)
	return &player{
		sender: g.world.NewSenderAt(versionOf(cfg)), replica: replica, version: versionOf(cfg),
		hidden: map[uint64]bool{}, owned: map[uint64]bool{}, truth: map[uint64]map[uint64]thing{}, mirror: map[uint64]thing{},
	}
}

// look changes what the player sees and owns, and notes what it should have.
func (p *player) look(g *game) {
	p.view.IDs, p.view.Owned = nil, nil
	truth := map[uint64]thing{}
	for _, id := range g.ids {
		p.hidden[id] = g.rarely() || p.hidden[id] && g.random.IntN(3) > 0 && g.churn > 0
		if p.owned[id] = p.owned[id] != g.rarely(); p.owned[id] {
			p.view.Owned = append(p.view.Owned, id)
		}
		if p.hidden[id] || p.most > 0 && len(p.view.IDs) == p.most {
			continue
		}
		p.view.IDs = append(p.view.IDs, id)
	}
	for _, id := range p.view.IDs {
		if it, ok := g.things[id]; it.tree != nil {
			p.expect(truth, g, id)
		} else if ok {
			it.codes, it.owned = slices.Clone(it.codes), p.owned[id] && it.kind == shipKind
			if it.kind == shipKind && !it.owned {
				it.codes[ammo], it.codes[secret] = 40, 0
			}
			truth[id] = it
		}
	}
	p.truth[g.world.Tick()] = truth
}

// check holds the Replica to its promises, after a Decode.
func (p *player) check(t testing.TB) {
	for _, c := range p.replica.Changes() {
		was, had := p.mirror[c.ID]
		s, _ := p.replica.State(c.ID)
		if had == (c.Event == replicate.Spawned) || c.Event == replicate.Changed && was.is(s) {
			t.Fatalf("at tick %d, %+v follows %+v", p.replica.Tick(), c, was)
		}
		if p.mirror[c.ID] = (thing{kind: c.Kind, owned: s.Owned, codes: slices.Clone(s.Codes)}); c.Event == replicate.Left {
			delete(p.mirror, c.ID)
		}
	}
	n := 0
	for s := range p.replica.All() {
		want, existed := p.truth[s.Tick][s.ID]
		if n++; !existed || !want.is(s) || !p.mirror[s.ID].is(s) || p.replica.Complete() && s.Tick != p.replica.Tick() {
			t.Fatalf("at tick %d the client has %+v; the server had %+v, and the changes add up to %+v", p.replica.Tick(), s, want, p.mirror[s.ID])
		}
	}
	if truth := p.truth[p.replica.Tick()]; n != len(p.mirror) || n != p.replica.Len() || p.replica.Complete() && n != len(truth) {
		t.Fatalf("at tick %d the client has %v, and the server had %v", p.replica.Tick(), slices.Sorted(maps.Keys(p.mirror)), slices.Sorted(maps.Keys(truth)))
	}
}
