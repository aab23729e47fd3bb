package replicate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

var growing = []replicate.Field{healthOnly[0], {Name: "name", Since: 2, List: text(8)}, {Name: "mana", Bits: 8, Since: 4}}

// at returns a client of the same World, that was built with some version of its fields.
func (p *pair) at(version int) *pair {
	old := p.another(replicate.Config{Fields: fieldsAt(growing, version)})
	old.sender = p.NewSenderAt(version)
	return old
}

func TestAnOldClientGetsTheBytesOfAnOldServer(t *testing.T) {
	now, then := newPair(t, replicate.Config{Fields: growing}).at(1), newPair(t, replicate.Config{Fields: healthOnly})
	for tick := range uint64(300) {
		now.set(tick%3, tick/7%100, 1, tick%256, tick%200)
		then.set(tick%3, tick/7%100)
		if tick%20 == 0 {
			now.Remove(1)
			then.Remove(1)
		}
		a, b := now.next(), then.next()
		require.Equal(t, b.Data, a.Data, "tick %d", tick)
		now.deliver(a)
		then.deliver(b)
	}
}

func TestEachVersionGetsTheFieldsThatItKnows(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: growing})
	p.set(1, 90, 1, 'a', 5)
	p.Commit()
	for version, want := range [][]uint64{{90, 1, 'a', 5}, {90}, {90, 1, 'a'}, {90, 1, 'a'}, {90, 1, 'a', 5}, {90, 1, 'a', 5}} {
		client := p.at(version)
		client.deliver(client.encode()...)
		assert.Equal(t, want, client.has(1), "version %d", version)
	}
}

func TestAnOldClientCatchesUpAfterALongRest(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: growing}).at(1)
	for id := range uint64(3) {
		p.set(id, 90, 0, 0)
	}
	p.sync()
	for range 1000 {
		p.Commit()
	}
	p.Remove(1)
	p.Remove(2)
	p.set(2, 90, 0, 0)
	p.sync()
	want := []replicate.Change{{Event: replicate.Left, ID: 1}, {Event: replicate.Left, ID: 2}, {Event: replicate.Spawned, ID: 2}}
	assert.Equal(t, want, p.replica.Changes())
	assert.Equal(t, p.Tick(), p.replica.Tick())
}

func TestAClientFromBeforeEveryKindSeesAnEmptyWorld(t *testing.T) {
	p := newPair(t, replicate.Config{Kinds: []replicate.Entity{new(pet)}}).another(replicate.Config{})
	p.sender = p.NewSenderAt(1)
	p.put(1, &pet{codes{1}})
	p.sync()
	assert.True(t, p.replica.Complete() && p.replica.Len() == 0)
}

func TestANewClientReadsDefaultsFromAnOldServer(t *testing.T) {
	p := newPair(t, replicate.Config{Kinds: kindsAt(1)}).another(replicate.Config{Kinds: kindsAt(newest), Version: 1})
	value := blank(heroFields)
	value[1].items = [][]node{{{code: 'a'}}}                    // the name
	value[6].items = [][]node{blank(heroFields[6].List.Fields)} // a quest
	old := lens{version: 1}.flatten(nil, heroFields, value)
	p.put(1, &hero{codes: old[:len(old)-1]})
	p.sync()

	value[len(value)-1].code = uint64(replicate.RefTo[hero](p.World, 1).Life)
	var got hero
	require.True(t, p.replica.Get(1, &got))
	assert.Equal(t, codes(lens{version: newest}.flatten(nil, heroFields, value)), got.codes)
	assert.Equal(t, []replicate.Change{{Event: replicate.Spawned, ID: 1, Kind: heroKind}}, p.replica.Changes())
}
