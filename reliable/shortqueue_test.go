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

// sendEachSecond sends count unreliable messages down, beside inputs at 20 Hz,
// and returns the latency of each that arrives.
func sendEachSecond(p *pair, size, count int) (latencies []time.Duration) {
	const tick = 50 * ms
	start := p.Now()
	for i := range count * int(time.Second/tick) {
		if i%int(time.Second/tick) == 0 {
			require.NoError(p.t, p.down.Send(0, numbered(int(p.Now().Sub(start)/ms), size)))
			p.srv.Flush()
		}
		require.NoError(p.t, p.up.Send(0, make([]byte, 20)))
		p.cli.Flush()
		p.Advance(tick)
		p.srv.take(reliable.Message)
		for _, ev := range p.cli.take(reliable.Message) {
			latencies = append(latencies, ev.At.Sub(start)-time.Duration(numberOf(ev.Data))*ms)
		}
	}
	return latencies
}

func TestLargeUnreliableMessagesPassAShortQueue(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		size int
		link netsim.Link
	}{
		{8000, netsim.Link{Delay: 50 * ms, Rate: mbit, Queue: 50 * ms}},
		{8000, netsim.Link{Delay: 50 * ms, Rate: mbit, Queue: 50 * ms, Jitter: 10 * ms}},
		{4000, netsim.Link{Delay: 5 * ms, Rate: mbit, Queue: 5 * ms}},
		{12000, netsim.Link{Delay: 100 * ms, Rate: mbit / 2, Queue: 50 * ms}},
		{16000, netsim.Link{Delay: 30 * ms, Rate: 2 * mbit, Queue: 20 * ms}},
	} {
		t.Run(fmt.Sprintf("size=%d,rate=%d,queue=%v,jitter=%v", c.size, c.link.Rate, c.link.Queue, c.link.Jitter), func(t *testing.T) {
			const count = 300
			latencies := sendEachSecond(newPair(t, 1, channels(reliable.Unreliable), c.link), c.size, count)
			require.GreaterOrEqual(t, len(latencies), count*95/100)
			median := percentile(latencies, 50)
			t.Logf("%d of %d arrived, in %v", len(latencies), count, median.Round(ms))
			onLink := time.Duration(c.size) * 8 * time.Second / time.Duration(c.link.Rate)
			assert.LessOrEqual(t, median, c.link.Delay+c.link.Jitter+onLink*3/2)
		})
	}
}

func TestRandomLossDoesNotSpreadALargeMessageOut(t *testing.T) {
	t.Parallel()
	for _, link := range []netsim.Link{{Loss: 0.01}, {Loss: 0.1}, {Loss: 0.05, Burst: 3}} {
		link.Delay = 50 * ms
		latencies := sendEachSecond(newPair(t, 1, channels(reliable.Unreliable), link), 8000, 300)
		assert.LessOrEqual(t, percentile(latencies, 95), link.Delay+5*ms, "loss %v", link.Loss)
	}
}
