package netsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// docs/netsim.md shows part of this test.
func TestAShotSurvivesATunnel(t *testing.T) {
	n := netsim.New(1)
	host, err := n.Listen("10.0.0.1:4000")
	require.NoError(t, err)
	phone, err := n.Listen("10.0.0.2:0")
	require.NoError(t, err)
	up, down, err := netsim.ParseLinks("lte,loss=5%")
	require.NoError(t, err)
	require.NoError(t, phone.SetLinks(up, down))

	server, err := reliable.NewServer(host, reliable.Config{})
	require.NoError(t, err)
	defer server.Close()
	client, err := reliable.NewClient(phone, reliable.Config{})
	require.NoError(t, err)
	defer client.Close()
	conn, err := client.Connect("10.0.0.1:4000", reliable.ConnectOptions{ServerKey: server.PublicKey()})
	require.NoError(t, err)

	var shots []string
	n.Every(time.Second/20, func() { // the server's tick
		for ev := range server.Poll() {
			if ev.Kind == reliable.Message {
				shots = append(shots, string(ev.Data))
			}
		}
		server.Flush()
	})
	n.Every(time.Second/60, func() { // the client's frame
		for ev := range client.Poll() {
			require.NotEqual(t, reliable.Closed, ev.Kind, "disconnected: %v", ev.Err)
		}
		client.Flush()
	})
	n.Advance(2 * time.Second)

	phone.Outage(3 * time.Second)
	require.NoError(t, conn.Send(0, []byte("fire")))
	n.Advance(3 * time.Second)
	require.Empty(t, shots)

	require.True(t, n.AdvanceUntil(5*time.Second, func() bool { return len(shots) > 0 }))
	require.Equal(t, []string{"fire"}, shots)
}
