package replicate_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A guest is a player with an encrypted connection.
type guest struct {
	*player
	socket   *netsim.Socket
	endpoint *reliable.Endpoint
}

// A venue is a game on a simulated network.
type venue struct {
	*game
	net     *netsim.Network
	server  *reliable.Endpoint
	guests  []*guest
	players map[string]*player // by address

	channel reliable.Config
	byTag   bool // acks come from Replica.Tag, and not from receipts
	fit     bool // messages follow the path's size
	largest int  // of the messages sent
}

func newVenue(t *testing.T, g *game, seed uint64, byTag bool) *venue {
	v := &venue{game: g, net: netsim.New(seed), players: map[string]*player{}, byTag: byTag}
	v.channel = reliable.Config{Channels: []reliable.Channel{{Mode: reliable.UnreliableSequenced}}, Timeout: time.Minute}
	if byTag {
		v.channel.Channels[0].Mode = reliable.Unreliable
	}
	socket, err := v.net.Listen("10.0.0.1:4000")
	require.NoError(t, err)
	v.server, err = reliable.NewServer(socket, v.channel)
	require.NoError(t, err)
	t.Cleanup(func() { v.server.Close() })
	return v
}

func (v *venue) admit(t *testing.T, cfg replicate.Config, link netsim.Link) {
	socket, err := v.net.Listen("10.0.0.2:0")
	require.NoError(t, err)
	require.NoError(t, socket.SetLinks(link, link))
	endpoint, err := reliable.NewClient(socket, v.channel)
	require.NoError(t, err)
	t.Cleanup(func() { endpoint.Close() })
	_, err = endpoint.Connect(v.server.LocalAddr().String(), reliable.ConnectOptions{ServerKey: v.server.PublicKey()})
	require.NoError(t, err)
	g := &guest{v.join(t, cfg), socket, endpoint}
	v.guests, v.players[socket.LocalAddr().String()] = append(v.guests, g), g.player
}

func (v *venue) tick(t *testing.T) {
	for ev := range v.server.Poll() {
		require.NoError(t, ev.Err)
		switch p := v.players[ev.Conn.RemoteAddr().String()]; {
		case ev.Kind == reliable.Delivered && !v.byTag:
			p.sender.Ack(ev.Tag)
		case ev.Kind == reliable.Message:
			p.sender.Ack(binary.LittleEndian.Uint64(ev.Data))
		}
	}
	v.world.Commit()
	for conn := range v.server.DefaultGroup().Conns() {
		p := v.players[conn.RemoteAddr().String()]
		p.look(v.game)
		if v.fit {
			p.sender.SetMaxMessage(conn.FragmentSize())
		}
		messages, err := p.sender.Encode(p.view, conn.Budget())
		require.NoError(t, err)
		for _, m := range messages {
			require.NoError(t, conn.SendTracked(0, m.Data, m.Tag))
			v.largest = max(v.largest, len(m.Data))
		}
	}
	v.server.Flush()
	v.net.Advance(50 * time.Millisecond)
	for _, g := range v.guests {
		for ev := range g.endpoint.Poll() {
			if ev.Kind != reliable.Message {
				continue
			}
			if err := g.replica.Decode(ev.Data); !v.byTag || !errors.Is(err, replicate.ErrStale) {
				require.NoError(t, err)
			}
			if g.check(t); v.byTag {
				require.NoError(t, ev.Conn.Send(0, binary.LittleEndian.AppendUint64(nil, g.replica.Tag())))
			}
		}
		g.endpoint.Flush()
	}
}

func TestReplicasStayTrueOverTheTransportOnBadLinks(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			cfg := replicate.Config{Kinds: kinds(), MaxMessage: 300, Plain: seed == 0, Chain: seed%2 == 1}
			v := newVenue(t, newGame(t, cfg, seed, 60), seed, seed == 4)
			pick := rand.New(rand.NewPCG(seed, 0))
			for tick := range 240 {
				if tick%80 == 0 {
					v.admit(t, cfg, netsim.Link{
						Delay: time.Duration(30+pick.IntN(100)) * time.Millisecond, Jitter: 20 * time.Millisecond,
						Loss: 0.2 * pick.Float64(), Burst: 2, Reorder: 0.1, Duplicate: 0.1, Rate: 50_000 << pick.IntN(5),
					})
				}
				v.step(t)
				v.tick(t)
			}
			v.churn = 0
			for _, g := range v.guests {
				require.NoError(t, g.socket.SetLinks(netsim.Link{}, netsim.Link{}))
			}
			for range 60 {
				v.tick(t)
			}
			for i, g := range v.guests {
				require.True(t, g.replica.Complete() && g.replica.Tick() == v.world.Tick(), "client %d", i)
			}
		})
	}
}

func TestMessagesFollowAPathThatNarrows(t *testing.T) {
	cfg := replicate.Config{Kinds: kinds()}
	v := newVenue(t, newGame(t, cfg, 1, 400), 1, false)
	v.fit = true
	link := netsim.Link{Delay: 30 * time.Millisecond}
	v.admit(t, cfg, link)
	largestOver := func(ticks int) int {
		v.largest = 0
		for range ticks {
			v.step(t)
			v.tick(t)
		}
		return v.largest
	}
	require.Greater(t, largestOver(40), 1000)

	link.MTU = 576
	g := v.guests[0]
	require.NoError(t, g.socket.SetLinks(link, link))
	largestOver(60) // three seconds
	require.InDelta(t, 476, largestOver(20), 100)
	require.Equal(t, v.world.Tick(), g.replica.Tick())
}
