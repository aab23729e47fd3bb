package evolving

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/internal/schema/evolving/second"
	"github.com/gamewire/gamewire/internal/schema/evolving/third"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

// pass has one build write and another read, both as of a version.
func pass(t testing.TB, version int, write func(*bitstream.Writer), read func(*bitstream.Reader)) {
	t.Helper()
	var w bitstream.Writer
	w.SetVersion(version)
	write(&w)
	require.NoError(t, w.Err())
	var r bitstream.Reader
	r.Reset(w.Bytes())
	r.SetVersion(version)
	read(&r)
	require.NoError(t, r.Err())
	require.Equal(t, w.Len(), r.Pos())
}

func structOf(t testing.TB, dir, name string) *schema.Struct {
	s, err := gofront.Load(dir)
	require.NoError(t, err)
	return s.Structs[slices.IndexFunc(s.Structs, func(st *schema.Struct) bool { return st.Name == name })]
}

func TestEachVersionKeepsItsFingerprintAndIDs(t *testing.T) {
	// As release 0e915e9 computes it for package first.
	assert.Equal(t, "g#a42f281cb607b994", first.Schema.Protocol("g"))
	assert.Equal(t, []string{first.Schema.Protocol("g"), second.Schema.Protocol("g"), third.Schema.Protocol("g")}, third.Schema.Protocols("g"))
	assert.Equal(t, new(first.Loot).WireType().ID, new(third.Loot).WireType().ID)
	assert.Equal(t, new(second.Emote).WireType().ID, new(third.Emote).WireType().ID)

	for protocol, want := range map[string]int{first.Schema.Protocol("g"): 1, second.Schema.Protocol("h"): 2, "plain/1": 2, third.Schema.Protocol("g"): 0} {
		version, ok := second.Schema.VersionOf(protocol)
		assert.Equal(t, want, version, protocol)
		assert.Equal(t, want > 0, ok, protocol)
	}
}

func TestAnOlderBuildGetsWhatItKnows(t *testing.T) {
	sent := third.Loot{
		Gold: 9, Gems: 7, Items: []third.Item{{Weapon: third.Halberd, Wear: 5}, {Weapon: third.Knife}}, Best: &third.Item{Weapon: third.Sword},
		Buttons: third.Crouch | third.Fire | third.Dash, Pet: third.Pet{Level: 4, Speed: 8}, From: "troll",
		Stock: map[third.Weapon]third.Pet{third.Axe: {Level: 2, Speed: 1}, third.Halberd: {Level: 3}},
		Deeds: []third.Deed{&third.Theft{}, &third.Sale{Item: third.Item{Weapon: third.Halberd}}},
	}
	var one first.Loot
	pass(t, 1, sent.Encode, one.Decode)
	assert.Equal(t, first.Loot{
		Gold: 9, Items: []first.Item{{Weapon: first.Sword}, {Weapon: first.Fist}}, Best: &first.Item{Weapon: first.Sword}, Buttons: first.Fire,
	}, one)

	var two second.Loot
	pass(t, 2, sent.Encode, two.Decode)
	assert.Equal(t, second.Loot{
		Gold: 9, Gems: 7, Items: []second.Item{{Weapon: second.Axe, Wear: 5}, {Weapon: second.Knife}}, Best: &second.Item{Weapon: second.Sword},
		Buttons: second.Fire | second.Dash, Pet: second.Pet{Level: 4}, From: "troll",
		Stock: map[second.Weapon]second.Pet{second.Axe: {Level: 2}},
		Deeds: []second.Deed{nil, &second.Sale{Item: second.Item{Weapon: second.Axe}}},
	}, two)
}

func TestWhatAnOlderBuildLacksReadsAsItsDefault(t *testing.T) {
	sent := first.Loot{Gold: 9, Items: []first.Item{{Weapon: first.Sword}}, Best: &first.Item{Weapon: first.Fist}, Buttons: first.Jump}
	want := third.Loot{
		Gold: 9, Gems: 3, Items: []third.Item{{Weapon: third.Sword, Wear: 100}}, Best: &third.Item{Weapon: third.Fist, Wear: 100},
		Buttons: third.Jump, Pet: third.Pet{Level: 1, Tame: true, Speed: 2}, From: "nobody",
		Facing: [4]float32{0, 0, 0, 1}, Choice: [2]third.Weapon{third.Fist, third.Fist},
	}
	rng, st := rand.New(rand.NewPCG(1, 0)), structOf(t, "third", "Loot")
	for range 50 {
		var got third.Loot
		sample.Fill(rng, st, &got) // as a newer client's message has left it
		pass(t, 1, sent.Encode, got.Decode)
		require.True(t, got.Equal(&want), "%+v", got)
		pass(t, 3, got.Encode, got.Decode)
	}
}

func TestADeltaTakesNoAdditionFromItsBaseline(t *testing.T) {
	base := first.Input{Held: first.Item{Weapon: first.Sword}}
	sent := first.Input{Buttons: first.Fire, Held: base.Held}
	got := third.Input{Held: third.Item{Weapon: third.Sword}}
	pass(t, 1, func(w *bitstream.Writer) { sent.EncodeDelta(w, &base) }, func(r *bitstream.Reader) { got.DecodeDelta(r, &got) })
	assert.Equal(t, third.Input{Buttons: third.Fire, Held: third.Item{Weapon: third.Sword, Wear: 100}, Zoom: 1}, got)
}

func TestAChainOfDeltasKeepsAnOlderBuildInStep(t *testing.T) {
	followDeltas[first.Loot](t, 1)
	followDeltas[second.Loot](t, 2)
}

func followDeltas[T any, P interface {
	*T
	Decode(*bitstream.Reader)
	DecodeDelta(*bitstream.Reader, *T)
	Equal(*T) bool
}](t *testing.T, version int) {
	rng, st := rand.New(rand.NewPCG(2, 0)), structOf(t, "third", "Loot")
	var sent, base third.Loot
	held, whole := P(new(T)), P(new(T))
	sample.Fill(rng, st, &sent)
	pass(t, version, sent.Encode, held.Decode)
	for round := range 500 {
		base.CopyFrom(&sent)
		sample.Mutate(rng, st, &sent)
		pass(t, version, func(w *bitstream.Writer) { sent.EncodeDelta(w, &base) }, func(r *bitstream.Reader) { held.DecodeDelta(r, held) })
		pass(t, version, sent.Encode, whole.Decode)
		require.True(t, held.Equal(whole), "round %d", round)
	}
}

func TestTheCodesThatAVersionKnowsAreThoseOfItsBuild(t *testing.T) {
	rng, st := rand.New(rand.NewPCG(3, 0)), structOf(t, "third", "Player")
	var sent, again third.Player
	known := func(version int) (fields []replicate.Field, codes []uint64) {
		all := sent.AppendCodes(nil)
		for i, f := range sent.Fields() { // its only list comes after all that older versions know
			if f.Since <= version {
				fields = append(fields, f)
				codes = append(codes, all[i])
			}
		}
		return fields, codes
	}
	for range 200 {
		sample.Fill(rng, st, &sent)
		again.SetCodes(sent.AppendCodes(nil))
		require.True(t, again.Equal(&sent))

		var one, oneAsMessage first.Player
		fields, codes := known(1)
		require.Equal(t, one.Fields(), fields)
		one.SetCodes(codes)
		pass(t, 1, sent.Encode, oneAsMessage.Decode)
		require.Equal(t, oneAsMessage, one)

		var two, twoAsMessage second.Player
		fields, codes = known(2)
		require.Equal(t, two.Fields(), fields)
		two.SetCodes(codes)
		pass(t, 2, sent.Encode, twoAsMessage.Decode)
		require.Equal(t, twoAsMessage, two)
	}
	assert.Equal(t, 2, new(third.Chest).WireSince())
	assert.Zero(t, new(third.Player).WireSince())
}

// What any version decodes can be sent to every version.
func FuzzAnyVersion(f *testing.F) {
	f.Add([]byte{9, 0, 0, 0, 0, 0, 0, 0}, uint8(1))
	f.Add(make([]byte, 32), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, version uint8) {
		var r bitstream.Reader
		r.Reset(data)
		r.SetVersion(int(version % 4))
		var got third.Loot
		if got.Decode(&r); r.Err() == nil {
			pass(t, 1, got.Encode, new(first.Loot).Decode)
			pass(t, 2, got.Encode, new(second.Loot).Decode)
			pass(t, 3, got.Encode, new(third.Loot).Decode)
		}
	})
}
