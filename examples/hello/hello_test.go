package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/netsim"
)

func TestTwoPlayersShootEachOtherBeforeAndAfterADropOut(t *testing.T) {
	network := netsim.New(1)
	socket, err := network.Listen("10.0.0.1:40000")
	require.NoError(t, err)
	srv, err := scene.NewServer(socket, game.Schema, scene.ServerConfig{})
	require.NoError(t, err)
	defer srv.Endpoint.Close()
	_, err = srv.Open(scene.Config{}, setup)
	require.NoError(t, err)
	network.Every(10*time.Millisecond, srv.Step)

	var c *scene.Client
	link := netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.05}
	for i := range 2 {
		socket, err = network.Listen(fmt.Sprintf("10.0.0.2:%d", 5000+i))
		require.NoError(t, err)
		require.NoError(t, socket.SetLinks(link, link))
		client, err := scene.Connect(socket, "10.0.0.1:40000", game.Schema, scene.DialOptions{ServerKey: srv.Endpoint.PublicKey()})
		require.NoError(t, err)
		defer client.Close()
		play(client)
		network.Every(time.Second/60, func() { require.NoError(t, client.Update()) })
		c = client
	}
	kills := 0
	scene.On(c, func(ev scene.Event, hit *game.Hit) {
		if hit.Fatal && ev.ID != c.Controlled() {
			kills++
		}
	})

	network.Advance(10 * time.Second)
	assert.Positive(t, kills)
	me := c.Controlled()
	socket.Outage(15 * time.Second)
	network.Advance(15 * time.Second)
	kills = 0
	network.Advance(10 * time.Second)
	assert.Positive(t, kills)
	assert.Equal(t, me, c.Controlled())
}
