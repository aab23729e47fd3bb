package bench_test

import (
	"fmt"
	"testing"
	"time"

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

// A virtualArena is the arena's server and its bots on a virtual network.
type virtualArena struct {
	network *netsim.Network
	game    *server.Server
	bots    []*bot.Bot

	ticking, playing time.Duration // spent in the rooms' ticks, and in the bots' frames
}

func newVirtualArena(b *testing.B, players int) *virtualArena {
	const address = "10.0.0.1:4000"
	a := &virtualArena{network: netsim.New(1)}
	signer := reliable.TokenSigner{1}
	transport, err := scene.Transport(proto.Schema, proto.Transport())
	require.NoError(b, err)
	transport.TokenKeys = []reliable.TokenKey{signer.Public()}
	socket, err := a.network.Listen(address)
	require.NoError(b, err)
	e, err := reliable.NewServer(socket, transport)
	require.NoError(b, err)
	a.game, err = server.New(e, server.Config{Battle: 24 * time.Hour})
	require.NoError(b, err)

	for i := range players {
		socket, err := a.network.Listen(fmt.Sprintf("10.1.%d.%d:0", i/250, i%250+1))
		require.NoError(b, err)
		token, err := signer.Issue(reliable.Token{User: fmt.Sprint("bot ", i), Expires: a.network.Now().Add(time.Minute), Server: e.PublicKey()})
		require.NoError(b, err)
		c, err := client.Connect(socket, fleet.Seat{Address: address, Key: e.PublicKey(), Token: token})
		require.NoError(b, err)
		a.bots = append(a.bots, bot.New(c, uint64(i)))
	}
	return a
}

// tick gives each room a tick, and each bot a frame.
func (a *virtualArena) tick(b *testing.B) {
	began := time.Now()
	a.game.Host.Step()
	a.ticking += time.Since(began)
	a.network.Advance(rules.Period / 2)

	began = time.Now()
	for _, player := range a.bots {
		if err := player.Play(a.network.Now()); err != nil {
			b.Fatal(err)
		}
	}
	a.playing += time.Since(began)
	a.network.Advance(rules.Period / 2)
}

// BenchmarkScene plays the arena's battles, of 32 players each. An operation is a tick of
// them all. With ten, each finds little of its data in the cache, as on a full server.
//
// The server's figure holds its rooms' ticks, with the sealing of their packets, and the
// client's a bot's frame. Neither holds a system call or the opening of a packet.
func BenchmarkScene(b *testing.B) {
	for _, battles := range []int{1, 10} {
		b.Run(fmt.Sprint("battles=", battles), func(b *testing.B) {
			players := battles * rules.Seats
			a := newVirtualArena(b, players)
			const warmUp = 12 * time.Second // the teams have met by then
			for range warmUp / rules.Period {
				a.tick(b)
			}
			for _, player := range a.bots {
				require.Equal(b, proto.BattleName, player.Room())
			}
			a.ticking = 0
			a.playing = 0
			for b.Loop() {
				a.tick(b)
			}
			b.ReportMetric(float64(a.ticking)/float64(b.N*players), "server-ns/player")
			b.ReportMetric(float64(a.playing)/float64(b.N*players), "client-ns/player")
		})
	}
}
