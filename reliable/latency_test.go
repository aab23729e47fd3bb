package reliable_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// streamAt60Hz sends a minute of messages from the client, whose
// packets are the larger. It returns their latencies and the bytes on the wire.
func streamAt60Hz(t *testing.T, seed uint64, channel reliable.Channel, link netsim.Link, size int) (latencies []time.Duration, wireBytes int) {
	const count = 3600
	link.Delay, link.Jitter = 50*ms, 5*ms
	p := newPair(t, seed, reliable.Config{Channels: []reliable.Channel{channel}}, link)
	p.Filter(func(packet netsim.Packet) bool {
		wireBytes += len(packet.Data) + udpHeader
		return true
	})
	var sentAt []time.Time
	p.Every(time.Second/60, func() {
		if len(sentAt) < count {
			require.NoError(t, p.up.Send(0, numbered(len(sentAt), size)))
			sentAt = append(sentAt, p.Now())
			p.cli.Flush()
		}
		for ev := range p.srv.Poll() {
			require.Equal(t, len(latencies), numberOf(ev.Data))
			latencies = append(latencies, ev.At.Sub(sentAt[len(latencies)]))
		}
		p.srv.Flush()
	})
	p.Advance(65 * time.Second)
	require.Len(t, latencies, count)
	return latencies, wireBytes
}

// pooledStreams returns the p99 latency of ten such streams, and the wire bytes a message.
func pooledStreams(t *testing.T, urgent bool, link netsim.Link, size int) (p99 time.Duration, cost float64) {
	var pooled []time.Duration
	var wireBytes int
	for seed := range uint64(10) {
		latencies, n := streamAt60Hz(t, seed, reliable.Channel{Mode: reliable.ReliableOrdered, Urgent: urgent}, link, size)
		pooled, wireBytes = append(pooled, latencies...), wireBytes+n
	}
	return percentile(pooled, 99), float64(wireBytes) / float64(len(pooled))
}

func TestLatencyAndBytesUnderLoss(t *testing.T) {
	t.Parallel()
	long(t)
	for _, c := range []struct {
		urgent bool
		loss   float64
		p99    time.Duration
		ratio  float64
	}{
		{true, 0, 61 * ms, 2.0},
		{true, 0.05, 80 * ms, 4.3},
		{true, 0.20, 130 * ms, 6.5},
		{false, 0, 61 * ms, 2.0},
		{false, 0.05, 310 * ms, 2.05},
		{false, 0.20, 620 * ms, 2.3},
	} {
		t.Run(fmt.Sprintf("urgent=%v,loss=%v", c.urgent, c.loss), func(t *testing.T) {
			p99, cost := pooledStreams(t, c.urgent, netsim.Link{Loss: c.loss}, 100)
			ratio := cost / 100
			t.Logf("p99 %v, %.2f wire bytes a payload byte", p99.Round(ms), ratio)
			assert.LessOrEqual(t, p99, c.p99)
			assert.LessOrEqual(t, ratio, c.ratio)
		})
	}
}

// A fade of 50 ms takes as many packets of this stream as a burst of three, but no more packets can end it sooner.
func TestUrgentMessagesOutlastBurstsAndFades(t *testing.T) {
	t.Parallel()
	long(t)
	for _, c := range []struct {
		size int
		loss float64
		p99  time.Duration
		cost float64
	}{{24, 0.05, 140 * ms, 380}, {24, 0.20, 210 * ms, 420}, {100, 0.05, 185 * ms, 750}} {
		for name, link := range map[string]netsim.Link{"bursts": {Loss: c.loss, Burst: 3}, "fades": {Loss: c.loss, Fade: 50 * ms}} {
			t.Run(fmt.Sprintf("%s,size=%d,loss=%v", name, c.size, c.loss), func(t *testing.T) {
				p99, cost := pooledStreams(t, true, link, c.size)
				plainP99, plainCost := pooledStreams(t, false, link, c.size)
				t.Logf("p99 %v for %.0f bytes a message; plain %v for %.0f", p99.Round(ms), cost, plainP99.Round(ms), plainCost)
				assert.LessOrEqual(t, cost, c.cost)
				assert.Less(t, p99, plainP99*2/3)
				if link.Fade == 0 {
					assert.LessOrEqual(t, p99, c.p99)
				}
			})
		}
	}
}

func TestPacketsWhoseAcksAreOnlyLateDoNotCountAsLost(t *testing.T) {
	t.Parallel()
	for _, dropped := range []bool{false, true} {
		p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 10 * ms})
		p.Advance(time.Second)
		start, victim := p.Now(), p.cli
		if dropped {
			victim = p.srv
		}
		var silenced uint64
		p.Filter(func(packet netsim.Packet) bool {
			if packet.From.String() == victim.LocalAddr().String() && p.Now().Sub(start) < 2*time.Second {
				silenced++
				return false
			}
			return true
		})
		p.Every(50*ms, func() {
			require.NoError(t, p.down.SendTracked(1, []byte("state"), 0))
			p.srv.Flush()
		})
		p.Advance(4 * time.Second)
		if !dropped {
			silenced = 0 // they were acks
		}
		assert.Equal(t, silenced, p.down.Stats().PacketsLost)
	}
}

func TestWaitingForAFlushNeverCostsAnUnreliableMessage(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, channels(reliable.Unreliable), netsim.Link{Delay: 10 * ms})
	for i := range 120 {
		if i%20 == 0 {
			p.cli.sock.Freeze(200 * ms) // the timer that flushes for the game is late
		}
		require.NoError(t, p.up.Send(0, numbered(i, 20)))
		p.Advance(16 * ms)
	}
	p.Advance(time.Second)
	assert.Len(t, p.srv.take(reliable.Message), 120)
}
