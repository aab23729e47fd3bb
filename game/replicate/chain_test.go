package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// A sequenced is a client whose messages arrive in order or not at all, and whose
// receipts come a round trip later.
type sequenced struct {
	*pair
	drifters *drifters
	receipts [4][]uint64 // by the tick at which they arrive
	random   *rand.Rand
}

func newSequenced(t *testing.T, chain bool) *sequenced {
	p := newPair(t, replicate.Config{Fields: drifterFields, Chain: chain})
	return &sequenced{pair: p, drifters: newDrifters(), random: rand.New(rand.NewPCG(3, 3))}
}

// play returns the bytes of some ticks, and how many of those the client decoded.
func (s *sequenced) play(ticks int, loss float64) (bytes, decoded int) {
	for range ticks {
		s.drifters.step(s.pair)
		due := &s.receipts[s.Commit()%uint64(len(s.receipts))]
		for _, tag := range *due {
			s.sender.Ack(tag)
		}
		*due = (*due)[:0]
		messages, _ := s.sender.Encode(s.view, s.budget)
		for _, m := range messages {
			bytes += len(m.Data)
			if s.random.Float64() >= loss {
				s.decode(m)
				*due = append(*due, m.Tag)
			}
		}
		if s.replica.Tick() == s.Tick() {
			decoded++
			if got := s.has(5); [2]uint64(got) != s.drifters.codes[5] {
				s.t.Fatalf("at tick %d the client has %v, and the server %v", s.Tick(), got, s.drifters.codes[5])
			}
		}
	}
	return bytes, decoded
}

func TestAChainCostsWhatALinkWithNoDelayWould(t *testing.T) {
	instant, d := newPair(t, replicate.Config{Fields: drifterFields}), newDrifters()
	least := 0
	for range 1000 {
		d.step(instant)
		least += instant.sync()
	}
	chained, decoded := newSequenced(t, true).play(1000, 0)
	unchained, _ := newSequenced(t, false).play(1000, 0)
	assert.Equal(t, 1000, decoded)
	assert.InEpsilon(t, least, chained, 0.05)
	assert.Greater(t, unchained, 3*least/2)
}

func TestAChainFallsBackAtAnyRateOfLoss(t *testing.T) {
	for _, loss := range []float64{0.002, 0.005, 0.02, 0.05, 0.3} {
		_, chained := newSequenced(t, true).play(3000, loss)
		_, unchained := newSequenced(t, false).play(3000, loss)
		assert.InDelta(t, unchained, chained, 0.02*3000, "%v lost", loss)
	}
}

func TestAChainEndsInAnOutageAndBeginsAgainOnACleanLink(t *testing.T) {
	s := newSequenced(t, true)
	s.play(500, 0)
	before, _ := s.play(100, 0)
	s.play(40, 1)
	_, decoded := s.play(10, 0)
	assert.Equal(t, 10, decoded)
	s.play(1500, 0)
	after, _ := s.play(100, 0)
	assert.InEpsilon(t, before, after, 0.1)
}

func TestAChainAllocatesNothing(t *testing.T) {
	s := newSequenced(t, true)
	s.play(3000, 0)
	assert.Zero(t, allocations(400, func() { s.play(1, 0) }))
}

func TestAClientStaysTrueWhereverAChainBreaks(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			pick := rand.New(rand.NewPCG(seed, 0))
			ids := 2 + pick.IntN(24)
			cfg := replicate.Config{Kinds: kinds(), History: 2 << pick.IntN(4), MaxEntities: ids/2 + 1, MaxMessage: 64 << pick.IntN(3), Chain: true}
			g := newGame(t, cfg, seed, ids)
			g.churn = 0.15 * pick.Float64()
			r := g.connect(t, cfg, 0, pick.IntN(4), 0)
			r.most = cfg.MaxEntities
			r.budget = []int{40, 150, replicate.Unlimited}[pick.IntN(3)]
			breaks := 5 + pick.IntN(30)
			for tick := range 70 {
				if tick == breaks {
					spoiled := []*float64{&r.down.loss, &r.up.loss}[pick.IntN(2)]
					*spoiled = []float64{0.2, 1}[pick.IntN(2)]
					r.down.jitter = pick.IntN(3)
				}
				if tick == breaks+20 {
					r.down.loss, r.up.loss, r.down.jitter = 0, 0, 0
				}
				g.step(t)
				g.world.Commit()
				r.tick(t, g)
			}
			g.churn, r.budget = 0, replicate.Unlimited
			for range 20 {
				g.world.Commit()
				r.tick(t, g)
			}
			require.True(t, r.replica.Complete())
		})
	}
}
