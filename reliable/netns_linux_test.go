package reliable_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/netns"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// shape gives a host link's rate on the way out, and its loss on the way in.
func shape(h *netns.Host, link netsim.Link) {
	h.Run(fmt.Sprintf("tc qdisc add dev wire root tbf rate %dbit burst 1600 latency %dms", link.Rate, link.Queue.Milliseconds()))
	h.Drop(fmt.Sprintf("meta l4proto udp numgen random mod 1000 < %.0f", 1000*link.Loss))
}

type outcome struct {
	mbits, loss float64
	latency     time.Duration // median, of game messages
}

// downloadBesideAGame runs the same way on either clock. sleep lets time pass.
func downloadBesideAGame(t *testing.T, srv, cli *reliable.Endpoint, sleep func(time.Duration)) (o outcome) {
	const size = 4_000_000
	_, err := cli.Connect(srv.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()})
	require.NoError(t, err)
	var (
		conn      *reliable.Conn
		start     time.Time
		latencies []time.Duration
	)
	for tick := 0; o.mbits == 0; tick++ {
		require.Less(t, tick, 3000, "the download never ended")
		for ev := range srv.Poll() {
			require.Equal(t, reliable.Connected, ev.Kind, ev.Err)
			conn, start = ev.Conn, srv.Now()
			require.NoError(t, conn.Send(bulkChannel, make([]byte, size)))
		}
		if conn != nil {
			require.NoError(t, conn.Send(gameChannel, numbered(int(srv.Now().Sub(start).Microseconds()), 100)))
		}
		srv.Flush()
		sleep(20 * ms)
		for ev := range cli.Poll() {
			switch elapsed := ev.At.Sub(start); {
			case ev.Kind != reliable.Message:
			case ev.Channel == bulkChannel:
				o.mbits = size * 8.0 / mbit / elapsed.Seconds()
			default:
				latencies = append(latencies, elapsed-time.Duration(numberOf(ev.Data))*time.Microsecond)
			}
		}
	}
	stats := conn.Stats()
	o.loss, o.latency = float64(stats.PacketsLost)/float64(stats.PacketsSent), percentile(latencies, 50)
	return o
}

func TestTheKernelAgreesWithTheSimulation(t *testing.T) {
	a, b := netns.Pair(t)
	link := netsim.Link{Rate: 5 * mbit, Queue: 100 * ms, Loss: 0.03}

	w := newWorld(t, 1)
	predicted := downloadBesideAGame(t, w.server(downloadConfig()).Endpoint, w.client(downloadConfig(), link).Endpoint, w.Advance)

	shape(a, link)
	shape(b, link)
	var srv, cli *reliable.Endpoint
	a.Inside(func() (err error) {
		srv, err = reliable.Listen(a.IP+":0", downloadConfig())
		return err
	})
	defer srv.Close()
	b.Inside(func() error {
		sock, err := net.ListenPacket("udp", b.IP+":0")
		if err == nil {
			cli, err = reliable.NewClient(sock, downloadConfig())
		}
		return err
	})
	defer cli.Close()
	measured := downloadBesideAGame(t, srv, cli, time.Sleep)

	t.Logf("netsim %+v", predicted)
	t.Logf("kernel %+v", measured)
	// The kernel also counts Ethernet headers, and loses packets after the bottleneck: 4% in all.
	assert.InEpsilon(t, predicted.mbits, measured.mbits, 0.15)
	assert.InDelta(t, predicted.loss, measured.loss, 0.015)
	assert.InDelta(t, predicted.latency, measured.latency, float64(10*ms))
}
