package interop

import (
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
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
