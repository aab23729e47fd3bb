package main

import (
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestBotsReachTheCoins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewRealTime(1)
		socket := func() (net.PacketConn, error) { return network.Listen(":0") }
		pc, err := socket()
		require.NoError(t, err)
		server, err := reliable.NewServer(pc, config)
		require.NoError(t, err)

		coins, err := race(server, socket, 3, 31*time.Second)
		require.NoError(t, err)
		require.GreaterOrEqual(t, coins, 10, "the field's diagonal takes under three seconds")
	})
}
