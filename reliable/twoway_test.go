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

// keepSending keeps from's bulk channel busy after a delay, and counts what reaches to.
func (w *world) keepSending(from *reliable.Conn, to *node, delay time.Duration) (received *int) {
	received = new(int)
	chunk := make([]byte, 8<<10)
	start := w.Now().Add(delay)
	w.Every(time.Second/60, func() {
		for !w.Now().Before(start) && from.Stats().Queued < 2<<20 {
			require.NoError(w.t, from.Send(bulkChannel, chunk))
		}
		from.Flush()
		for ev := range to.Poll() {
			*received += len(ev.Data)
		}
	})
	return received
}

func TestAnUploadLeavesADownloadItsLink(t *testing.T) {
	t.Parallel()
	long(t)
	for _, c := range []struct {
		down, up           float64 // Mbit/s
		rtt, queue, jitter time.Duration
		loss               float64
	}{
		{down: 20, up: 1, rtt: 50 * ms, queue: 200 * ms},
		{down: 20, up: 1, rtt: 50 * ms, queue: 200 * ms, jitter: 2 * ms, loss: 0.01},
		{down: 50, up: 5, rtt: 20 * ms, queue: 100 * ms},
		{down: 8, up: 0.5, rtt: 100 * ms, queue: time.Second},
		{down: 30, up: 2, rtt: 150 * ms, queue: 50 * ms},
		{down: 10, up: 10, rtt: 50 * ms, queue: 100 * ms},
	} {
		for _, lead := range []time.Duration{0, 2 * time.Second, -2 * time.Second} { // of the download
			t.Run(fmt.Sprintf("%v:%vMbit,loss=%v,lead=%v", c.down, c.up, c.loss, lead), func(t *testing.T) {
				down := netsim.Link{Delay: c.rtt / 2, Jitter: c.jitter, Loss: c.loss, Queue: c.queue, Rate: int64(c.down * mbit)}
				up := down
				up.Rate = int64(c.up * mbit)
				p := newPair(t, 1, downloadConfig(), up)
				require.NoError(t, p.cli.sock.SetLinks(up, down))
				downloaded := p.keepSending(p.down, p.cli, -lead)
				uploaded := p.keepSending(p.up, p.srv, lead)
				p.Advance(lead.Abs())
				got := p.goodput(30*time.Second, downloaded, uploaded)
				t.Logf("%.2f Mbit/s down, %.2f up", got[0], got[1])
				assert.GreaterOrEqual(t, got[0], 0.75*c.down)
				assert.GreaterOrEqual(t, got[1], 0.4*c.up)
			})
		}
	}
}
