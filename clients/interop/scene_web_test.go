package interop

import (
	"context"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable/web"
)

// playOverWeb is the server of web.ts.
func playOverWeb(r *rig) {
	srv := must(scene.Listen("127.0.0.1:0", depot.Schema, scene.ServerConfig{}))
	must(srv.Open(scene.Config{Hold: patience}, func(s *scene.Scene) {
		s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, depot.Player{})) })
		scene.OnInput(s, func(_ *scene.Seat, p *depot.Player, in depot.Controls) { stepPlayer(s, p, in) })
		scene.Answer(s, func(_ *scene.Seat, m *depot.Buy, reply message.Reply[depot.Bought]) {
			assert.NoError(r, reply.Send(&depot.Bought{Count: uint16(m.Item)}))
		})
	}))
	site := must(web.Listen(srv.Endpoint, web.Config{Address: "127.0.0.1:0", NoWebTransport: true}))
	ctx, stop := context.WithCancel(r.Context())
	stopped := make(chan error)
	go func() { stopped <- srv.Run(ctx) }()
	defer func() {
		stop()
		<-stopped
	}()
	r.start("scene-web", "address=http://"+site.Addr().String()).wait()
}
