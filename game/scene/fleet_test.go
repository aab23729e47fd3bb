package scene_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
)

// The players' network is virtual, so that the fleet's clock barely moves while their holds run.
func TestAFleetCountsAScenesHeldSeatUntilItEnds(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	f, err := fleet.Open(ctx, fleet.Config{})
	require.NoError(t, err)
	defer f.Close()
	signer := reliable.GenerateTokenSigner()
	allocator, err := f.NewAllocator(ctx, fleet.AllocatorConfig{Signer: signer})
	require.NoError(t, err)
	defer allocator.Close()

	var server *fleet.Server
	place := func(c *reliable.Conn) error {
		offered, err := server.Join(c)
		if err != nil {
			return err
		}
		return offered.UserData().(*room.Room).Add(c)
	}
	r := newRig(t, scene.ServerConfig{
		Transport: reliable.Config{TokenKeys: []reliable.TokenKey{signer.Public()}},
		Host:      room.HostConfig{Place: place, OnClosed: func(c *reliable.Conn, _ error) { server.Leave(c) }},
	})
	server, err = f.Announce(ctx, fleet.ServerConfig{Address: address, Key: r.server.Endpoint.PublicKey()})
	require.NoError(t, err)
	defer server.Close()
	st := r.open(scene.Config{Capacity: 1}, nil)
	heard := diary(st)
	_, err = server.Offer(fleet.RoomConfig{Kind: "match", Capacity: 1, UserData: st.room})
	require.NoError(t, err)
	expectPlayers := func(want int) {
		t.Helper()
		require.NoError(t, server.Flush(ctx))
		require.Eventually(t, func() bool {
			servers, err := allocator.Servers(ctx)
			return err == nil && len(servers) == 1 && len(servers[0].Rooms) == 1 && servers[0].Rooms[0].Players == want
		}, 30*time.Second, 5*ms)
	}
	expectPlayers(0)

	seats, err := allocator.Reserve(ctx, fleet.Request{Kind: "match", Users: []string{"ada"}})
	require.NoError(t, err)
	p := r.joinAs(clean, scene.DialOptions{Token: seats[0].Token})
	id := p.Controlled()
	p.socket.Outage(15 * time.Second)
	r.Advance(14 * time.Second)
	assert.Equal(t, []string{"away"}, *heard)
	expectPlayers(1)
	_, err = allocator.Reserve(ctx, fleet.Request{Kind: "match", Users: []string{"bob"}})
	assert.ErrorIs(t, err, fleet.ErrNoRoom)

	r.Advance(5 * time.Second)
	assert.Equal(t, scene.Playing, p.State())
	assert.Equal(t, id, p.Controlled())
	expectPlayers(1)

	p.socket.Outage(time.Hour)
	r.Advance(time.Minute)
	assert.Equal(t, []string{"away", "back", "away", "left"}, *heard)
	expectPlayers(0)
}
