package replicate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSharedVotesCountOnlyAsFarAsAQuorumReach(t *testing.T) {
	for want, v := range map[int64]votes{
		0:  {9, 9, 9, 9, 9, 9, 9},
		16: {1000, 2, 2, 2, 2, 2, 2, 2},
		23: {3, 3, 50, 3, 1, 3, 3, 3, -2, 4},
	} {
		assert.Equal(t, want, v.total(true), v)
	}
}

func TestAReservoirGivesBackWhatItWasGiven(t *testing.T) {
	l, err := newLayout(Config{Fields: []Field{{Bits: 1}, {Bits: 64, Default: 7}, {Bits: 13, Default: 8000}}})
	require.NoError(t, err)
	p := newReservoir(&l.kinds[0].public, modeUpdate, reservoirSize{samples: 50, bytes: 1 << 20})
	random := rand.New(rand.NewPCG(1, 1))
	var rows [][]uint64
	row := func() []uint64 { // they grow, so that samples have to widen
		return []uint64{random.Uint64N(2), random.Uint64() >> (groups - 1 - len(rows)), random.Uint64N(1 << 13)}
	}
	var bases []basis
	for i := range groups {
		bases = append(bases, newBasis(row(), row(), 1+random.Uint64N(maxAge), 1+random.Uint64N(maxAge)))
		rows = append(rows, row())
		p.add(uint8(i), rows[i], &bases[i])
	}
	require.InDelta(t, 40, p.len, 10)
	s := study{workspace: borrowWorkspace(newStore(l, false)), reservoir: &p}
	s.focus(0, 3)
	for i := range p.len {
		got, b := s.sample(i)
		assert.Equal(t, rows[p.group(i)], got)
		assert.Equal(t, bases[p.group(i)], *b)
	}
}

// studied returns the rule for one column, in which 20 entities make steps of 10
// bits without a pattern, and one more makes another step after another.
func studied(t *testing.T, shared bool, before, step uint64) *rule {
	w, err := NewWorld(Config{Fields: []Field{{Bits: 20}}})
	require.NoError(t, err)
	plan, random := planIndex(w.layout.kinds[0], modeUpdate), rand.New(rand.NewPCG(1, 1))
	p, s := &w.shared.reservoirs[plan], &w.shared.study
	const base = 1 << 19
	for range 50 {
		for group := range uint8(20) {
			d := 512 + random.Uint64N(511)
			p.add(group, []uint64{base - d + 2*d*random.Uint64N(2)}, &basis{base: []uint64{base}, older: []uint64{base}, age: 1, gap: 1})
		}
		p.add(20, []uint64{base + step}, &basis{base: []uint64{base}, older: []uint64{base - before}, age: 1, gap: 1})
	}
	s.shared = shared
	s.workspace = borrowWorkspace(w.store)
	defer s.release()
	s.begin(p, w.shared.plans[plan])
	for done := false; !done; {
		done = s.step()
	}
	return s.plan.rules[0]
}

func TestASharedRuleHasNoTermThatHelpsOneEntity(t *testing.T) {
	hasTrend := func(r *rule) bool {
		return slices.ContainsFunc(r.terms, func(t term) bool { return t.feature == featureTrend })
	}
	assert.True(t, hasTrend(studied(t, false, 1000, 770)))
	assert.False(t, hasTrend(studied(t, true, 1000, 770)))
}

func TestASharedTableHasNoCodeThatOneEntityUses(t *testing.T) {
	const step = 3
	hasCode := func(r *rule) bool {
		return slices.ContainsFunc(append(r.tables[:], r.general), func(t *table) bool {
			return t != nil && slices.ContainsFunc(t.codes, func(c code) bool { return uint64(c.symbol) == zigzag(step) })
		})
	}
	assert.True(t, hasCode(studied(t, false, 0, step)))
	assert.False(t, hasCode(studied(t, true, 0, step)))
}
