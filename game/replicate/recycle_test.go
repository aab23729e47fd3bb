package replicate_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// season is about the time between a grown World's studies.
const season = 2048

// stepSeasons kicks the drifters harder in each season, so that
// studies keep finding better models.
func (d *drifters) stepSeasons(p *pair) {
	kick := uint64(3) << (2 * (p.Tick() / season % 10))
	for id := range d.codes {
		c := &d.codes[id]
		v := (c[1] + kick*2*d.random.Uint64N(2) - kick) % (1 << 24)
		c[0], c[1] = uint64(uint32(c[0]+20*(c[1]+v-1<<24))), v
		p.set(uint64(id), c[:]...)
	}
	p.Commit()
}

// follow serves a client, which loses a fifth of its messages, and checks what it has.
// It does not allocate.
func (d *drifters) follow(p *pair) {
	messages, err := p.sender.Encode(p.view, p.budget)
	if err != nil {
		p.t.Fatal(err)
	}
	if p.Tick()%5 == 0 {
		return
	}
	for _, m := range messages {
		if err := p.replica.Decode(m.Data); err != nil {
			p.t.Fatal(err)
		}
		p.sender.Ack(m.Tag)
	}
	for id := range d.codes {
		if got := p.has(uint64(id)); !slices.Equal(got, d.codes[id][:]) {
			p.t.Fatalf("tick %d: entity %d is %v, want %v", p.Tick(), id, got, d.codes[id])
		}
	}
}

func TestTakingUpNewModelsAllocatesNothingOnEitherSide(t *testing.T) {
	t.Run("of a client's own", func(t *testing.T) { takeUpModels(t, 0) })
	t.Run("shared", func(t *testing.T) { takeUpModels(t, 3) })
}

func takeUpModels(t *testing.T, moreClients int) {
	cfg := replicate.Config{Fields: drifterFields}
	first, d := newPair(t, cfg), newDrifters()
	second := first.another(cfg)
	more := first.others(cfg, moreClients)
	var lessons int
	var taught, taughtAt uint64
	allocated := allocations(5*season, func() {
		if first.Tick() == 5*season { // the warm-up is over
			lessons = 0
		}
		d.stepSeasons(first)
		if d.follow(first); first.Tick()%3 == 0 {
			d.follow(second)
		}
		for _, p := range more {
			d.follow(p)
		}
		if bytes := first.sender.Stats().ModelBytes; bytes > taught {
			if first.Tick() > taughtAt+season/2 {
				lessons++
			}
			taught, taughtAt = bytes, first.Tick()
		}
	})
	assert.GreaterOrEqual(t, lessons, 4)
	assert.Zero(t, allocated)
}

func TestARefusedMessageLeavesBothOfAReplicasModelsWhole(t *testing.T) {
	p, d := newPair(t, replicate.Config{Fields: drifterFields}), newDrifters()
	for range 600 {
		d.stepSeasons(p)
		for _, m := range p.encode() {
			flipped := slices.Clone(m.Data[:4])
			flipped[2] ^= 1 // the bit that says which model is in use
			for _, bad := range [][]byte{m.Data[:len(m.Data)-1], flipped} {
				require.ErrorIs(t, p.replica.Decode(bad), replicate.ErrMalformed)
			}
			p.deliver(m)
		}
		require.Equal(t, d.codes[5][:], p.has(5))
	}
	assert.NotZero(t, p.sender.Stats().ModelBytes)
}

func TestAClientKeepsItsModelsWhileOthersAreRecycled(t *testing.T) {
	cfg := replicate.Config{Fields: drifterFields}
	steady, d := newPair(t, cfg), newDrifters()
	idle, halfTaught := steady.another(cfg), steady.another(cfg)
	steady.another(cfg) // the fourth, so that they share
	for range 300 {
		d.stepSeasons(steady)
		for _, p := range []*pair{steady, idle, halfTaught} {
			d.follow(p)
		}
	}
	for taught := halfTaught.sender.Stats().ModelBytes; halfTaught.sender.Stats().ModelBytes == taught; {
		require.Less(t, steady.Tick(), uint64(4*season))
		d.stepSeasons(steady)
		d.follow(steady)
		d.follow(halfTaught)
	}
	for range 4 * season {
		d.stepSeasons(steady)
		if d.follow(steady); steady.Tick()%500 == 1 {
			d.follow(steady.another(cfg)) // and is dropped
		}
	}
	for range 20 {
		d.stepSeasons(steady)
		d.follow(idle)
		d.follow(halfTaught)
	}
}
