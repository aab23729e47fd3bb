package reliable_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// assertAtCap allows for headers, which a cap counts and goodput does not.
func assertAtCap(t *testing.T, bytesPerSecond, gotMbit float64) {
	t.Helper()
	capMbit := bytesPerSecond * 8 / mbit
	assert.LessOrEqual(t, gotMbit, capMbit)
	assert.GreaterOrEqual(t, gotMbit, 0.9*capMbit)
}

func TestAnEndpointsCapIsSharedEquallyAndDelaysNoState(t *testing.T) {
	t.Parallel()
	const limit = 1_000_000
	for _, loaders := range []int{1, 3, 100} {
		c := gatherCrowd(t, crowdPlan{players: loaders, loaders: loaders, both: true, rtt: 20 * ms,
			config: func(cfg *reliable.Config) { cfg.MaxBulkRate = limit }})
		c.Advance(time.Second)
		r := c.measure(10 * time.Second)
		assertAtCap(t, limit, r.total)
		assert.Greater(t, r.slowest, 0.9)
		assert.Zero(t, r.added)
		assert.EqualValues(t, limit, c.srv.Stats().BulkLimit)
	}
}

func TestAConnectionsCapCanBeChangedAndLifted(t *testing.T) {
	t.Parallel()
	cfg := downloadConfig()
	cfg.MaxConnBulkRate = 100_000
	p := newPair(t, 1, cfg, netsim.Link{Delay: 20 * ms, Rate: 10 * mbit, Queue: 100 * ms})
	received := p.keepSending(p.down, p.cli, 0)
	assertAtCap(t, 100_000, p.goodput(10*time.Second, received)[0])

	require.ErrorContains(t, p.down.SetMaxBulkRate(-1), "must be at least 1000")
	require.NoError(t, p.down.SetMaxBulkRate(500_000))
	assertAtCap(t, 500_000, p.goodput(10*time.Second, received)[0])

	require.NoError(t, p.down.SetMaxBulkRate(0))
	assert.Greater(t, p.goodput(5*time.Second, received)[0], 8.0)
}

func TestWhatACappedConnectionLeavesGoesToTheOthers(t *testing.T) {
	t.Parallel()
	c := gatherCrowd(t, crowdPlan{loaders: 2, rtt: 20 * ms, config: func(cfg *reliable.Config) { cfg.MaxBulkRate = 1_000_000 }})
	require.NoError(t, c.members[0].down.SetMaxBulkRate(100_000))
	got := c.goodput(10*time.Second, &c.members[0].received, &c.members[1].received)
	assertAtCap(t, 100_000, got[0])
	assertAtCap(t, 900_000, got[1])
}

func TestACapCountsResendsAndProbes(t *testing.T) {
	t.Parallel()
	cfg := downloadConfig()
	cfg.MaxConnBulkRate = 5000
	p := newPair(t, 1, cfg, netsim.Link{Delay: 20 * ms})
	require.NoError(t, p.cli.sock.SetLinks(netsim.Link{Delay: 20 * ms, Loss: 0.3}, netsim.Link{Delay: 20 * ms, Loss: 0.3}))
	p.keepSending(p.down, p.cli, 0)
	p.Advance(time.Minute)
	const bareProbes = 1.05 // packets with no data are not held back
	assert.LessOrEqual(t, float64(p.down.Stats().BytesSent), 60*5000*bareProbes)
}

func TestACloseWaitsForDataThatACapHoldsBack(t *testing.T) {
	cfg := downloadConfig()
	cfg.MaxBulkRate = 1000
	cfg.Timeout = 500 * ms // less than a datagram takes
	p := newPair(t, 1, cfg, netsim.Link{Delay: 10 * ms})
	require.NoError(t, p.down.Send(bulkChannel, numbered(1, 10_000)))
	p.down.Close(0, "done")
	assert.Equal(t, numbered(1, 10_000), p.await(p.cli, reliable.Message).Data)
	assert.NotErrorIs(t, p.await(p.srv, reliable.Closed).Err, reliable.ErrTimeout)
}

func TestUrgentCopiesLeaveWhileBulkDataWaitsForItsCap(t *testing.T) {
	t.Parallel()
	cfg := downloadConfig()
	cfg.Channels[gameChannel] = reliable.Channel{Mode: reliable.ReliableUnordered, Urgent: true}
	cfg.MaxConnBulkRate = 1000
	p := newPair(t, 1, cfg, netsim.Link{Delay: 100 * ms, Loss: 0.1})
	require.NoError(t, p.down.Send(bulkChannel, make([]byte, 1<<20)))
	var latencies []time.Duration
	for range 500 {
		sent := p.Now()
		require.NoError(t, p.down.Send(gameChannel, make([]byte, 20)))
		p.srv.Flush()
		latencies = append(latencies, p.await(p.cli, reliable.Message).At.Sub(sent))
		p.Advance(300 * ms)
	}
	assert.Less(t, percentile(latencies, 97), 200*ms, "a resend takes 300 ms")
}
