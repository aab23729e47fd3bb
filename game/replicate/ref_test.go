package replicate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

type hunter struct{ codes }

func (*hunter) Fields() []replicate.Field {
	return []replicate.Field{
		{Name: "prey", List: replicate.RefList()},
		{Name: "plan", Private: true, List: text(8)},
		{Name: "traps", List: listOf(2, replicate.Field{Name: "armed", Bits: 1, Private: true})},
		{Name: "call", Since: 2, List: text(8)},
	}
}

func hunting(prey wire.Ref[pet]) *hunter { return &hunter{append(ref(prey), 0, 0, 0)} }

var hunt = replicate.Config{Kinds: []replicate.Entity{new(hunter), new(pet)}}

func (p *pair) put(id uint64, e replicate.Entity) { require.NoError(p.t, p.Set(id, e)) }

func TestARefNeverResolvesToALaterUserOfItsID(t *testing.T) {
	p := newPair(t, hunt)
	var earlier []wire.Ref[pet]
	for round := range 40 {
		for range 1 + round%4 { // several users in one tick
			if round%3 == 0 {
				p.put(7, hunting(wire.Ref[pet]{}))
			} else {
				p.Remove(7)
			}
			p.put(7, &pet{codes{1}})
			earlier = append(earlier, replicate.RefTo[pet](p.World, 7))
		}
		if round%5 == 0 {
			p.Remove(7)
			p.sync()
			continue
		}
		p.sync()
		for i, r := range earlier {
			for _, in := range []replicate.Entities{p.World, p.replica} {
				_, ok := replicate.Resolve(in, r)
				require.Equal(t, i == len(earlier)-1, ok, "round %d: %+v", round, r)
			}
		}
	}
}

func TestARefIsTypedAndOutlastsClear(t *testing.T) {
	p := newPair(t, hunt)
	p.put(7, &pet{codes{1}})
	prey := replicate.RefTo[pet](p.World, 7)
	p.sync()
	p.Clear()
	p.put(7, &pet{codes{2}})
	p.sync()
	id, ok := replicate.Resolve(p.replica, prey)
	assert.True(t, ok && id == 7)
	assert.Equal(t, prey, replicate.RefTo[pet](p.replica, 7))
	assert.Zero(t, replicate.RefTo[hunter](p.World, 7))
	assert.Zero(t, replicate.RefTo[pet](p.World, 8))
	_, ok = replicate.Resolve(p.replica, wire.Ref[hunter](prey))
	assert.False(t, ok)
}

func TestAClientHasARefOnlyWhileItSeesTheEntity(t *testing.T) {
	p := newPair(t, hunt)
	p.put(7, &pet{codes{1}})
	prey := replicate.RefTo[pet](p.World, 7)
	p.put(1, hunting(prey))
	for _, ids := range [][]uint64{{1}, {1, 7}, {1}, {1, 7}} {
		p.view = replicate.View{IDs: ids, Owned: ids}
		p.sync()
		want := hunting([]wire.Ref[pet]{{}, prey}[len(ids)-1])
		require.Equal(t, []uint64(want.codes), p.has(1))
	}
	p.Remove(7)
	p.put(7, &pet{codes{1}})
	p.sync()
	assert.Zero(t, p.has(1)[0])
}

func TestNoByteDependsOnAHiddenRefOrAPrivateList(t *testing.T) {
	calm, busy := newPair(t, hunt), newPair(t, hunt)
	calm.view = replicate.View{IDs: []uint64{1, 2}}
	busy.view = calm.view
	for tick := range uint64(200) {
		busy.Remove(7 + tick%3)
		busy.put(7+tick%3, &pet{codes{1}})
		prey := replicate.RefTo[pet](busy.World, 7+tick%4)
		calm.put(1, &hunter{codes{0, 0, 1, 0, 1, tick / 9}})
		busy.put(1, &hunter{append(ref(prey), 1, tick, 1, tick%2, 1, tick/9)})
		for _, p := range []*pair{calm, busy} {
			if tick%50 == 49 {
				p.Remove(2)
			}
			p.put(2, &pet{codes{1}})
		}
		a, b := calm.next(), busy.next()
		require.Equal(t, a.Data, b.Data, "tick %d", tick)
		if tick%3 != 0 {
			calm.deliver(a)
			busy.deliver(b)
		}
	}
}
