package netsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

// This is the example in docs/netsim.md.
func TestAShotSurvivesATunnel(t *testing.T) {
	n := netsim.New(1)
	server, err := n.Listen("10.0.0.1:4000")
	require.NoError(t, err)
	player, err := n.Listen("10.0.0.2:0")
	require.NoError(t, err)
	up, down, err := netsim.ParseLinks("rtt=100ms,jitter=5ms,loss=20%")
	require.NoError(t, err)
	require.NoError(t, player.SetLinks(up, down))

	confirmed, buf := false, make([]byte, 1500)
	n.Every(time.Second/20, func() { // the server's tick: confirm each shot
		for size, from, _, ok := server.Receive(buf); ok; size, from, _, ok = server.Receive(buf) {
			_, err := server.WriteToUDPAddrPort(buf[:size], from)
			require.NoError(t, err)
		}
	})
	n.Every(time.Second/60, func() { // the player's tick: repeat the shot until it is confirmed
		if _, _, _, ok := player.Receive(buf); ok {
			confirmed = true
		}
		if !confirmed {
			_, err := player.WriteTo([]byte("fire"), server.LocalAddr())
			require.NoError(t, err)
		}
	})

	player.Outage(3 * time.Second)
	n.Advance(3 * time.Second)
	require.False(t, confirmed)
	require.True(t, n.AdvanceUntil(time.Second, func() bool { return confirmed }))
}
