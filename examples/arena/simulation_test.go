package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/arena/bot"
	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A simulation is the arena's server on a virtual network. Its players are honest, unless a test takes its reports.
type simulation struct {
	*netsim.Network
	t       *testing.T
	signer  reliable.TokenSigner
	key     reliable.PublicKey
	game    *server.Server
	players int
	reports []string
}

func simulate(t *testing.T, cfg server.Config) *simulation {
	s := &simulation{Network: netsim.New(1), t: t, signer: reliable.TokenSigner{1}}
	transport := must(scene.Transport(proto.Schema, proto.Transport()))
	transport.TokenKeys = []reliable.TokenKey{s.signer.Public()}
	e := must(reliable.NewServer(must(s.Listen("127.0.0.1:4000")), transport))
	cfg.Report = func(user, signal string) { s.reports = append(s.reports, user+": "+signal) }
	s.key, s.game = e.PublicKey(), must(server.New(e, cfg))
	s.Every(5*time.Millisecond, s.game.Host.Step)
	t.Cleanup(func() { assert.Empty(t, s.reports) })
	return s
}

func (s *simulation) connect(name, link string) (*client.Client, *netsim.Socket) {
	socket := must(s.Listen("127.0.0.2:0"))
	out, in, err := netsim.ParseLinks(link)
	require.NoError(s.t, err)
	require.NoError(s.t, socket.SetLinks(out, in))
	token := must(s.signer.Issue(reliable.Token{User: name, Expires: s.Now().Add(time.Minute), Server: s.key}))
	return must(client.Connect(socket, fleet.Seat{User: name, Address: "127.0.0.1:4000", Key: s.key, Token: token})), socket
}

func (s *simulation) addBots(n int, link string) (bots []*bot.Bot) {
	for range n {
		s.players++
		c, _ := s.connect(fmt.Sprint("bot ", s.players), link)
		b := bot.New(c, uint64(s.players))
		s.Every(rules.Period, func() { require.NoError(s.t, b.Play(s.Now())) })
		bots = append(bots, b)
	}
	return bots
}

// A person has 60 frames a second, and the server's truth to compare them with.
type person struct {
	*client.Client
	socket *netsim.Socket
	view   *client.View
	truth  map[uint64]*proto.Truth // by tick
	frame  func()
}

// addPerson returns a person in the garage.
func (s *simulation) addPerson(name, link string) *person {
	p := s.launch(name, link)
	s.until(func() bool { return p.InGarage })
	return p
}

// launch starts a client, which returns to the user's seat if it has one.
func (s *simulation) launch(name, link string) *person {
	p := &person{truth: map[uint64]*proto.Truth{}}
	p.Client, p.socket = s.connect(name, link)
	p.Options = client.Options{Interpolation: true, Prediction: true, Rewind: true}
	s.game.Watch(name, func(t *proto.Truth) { p.truth[uint64(t.Tick)] = t })
	s.Every(time.Second/60, func() {
		if p.view = p.Update(); p.view != nil && p.frame != nil {
			p.frame()
		}
	})
	return p
}

func (s *simulation) until(done func() bool) {
	s.t.Helper()
	require.True(s.t, s.AdvanceUntil(time.Minute, done))
}

// faceOff returns two scouts of opposite teams, which stand in range of each other.
func (s *simulation) faceOff() (ada, bob *person) {
	ada, bob = s.addPerson("ada", "rtt=60ms"), s.addPerson("bob", "rtt=60ms")
	s.enlist(ada, proto.Scout)
	s.enlist(bob, proto.Scout) // both start by the top edge, which is free of walls
	s.approach(bob)
	return ada, bob
}

// approach drives the second team's player to the first's end of the field.
func (s *simulation) approach(p *person) {
	p.Controls.Throttle = 1
	s.until(func() bool { return p.view.Me.Position[0] < 45 })
	p.Controls.Throttle = 0
	s.Advance(2 * time.Second)
}

func (s *simulation) enlist(p *person, class proto.Class) {
	require.NoError(s.t, p.Enlist(class))
	require.True(s.t, s.AdvanceUntil(5*time.Second, func() bool { return p.view != nil }))
}
