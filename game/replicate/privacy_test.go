package replicate_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

var spiedFields = []replicate.Field{{Name: "x", Bits: 20}, {Name: "y", Bits: 20}, {Name: "gold", Bits: 20, Private: true}}

// A stakeout is a spy who sees the first ids of a World, and others who see all of it.
type stakeout struct {
	seen   uint64 // entities, which walk along x
	others int    // clients, of whom the first owns id 1
	plain  bool
}

const (
	firstHidden  = 100
	stakeoutTime = 300 // ticks
)

// A hiddenAct does what it likes to a World in each tick, after the seen have walked.
type hiddenAct func(p *pair)

// overheard returns all that the spy is sent.
func (s stakeout) overheard(t *testing.T, acts ...hiddenAct) (messages [][]byte) {
	cfg := replicate.Config{Plain: s.plain, Fields: spiedFields}
	spy, random := newPair(t, cfg), rand.New(rand.NewPCG(1, 1))
	spy.view = replicate.View{Owned: []uint64{0, firstHidden}}
	for id := range s.seen {
		spy.view.IDs = append(spy.view.IDs, id)
	}
	others := spy.others(cfg, s.others)
	for _, p := range others[:(len(others)+1)/2] { // these feed the shared model, as views of All do not
		p.view.All = false
		for id := range uint64(1100) {
			p.view.IDs = append(p.view.IDs, id)
		}
	}
	others[0].view.Owned = []uint64{1}
	for tick := range uint64(stakeoutTime) {
		walked := 50*(tick-tick/20*5) + 5000
		for id := range s.seen {
			spy.set(id, walked+random.Uint64N(4), 0, 0)
		}
		for _, do := range acts {
			do(spy)
		}
		spy.Commit()
		for _, p := range others {
			p.deliver(p.encode()...)
		}
		sent := spy.encode()
		spy.deliver(sent...)
		for _, m := range sent {
			messages = append(messages, m.Data)
		}
	}
	require.Positive(t, spy.sender.Stats().ModelBytes)
	return messages
}

// moving returns n hidden entities with a velocity.
func moving(n, vx, vy uint64) hiddenAct {
	return func(p *pair) {
		for i := range n {
			p.set(firstHidden+i, vx*p.Tick(), vy*p.Tick(), 0)
		}
	}
}

func churning() hiddenAct {
	random := rand.New(rand.NewPCG(2, 2))
	return func(p *pair) {
		p.set(firstHidden+random.Uint64N(40), random.Uint64N(1<<20), random.Uint64N(1<<20), random.Uint64N(1<<20))
		p.Remove(firstHidden + random.Uint64N(40))
	}
}

// earning stops entity 1, and changes its private field once in some ticks.
func earning(every uint64) hiddenAct {
	return func(p *pair) { p.set(1, 9, 0, p.Tick()/every*777) }
}

func TestWhatIsHiddenLeavesNoTraceForAClientThatSharesNoModel(t *testing.T) {
	for name, s := range map[string]stakeout{
		"a duel":                  {seen: 2, others: 1},
		"a duel with an audience": {seen: 2, others: 20},
		"a duel of armies":        {seen: 40, others: 1},
		"just short of a crowd":   {seen: 15, others: 5},
		"a crowd, if plain":       {seen: 40, others: 5, plain: true},
	} {
		want := s.overheard(t, earning(stakeoutTime))
		for what, hidden := range map[string]hiddenAct{
			"one at rest":     moving(1, 0, 0),
			"one that moves":  moving(1, 30, 70),
			"many that move":  moving(50, 70, 30),
			"many that churn": churning(),
			"a private field": earning(3),
		} {
			assert.True(t, slices.EqualFunc(want, s.overheard(t, earning(stakeoutTime), hidden), bytes.Equal), "%s: %s", name, what)
		}
	}
}

// A client could take what it sees out of a pool, so that is no cover for the hidden.
func TestAFewHiddenAmongACrowdInViewLeaveNoTrace(t *testing.T) {
	s := stakeout{seen: 24, others: 5}
	want := s.overheard(t)
	for _, few := range []uint64{1, 3, 7} {
		for _, speed := range []uint64{0, 35, 41, 48} { // about that of the crowd
			assert.True(t, slices.EqualFunc(want, s.overheard(t, moving(few, speed, 0)), bytes.Equal), "%d at %d", few, speed)
		}
	}
}

// hiddenCrowd walks as the seen do, so that a spy is given the shared model.
func hiddenCrowd(p *pair) {
	for i := range uint64(24) {
		p.set(1000+i, 50*(p.Tick()-p.Tick()/20*5)+(i+p.Tick()*p.Tick())%4, 0, 0)
	}
}

func TestASharedModelHoldsNothingThatOnlyAFewEntitiesDo(t *testing.T) {
	s := stakeout{seen: 24, others: 4}
	same := func(a, b hiddenAct) bool {
		return slices.EqualFunc(s.overheard(t, hiddenCrowd, a), s.overheard(t, hiddenCrowd, b), bytes.Equal)
	}
	for _, few := range []uint64{1, 2, 7} {
		assert.True(t, same(moving(few, 0, 30), moving(few, 0, 3000)), "the speed of %d on an axis of their own", few)
		assert.True(t, same(moving(few, 1000, 0), moving(few, 3000, 0)), "the speed of %d that outrun the rest", few)
	}
	assert.True(t, same(earning(stakeoutTime), earning(3)), "another's private field")
	assert.False(t, same(moving(24, 0, 30), moving(24, 0, 3000)), "what many do is pooled")
}

func TestTheLastOpponentOfACrowdLeavesNoTrace(t *testing.T) {
	s := stakeout{seen: 24, others: 4}
	overheard := func(velocity uint64) [][]byte {
		return s.overheard(t, func(p *pair) {
			if p.Tick() < 60 { // the shared model has just been studied
				return
			}
			for id := uint64(1); id < s.seen; id++ {
				p.Remove(id)
			}
			p.set(firstHidden, velocity*p.Tick(), 0, 0)
		})
	}
	assert.True(t, slices.EqualFunc(overheard(20), overheard(45), bytes.Equal))
}

func TestASharedModelDoesNotTellWhereHiddenEntitiesSpawn(t *testing.T) {
	spawnAt := func(x uint64) [][]byte {
		return stakeout{seen: 24, others: 4}.overheard(t, hiddenCrowd, func(p *pair) { p.set(firstHidden+p.Tick(), x, 0, 0) })
	}
	assert.True(t, slices.EqualFunc(spawnAt(4100), spawnAt(8100), bytes.Equal), "both are of 13 bits")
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
