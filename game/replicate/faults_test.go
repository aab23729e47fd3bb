package replicate_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

func TestAValueThatReturnsArrivesThoughTheMiddleAckIsLost(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	p.set(1, 100)
	p.sync()
	p.set(1, 0)
	p.decode(p.next())
	assert.Equal(t, []uint64{0}, p.has(1))
	p.set(1, 100)
	p.decode(p.next())
	assert.Equal(t, []uint64{100}, p.has(1))
}

func TestAnOvertakenTickIsStaleAndItsSuccessorNeedsNoAck(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	var ticks [11]replicate.Message
	for tick := range uint64(10) {
		p.set(1, tick+1)
		if ticks[tick+1] = p.next(); tick < 3 {
			p.deliver(ticks[tick+1])
		}
	}
	p.decode(ticks[10])
	require.ErrorIs(t, p.replica.Decode(ticks[7].Data), replicate.ErrStale)
	assert.Equal(t, []uint64{10}, p.has(1))

	p.sender.Ack(p.replica.Tag()) // all that the client can answer to tick 7
	p.set(1, 11)
	p.decode(p.next())
	assert.Equal(t, []uint64{11}, p.has(1))
}

func TestAnAckOfAnOvertakenTickIsNamedAndMadeGoodByFullStates(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly, History: 8})
	var ticks [11]replicate.Message
	for tick := range uint64(10) {
		p.set(1, tick+1)
		if ticks[tick+1] = p.next(); tick < 3 {
			p.deliver(ticks[tick+1])
		}
	}
	p.decode(ticks[10])
	require.ErrorContains(t, p.replica.Decode(ticks[7].Data), "use a sequenced channel")
	p.sender.Ack(ticks[7].Tag)

	for tick := uint64(11); tick <= 20; tick++ {
		p.set(1, tick)
		m := p.next()
		if err := p.replica.Decode(m.Data); tick <= 15 { // while tick 7 is within History
			require.ErrorContains(t, err, "only on a sequenced channel")
			require.Equal(t, []uint64{10}, p.has(1))
		} else {
			require.NoError(t, err)
			require.Equal(t, []uint64{tick}, p.has(1))
			p.sender.Ack(m.Tag)
		}
	}
}

func TestAnAckCoversOnlyTheEntitiesInItsMessage(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	p.set(1, 10)
	p.set(2, 20)
	p.sync()
	p.set(1, 11)
	p.set(2, 21)
	p.budget = 1
	p.sync()
	second, _ := p.replica.State(2)
	assert.Equal(t, replicate.State{ID: 2, Tick: 1, Codes: []uint64{20}}, second)
	assert.False(t, p.replica.Complete())

	p.budget = replicate.Unlimited
	p.sync()
	assert.Equal(t, []uint64{21}, p.has(2))
	assert.True(t, p.replica.Complete())
}

func TestFullStatesFollowWhenAcksStopForLongerThanHistory(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly, History: 4})
	p.set(1, 50)
	p.sync()
	for tick := range uint64(2000) {
		p.set(1, tick%100)
		p.decode(p.next())
		require.Equal(t, []replicate.Change{{Event: replicate.Changed, ID: 1}}, p.replica.Changes())
		require.Equal(t, []uint64{tick % 100}, p.has(1))
	}
	assert.EqualValues(t, 1+2000-4, p.sender.Stats().FullStates)
}

func TestChangesApplyAfterLongRestsAndToLateJoiners(t *testing.T) {
	cfg := replicate.Config{Fields: healthOnly}
	p := newPair(t, cfg)
	p.set(1, 1)
	for health, tick := range []uint64{10, 40_000, 110_000} {
		for p.Tick()+1 < tick {
			if p.Commit(); p.Tick()%500 == 1 && tick < 100_000 { // and then silence for over 2^16 ticks
				p.deliver(p.encode()...)
			}
		}
		p.set(1, uint64(10+health))
		p.sync()
		late := p.another(cfg)
		late.deliver(late.encode()...)
		for _, client := range []*pair{p, late} {
			state, _ := client.replica.State(1)
			assert.Equal(t, replicate.State{ID: 1, Tick: tick, Codes: []uint64{uint64(10 + health)}}, state)
		}
	}
}

func TestAReusedIDIsAnotherEntityButAClearedOneIsNot(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	p.set(1, 5)
	p.set(2, 5)
	p.sync()
	p.Clear()
	p.set(1, 5)
	p.sync()
	assert.Equal(t, []replicate.Change{{Event: replicate.Left, ID: 2}}, p.replica.Changes())

	p.Remove(1)
	p.set(1, 5)
	p.decode(p.next())
	assert.Equal(t, []replicate.Change{{Event: replicate.Left, ID: 1}, {Event: replicate.Spawned, ID: 1}}, p.replica.Changes())
	p.decode(p.next())
	assert.Empty(t, p.replica.Changes(), "the spawn is repeated until it is acknowledged")
}

func TestALateLeaveDoesNotRemoveAnEntityThatHasReturned(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	p.set(1, 5)
	p.sync()
	p.view.All = false
	leave := p.next()
	p.set(1, 6)
	p.next()
	p.view.All = true
	p.sync()
	require.ErrorIs(t, p.replica.Decode(leave.Data), replicate.ErrStale)
	assert.Equal(t, []replicate.State{{ID: 1, Tick: 4, Codes: []uint64{6}}}, slices.Collect(p.replica.All()))
}

func TestEveryFloatArrivesExactlyAndAnUnchangedNaNIsNotResent(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "f", Bits: 32, Float: true}}})
	values := []uint64{0, 1, 1 << 31, float(1), float(-1 << 24), float(1 << 24), float(1<<24 + 2), float(0.1), float(1e30), 0x7f800000, 0xff800000, 0x7f800001, math.MaxUint32}
	for _, from := range values {
		for _, to := range values {
			for _, code := range []uint64{from, to} {
				p.set(1, code)
				p.sync()
				require.Equal(t, []uint64{code}, p.has(1))
			}
		}
	}
	before := p.FieldBits(0)
	p.set(1, math.MaxUint32)
	p.sync()
	assert.Equal(t, before, p.FieldBits(0))
}

func TestEveryWidthAndNumberOfFieldsArrives(t *testing.T) {
	for _, n := range []int{0, 1, 32, 33, 64, 65, 300} {
		var cfg replicate.Config
		for i := range n {
			cfg.Fields = append(cfg.Fields, replicate.Field{Name: strconv.Itoa(i), Bits: 1 + i%64})
		}
		p, codes := newPair(t, cfg), make([]uint64, n)
		for tick := range 150 {
			for _, i := range []int{tick % 3, n - 1 - tick%2*(tick%64)} {
				if i >= 0 && i < n {
					codes[i] = []uint64{math.MaxUint64, 1 << 63, 0, 0xaaaaaaaaaaaaaaaa, 1<<63 - 1}[tick%5] >> (63 - i%64)
				}
			}
			p.set(7, codes...)
			p.sync()
			require.True(t, slices.Equal(codes, p.has(7)) && p.replica.Len() == 1, "%d fields, tick %d", n, tick)
		}
	}
}

func TestAnotherLayoutIsRefusedByName(t *testing.T) {
	a, b := replicate.Field{Name: "a", Bits: 32}, replicate.Field{Name: "b", Bits: 32}
	message := newPair(t, replicate.Config{Fields: []replicate.Field{a, b}}).next()
	for _, cfg := range []replicate.Config{
		{Fields: []replicate.Field{a}},
		{Fields: []replicate.Field{b, a}},
		{Fields: []replicate.Field{a, {Name: "b", Bits: 31}}},
		{Fields: []replicate.Field{a, {Name: "b", Bits: 32, Float: true}}},
		{Fields: []replicate.Field{a, {Name: "b", Bits: 32, Default: 1}}},
		{Fields: []replicate.Field{a, {Name: "b", Bits: 32, Private: true}}},
		{Fields: []replicate.Field{a, {Name: "b", Bits: 32, Meaning: "metres"}}},
		{Fields: []replicate.Field{a, b}, History: 65},
		{Kinds: kinds()},
	} {
		assert.ErrorIs(t, newPair(t, cfg).replica.Decode(message.Data), replicate.ErrLayout, "%+v", cfg)
	}
}

func TestKindsOfTheSameFieldsAreToldApartByName(t *testing.T) {
	type mine struct{ banner }
	type coin struct{ banner }
	message := newPair(t, replicate.Config{Kinds: []replicate.Entity{new(mine), new(coin)}}).next()
	for _, kinds := range [][]replicate.Entity{{new(coin), new(mine)}, {new(mine), new(banner)}} {
		assert.ErrorIs(t, newPair(t, replicate.Config{Kinds: kinds}).replica.Decode(message.Data), replicate.ErrLayout)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	for want, cfg := range map[string]replicate.Config{
		"History of 1025":       {History: 1025},
		"MaxEntities of -1":     {MaxEntities: -1},
		"MaxMessage of 63":      {MaxMessage: 63},
		"both Kinds and Fields": {Kinds: kinds(), Fields: healthOnly},
		"listed twice":          {Kinds: append(kinds(), new(ship))},
		"Kinds[0] is <nil>":     {Kinds: []replicate.Entity{nil}},
		"65 Bits":               {Fields: []replicate.Field{{Bits: 65}}},
		"needs 32 Bits":         {Fields: []replicate.Field{{Bits: 8, Float: true}}},
		"Default of 4":          {Fields: []replicate.Field{{Bits: 2, Default: 4}}},
	} {
		_, err := replicate.NewWorld(cfg)
		assert.ErrorContains(t, err, want)
		_, err = replicate.NewReplica(cfg)
		assert.ErrorContains(t, err, want)
	}

	p := newPair(t, replicate.Config{Fields: healthOnly, MaxEntities: 2})
	assert.ErrorContains(t, p.SetCodes(1, nil), "0 codes for 1 fields")
	assert.ErrorContains(t, p.SetCodes(1, []uint64{128}), `code 128 in field "health"`)
	assert.ErrorContains(t, p.Set(1, new(ship)), "not in Config.Kinds")
	assert.ErrorContains(t, newPair(t, replicate.Config{Kinds: kinds()}).SetCodes(1, nil), "use Set")
	p.Commit()
	_, err := p.sender.Encode(replicate.View{IDs: []uint64{2, 1}}, 100)
	assert.ErrorContains(t, err, "id 1 after 2")
	_, err = p.sender.Encode(replicate.View{IDs: []uint64{1, 2, 3}}, 100)
	assert.ErrorIs(t, err, replicate.ErrTooManyEntities)
	p.deliver(p.encode()...)
	assert.True(t, p.replica.Complete() && p.replica.Len() == 0)
}
