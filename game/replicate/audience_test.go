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

const (
	teamSize  = 8  // clients, of whom each owns the entity of its number
	teamSees  = 24 // entities
	matchTime = 600
)

// A team is the clients of one Audience. The first is a spy.
type team struct {
	*pair
	audience replicate.Audience
	clients  []*pair
	absent   func(client int) bool // whether it is sent nothing in this tick
}

// playTeam returns all that the spy is sent. act may change the world and the views in each tick.
func playTeam(t *testing.T, act func(*team)) (overheard [][]byte) {
	cfg := replicate.Config{Fields: spiedFields}
	m := &team{pair: newPair(t, cfg), absent: func(int) bool { return false }}
	m.clients = append([]*pair{m.pair}, m.others(cfg, teamSize-1)...)
	random := rand.New(rand.NewPCG(1, 1))
	for tick := range uint64(matchTime) {
		m.audience.IDs = nil
		for id := range uint64(teamSees) {
			m.set(id, 50*tick+random.Uint64N(4), 0, 0)
			m.audience.IDs = append(m.audience.IDs, id)
		}
		for i, p := range m.clients {
			p.view = replicate.View{IDs: slices.Clone(m.audience.IDs), Owned: []uint64{uint64(i)}, Audience: &m.audience}
		}
		act(m)
		m.Commit()
		for i, p := range m.clients {
			if m.absent(i) {
				continue
			}
			sent := p.encode()
			p.deliver(sent...)
			if i == 0 {
				overheard = append(overheard, sent[0].Data)
			}
		}
	}
	return overheard
}

// showAll adds an entity to the audience's view, and to those of the clients from some number on.
func (m *team) showAll(id uint64, from int) {
	m.audience.IDs = append(m.audience.IDs, id)
	for _, p := range m.clients[from:] {
		p.view.IDs = append(p.view.IDs, id)
	}
}

func TestAnAudienceSharesOneModel(t *testing.T) {
	for _, together := range []bool{true, false} {
		lessons := map[uint64]bool{} // their sizes
		sent := playTeam(t, func(m *team) {
			for i, p := range m.clients {
				m.set(firstHidden+uint64(i), 0, uint64(i*i)*m.Tick(), 0)
				p.view.IDs = append(p.view.IDs, firstHidden+uint64(i))
				if !together {
					p.view.Audience = nil
				}
				if m.Tick() == matchTime-1 {
					lessons[p.sender.Stats().ModelBytes] = true
				}
			}
		})
		assert.Equal(t, together, len(lessons) == 1, "whether all were taught the same")
		assert.Less(t, len(sent[matchTime-1]), len(sent[5])/2)
	}
}

func TestAnAudienceTellsAClientNothingThatItHasNotSeen(t *testing.T) {
	const stranger = 100
	for name, secret := range map[string]func(m *team, speed uint64){
		"what nobody sees": func(m *team, speed uint64) { moving(50, speed, 0)(m.pair) },
		"what a teammate alone sees": func(m *team, speed uint64) {
			m.set(stranger, 0, speed*m.Tick(), 0)
			m.clients[1].view.IDs = append(m.clients[1].view.IDs, stranger)
		},
		"a teammate's private field": func(m *team, speed uint64) { earning(speed)(m.pair) },
		"what the team saw before it came": func(m *team, speed uint64) {
			m.absent = func(client int) bool { return client == 0 && m.Tick() <= 200 }
			if m.set(stranger, 0, speed*m.Tick(), 0); m.Tick() < 200 {
				m.showAll(stranger, 0)
			}
		},
		"what the team saw while it was away": func(m *team, speed uint64) {
			m.absent = func(client int) bool { return client == 0 && m.Tick() > 40 && m.Tick() <= 200 }
			if m.set(stranger, 0, speed*m.Tick(), 0); m.Tick() >= 40 && m.Tick() < 200 {
				m.showAll(stranger, 0)
			}
		},
		"what its own view lacks": func(m *team, speed uint64) {
			if m.set(stranger, 0, speed*m.Tick(), 0); m.Tick() >= 40 && m.Tick() < 200 {
				m.showAll(stranger, 1)
			}
		},
	} {
		overheard := func(speed uint64) [][]byte { return playTeam(t, func(m *team) { secret(m, speed) }) }
		assert.True(t, slices.EqualFunc(overheard(3), overheard(700), bytes.Equal), name)
	}
}

func TestAnAudienceStaysRightThroughLossAndComingsAndGoings(t *testing.T) {
	for _, chain := range []bool{false, true} {
		cfg := replicate.Config{Fields: spiedFields, Chain: chain}
		world, random := newPair(t, cfg), rand.New(rand.NewPCG(3, 3))
		clients := world.others(cfg, 16)
		var teams [2]replicate.Audience
		sides := make([]int, len(clients))
		codes := func(id, tick uint64) []uint64 { return []uint64{id * tick, tick * tick % 7, 0} }
		for world.Tick() < 1500 {
			teams[0].IDs, teams[1].IDs = nil, nil
			for id := range uint64(40) {
				world.set(id, codes(id, world.Tick()+1)...)
				side := (id + world.Tick()/100) / 20 % 2
				teams[side].IDs = append(teams[side].IDs, id)
			}
			world.Commit()
			for i, p := range clients {
				switch random.IntN(1000) {
				case 0:
					p = world.another(cfg)
					clients[i] = p
				case 1:
					sides[i] = 1 - sides[i]
				case 2:
					p.budget = []int{0, 12, replicate.Unlimited}[random.IntN(3)]
				}
				p.view = replicate.View{IDs: teams[sides[i]].IDs, Audience: &teams[sides[i]]}
				if sent := p.encode(); random.IntN(10) > 0 {
					for _, m := range sent {
						p.decode(m)
					}
					p.sender.Ack(p.replica.Tag())
				}
				for state := range p.replica.All() {
					if want := codes(state.ID, state.Tick); !slices.Equal(want, state.Codes) {
						require.Equal(t, want, state.Codes)
					}
				}
			}
		}
	}
}
