package metrics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/metrics"
)

type fixture struct {
	*testing.T
	net       *netsim.Network
	srv       *reliable.Endpoint
	collector *metrics.Collector
	registry  *prometheus.Registry
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, net: netsim.New(1), registry: prometheus.NewPedanticRegistry()}
	f.srv = must(reliable.NewServer(must(f.net.Listen("127.0.0.1:4000")), reliable.Config{}))
	f.collector = metrics.NewCollector(f.srv)
	f.registry.MustRegister(f.collector)
	// Players are in a group of their own, as on a server with rooms.
	room := f.srv.NewGroup()
	f.net.Every(20*time.Millisecond, func() {
		for ev := range f.srv.Poll() {
			_ = ev.Conn.MoveTo(room)
		}
		for range room.Poll() { //nolint:revive // events are only drained
		}
		require.NoError(t, room.Broadcast(0, []byte("state")))
		room.Flush()
	})
	return f
}

func (f *fixture) connect(link netsim.Link) *reliable.Conn {
	sock := must(f.net.Listen("127.0.0.2:0"))
	require.NoError(f, sock.SetLinks(link, link))
	cli := must(reliable.NewClient(sock, reliable.Config{}))
	return must(cli.Connect("127.0.0.1:4000", reliable.ConnectOptions{ServerKey: f.srv.PublicKey()}))
}

// scrape returns each series' value, by its name and the value of its label or bucket.
func (f *fixture) scrape() map[string]float64 {
	values := map[string]float64{}
	for _, family := range must(f.registry.Gather()) {
		for _, m := range family.GetMetric() {
			name := strings.TrimPrefix(family.GetName(), "gamewire_")
			for _, label := range m.GetLabel() {
				name += "/" + label.GetValue()
			}
			values[name] = m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
			for _, b := range m.GetHistogram().GetBucket() {
				values[fmt.Sprint(name, "/", b.GetUpperBound())] = float64(b.GetCumulativeCount())
			}
		}
	}
	return values
}

func TestRoundTripsAndLossAreThoseOfTheLinks(t *testing.T) {
	f := newFixture(t)
	f.connect(netsim.Link{Delay: 14 * time.Millisecond})
	f.connect(netsim.Link{Delay: 60 * time.Millisecond})
	f.connect(netsim.Link{Delay: 60 * time.Millisecond, Loss: 0.15})
	f.net.Advance(20 * time.Second)

	got := f.scrape()
	for name, want := range map[string]float64{
		"connections": 3, "rtt_seconds/0.02": 0, "rtt_seconds/0.035": 1, "rtt_seconds/0.1": 1, "rtt_seconds/0.15": 3,
		"loss_ratio/0": 2, "loss_ratio/0.05": 2, "loss_ratio/0.5": 3,
	} {
		require.Equal(t, want, got[name], name)
	}
}

func TestAConnectionThatHasEndedIsNotObserved(t *testing.T) {
	f := newFixture(t)
	leaver := f.connect(netsim.Link{})
	f.connect(netsim.Link{})
	f.net.Advance(time.Second)
	leaver.Close(0, "")
	f.net.Advance(50 * time.Millisecond)

	got := f.scrape()
	require.Equal(t, 1.0, got["connections"])
	require.Equal(t, 1.0, got["rtt_seconds"])
}

func TestLimitsAndMemoryAreCounted(t *testing.T) {
	f := newFixture(t)
	cli := must(reliable.NewClient(must(f.net.Listen("192.0.2.1:1")), reliable.Config{}))
	f.srv = must(reliable.NewServer(must(f.net.Listen("198.51.100.1:4000")), reliable.Config{MaxConnsPerAddress: 2, MaxBulkRate: 5000}))
	f.registry = prometheus.NewPedanticRegistry()
	f.registry.MustRegister(metrics.NewCollector(f.srv))
	for range 5 {
		conn := must(cli.Connect("198.51.100.1:4000", reliable.ConnectOptions{ServerKey: f.srv.PublicKey()}))
		require.NoError(t, conn.Send(0, make([]byte, 1000)))
	}
	f.net.Advance(time.Second)

	got := f.scrape()
	require.Equal(t, 3.0, got["limited_total/address"])
	require.GreaterOrEqual(t, got["memory_bytes"], 2000.0, "two messages wait for Poll")
	require.Equal(t, 5000.0, got["bulk_limit_bytes_per_second"])
	require.Contains(t, got, "limited_total/user")
	require.Contains(t, got, "limited_total/memory")
}

func TestBytesAndDropsAreThoseOnTheWire(t *testing.T) {
	f := newFixture(t)
	want := map[string]float64{"dropped_packets_total/malformed": 1, "dropped_packets_total/forged": 0}
	f.net.Filter(func(p netsim.Packet) bool {
		direction := "received"
		if p.From.Port() == 4000 {
			direction = "sent"
		}
		want["packets_total/"+direction]++
		want["bytes_total/"+direction] += float64(len(p.Data))
		return true
	})
	f.connect(netsim.Link{})
	must(must(f.net.Listen("127.0.0.3:0")).WriteTo([]byte{0xff}, f.srv.LocalAddr()))
	f.net.Advance(time.Second + time.Millisecond)

	require.Subset(t, f.scrape(), want)
}

func TestTicksAreTimed(t *testing.T) {
	f := newFixture(t)
	f.collector.ObserveTick(3*time.Millisecond, false)
	f.collector.ObserveTick(70*time.Millisecond, true)
	require.Subset(t, f.scrape(), map[string]float64{
		"tick_seconds/0.002": 0, "tick_seconds/0.004": 1, "tick_seconds/0.05": 1, "tick_seconds/0.1": 2, "late_ticks_total": 1,
	})
	require.Zero(t, testing.AllocsPerRun(100, func() { f.collector.ObserveTick(time.Millisecond, true) }))
}

func TestPlayersAddNoSeries(t *testing.T) {
	f := newFixture(t)
	empty := len(f.scrape())
	for range 20 {
		f.connect(netsim.Link{})
	}
	f.net.Advance(time.Second)
	require.Len(t, f.scrape(), empty)
	require.Empty(t, must(testutil.CollectAndLint(f.collector)))
}

func TestTwoEndpointsShareARegistryUnderALabel(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	for _, name := range []string{"a", "b"} {
		prometheus.WrapRegistererWith(prometheus.Labels{"endpoint": name}, registry).MustRegister(newFixture(t).collector)
	}
	require.Equal(t, 2, must(testutil.GatherAndCount(registry, "gamewire_connections")))
}
