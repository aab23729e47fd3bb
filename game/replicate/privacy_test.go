package replicate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// overheard returns all that a client of ids 0 to 3 is sent, while secrets do what they
// like to the World, and a second client has the other view.
func overheard(t *testing.T, plain bool, other replicate.View, secrets func(p *pair, walked uint64)) (messages [][]byte) {
	cfg := replicate.Config{Plain: plain, Fields: []replicate.Field{{Name: "x", Bits: 20}, {Name: "gold", Bits: 20, Private: true}}}
	p, random := newPair(t, cfg), rand.New(rand.NewPCG(1, 1))
	q := p.another(cfg)
	p.view, q.view = replicate.View{IDs: []uint64{0, 1, 2, 3}, Owned: []uint64{0, 4}}, other
	for tick := range uint64(200) {
		walked := 50*tick + random.Uint64N(4)
		for id := range uint64(3) {
			p.set(id, walked+id, 0)
		}
		p.set(3, 9, 0)
		secrets(p, walked)
		p.Commit()
		q.deliver(q.encode()...)
		sent := p.encode()
		p.deliver(sent...)
		for _, m := range sent {
			messages = append(messages, m.Data)
		}
	}
	require.Positive(t, p.sender.Stats().ModelBytes)
	return messages
}

func TestWhatAClientMayNotSeeLeavesNoTraceInItsMessages(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	gold := func(p *pair, walked uint64) {
		p.set(1, walked+1, random.Uint64N(1<<20))
		p.set(3, 9, random.Uint64N(1<<20))
	}
	hidden := func(p *pair, _ uint64) {
		p.set(4+random.Uint64N(9), random.Uint64N(1<<20), random.Uint64N(1<<20))
		p.Remove(4 + random.Uint64N(9))
	}
	owner := replicate.View{IDs: []uint64{1, 3}, Owned: []uint64{1, 3}}
	for name, c := range map[string]struct {
		plain   bool
		other   replicate.View
		secrets func(*pair, uint64)
	}{
		"private fields that nobody owns":      {false, replicate.View{IDs: owner.IDs}, gold},
		"another's private fields, if plain":   {true, owner, gold},
		"entities that nobody sees":            {false, owner, hidden},
		"entities that another sees, if plain": {true, replicate.View{All: true}, hidden},
	} {
		assert.Equal(t, overheard(t, c.plain, c.other, func(*pair, uint64) {}), overheard(t, c.plain, c.other, c.secrets), name)
	}
	assert.Equal(t, overheard(t, false, owner, gold), overheard(t, false, owner, gold), "other values of another's private fields")
}

func TestASharedModelDoesNotTellWhereHiddenEntitiesSpawn(t *testing.T) {
	spawnAt := func(x uint64) [][]byte {
		return overheard(t, false, replicate.View{All: true}, func(p *pair, _ uint64) {
			p.Remove(4)
			p.set(4, x, 0)
			p.set(1000+p.Tick(), x, 0)
		})
	}
	assert.Equal(t, spawnAt(4100), spawnAt(8100), "both are of 13 bits")
}

func TestPrivateFieldsFollowOwnership(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "gold", Bits: 8, Default: 3, Private: true}}})
	p.set(1, 200)
	for _, owned := range [][]uint64{nil, {1}, {2}, {0, 1}} {
		p.view.Owned = owned
		p.sync()
		want := replicate.State{ID: 1, Tick: p.Tick(), Codes: []uint64{3}}
		if slices.Contains(owned, 1) {
			want.Owned, want.Codes[0] = true, 200
		}
		got, _ := p.replica.State(1)
		assert.Equal(t, want, got)
	}
}
