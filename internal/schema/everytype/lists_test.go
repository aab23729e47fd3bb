package everytype

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

// A viewer is a client of a world of the schema's kinds.
type viewer struct {
	*replicate.Replica
	sender *replicate.Sender
	view   replicate.View
}

func newWorld(t testing.TB) *replicate.World {
	world, err := replicate.NewWorld(replicate.Config{Kinds: Schema.Kinds()})
	require.NoError(t, err)
	return world
}

func watch(t testing.TB, world *replicate.World, owned ...uint64) *viewer {
	replica, err := replicate.NewReplica(replicate.Config{Kinds: Schema.Kinds()})
	require.NoError(t, err)
	return &viewer{replica, world.NewSender(), replicate.View{All: true, Owned: owned}}
}

// hero delivers a tick, and sets got to entity 1.
func (v *viewer) hero(t testing.TB, got *Hero) {
	messages, err := v.sender.Encode(v.view, replicate.Unlimited)
	require.NoError(t, err)
	for _, m := range messages {
		require.NoError(t, v.Decode(m.Data))
		v.sender.Ack(m.Tag)
	}
	require.True(t, v.Get(1, got))
}

// dropRefs clears the references that sample has made up, as a World does.
func (m *Hero) dropRefs() {
	orders := append([]Order{m.Order}, m.Queue...)
	for _, order := range m.Maps.Orders {
		orders = append(orders, order)
	}
	for _, order := range orders {
		if attack, ok := order.(*Attack); ok {
			attack.Target = wire.Ref[Rider]{}
		}
	}
	for key := range m.Maps.Owners {
		m.Maps.Owners[key] = wire.Ref[Rider]{}
	}
	if m.Last != nil {
		*m.Last = wire.Ref[Rider]{}
	}
	m.Friend = wire.Ref[Hero]{}
}

func TestEveryTypeReplicatesAndOnlyTheOwnerGetsWhatIsPrivate(t *testing.T) {
	rng, s, world := rand.New(rand.NewPCG(11, 11)), model(t, "Hero"), newWorld(t)
	owner, other := watch(t, world, 1), watch(t, world)
	var sent, want, got Hero
	sample.Fill(rng, s, &sent)
	for range 300 {
		sample.Mutate(rng, s, &sent)
		sent.WireRound() // or it may have a NaN, which Set refuses
		require.NoError(t, world.Set(1, &sent))
		sent.Friend = replicate.RefTo[Hero](world, 1)
		require.NoError(t, world.Set(1, &sent))
		world.Commit()

		want.CopyFrom(&sent)
		want.dropRefs()
		want.Friend = sent.Friend
		owner.hero(t, &got)
		require.Equal(t, encode(t, &want), encode(t, &got))
		_, resolved := replicate.Resolve(owner.Replica, got.Friend)
		require.True(t, resolved)

		want.Title, want.Queue = "nobody", nil
		for i := range want.Guns {
			want.Guns[i].Ammo = 0
		}
		other.hero(t, &got)
		require.Equal(t, encode(t, &want), encode(t, &got))
	}
}

func TestAMapHasTheSameCodesInAnyOrderAndAllocatesNothing(t *testing.T) {
	up, down := Maps{Counts: map[uint16]uint16{}}, Maps{Counts: map[uint16]uint16{}}
	for i := range uint16(200) {
		up.Counts[i] = i
		down.Counts[199-i] = 199 - i
	}
	codes := up.AppendCodes(nil)
	assert.Equal(t, codes, down.AppendCodes(nil))
	assert.Zero(t, testing.AllocsPerRun(20, func() { down.WireTakeCodes(codes) }))
}

type outsider struct{ Order }

func TestAValueBeyondItsBoundIsRefusedByName(t *testing.T) {
	world := newWorld(t)
	for want, spoil := range map[string]func(*Hero){
		"Title: out of range: a length of 13 exceeds its max of 12": func(h *Hero) { h.Title = strings.Repeat("a", 13) },
		"Name: out of range: a string is not UTF-8":                 func(h *Hero) { h.Groups.Name = "\xff" },
		"Blob: out of range: a length of 71":                        func(h *Hero) { h.Groups.Blob = make([]byte, 71) },
		"Guns: out of range: a length of 5":                         func(h *Hero) { h.Guns = make([]Gun, 5) },
		"Dice[1]: out of range: 7":                                  func(h *Hero) { h.Groups.Dice = []uint8{1, 7} },
		"Counts: out of range: 1000 is outside":                     func(h *Hero) { h.Maps.Counts = map[uint16]uint16{1000: 1} },
		"Counts: out of range: 5001 is outside":                     func(h *Hero) { h.Maps.Counts = map[uint16]uint16{1: 5001} },
		"Maybe: out of range: a length of 3":                        func(h *Hero) { h.Maps.Maybe = &Stock{1: 1, 2: 2, 3: 3} },
		"Queue[0]: field Cry":                                       func(h *Hero) { h.Queue = []Order{&Attack{Cry: "for the king"}} },
		"outsider is in the union Order":                            func(h *Hero) { h.Order = outsider{} },
	} {
		var hero Hero
		sample.Fill(rand.New(rand.NewPCG(1, 1)), model(t, "Hero"), &hero)
		hero.WireRound()
		spoil(&hero)
		err := world.Set(1, &hero)
		assert.ErrorContains(t, err, want)
		assert.ErrorIs(t, err, bitstream.ErrRange)
	}
}

// Whatever a Replica takes gives a value that could be sent on.
func FuzzReplicatedHero(f *testing.F) {
	rng, s := rand.New(rand.NewPCG(12, 12)), model(f, "Hero")
	for range 8 {
		world, hero := newWorld(f), new(Hero)
		sample.Fill(rng, s, hero)
		hero.WireRound()
		require.NoError(f, world.Set(1, hero))
		world.Commit()
		sender := world.NewSender()
		sender.SetMaxMessage(1 << 16)
		messages, err := sender.Encode(replicate.View{All: true, Owned: []uint64{1}}, replicate.Unlimited)
		require.NoError(f, err)
		f.Add(messages[0].Data)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		replica, err := replicate.NewReplica(replicate.Config{Kinds: Schema.Kinds()})
		require.NoError(t, err)
		var hero Hero
		if replica.Decode(message) == nil && replica.Get(1, &hero) {
			require.NoError(t, hero.WireCheck())
			require.NotEmpty(t, encode(t, &hero))
		}
	})
}
