package reliable_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/netns"
	"github.com/gamewire/gamewire/reliable"
)

func TestARealDownloadFindsTheSizeThatNeedsNoFragments(t *testing.T) {
	ns, _ := netns.Pair(t)
	for _, c := range []struct {
		host      string
		mtu, want int
	}{
		{"127.0.0.1", 1500, 1452},
		{"127.0.0.1", 1400, 1400 - 28},
		{"::1", 1400, 1400 - 48},
		{"127.0.0.1", 1000, 1200}, // the kernel knows, and cuts these up
	} {
		ns.Run(fmt.Sprint("ip link set lo mtu ", c.mtu))
		var srv, cli *reliable.Endpoint
		ns.Inside(func() (err error) {
			if srv, err = reliable.Listen(":40000", reliable.Config{}); err != nil {
				return err
			}
			pc, err := net.ListenPacket("udp", ":0")
			if err == nil {
				cli, err = reliable.NewClient(pc, reliable.Config{})
			}
			return err
		})
		_, err := cli.Connect(net.JoinHostPort(c.host, "40000"), reliable.ConnectOptions{ServerKey: srv.PublicKey()})
		require.NoError(t, err)
		var conn *reliable.Conn
		received, size := 0, 0
		for start := time.Now(); time.Since(start) < 30*time.Second && (received < 100 || size < c.want-16); time.Sleep(2 * ms) {
			for ev := range srv.Poll() {
				require.NoError(t, ev.Err)
				conn = ev.Conn
			}
			if conn != nil {
				_ = conn.Send(0, make([]byte, 50_000)) // a full queue is tried again
				conn.Flush()
				size = conn.Stats().MaxDatagram
			}
			for range cli.Poll() {
				received++
			}
		}
		assert.GreaterOrEqual(t, received, 100, c)
		assert.InDelta(t, c.want-8, size, 8, c)
		require.NoError(t, cli.Close())
		require.NoError(t, srv.Close())
	}
}
