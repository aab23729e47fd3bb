package message_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/internal/schema/evolving/second"
	"github.com/gamewire/gamewire/internal/schema/evolving/third"
	"github.com/gamewire/gamewire/reliable"
)

func TestOneSetOfHandlersServesEveryVersion(t *testing.T) {
	w := newWorld(t, message.Config{Schema: third.Schema})
	one, two, three := w.dial(message.Config{Schema: first.Schema}), w.dial(message.Config{Schema: second.Schema}), w.dial(message.Config{Schema: third.Schema})
	srv, everyone := w.srv.Router, w.srv.e.DefaultGroup()
	assert.Equal(t, []int{1, 2, 3}, []int{srv.Version(one.down), srv.Version(two.down), srv.Version(three.down)})

	t.Run("new fields", func(t *testing.T) {
		atOne, atTwo, atThree := heard[first.Loot](one.Router), heard[second.Loot](two.Router), heard[third.Loot](three.Router)
		loot := third.Loot{Gold: 5, Gems: 1, Pet: third.Pet{Level: 2}, Seal: []byte{7}, Facing: [4]float32{0, 0, 0, 1}, Choice: [2]third.Weapon{3, 1}}
		require.NoError(t, srv.Broadcast(everyone, &loot))
		w.settle()
		assert.Equal(t, []first.Loot{{Gold: 5}}, *atOne)
		assert.Equal(t, []second.Loot{{Gold: 5, Gems: 1, Pet: second.Pet{Level: 2}}}, *atTwo)
		assert.Equal(t, []third.Loot{loot}, *atThree)

		loot.Gems = 11
		require.Error(t, srv.Broadcast(everyone, &loot))
		w.settle()
		assert.Len(t, *atOne, 1, "a message that cannot be sent reaches nobody")
	})
	t.Run("a new message", func(t *testing.T) {
		emotes := heard[second.Emote](two.Router)
		heard[third.Emote](three.Router)
		require.NoError(t, srv.Broadcast(everyone, &third.Emote{Face: 4}))
		assert.ErrorIs(t, srv.Send(one.down, &third.Emote{}), message.ErrSchema)
		w.settle()
		assert.Equal(t, []second.Emote{{Face: 4}}, *emotes)
	})
	t.Run("a request and its reply", func(t *testing.T) {
		message.Serve(srv, func(_ *reliable.Conn, m *third.Order, reply message.Reply[third.Shipment]) {
			check(reply.Send(&third.Shipment{Items: []third.Item{{Weapon: m.Weapon, Wear: m.Count}, {Weapon: third.Halberd}}}))
		})
		atTwo := ask(w, two.Router, two.up, &second.Order{Weapon: second.Knife, Count: 6})
		atOne := ask(w, one.Router, one.up, &first.Order{Weapon: first.Fist})
		w.settle()
		assert.Equal(t, &first.Shipment{Items: []first.Item{{Weapon: first.Fist}, {Weapon: first.Sword}}}, atOne.reply)
		assert.Equal(t, &second.Shipment{Items: []second.Item{{Weapon: second.Knife, Wear: 6}, {Weapon: second.Axe}}}, atTwo.reply)
	})
	assert.Empty(t, w.srv.log.String()+one.log.String()+two.log.String()+three.log.String())
}

func TestAClientCannotSendWhatItsVersionLacks(t *testing.T) {
	w := newWorld(t, message.Config{Schema: third.Schema})
	one := w.dial(message.Config{Schema: first.Schema})
	emotes := heard[third.Emote](w.srv.Router)
	require.NoError(t, one.up.Send(0, []byte{byte(new(third.Emote).WireType().ID << 2), 4}))
	w.settle()
	assert.Empty(t, *emotes)
	assert.EqualValues(t, 1, w.srv.Stats().NotInSchema)
}

func TestANewerClientIsRefusedByNameUnlessItDialsAsOlder(t *testing.T) {
	w := newWorld(t, message.Config{Schema: first.Schema})
	refused := w.dial(message.Config{Schema: third.Schema})
	require.Len(t, refused.events, 1)
	assert.ErrorIs(t, refused.events[0].Err, reliable.ErrProtocol)

	c := w.dialAs(third.Schema.Protocols("shop")[0], message.Config{Schema: third.Schema})
	message.Serve(w.srv.Router, func(_ *reliable.Conn, m *first.Order, reply message.Reply[first.Shipment]) {
		check(reply.Send(&first.Shipment{Items: []first.Item{{Weapon: m.Weapon}}}))
	})
	answer := ask(w, c.Router, c.up, &third.Order{Weapon: third.Halberd, Count: 2})
	w.settle()
	assert.Equal(t, &third.Shipment{Items: []third.Item{{Weapon: third.Sword, Wear: 100}}}, answer.reply)
	assert.ErrorIs(t, c.Send(c.up, &third.Emote{}), message.ErrSchema)
}
