package replicate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

var noiseOnly = []replicate.Field{{Name: "noise", Bits: 32}}

func (p *pair) stir(ids uint64, random *rand.Rand) {
	for id := range ids {
		p.set(id, uint64(random.Uint32()))
	}
}

func TestEachMessageOfALargeWorldFitsAPacketAndDecodesAlone(t *testing.T) {
	cfg := replicate.Config{Fields: noiseOnly}
	p := newPair(t, cfg)
	p.stir(3000, rand.New(rand.NewPCG(1, 1)))
	p.Commit()
	messages, total := p.encode(), 0
	for _, m := range messages {
		assert.LessOrEqual(t, len(m.Data), 1100)
		alone := p.another(cfg)
		alone.decode(m)
		total += alone.replica.Len()
		assert.False(t, alone.replica.Complete())
	}
	assert.Equal(t, 3000, total)
	p.deliver(messages...)
	assert.True(t, p.replica.Complete())
	assert.LessOrEqual(t, p.sync(), 4, "a world at rest costs only a header")
}

func TestAnEntityLargerThanAMessageGoesAlone(t *testing.T) {
	cfg, codes := replicate.Config{MaxMessage: 64}, []uint64{}
	for range 20 {
		cfg.Fields, codes = append(cfg.Fields, replicate.Field{Bits: 64}), append(codes, 1<<62)
	}
	p := newPair(t, cfg)
	p.set(1, codes...)
	p.set(2, codes...)
	p.budget = 10
	for want := range 2 {
		p.sync()
		assert.Equal(t, want+1, p.replica.Len())
	}
}

func TestTheBudgetHoldsAndIsSharedByPriority(t *testing.T) {
	const ticks, budget = 1200, 150
	p, random := newPair(t, replicate.Config{Fields: noiseOnly, MaxMessage: 100}), rand.New(rand.NewPCG(1, 1))
	p.budget = budget
	p.view.Priority = func(id uint64) float64 {
		if id < 2 {
			return []float64{math.NaN(), -1}[id]
		}
		return 0.02 * float64(1+2*(id%2))
	}
	var updates [200]int
	for range ticks {
		p.stir(200, random)
		p.Commit()
		bytes := 0
		for _, m := range p.encode() {
			require.LessOrEqual(t, len(m.Data), 100)
			bytes += p.deliver(m)
			for _, c := range p.replica.Changes() {
				updates[c.ID]++
			}
		}
		require.LessOrEqual(t, bytes, budget)
	}
	assert.Greater(t, p.sender.Stats().Bytes, uint64(0.85*ticks*budget))
	assert.Positive(t, min(updates[0], updates[1]), "the least weight does not starve")
	for id := 2; id < len(updates); id += 2 {
		require.InDelta(t, 3, float64(updates[id+1])/float64(updates[id]), 0.6, "ids %d and %d", id, id+1)
	}
}

func TestAnEntitysTickTellsRestFromBeingLeftOut(t *testing.T) {
	p, random := newPair(t, replicate.Config{Fields: noiseOnly}), rand.New(rand.NewPCG(1, 1))
	p.stir(101, random)
	p.set(500, 1)
	p.sync()
	p.budget = 100
	p.stir(100, random)
	p.sync()
	current := len(p.replica.Changes())
	assert.InDelta(t, 20, current, 4)
	assert.EqualValues(t, 100-current, p.sender.Stats().Deferred)
	for s := range p.replica.All() {
		assert.Equal(t, s.ID >= 100 || s.ID < uint64(current), s.Tick == 2, "id %d", s.ID)
	}
}

func TestNothingGoesWithoutABudgetOrANewTick(t *testing.T) {
	p := newPair(t, replicate.Config{})
	assert.Empty(t, p.encode())
	p.Commit()
	p.budget = 0
	assert.Empty(t, p.encode())
	p.budget = 1
	assert.Len(t, p.encode(), 1)
	assert.Empty(t, p.encode())
}

func TestAFullViewTakesANewEntityAtOnce(t *testing.T) {
	p := newPair(t, replicate.Config{MaxEntities: 1})
	p.set(1)
	p.sync()
	p.Remove(1)
	p.set(2)
	p.sync()
	assert.True(t, p.replica.Complete())
	assert.Equal(t, []replicate.Change{{Event: replicate.Left, ID: 1}, {Event: replicate.Spawned, ID: 2}}, p.replica.Changes())
}
