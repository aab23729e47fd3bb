package reliable_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A namespace is a host of the test's own, with nothing but one end of a veth pair.
type namespace struct {
	t    *testing.T
	name string
}

func shell(t *testing.T, format string, args ...any) {
	words := strings.Fields(fmt.Sprintf(format, args...))
	out, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s: %s", words, out)
}

func newNamespace(t *testing.T, role string) *namespace {
	ns := &namespace{t, fmt.Sprintf("gamewire-%d-%s", os.Getpid(), role)}
	shell(t, "ip netns add %s", ns.name)
	t.Cleanup(func() { shell(t, "ip netns delete %s", ns.name) })
	return ns
}

// configure brings up the host's end, with link's rate on the way out and its loss on the way in.
func (ns *namespace) configure(ip string, link netsim.Link) {
	for _, command := range []string{
		"ip address add " + ip + "/24 dev wire",
		"ip link set wire gso_max_segs 1 up", // or a train of datagrams would be lost as one
		fmt.Sprintf("tc qdisc add dev wire root tbf rate %dbit burst 1600 latency %dms", link.Rate, link.Queue.Milliseconds()),
		"nft add table inet bad",
		"nft add chain inet bad in { type filter hook input priority 0 ; }",
		fmt.Sprintf("nft add rule inet bad in meta l4proto udp numgen random mod 1000 < %.0f drop", 1000*link.Loss),
	} {
		shell(ns.t, "ip netns exec %s %s", ns.name, command)
	}
}

// inside calls f on a thread in the namespace. Sockets that f opens stay there.
func (ns *namespace) inside(f func() error) {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		file, err := os.Open("/run/netns/" + ns.name)
		if err == nil {
			defer file.Close()
			err = unix.Setns(int(file.Fd()), unix.CLONE_NEWNET)
		}
		if err == nil {
			err = f()
		}
		result <- err
	}()
	require.NoError(ns.t, <-result)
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
	if os.Getenv("GAMEWIRE_NETNS") == "" {
		t.Skip("set GAMEWIRE_NETNS=1 to run this, as root, with ip, tc and nft installed")
	}
	link := netsim.Link{Rate: 5 * mbit, Queue: 100 * ms, Loss: 0.03}

	w := newWorld(t, 1)
	predicted := downloadBesideAGame(t, w.server(downloadConfig()).Endpoint, w.client(downloadConfig(), link).Endpoint, w.Advance)

	a, b := newNamespace(t, "server"), newNamespace(t, "client")
	shell(t, "ip link add name wire netns %s type veth peer name wire netns %s", a.name, b.name)
	a.configure("198.18.0.1", link)
	b.configure("198.18.0.2", link)
	var srv, cli *reliable.Endpoint
	a.inside(func() (err error) {
		srv, err = reliable.Listen("198.18.0.1:0", downloadConfig())
		return err
	})
	defer srv.Close()
	b.inside(func() error {
		sock, err := net.ListenPacket("udp", "198.18.0.2:0")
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
