package reliable_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func TestASenderWithACoarseClockFillsTheLink(t *testing.T) {
	t.Parallel()
	const size = 5_000_000
	for _, step := range []time.Duration{4 * ms, 15_600 * time.Microsecond} {
		for _, c := range []struct {
			rate int64
			rtt  time.Duration
		}{{10 * mbit, 50 * ms}, {10 * mbit, 100 * ms}, {10 * mbit, 5 * ms}, {2 * mbit, 80 * ms}} {
			t.Run(fmt.Sprintf("step=%v,%dMbit,rtt=%v", step, c.rate/mbit, c.rtt), func(t *testing.T) {
				b := newBottleneck(t, 1, netsim.Link{Delay: c.rtt / 2, Rate: c.rate, Queue: 100 * ms})
				b.srv.sock.SetClockStep(step)
				d := b.join()
				idle := d.idleLatency()
				start := d.Now()
				require.NoError(t, d.conn.Send(bulkChannel, make([]byte, size)))
				d.conn.Flush()
				require.True(t, d.AdvanceUntil(time.Minute, func() bool { return d.received == size }))

				got := size * 8.0 / d.doneAt.Sub(start).Seconds()
				added := percentile(d.latencies, 95) - idle
				t.Logf("%.2f Mbit/s; game messages: p95 %v above the idle link", got/mbit, added.Round(ms))
				assert.GreaterOrEqual(t, got, 0.78*float64(c.rate))
				assert.LessOrEqual(t, added, 25*ms+step) // a queue shorter than a step cannot be seen
			})
		}
	}
}
