package reliable_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	mbit = 1_000_000

	bulkChannel = 0
	gameChannel = 1
)

func downloadConfig() reliable.Config {
	return reliable.Config{Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered, Bulk: true, MaxMessage: 8 << 20},
		{Mode: reliable.Unreliable},
	}}
}

// A bottleneck is a server whose outbound link all its clients share.
type bottleneck struct {
	*world
	srv  *node
	back netsim.Link // from each client
}

func newBottleneck(t *testing.T, seed uint64, link netsim.Link) *bottleneck {
	long(t)
	b := &bottleneck{world: newWorld(t, seed), back: netsim.Link{Delay: link.Delay, Jitter: link.Jitter, Loss: link.Loss}}
	b.srv = b.server(downloadConfig())
	require.NoError(t, b.srv.sock.SetLinks(link, netsim.Link{}))
	return b
}

// A download is a client that takes bulk data and 60 Hz game state from the server.
type download struct {
	*world
	conn      *reliable.Conn // the server's side
	received  int
	doneAt    time.Time
	latencies []time.Duration
}

func (b *bottleneck) join() *download {
	cli := b.client(downloadConfig(), netsim.Link{})
	require.NoError(b.t, cli.sock.SetLinks(b.back, netsim.Link{}))
	d := &download{world: b.world}
	_, d.conn = b.connect(cli, b.srv)
	start := b.Now()
	b.Every(time.Second/60, func() {
		require.NoError(b.t, d.conn.Send(gameChannel, numbered(int(b.Now().Sub(start).Microseconds()), 100)))
		b.srv.Flush()
		for ev := range cli.Poll() {
			require.Equal(b.t, reliable.Message, ev.Kind, ev.Err)
			if ev.Channel == gameChannel {
				d.latencies = append(d.latencies, ev.At.Sub(start)-time.Duration(numberOf(ev.Data))*time.Microsecond)
			} else {
				d.received, d.doneAt = d.received+len(ev.Data), ev.At
			}
		}
	})
	return d
}

// idleLatency runs the game alone, and returns its p95 latency.
func (d *download) idleLatency() time.Duration {
	d.Advance(2 * time.Second)
	p95 := percentile(d.latencies, 95)
	d.latencies = nil
	return p95
}

// saturate keeps the bulk channel's queue from running dry.
func (d *download) saturate() {
	chunk := make([]byte, 32<<10)
	d.Every(5*ms, func() {
		for d.conn.Stats().Queued < 2<<20 {
			require.NoError(d.t, d.conn.Send(bulkChannel, chunk))
		}
		d.conn.Flush()
	})
}

// goodput runs the network for span, and returns how fast each count grew, in Mbit/s.
func (w *world) goodput(span time.Duration, counts ...*int) (rates []float64) {
	for _, n := range counts {
		rates = append(rates, float64(*n))
	}
	w.Advance(span)
	for i, n := range counts {
		rates[i] = (float64(*n) - rates[i]) * 8 / mbit / span.Seconds()
	}
	return rates
}

func (d *download) assertGameUndisturbed(idle time.Duration) {
	added := percentile(d.latencies, 95) - idle
	d.t.Logf("game messages: p95 %v above the idle link", added.Round(ms/10))
	assert.LessOrEqual(d.t, added, 25*ms)
}

func TestBulkFillsTheLinkDespiteRandomLoss(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		loss, want float64
		seeds      uint64
	}{{0, 8.8, 1}, {0.02, 8.3, toolchain.Size[uint64](5, 40)}} {
		for seed := range c.seeds {
			t.Run(fmt.Sprintf("loss=%v,seed=%d", c.loss, seed), func(t *testing.T) {
				const size = 5_000_000
				d := newBottleneck(t, seed, netsim.Link{Delay: 25 * ms, Rate: 10 * mbit, Queue: 100 * ms, Loss: c.loss}).join()
				idle, start := d.idleLatency(), d.Now()
				require.NoError(t, d.conn.Send(bulkChannel, make([]byte, size)))
				d.conn.Flush()
				require.True(t, d.AdvanceUntil(time.Minute, func() bool { return d.received == size }))
				got := size * 8.0 / mbit / d.doneAt.Sub(start).Seconds()
				t.Logf("%.2f Mbit/s", got)
				assert.GreaterOrEqual(t, got, c.want)
				d.assertGameUndisturbed(idle)
			})
		}
	}
}

func TestLongTransfersFillSlowAndFastLinks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rate             int64
		rtt, queue, span time.Duration
	}{
		{1 * mbit, 200 * ms, 100 * ms, 30 * time.Second},
		{1 * mbit, 200 * ms, time.Second, 30 * time.Second},
		{100 * mbit, 20 * ms, 100 * ms, 5 * time.Second},
	} {
		t.Run(fmt.Sprintf("%dMbit,queue=%v", c.rate/mbit, c.queue), func(t *testing.T) {
			d := newBottleneck(t, 1, netsim.Link{Delay: c.rtt / 2, Rate: c.rate, Queue: c.queue}).join()
			idle := d.idleLatency()
			d.saturate()
			share := d.goodput(c.span, &d.received)[0] * mbit / float64(c.rate)
			t.Logf("%.1f%% of the link", 100*share)
			assert.GreaterOrEqual(t, share, 0.8)
			d.assertGameUndisturbed(idle)
		})
	}
}

func assertShared(t *testing.T, rates []float64, linkMbit float64) {
	total := rates[0] + rates[1]
	t.Logf("%.2f and %.2f Mbit/s", rates[0], rates[1])
	assert.GreaterOrEqual(t, min(rates[0], rates[1])/total, 0.3)
	assert.GreaterOrEqual(t, total, 0.8*linkMbit)
}

func TestTwoTransfersShareABottleneck(t *testing.T) {
	t.Parallel()
	for _, late := range []time.Duration{0, 3 * time.Second} {
		t.Run(fmt.Sprint("second is late by ", late), func(t *testing.T) {
			b := newBottleneck(t, 1, netsim.Link{Delay: 25 * ms, Rate: 10 * mbit, Queue: 100 * ms})
			first := b.join()
			first.saturate()
			b.Advance(late)
			second := b.join()
			second.saturate()
			assertShared(t, b.goodput(20*time.Second, &first.received, &second.received), 10)
		})
	}
}

// A reno is a transfer that backs off only on loss, as in RFC 5681, with an
// ack for every packet. It sends from the server's socket, to share its link.
type reno struct {
	received      int
	window, limit float64
	next, acked   uint32
	recovered     uint32 // losses before this packet have been answered
	stopped       bool
}

func (b *bottleneck) startReno() *reno {
	r, sink := &reno{window: 10, limit: 1e9}, b.socket()
	to := netip.MustParseAddrPort(sink.LocalAddr().String())
	source := b.socket() // takes the acks
	require.NoError(b.t, sink.SetLinks(b.back, netsim.Link{}))
	packet, progress := make([]byte, 1200), b.Now()
	send := func() {
		for ; !r.stopped && float64(r.next-r.acked) < r.window; r.next++ {
			binary.LittleEndian.PutUint32(packet, r.next)
			_, err := b.srv.sock.WriteToUDPAddrPort(packet, to)
			require.NoError(b.t, err)
		}
	}
	each := func(sock *netsim.Socket, f func()) {
		sock.OnStep(func() {
			for _, _, _, ok := sock.Receive(packet); ok; _, _, _, ok = sock.Receive(packet) {
				f()
			}
		})
	}
	each(sink, func() {
		r.received += 1150
		_, err := sink.WriteTo(packet[:4], source.LocalAddr())
		require.NoError(b.t, err)
	})
	each(source, func() {
		n := binary.LittleEndian.Uint32(packet)
		switch {
		case n < r.acked:
			return
		case n > r.acked && r.acked >= r.recovered:
			r.window = max(r.window/2, 2)
			r.limit, r.recovered = r.window, r.next
		case n < r.recovered:
		case r.window < r.limit:
			r.window++
		default:
			r.window += 1 / r.window
		}
		r.acked, progress = n+1, b.Now()
		send()
	})
	b.Every(100*ms, func() {
		if b.Now().Sub(progress) > time.Second {
			r.window, r.acked, progress = 1, r.next, b.Now()
		}
		send()
	})
	return r
}

func TestATransferHoldsItsOwnBesideALossBasedFlow(t *testing.T) {
	t.Parallel()
	for _, queue := range []time.Duration{25 * ms, 50 * ms, 100 * ms, 200 * ms} {
		for _, renoFirst := range []bool{false, true} {
			t.Run(fmt.Sprintf("queue=%v,renoFirst=%v", queue, renoFirst), func(t *testing.T) {
				b := newBottleneck(t, 1, netsim.Link{Delay: 25 * ms, Rate: 10 * mbit, Queue: queue})
				var rival *reno
				if renoFirst {
					rival = b.startReno()
					b.Advance(3 * time.Second)
				}
				d := b.join()
				d.saturate()
				if !renoFirst {
					b.Advance(3 * time.Second)
					rival = b.startReno()
				}
				assertShared(t, b.goodput(30*time.Second, &d.received, &rival.received), 10)

				// Alone again, it lets the queue empty.
				rival.stopped = true
				b.Advance(6 * time.Second)
				d.latencies = nil
				b.Advance(4 * time.Second)
				d.assertGameUndisturbed(25 * ms)
			})
		}
	}
}

// police drops what the server sends beyond a token bucket, and counts both.
func (b *bottleneck) police(bitRate, burst float64) (offered, dropped *int) {
	offered, dropped = new(int), new(int)
	from, tokens, last := b.srv.LocalAddr().String(), burst, b.Now()
	server := netip.MustParseAddrPort(from)
	b.Filter(func(p netsim.Packet) bool {
		if p.From != server {
			return true
		}
		tokens, last = min(burst, tokens+b.Now().Sub(last).Seconds()*bitRate/8), b.Now()
		size := float64(len(p.Data) + udpHeader)
		if *offered++; tokens < size {
			*dropped++
			return false
		}
		tokens -= size
		return true
	})
	return offered, dropped
}

func TestATransferBehindAPolicerNeitherCollapsesNorFloods(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ rate, burst float64 }{{2, 16e3}, {2, 500e3}, {10, 64e3}, {0.5, 8e3}} {
		t.Run(fmt.Sprintf("%vMbit,burst=%v", c.rate, c.burst), func(t *testing.T) {
			b := newBottleneck(t, 1, netsim.Link{Delay: 25 * ms})
			d := b.join()
			offered, dropped := b.police(c.rate*mbit, c.burst)
			d.saturate()
			got := b.goodput(30*time.Second, &d.received)[0]
			loss := float64(*dropped) / float64(*offered)
			t.Logf("%.2f Mbit/s, %.1f%% dropped", got, 100*loss)
			assert.GreaterOrEqual(t, got, 0.6*c.rate)
			assert.LessOrEqual(t, loss, 0.25)
		})
	}
}

func TestATransferThroughAVeryShortQueueKeepsGoing(t *testing.T) {
	t.Parallel()
	for _, queue := range []time.Duration{ms, 5 * ms} {
		t.Run(queue.String(), func(t *testing.T) {
			b := newBottleneck(t, 1, netsim.Link{Delay: 25 * ms, Rate: 5 * mbit, Queue: queue})
			d := b.join()
			d.saturate()
			got := b.goodput(20*time.Second, &d.received)[0]
			out, _ := b.srv.sock.Stats()
			loss := float64(out.QueueFull) / float64(out.Sent)
			t.Logf("%.2f Mbit/s, %.1f%% dropped", got, 100*loss)
			assert.GreaterOrEqual(t, got, 0.6*5)
			assert.LessOrEqual(t, loss, 0.25)
		})
	}
}

func TestJitterAndHeavyLossAreNotCongestion(t *testing.T) {
	t.Parallel()
	for _, link := range []netsim.Link{
		{Jitter: 5 * ms},
		{Jitter: 20 * ms},
		{Loss: 0.2},
		{Loss: 0.05, Burst: 3},
		{Reorder: 0.05},
	} {
		t.Run(fmt.Sprintf("jitter=%v,loss=%v,reorder=%v", link.Jitter, link.Loss, link.Reorder), func(t *testing.T) {
			link.Delay, link.Rate, link.Queue = 40*ms, 10*mbit, 200*ms
			d := newBottleneck(t, 1, link).join()
			idle := d.idleLatency()
			d.saturate()
			got := d.goodput(15*time.Second, &d.received)[0]
			t.Logf("%.2f Mbit/s", got)
			added := percentile(d.latencies, 95) - idle
			t.Logf("game messages: p95 %v above the idle link", added.Round(ms))
			assert.LessOrEqual(t, added, 25*ms+2*link.Jitter) // a queue cannot be seen through the jitter
			assert.GreaterOrEqual(t, got, 0.6*10)
		})
	}
}

// playState sends state of size bytes at 30 Hz for 30 s, or as much as Budget
// allows if size is 0. It returns the latencies after the first 3 s, and the bytes that arrived.
func playState(t *testing.T, link netsim.Link, size int) (latencies []time.Duration, received int) {
	p := newPair(t, 1, channels(reliable.Unreliable), link)
	start := p.Now()
	p.Every(time.Second/30, func() {
		if n := cmp.Or(size, min(p.down.Budget(), 60_000)); n >= 4 {
			require.NoError(t, p.down.Send(0, numbered(int(p.Now().Sub(start).Microseconds()), n)))
		}
		p.srv.Flush()
		require.NoError(t, p.up.Send(0, make([]byte, 16)))
		p.cli.Flush()
		p.srv.take(reliable.Message)
		for ev := range p.cli.Poll() {
			received += len(ev.Data)
			if sent := time.Duration(numberOf(ev.Data)) * time.Microsecond; sent > 3*time.Second {
				latencies = append(latencies, ev.At.Sub(start)-sent)
			}
		}
	})
	p.Advance(30 * time.Second)
	return latencies, received
}

func TestAGameThatFitsThePathIsNeverHeldBack(t *testing.T) {
	t.Parallel()
	for _, size := range []int{100, 1000, 3000} {
		for _, link := range []netsim.Link{
			{Delay: 100 * ms, Jitter: 20 * ms},
			{Delay: 100 * ms, Jitter: 5 * ms, Loss: 0.2},
			{Delay: 25 * ms, Loss: 0.1, Burst: 4},
		} {
			t.Run(fmt.Sprintf("size=%d,jitter=%v,loss=%v", size, link.Jitter, link.Loss), func(t *testing.T) {
				latencies, _ := playState(t, link, size)
				added := percentile(latencies, 99) - link.Delay - link.Jitter
				t.Logf("p99 %v above the link's own", added.Round(ms))
				assert.LessOrEqual(t, added, 5*ms)
			})
		}
	}
}

func TestAGameThatKeepsToItsBudgetFillsASlowLinkWithoutLag(t *testing.T) {
	t.Parallel()
	for _, rate := range []int64{256_000, 2 * mbit} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			latencies, received := playState(t, netsim.Link{Delay: 40 * ms, Rate: rate, Queue: 2 * time.Second}, 0)
			share, p95 := float64(received)*8/30/float64(rate), percentile(latencies, 95)
			t.Logf("%.0f%% of the link, p95 %v", 100*share, p95.Round(ms))
			assert.GreaterOrEqual(t, share, 0.6)
			assert.LessOrEqual(t, p95, 200*ms)
		})
	}
}

func TestATransferFollowsAPathThatChanges(t *testing.T) {
	t.Parallel()
	link := netsim.Link{Delay: 25 * ms, Rate: 10 * mbit, Queue: time.Second}
	b := newBottleneck(t, 1, link)
	d := b.join()
	d.saturate()
	b.Advance(3 * time.Second)
	for _, change := range []struct {
		rate  int64
		delay time.Duration
	}{{2 * mbit, 25 * ms}, {20 * mbit, 25 * ms}, {20 * mbit, 100 * ms}, {5 * mbit, 10 * ms}} {
		link.Rate, link.Delay = change.rate, change.delay
		require.NoError(t, b.srv.sock.SetLinks(link, netsim.Link{}))
		b.Advance(10 * time.Second)
		d.latencies = nil
		share := b.goodput(4*time.Second, &d.received)[0] * mbit / float64(link.Rate)
		t.Logf("%+v: %.0f%% of the link", change, 100*share)
		assert.GreaterOrEqual(t, share, 0.8)
		d.assertGameUndisturbed(link.Delay)
	}
}

func TestAStreamTooFastForTheLinkStaysFreshAndALoneBurstGetsThrough(t *testing.T) {
	t.Parallel()
	link := netsim.Link{Delay: 20 * ms, Rate: mbit, Queue: time.Second}
	latencies, received := playState(t, link, 1000) // a quarter of the link
	assert.Greater(t, received, 895*1000)
	assert.Less(t, percentile(latencies, 99), 50*ms)

	link.Rate = 150_000
	latencies, _ = playState(t, link, 1000)
	assert.Less(t, percentile(latencies, 50), 800*ms, "a message may wait a second, but not behind newer ones")

	link.Rate = mbit
	p := newPair(t, 1, channels(reliable.UnreliableSequenced), link)
	for i := range 60 { // half a second of the link
		require.NoError(t, p.down.Send(0, numbered(i, 1000)))
	}
	p.srv.Flush()
	p.Advance(2 * time.Second)
	assert.Len(t, p.cli.take(reliable.Message), 60)
}

func TestLargeStateKeepsComingWhileOnlyTheWayBackIsCut(t *testing.T) {
	t.Parallel()
	link := netsim.Link{Delay: 25 * ms}
	p := newPair(t, 1, channels(reliable.Unreliable), link)
	var last time.Time
	var longest time.Duration
	p.Every(50*ms, func() {
		require.NoError(t, p.down.Send(0, make([]byte, 1500)))
		p.srv.Flush()
		for _, ev := range p.cli.take(reliable.Message) {
			longest = max(longest, ev.At.Sub(last))
			last = ev.At
		}
	})
	p.Advance(time.Second)
	require.NoError(t, p.cli.sock.SetLinks(netsim.Link{Loss: 1}, link))
	p.Advance(2 * time.Second) // for the server to give up on its packets
	longest = 0
	p.Advance(6 * time.Second)
	assert.LessOrEqual(t, max(longest, p.Now().Sub(last)), 400*ms)
}
