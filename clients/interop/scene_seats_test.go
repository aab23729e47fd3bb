package interop

import (
	"context"
	"net"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A gate is a server that demands tokens, which last five seconds, and can ban.
type gate struct {
	*theatre
	signer reliable.TokenSigner
	banned bool
}

func (r *rig) gate() *gate {
	g := &gate{signer: reliable.GenerateTokenSigner()}
	admit := func(reliable.Request) error {
		if g.banned {
			return &reliable.CloseError{Code: 403, Reason: "banned"}
		}
		return nil
	}
	g.theatre = r.theatre(scene.ServerConfig{Transport: reliable.Config{TokenKeys: []reliable.TokenKey{g.signer.Public()}, Admit: admit}})
	return g
}

func (g *gate) pass() scene.DialOptions {
	return scene.DialOptions{Token: must(g.signer.Issue(reliable.Token{User: "ada", Expires: g.Now().Add(5 * time.Second), Server: g.server.Endpoint.PublicKey()}))}
}

func dropOut(r *rig) {
	g := r.gate()
	st := g.open(scene.Config{Capacity: 1})
	scene.Answer(st.Scene, func(_ *scene.Seat, m *depot.Buy, reply message.Reply[depot.Bought]) {
		assert.NoError(r, reply.Send(&depot.Bought{Count: uint16(m.Item)}))
	})
	p := g.joinAs(lossyLink, g.pass())
	id := p.Controlled
	p.drawn = func() { require.NotNil(r, p.find(id), "it is never missing from a frame") }

	p.socket.Outage(15 * time.Second)
	g.Advance(6 * time.Second)
	p.tell("buy")
	g.Advance(7 * time.Second)
	assert.Equal(r, "Away", p.State)
	p.tell("say", "anyone?")
	p.hold(depot.Controls{Move: [2]float32{1, 0}})
	g.Advance(5 * time.Second)
	p.tell("buy")
	g.Advance(time.Second)

	lost := "bought(Away) away() "
	if r.runtime == "node" { // a promise settles after the frame
		lost = "away() bought(Away) "
	}
	assert.Equal(r, lost+"refused(Away) back() bought() ", p.story("bought", "away", "refused", "back", "ended"))
	assert.EqualValues(r, 3, p.notes("bought")[1].Serial)
	assert.Equal(r, id, p.Controlled)
	assert.Positive(r, st.player(0).Pos[0])
	assert.Len(r, st.seats, 1)
}

func relaunch(r *rig) {
	g := r.gate()
	for th, opts := range map[*theatre]scene.DialOptions{g.theatre: g.pass(), r.theatre(scene.ServerConfig{}): {}} {
		st := th.open(scene.Config{Capacity: 1})
		opts.SeatFile = filepath.Join(r.TempDir(), "seat")
		first := th.joinAs(cleanLink, opts)
		first.stop()
		first.socket.Outage(time.Hour)
		th.Advance(7 * time.Second)

		second := th.joinAs(cleanLink, opts)
		assert.Equal(r, first.Controlled, second.Controlled)
		second.tell("close")
		th.Advance(time.Second)
		assert.Len(r, st.seats, 1)
		assert.Nil(r, scene.Get[depot.Player](st, first.Controlled), "the seat is given up")
		assert.NoFileExists(r, opts.SeatFile)
	}
}

func seatEnds(r *rig) {
	g := r.gate()
	g.open(scene.Config{})
	p := g.joinAs(cleanLink, g.pass())
	p.socket.Outage(15 * time.Second)
	g.banned = true
	g.Advance(20 * time.Second)
	assert.Contains(r, p.story("away", "back", "ended"), `away() ended(Game 403 "banned"`)

	th, st := r.stage(scene.Config{})
	kicked, absent := th.join(cleanLink), th.join(cleanLink)
	require.NoError(r, st.seats[0].Send(&depot.Say{Text: "farewell"}))
	st.seats[0].Kick("idle")
	absent.socket.Outage(time.Hour)
	th.Advance(39 * time.Second)
	assert.Regexp(r, `^say\(farewell\) ended\(Game \d+ "idle"`, kicked.story("say", "away", "ended"))
	assert.Equal(r, "Away", absent.State)
	th.Advance(15 * time.Second)
	assert.Contains(r, absent.story("away", "ended"), "away() ended(SeatLost")
}

func spectator(r *rig) {
	th, st := r.stage(nearSighted)
	scene.Handle(st.Scene, func(*scene.Seat, *depot.Say) { r.Error("a spectator was heard") })
	refused := th.dialScene(cleanLink, scene.DialOptions{Spectate: true})
	th.Advance(time.Second)
	assert.Contains(r, refused.story("ended"), "no spectators")

	id := th.join(cleanLink).Controlled
	st.OnSpectate(func(seat *scene.Seat) { seat.Follow(id) })
	p := th.dialScene(cleanLink, scene.DialOptions{Spectate: true})
	p.hold(depot.Controls{Move: [2]float32{1, 1}})
	p.tell("say", "hello")
	th.Advance(2 * time.Second)
	assert.Equal(r, []figure{{Kind: "Player", ID: id, Name: "player 1"}}, p.Entities)
}

// redialOverUDP is the server of SceneRedial.cs.
func redialOverUDP(r *rig) {
	const timeout = 2 * time.Second
	socket := netsim.Wrap(must(new(net.ListenConfig).ListenPacket(r.Context(), "udp", "127.0.0.1:0")), 1)
	srv := must(scene.NewServer(socket, depot.Schema, scene.ServerConfig{Transport: reliable.Config{Timeout: timeout}}))
	must(srv.Open(scene.Config{Hold: patience}, func(s *scene.Scene) {
		scene.Spawn(s, depot.Rocket{})
		truck := scene.Spawn(s, depot.Truck{Pose: depot.Pose{Pos: [2]float32{10, 20}, Turn: [4]float32{0, 1, 0, 0}}})
		s.OnJoin(func(seat *scene.Seat) {
			seat.Control(scene.Spawn(s, depot.Player{Name: "ada", Pos: [2]float32{1, 2}, Ride: scene.RefTo[depot.Truck](s, truck)}))
		})
		scene.Handle(s, func(_ *scene.Seat, m *depot.Say) {
			switch m.Text {
			case "cut":
				socket.Outage(2 * timeout)
				s.OnBack(func(seat *scene.Seat) { scene.Get[depot.Player](s, seat.Controlled()).Name = "ada is back" })
			case "walk":
				s.Remove(truck)
			case "spawn":
				scene.Spawn(s, depot.Rocket{})
				scene.Spawn(s, depot.Truck{})
			}
		})
	}))
	ctx, stop := context.WithCancel(r.Context())
	stopped := make(chan error)
	go func() { stopped <- srv.Run(ctx) }()
	defer func() {
		stop()
		<-stopped
	}()
	r.dial("scene-redial", socket.LocalAddr().String(), srv.Endpoint, "folder="+r.TempDir()).wait()
}
