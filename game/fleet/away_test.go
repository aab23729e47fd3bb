package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A keeper is a game that holds seats.
type keeper struct{ greeter }

func (keeper) Away(*reliable.Conn, error) {}
func (keeper) Back(_, _ *reliable.Conn)   {}

// The players' network is virtual, so that the fleet's clock barely moves while their holds run.
func TestAHeldSeatStaysCountedUntilItEnds(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	a := newAllocator(t, f, 0)
	network := netsim.New(1)
	endpoint := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), reliable.Config{TokenKeys: []reliable.TokenKey{signer.Public()}}))
	server := must(f.Announce(soon(t), fleet.ServerConfig{Address: "127.0.0.1:4000", Key: endpoint.PublicKey()}))
	host := must(room.NewHost(endpoint, room.HostConfig{
		Place: func(c *reliable.Conn) error {
			offered, err := server.Join(c)
			if err != nil {
				return err
			}
			return offered.UserData().(*room.Room).Add(c)
		},
		OnClosed: func(c *reliable.Conn, _ error) { server.Leave(c) },
	}))
	network.Every(10*time.Millisecond, host.Step)
	offer := func(kind string) *room.Room {
		r := must(host.Open(room.Config{Capacity: 1, Hold: 30 * time.Second, New: func(*room.Room) room.Game { return keeper{} }}))
		must(server.Offer(fleet.RoomConfig{Kind: kind, Capacity: 1, UserData: r}))
		require.NoError(t, server.Flush(soon(t)))
		return r
	}
	match, duel := offer("battle"), offer("duel")
	ticket := reliable.NewTicket()
	connect := func(token []byte) *netsim.Socket {
		socket := must(network.Listen("127.0.0.2:0"))
		client := must(reliable.NewClient(socket, reliable.Config{}))
		conn := must(client.Connect("127.0.0.1:4000", reliable.ConnectOptions{ServerKey: endpoint.PublicKey(), Token: token, Ticket: ticket}))
		network.Advance(time.Second)
		require.NoError(t, conn.Err())
		return socket
	}
	dropOut := func(socket *netsim.Socket) {
		socket.Outage(time.Hour)
		network.Advance(20 * time.Second)
	}
	expectPlayers := func(want int) {
		t.Helper()
		require.NoError(t, server.Flush(soon(t)))
		eventually(t, "the directory has the count", func() bool { players, _ := census(t, a); return players == want })
	}

	dropOut(connect(reserve(t, a, battle("ann")).Token))
	assert.Equal(t, 1, match.Status().Away)
	expectPlayers(1)
	requireNoRoom(t, a, battle("bob"))

	socket := connect(nil)
	assert.Zero(t, match.Status().Away)
	expectPlayers(1)

	dropOut(socket)
	connect(reserve(t, a, fleet.Request{Kind: "duel", Users: []string{"ann"}}).Token)
	assert.Equal(t, 1, duel.Status().Players, "a token for another room does not return to the first")
	expectPlayers(2)

	network.Advance(30 * time.Second)
	assert.Zero(t, match.Status().Players)
	expectPlayers(1)
}
