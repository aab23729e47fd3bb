package replicate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// Drifters have a position, and after it a velocity that changes by one of 256
// amounts each tick. So a tick holds 8 bits of news about each.
var drifterFields = []replicate.Field{{Name: "a", Bits: 32}, {Name: "b", Bits: 24, Default: 1 << 23}}

type drifters struct {
	codes  [16][2]uint64
	random *rand.Rand
}

func newDrifters() *drifters {
	d := &drifters{random: rand.New(rand.NewPCG(1, 1))}
	for i := range d.codes {
		d.codes[i][1] = 1 << 23
	}
	return d
}

func (d *drifters) step(p *pair) {
	for id := range d.codes {
		c := &d.codes[id]
		v := c[1] + d.random.Uint64N(256) - 128
		c[0], c[1] = uint64(uint32(c[0]+20*(c[1]+v-1<<24))), v
		p.set(uint64(id), c[:]...)
	}
}

func TestLearningNearsTheEntropyUnderLossAndForLateJoiners(t *testing.T) {
	cfg := replicate.Config{Fields: drifterFields}
	early, d := newPair(t, cfg), newDrifters()
	for range 400 {
		d.step(early)
		early.Commit()
		for _, m := range early.encode() {
			if d.random.IntN(4) > 0 {
				early.deliver(m)
			}
		}
	}
	d.assertNearTheEntropy(early, 10)
	d.assertNearTheEntropy(early.another(cfg), 60)
}

func TestALateJoinerOfACrowdedWorldStartsWithWhatItHasLearned(t *testing.T) {
	cfg := replicate.Config{Fields: drifterFields}
	first, d := newPair(t, cfg), newDrifters()
	clients := append(first.others(cfg, 3), first)
	for range 400 {
		d.step(first)
		first.Commit()
		for _, p := range clients {
			p.deliver(p.encode()...)
		}
	}
	d.assertNearTheEntropy(first.another(cfg), 10)
}

// assertNearTheEntropy measures a client's messages, after some ticks to settle.
func (d *drifters) assertNearTheEntropy(p *pair, settle int) {
	bytes := 0
	for tick := range settle + 50 {
		d.step(p)
		if size := p.sync(); tick >= settle {
			bytes += size
		}
		require.Equal(p.t, d.codes[5][:], p.has(5))
	}
	assert.Less(p.t, float64(8*bytes)/50/16, 8+5.0, "bits an entity; the plain mode takes over 30")
}

func TestASteadyGameAllocatesNothing(t *testing.T) {
	for _, plain := range []bool{true, false} {
		p, d := newPair(t, replicate.Config{Fields: drifterFields, Plain: plain}), newDrifters()
		ids := make([]uint64, 12)
		tick := func() {
			d.step(p)
			p.Remove(p.Tick() % 16)
			p.Commit()
			for i := range ids {
				ids[i] = uint64(i) + p.Tick()/8%4
			}
			messages, _ := p.sender.Encode(replicate.View{IDs: ids}, 30+int(p.Tick()%64))
			for _, m := range messages {
				if err := p.replica.Decode(m.Data); err != nil {
					t.Fatal(err)
				}
				p.sender.Ack(m.Tag)
			}
		}
		for range 1000 {
			tick()
		}
		assert.Zero(t, allocations(400, tick), "plain: %v", plain)
	}
}

// allocations runs tick n times to warm up, and counts every allocation of n more.
// An average would be rounded down.
func allocations(n int, tick func()) float64 {
	return testing.AllocsPerRun(1, func() {
		for range n {
			tick()
		}
	})
}

func TestALongerRunOfLossesThanBeforeAllocatesNothing(t *testing.T) {
	p, d := newPair(t, replicate.Config{Fields: drifterFields, Plain: true}), newDrifters()
	var tags [4]uint64 // of the messages whose acks are on their way
	assert.Zero(t, allocations(100, func() {
		d.step(p)
		tick := p.Commit()
		if tick < 150 || tick >= 154 {
			p.sender.Ack(tags[tick%4])
		}
		messages, _ := p.sender.Encode(p.view, replicate.Unlimited)
		tags[tick%4] = messages[0].Tag
	}))
}
