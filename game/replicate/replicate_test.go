package replicate_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/game/replicate"
)

// entities is the tests' own model of a world.
type entities map[uint64][]uint64

// A pair is a server and one client, with the test for a network.
type pair struct {
	t       require.TestingT
	world   *replicate.World
	sender  *replicate.Sender
	replica *replicate.Replica
}

var health = replicate.Config{Fields: []replicate.Field{{Name: "health", Bits: 7, Default: 100}}, History: 8}

func newPair(t require.TestingT, cfg replicate.Config) *pair {
	world, err := replicate.NewWorld(cfg)
	require.NoError(t, err)
	replica, err := replicate.NewReplica(cfg)
	require.NoError(t, err)
	return &pair{t, world, world.NewSender(), replica}
}

// send commits a world of just these entities, and encodes it.
func (p *pair) send(all entities) []byte {
	p.world.Clear()
	for id, codes := range all {
		require.NoError(p.t, p.world.Set(id, codes))
	}
	p.world.Commit()
	message, _ := p.sender.Encode(nil)
	return message
}

func (p *pair) held() entities {
	all := entities{}
	for id, codes := range p.replica.All() {
		all[id] = append([]uint64{}, codes...)
	}
	return all
}

func (p *pair) expect(message []byte, want entities) {
	require.NoError(p.t, p.replica.Decode(message))
	require.Equal(p.t, want, p.held())
}

// sync sends, checks and acknowledges a tick.
func (p *pair) sync(all entities) []byte {
	message := p.send(all)
	p.expect(message, all)
	p.sender.Ack(p.replica.Tick())
	return message
}

func TestAValueReturnsToItsDefaultWhenTheMiddleAckIsLost(t *testing.T) {
	p := newPair(t, health)
	p.sync(entities{1: {100}})
	p.expect(p.send(entities{1: {0}}), entities{1: {0}})
	p.sync(entities{1: {100}})
}

func TestALateMessageIsStaleAndAnOldAckStillServes(t *testing.T) {
	p := newPair(t, health)
	p.sync(entities{1: {1}})
	second, third, fourth := p.send(entities{1: {2}}), p.send(entities{2: {3}}), p.send(entities{1: {4}})
	p.expect(second, entities{1: {2}})
	p.expect(fourth, entities{1: {4}})
	require.ErrorIs(t, p.replica.Decode(third), replicate.ErrStale)
	require.ErrorIs(t, p.replica.Decode(fourth), replicate.ErrStale)
	p.sender.Ack(2)
	p.sender.Ack(1)
	p.sync(entities{1: {2}, 2: {5}})
	assert.EqualValues(t, 1, p.sender.Stats().FullStates)
}

func TestAFullStateFollowsWhenNoBaselineIsLeft(t *testing.T) {
	p := newPair(t, health)
	p.sync(entities{1: {1}})
	for i := range uint64(health.History) {
		p.expect(p.send(entities{1: {i}}), entities{1: {i}})
	}
	require.EqualValues(t, 1, p.sender.Stats().FullStates)

	p.replica = newPair(t, health).replica // a full state needs nothing
	p.sync(entities{2: {9}})
	p.sync(entities{2: {10}})
	assert.EqualValues(t, 2, p.sender.Stats().FullStates)
}

func TestChangesApplyAcrossTheWrapOfTheTickNumber(t *testing.T) {
	p := newPair(t, health)
	changes := map[uint64]uint64{10: 1, 40_000: 2, 65_536: 3, 110_000: 4}
	codes := []uint64{0}
	var message []byte
	for tick := uint64(1); tick <= 110_001; tick++ {
		if code, ok := changes[tick]; ok {
			codes[0] = code
		}
		err := p.world.Set(5, codes)
		p.world.Commit()
		message, _ = p.sender.Encode(message)
		err = errors.Join(err, p.replica.Decode(message))
		p.sender.Ack(tick)
		if got, _ := p.replica.Entity(5); err != nil || p.replica.Tick() != tick || !slices.Equal(got, codes) {
			t.Fatalf("tick %d: holds %v at tick %d, want %v: %v", tick, got, p.replica.Tick(), codes, err)
		}
	}

	late := &pair{t, p.world, p.world.NewSender(), newPair(t, health).replica}
	late.sync(entities{5: {4}})
	assert.EqualValues(t, 110_002, late.replica.Tick())
}

func TestEveryFloatArrivesExactlyFromEveryOther(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "f", Bits: 32, Float: true}}})
	patterns := []uint64{0x8000_0000, 0x7fc0_0000, 0xff80_0001, 0x7f80_0000, 1}
	for _, v := range []float32{0, 1, -1, 0.5, 32767, 32768, -32768, -32769, 1e30} {
		patterns = append(patterns, uint64(math.Float32bits(v)))
	}
	for _, from := range patterns {
		for _, to := range patterns {
			p.sync(entities{0: {from}})
			before := p.sender.Stats().FieldBits[0]
			p.sync(entities{0: {to}})
			assert.Equal(t, from == to, p.sender.Stats().FieldBits[0] == before, "only changes cost bits: %#x to %#x", from, to)
		}
	}
}

func TestOneChangeInALargeWorldCostsAFewBytes(t *testing.T) {
	p := newPair(t, health)
	all := entities{}
	for id := range uint64(4000) {
		all[id] = []uint64{id % 100}
	}
	p.sync(all)
	all[2000] = []uint64{1}
	assert.LessOrEqual(t, len(p.sync(all)), 8)
}

func TestBadConfigsAndEntitiesAreRefusedByName(t *testing.T) {
	for want, cfg := range map[string]replicate.Config{
		"History of 1025":   {History: 1025},
		"MaxEntities of -1": {MaxEntities: -1},
		`"a" has 0 Bits`:    {Fields: []replicate.Field{{Name: "a"}}},
		`"a" has 65 Bits`:   {Fields: []replicate.Field{{Name: "a", Bits: 65}}},
		"needs 32 Bits":     {Fields: []replicate.Field{{Bits: 16, Float: true}}},
		"Default of 4":      {Fields: []replicate.Field{{Bits: 2, Default: 4}}},
	} {
		_, err := replicate.NewWorld(cfg)
		assert.ErrorContains(t, err, want)
		_, err = replicate.NewReplica(cfg)
		assert.ErrorContains(t, err, want)
	}

	cfg := health
	cfg.MaxEntities = 1
	p := newPair(t, cfg)
	require.NoError(t, p.world.Set(1, []uint64{127}))
	assert.ErrorContains(t, p.world.Set(1, []uint64{128}), `field "health"`)
	assert.ErrorContains(t, p.world.Set(1, nil), "0 codes for 1 fields")
	assert.ErrorIs(t, p.world.Set(2, []uint64{0}), replicate.ErrTooManyEntities)
	p.world.Commit()
	message, _ := p.sender.Encode(nil)
	p.expect(message, entities{1: {127}})
}

func TestAnotherLayoutIsRefusedByName(t *testing.T) {
	message := newPair(t, health).send(entities{1: {1}})
	for name, change := range map[string]func(*replicate.Config){
		"name":    func(c *replicate.Config) { c.Fields[0].Name = "armour" },
		"width":   func(c *replicate.Config) { c.Fields[0].Bits++ },
		"default": func(c *replicate.Config) { c.Fields[0].Default-- },
		"fields":  func(c *replicate.Config) { c.Fields = nil },
		"history": func(c *replicate.Config) { c.History++ },
	} {
		cfg := health
		cfg.Fields = slices.Clone(cfg.Fields)
		change(&cfg)
		assert.ErrorIs(t, newPair(t, cfg).replica.Decode(message), replicate.ErrLayout, name)
	}
}

func TestAServerCannotExceedTheClientsMaxEntities(t *testing.T) {
	p, cfg := newPair(t, health), health
	cfg.MaxEntities = 2
	p.replica = newPair(t, cfg).replica
	p.sync(entities{1: {1}, 2: {2}})
	assert.ErrorIs(t, p.replica.Decode(p.send(entities{1: {1}, 2: {2}, 3: {3}})), replicate.ErrTooManyEntities)
	p.sync(entities{2: {2}, 3: {3}})
}

func TestFalseAcksNeverYieldAFalseState(t *testing.T) {
	p := newPair(t, health)
	p.sender.Ack(1) // not sent yet
	p.sync(entities{1: {1}})
	p.send(entities{1: {2}})
	p.sender.Ack(2) // sent, but never decoded
	assert.ErrorContains(t, p.replica.Decode(p.send(entities{1: {3}})), "not held")
	assert.Equal(t, entities{1: {1}}, p.held())
}

func TestACutOrPaddedMessageChangesNothing(t *testing.T) {
	p := newPair(t, health)
	before, after := entities{1: {1}, 2: {2}, 9: {9}}, entities{1: {70}, 5: {5}, 9: {9}, 1 << 40: {0}}
	p.sync(before)
	message := p.send(after)
	for n := range message {
		require.ErrorContains(t, p.replica.Decode(message[:n]), "malformed")
		require.Equal(t, before, p.held())
	}
	require.ErrorContains(t, p.replica.Decode(append(slices.Clone(message), 0)), "malformed")
	p.expect(message, after)
}

func TestASteadyWorldAllocatesNothing(t *testing.T) {
	p := newPair(t, health)
	var (
		message []byte
		codes   = []uint64{0}
		tick    uint64
		err     error
	)
	step := func() {
		p.world.Remove(tick % 32)
		for id := range uint64(32) {
			if codes[0] = (tick * id) % 128; id != tick%32 {
				err = errors.Join(err, p.world.Set(id, codes))
			}
		}
		p.world.Commit()
		message, tick = p.sender.Encode(message)
		err = errors.Join(err, p.replica.Decode(message))
		p.sender.Ack(tick - min(tick, 3))
	}
	for range 200 {
		step()
	}
	assert.Zero(t, testing.AllocsPerRun(200, step))
	assert.NoError(t, err)
}

func TestAClientOnlyHoldsStatesThatTheServerHad(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cfg := replicate.Config{History: rapid.IntRange(1, 6).Draw(t, "history")}
		for _, width := range rapid.SliceOfN(rapid.IntRange(1, 64), 0, 20).Draw(t, "widths") {
			cfg.Fields = append(cfg.Fields, replicate.Field{Bits: width, Float: width == 32, Default: 1})
		}
		var (
			p        = newPair(t, cfg)
			now      = entities{}
			had      = []entities{{}} // by tick
			inFlight [][]byte
			acks     = []uint64{0}
			anyID    = rapid.OneOf(rapid.Uint64Max(12), rapid.Uint64())
		)
		commit := func() {
			p.world.Commit()
			message, _ := p.sender.Encode(nil)
			had, inFlight = append(had, maps.Clone(now)), append(inFlight, message)
		}
		commit()
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				for _, id := range rapid.SliceOfN(anyID, 1, 6).Draw(t, "ids") {
					codes := make([]uint64, len(cfg.Fields))
					copy(codes, now[id])
					for i, f := range cfg.Fields {
						if rapid.Bool().Draw(t, "change") {
							codes[i] = rapid.Uint64Max(math.MaxUint64>>(64-f.Bits)).Draw(t, "code")
						}
					}
					now[id] = codes
					require.NoError(t, p.world.Set(id, codes))
				}
			},
			"remove": func(t *rapid.T) {
				id := anyID.Draw(t, "id")
				delete(now, id)
				p.world.Remove(id)
			},
			"commit": func(*rapid.T) { commit() },
			"ack":    func(t *rapid.T) { p.sender.Ack(acks[len(acks)-1-rapid.IntRange(0, len(acks)-1).Draw(t, "age")]) },
			"deliver": func(t *rapid.T) {
				i := len(inFlight) - 1 - rapid.IntRange(0, len(inFlight)-1).Draw(t, "age")
				if tick := uint64(i + 1); tick <= p.replica.Tick() {
					require.ErrorIs(t, p.replica.Decode(inFlight[i]), replicate.ErrStale)
				} else {
					p.expect(inFlight[i], had[tick])
					acks = append(acks, tick)
				}
			},
			"": func(t *rapid.T) { require.Equal(t, had[p.replica.Tick()], p.held()) },
		})
		commit()
		p.expect(inFlight[len(inFlight)-1], now)
	})
}
