package replicate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// A path loses, repeats and reorders what crosses it. Its time is in ticks.
type path[T any] struct {
	random        *rand.Rand
	loss          float64
	delay, jitter int
	due           map[uint64][]T
}

func (p *path[T]) send(now uint64, v T) {
	for copies := 1 + p.random.IntN(20)/19; copies > 0; copies-- {
		if p.random.Float64() >= p.loss {
			at := now + uint64(p.delay+p.random.IntN(p.jitter+1))
			p.due[at] = append(p.due[at], v)
		}
	}
}

func (p *path[T]) arrivals(now uint64) []T {
	defer delete(p.due, now)
	return p.due[now]
}

// A remote is a player at the end of a bad link, who acknowledges by Tag.
type remote struct {
	*player
	down    path[[]byte]
	up      path[uint64]
	budget  int
	largest int                             // message that it may be sent, or 0 for any
	decoded func(message []byte, err error) // may be nil
}

func (g *game) connect(t testing.TB, cfg replicate.Config, loss float64, delay, jitter int) *remote {
	return &remote{
		player: g.join(t, cfg), budget: replicate.Unlimited,
		down: path[[]byte]{g.random, loss, delay, jitter, map[uint64][][]byte{}},
		up:   path[uint64]{g.random, loss, delay, jitter, map[uint64][]uint64{}},
	}
}

func (r *remote) tick(t testing.TB, g *game) {
	now := g.world.Tick()
	r.look(g)
	messages, err := r.sender.Encode(r.view, r.budget)
	require.NoError(t, err)
	for _, m := range messages {
		if r.largest > 0 && len(m.Data) > r.largest {
			t.Fatalf("tick %d: a message has %d bytes", now, len(m.Data))
		}
		r.down.send(now, slices.Clone(m.Data))
	}
	for _, message := range r.down.arrivals(now) {
		err := r.replica.Decode(message)
		if err != nil && !errors.Is(err, replicate.ErrStale) {
			t.Fatalf("tick %d: %v", now, err)
		}
		r.check(t)
		r.up.send(now, r.replica.Tag())
		if r.decoded != nil {
			r.decoded(message, err)
		}
	}
	for _, tag := range r.up.arrivals(now) {
		r.sender.Ack(tag)
	}
}

// A full view passes slots from id to id while their leaves are still on the way.
func TestAFullViewStaysTrueThroughLossAndLateAcks(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			cfg := replicate.Config{Kinds: kinds(), History: 8, MaxEntities: 6, MaxMessage: 64}
			g := newGame(t, cfg, seed, 14)
			g.churn = 0.15
			r := g.connect(t, cfg, 0.3, 1<<(seed%6), 2)
			r.most = cfg.MaxEntities
			r.budget = []int{30, replicate.Unlimited}[seed/6]
			for range 400 {
				g.step(t)
				g.world.Commit()
				r.tick(t, g)
			}
			g.churn = 0
			r.down.loss, r.down.jitter, r.budget = 0, 0, replicate.Unlimited
			for range 40 {
				g.world.Commit()
				r.tick(t, g)
			}
			require.True(t, r.replica.Complete())
		})
	}
}

// A view that swings between a crowd and a few moves between shared plans and its own.
func TestClientsStayTrueAsCrowdsComeAndGo(t *testing.T) {
	const ids = 90
	cfg := replicate.Config{Kinds: kinds(), History: 16}
	g := newGame(t, cfg, 1, ids)
	g.churn = 0.02
	var remotes []*remote
	for i := range 5 {
		remotes = append(remotes, g.connect(t, cfg, 0.1, i%3, 1))
	}
	for tick := range 700 {
		g.step(t)
		g.world.Commit()
		for i, r := range remotes {
			r.most = []int{ids, 3}[tick/(100+40*i)%2]
			r.tick(t, g)
		}
	}
}

func TestWhateverIsLostAClientHoldsOnlyTheServersStatesAndConverges(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			pick := rand.New(rand.NewPCG(seed, 0))
			ids := 2 + pick.IntN(24)
			cfg := replicate.Config{Kinds: kinds(), History: 4 << pick.IntN(3), MaxEntities: ids, MaxMessage: 64 << pick.IntN(4), Plain: seed%4 == 0}
			g := newGame(t, cfg, seed, ids)
			g.churn = 0.1 * pick.Float64() * pick.Float64()
			var remotes []*remote
			for tick := range 250 {
				if tick%60 == 0 {
					remotes = append(remotes, g.connect(t, cfg, 0.5*pick.Float64(), pick.IntN(3), pick.IntN(4)))
				}
				g.step(t)
				g.world.Commit()
				for _, r := range remotes {
					if pick.IntN(30) == 0 { // an outage of acks, or a change of budget
						r.up.loss = []float64{1, 0, r.down.loss}[pick.IntN(3)]
						r.budget = []int{0, 1, 40, 150, replicate.Unlimited, replicate.Unlimited}[pick.IntN(6)]
					}
					r.tick(t, g)
				}
			}
			g.churn = 0
			for _, r := range remotes {
				r.down.loss, r.up.loss, r.down.delay, r.down.jitter, r.up.jitter, r.budget = 0, 0, 0, 0, 0, 100
			}
			for range 40 {
				g.world.Commit()
				for _, r := range remotes {
					r.tick(t, g)
				}
			}
			for i, r := range remotes {
				require.True(t, r.replica.Complete() && r.replica.Tick() == g.world.Tick(), "client %d", i)
			}
		})
	}
}

// Clients of three versions share a world whose lists range from a few bits to many messages.
func TestListsAndReferencesStayTrueForEveryVersion(t *testing.T) {
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			pick := rand.New(rand.NewPCG(seed, 0))
			ids := 2 + pick.IntN(10)
			cfg := replicate.Config{Kinds: kindsAt(newest), History: 4 << pick.IntN(4), MaxEntities: ids, MaxMessage: 64 << pick.IntN(5), Plain: seed%4 == 0}
			cfg.Chain = seed%3 == 0
			g := newGame(t, cfg, seed, ids)
			g.churn = 0.1 * pick.Float64() * pick.Float64()
			var remotes []*remote
			for tick := range 200 {
				if tick%40 == 0 {
					cfg.Kinds = kindsAt(1 + pick.IntN(newest))
					r := g.connect(t, cfg, 0.5*pick.Float64(), pick.IntN(3), pick.IntN(4))
					if cfg.Chain { // so that one lasts for a while
						r.down.loss, r.up.loss, r.down.jitter, r.up.jitter = 0.005, 0, 0, 0
					}
					r.largest = cfg.MaxMessage
					remotes = append(remotes, r)
				}
				g.step(t)
				g.world.Commit()
				for _, r := range remotes {
					if pick.IntN(30) == 0 {
						r.up.loss = []float64{1, 0, r.down.loss}[pick.IntN(3)]
						r.budget = []int{0, 1, 60, 400, replicate.Unlimited, replicate.Unlimited}[pick.IntN(6)]
					}
					r.tick(t, g)
				}
			}
			g.churn = 0
			for _, r := range remotes {
				r.down.loss, r.up.loss, r.down.delay, r.down.jitter, r.up.jitter, r.budget = 0, 0, 0, 0, 0, 1000
			}
			for range 60 {
				g.world.Commit()
				for _, r := range remotes {
					r.tick(t, g)
				}
			}
			for i, r := range remotes {
				require.True(t, r.replica.Complete() && r.replica.Tick() == g.world.Tick(), "client %d", i)
			}
		})
	}
}
