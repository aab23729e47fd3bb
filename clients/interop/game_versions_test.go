package interop

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema/evolving/first"
	"github.com/gamewire/gamewire/internal/schema/evolving/third"
	"github.com/gamewire/gamewire/reliable"
)

// serve plays the server of one of the cases in Versions.cs.
func (r *rig) serve(name string, schema *message.Schema, subscribe func(*message.Router)) {
	srv := r.listen(reliable.Config{Protocol: schema.Protocol("loot"), AlsoAccept: schema.Protocols("loot")})
	router := must(message.NewServer(srv, message.Config{Schema: schema}))
	subscribe(router)
	r.dial(name, srv.LocalAddr().String(), srv).accept(srv, func(ev reliable.Event) { router.Dispatch(ev) }).finish()
}

func olderClient(r *rig) {
	r.serve("older-client", third.Schema, func(router *message.Router) {
		message.Serve(router, func(c *reliable.Conn, m *third.Order, reply message.Reply[third.Shipment]) {
			require.Equal(r, third.Order{Weapon: third.Sword, Count: 1}, *m)
			require.NoError(r, router.Send(c, &third.Loot{
				Gold: 9, Gems: 2, Items: []third.Item{{Weapon: third.Halberd}}, Buttons: third.Fire | third.Dash, From: "troll",
			}))
			require.NoError(r, reply.Send(&third.Shipment{Items: []third.Item{{Weapon: third.Knife}}}))
		})
	})
}

func newerClient(r *rig) {
	r.serve("newer-client", first.Schema, func(router *message.Router) {
		message.Serve(router, func(_ *reliable.Conn, m *first.Order, reply message.Reply[first.Shipment]) {
			require.NoError(r, reply.Send(&first.Shipment{Items: []first.Item{{Weapon: m.Weapon}}}))
		})
	})
}

// oneWorld serves a client of each version at once. The player is healed when all have come.
func oneWorld(r *rig) {
	const channel = 1
	srv := r.listen(reliable.Config{
		Protocol: third.Schema.Protocol("loot"), AlsoAccept: third.Schema.Protocols("loot"),
		Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered}, channel: {Mode: reliable.UnreliableSequenced}},
	})
	router := must(message.NewServer(srv, message.Config{Schema: third.Schema}))
	world := must(replicate.NewWorld(replicate.Config{Kinds: third.Schema.Kinds(), MaxMessage: 200}))
	fist := third.Item{Weapon: third.Fist}
	player := third.Player{Weapon: third.Halberd, Title: "sir", Bag: [2]third.Item{fist, fist}, Pet: third.Pet{Level: 1}}
	chest := third.Chest{
		Item: fist, Label: "érable", Kills: map[third.Weapon]uint8{third.Sword: 1, third.Halberd: 3},
		Loot: slices.Repeat([]third.Pet{{Level: 9, Speed: 4}}, 400),
	}
	senders := map[*reliable.Conn]*replicate.Sender{}
	tick := func() {
		for ev := range srv.Poll() {
			switch ev.Kind {
			case reliable.Connected:
				senders[ev.Conn] = world.NewSenderAt(router.Version(ev.Conn))
			case reliable.Delivered:
				senders[ev.Conn].Ack(ev.Tag)
			}
		}
		if len(senders) == third.Schema.Version() {
			player.Health = 100
		}
		require.NoError(r, world.Set(2, &player))
		chest.Owner = replicate.RefTo[third.Player](world, 2)
		chest.Next = replicate.RefTo[third.Chest](world, 1)
		require.NoError(r, world.Set(1, &chest))
		world.Commit()
		for conn, sender := range senders {
			for _, m := range must(sender.Encode(replicate.View{All: true, Owned: []uint64{1}}, conn.Budget())) {
				if err := conn.SendTracked(channel, m.Data, m.Tag); err != nil {
					require.ErrorIs(r, err, reliable.ErrClosed)
				}
			}
		}
		srv.Flush()
	}
	var clients []*client
	for version := range third.Schema.Version() {
		clients = append(clients, r.dial("one-world", srv.LocalAddr().String(), srv, fmt.Sprint("version=", version+1)))
	}
	for _, c := range clients {
		c.until(nil, func() bool {
			tick()
			return c.hasExited()
		})
		c.wait()
	}
}
