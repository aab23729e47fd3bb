package evolving

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/internal/schema/evolving/second"
	"github.com/gamewire/gamewire/internal/schema/evolving/third"
)

func newWorld(t *testing.T, schema *message.Schema) *replicate.World {
	world, err := replicate.NewWorld(replicate.Config{Kinds: schema.Kinds()})
	require.NoError(t, err)
	return world
}

// join returns the replica of a client that was built from some schema, and speaks a version of it.
func join(t *testing.T, world *replicate.World, schema *message.Schema, version int) *replicate.Replica {
	replica, err := replicate.NewReplica(replicate.Config{Kinds: schema.Kinds(), Version: version})
	require.NoError(t, err)
	messages, err := world.NewSenderAt(version).Encode(replicate.View{All: true, Owned: []uint64{1}}, replicate.Unlimited)
	require.NoError(t, err)
	for _, m := range messages {
		require.NoError(t, replica.Decode(m.Data))
	}
	return replica
}

func TestClientsOfEachVersionShareAWorld(t *testing.T) {
	world := newWorld(t, third.Schema)
	player := third.Player{
		Health: 9, Mana: 7, Weapon: third.Halberd, Title: "sir", Pet: third.Pet{Level: 2, Speed: 4},
		Bag: [2]third.Item{{Weapon: third.Fist}, {Weapon: third.Knife}},
	}
	require.NoError(t, world.Set(2, &player))
	chest := third.Chest{
		Item: third.Item{Weapon: third.Axe}, Label: "oak", Loot: []third.Pet{{Level: 3, Speed: 1}},
		Kills: map[third.Weapon]uint8{third.Sword: 1, third.Axe: 2, third.Halberd: 3},
		Deeds: []third.Deed{new(third.Theft)},
		Owner: replicate.RefTo[third.Player](world, 2),
	}
	require.NoError(t, world.Set(3, &chest))
	chest.Next = replicate.RefTo[third.Chest](world, 3)
	require.NoError(t, world.Set(1, &chest))
	world.Commit()

	var one first.Player
	replica := join(t, world, first.Schema, 1)
	require.True(t, replica.Get(2, &one))
	assert.Equal(t, 1, replica.Len(), "it knows no chests")
	assert.Equal(t, first.Player{Health: 9, Weapon: first.Sword, Bag: [2]first.Item{{Weapon: first.Fist}, {Weapon: first.Fist}}}, one)

	var two second.Chest
	replica = join(t, world, second.Schema, 2)
	require.True(t, replica.Get(1, &two))
	assert.Equal(t, map[second.Weapon]uint8{second.Sword: 1, second.Axe: 2}, two.Kills, "a halberd is no key to it")
	assert.Equal(t, []second.Pet{{Level: 3}}, two.Loot)
	assert.Equal(t, []second.Deed{nil}, two.Deeds)
	next, _ := replicate.Resolve(replica, two.Next)
	assert.EqualValues(t, 3, next)

	var three third.Chest
	replica = join(t, world, third.Schema, 3)
	require.True(t, replica.Get(1, &three))
	assert.Equal(t, chest, three)
	owner, _ := replicate.Resolve(replica, three.Owner)
	assert.EqualValues(t, 2, owner)
}

func TestANewClientPlaysInAnOldWorld(t *testing.T) {
	world := newWorld(t, first.Schema)
	require.NoError(t, world.Set(1, &first.Player{Weapon: first.Sword, Bag: [2]first.Item{{Weapon: first.Fist}, {Weapon: first.Fist}}}))
	world.Commit()

	var got third.Player
	fist := third.Item{Weapon: third.Fist, Wear: 100}
	require.True(t, join(t, world, third.Schema, 1).Get(1, &got))
	assert.Equal(t, third.Player{
		Mana: 50, Weapon: third.Sword, Title: "nobody", Pet: third.Pet{Level: 1, Tame: true, Speed: 2}, Bag: [2]third.Item{fist, fist},
	}, got)
}
