package reliable_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A tcpPath stands between a client and a server as a WebSocket does: it queues without
// bound, keeps order, and loses nothing. The client dials its socket.
type tcpPath struct {
	w      *world
	srv    *node
	sock   *netsim.Socket
	random *rand.Rand

	delay  time.Duration // each way
	rate   int           // bytes a second, each way
	repair float64       // the share of datagrams that wait a round trip for TCP to resend them

	server, client net.Addr // where it forwards to
	up, down       tcpLane
	stalledUntil   time.Time

	conns      int // what the server has made of it, as a wire.Socket
	backlogged bool
}

type tcpLane struct {
	queue  []tcpSegment
	freeAt time.Time
	bytes  int // in all
	sizes  []int
}

type tcpSegment struct {
	data []byte
	due  time.Time
}

func (p *tcpPath) Retain()          { p.conns++ }
func (p *tcpPath) Release()         { p.conns-- }
func (p *tcpPath) Backlogged() bool { return p.backlogged }

func (w *world) tcpPath(srv *node, seed uint64, rtt time.Duration, rate int) *tcpPath {
	p := &tcpPath{w: w, srv: srv, sock: w.socket(), random: rand.New(rand.NewPCG(seed, 0)), delay: rtt / 2, rate: rate}
	p.replace()
	p.sock.OnStep(p.step)
	return p
}

// replace loses what is on its way, and goes on by a new socket of the server's.
func (p *tcpPath) replace() {
	sock := p.w.socket()
	require.NoError(p.w.t, p.srv.AddLosslessSocket(sock, p))
	p.reroute(sock.LocalAddr())
}

func (p *tcpPath) reroute(server net.Addr) {
	p.server = server
	p.up.queue = nil
	p.down.queue = nil
	p.stalledUntil = time.Time{}
	p.up.freeAt = time.Time{}
	p.down.freeAt = time.Time{}
}

func (p *tcpPath) stall(d time.Duration) { p.stalledUntil = p.sock.Now().Add(d) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (p *tcpPath) step() {
	now := p.sock.Now()
	buf := make([]byte, 2048)
	for {
		n, from, _, ok := p.sock.Receive(buf)
		if !ok {
			break
		}
		if p.client == nil {
			p.client = net.UDPAddrFromAddrPort(from)
		}
		switch from.String() {
		case p.client.String():
			p.push(&p.up, buf[:n])
		case p.server.String():
			p.push(&p.down, buf[:n])
		}
	}
	var next time.Time
	for i, lane := range []*tcpLane{&p.up, &p.down} {
		for len(lane.queue) > 0 && !lane.queue[0].due.After(now) {
			_, _ = p.sock.WriteTo(lane.queue[0].data, []net.Addr{p.server, p.client}[i])
			lane.queue = lane.queue[1:]
		}
		if len(lane.queue) > 0 && (next.IsZero() || lane.queue[0].due.Before(next)) {
			next = lane.queue[0].due
		}
	}
	p.sock.StepAt(next)
}

func (p *tcpPath) push(lane *tcpLane, data []byte) {
	start := later(later(lane.freeAt, p.sock.Now()), p.stalledUntil)
	lane.freeAt = start.Add(time.Duration(len(data)) * time.Second / time.Duration(p.rate))
	due := lane.freeAt.Add(p.delay)
	if p.random.Float64() < p.repair {
		due = due.Add(2*p.delay + 20*ms)
	}
	lane.queue = append(lane.queue, tcpSegment{slices.Clone(data), due})
	lane.bytes += len(data)
	lane.sizes = append(lane.sizes, len(data))
}

func (p *tcpPath) connect(cfg reliable.Config) *pair {
	w := p.w
	cli := w.client(cfg, netsim.Link{})
	_, err := cli.Connect(p.sock.LocalAddr().String(), reliable.ConnectOptions{ServerKey: p.srv.PublicKey()})
	require.NoError(w.t, err)
	return &pair{world: w, cli: cli, srv: p.srv, up: w.await(cli, reliable.Connected).Conn, down: w.await(p.srv, reliable.Connected).Conn}
}

func newLosslessPair(t *testing.T, seed uint64, cfg reliable.Config, rtt time.Duration, rate int) (*pair, *tcpPath) {
	w := newWorld(t, seed)
	path := w.tcpPath(w.server(cfg), seed, rtt, rate)
	return path.connect(cfg), path
}

const frame = time.Second / 60

// A stateFeed sends numbered state on channel 0 in each frame.
type stateFeed struct {
	*pair
	size         int
	sent, newest int
}

// run returns the greatest age that the client's newest state had at the end of a frame.
func (f *stateFeed) run(d time.Duration) (oldest time.Duration) {
	for range d / frame {
		require.NoError(f.t, f.down.Send(0, numbered(f.sent, f.size)))
		f.sent++
		f.srv.Flush()
		f.Advance(frame)
		for _, ev := range f.cli.take(reliable.Message) {
			f.newest = max(f.newest, numberOf(ev.Data))
		}
		oldest = max(oldest, time.Duration(f.sent-f.newest)*frame)
	}
	return oldest
}

func TestStateIsFreshSoonAfterALosslessPathStalls(t *testing.T) {
	for _, mode := range []reliable.Mode{reliable.Unreliable, reliable.UnreliableSequenced, reliable.ReliableLatest} {
		for _, c := range []struct {
			rtt        time.Duration
			size, rate int // the state takes a quarter to a half of the link
		}{{2 * ms, 1000, 125_000}, {40 * ms, 200, 30_000}, {40 * ms, 1000, 125_000}, {100 * ms, 1000, 250_000}, {40 * ms, 5000, 1_250_000}} {
			t.Run(fmt.Sprint(mode, c), func(t *testing.T) {
				p, path := newLosslessPair(t, 1, channels(mode), c.rtt, c.rate)
				feed := &stateFeed{pair: p, size: c.size}
				feed.run(2 * time.Second)
				for range 3 {
					usual := feed.run(time.Second)
					path.stall(2 * time.Second)
					feed.run(time.Second / 2)
					written := path.down.bytes
					require.Greater(t, feed.run(3*time.Second/2), 1900*ms)
					assert.Less(t, path.down.bytes-written, c.size, "state was written into the stall")
					assert.Zero(t, p.down.Budget())
					feed.run(300 * ms)
					assert.LessOrEqual(t, feed.run(2*time.Second), usual+2*frame)
					assert.Less(t, p.down.Stats().RTT, c.rtt+50*ms, "the stall was taken for the round trip")
				}
			})
		}
	}
}

// A download leaves a window that seconds of state would fit in.
func TestAWideWindowDoesNotLetStateQueueInALosslessStall(t *testing.T) {
	cfg := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.Unreliable}, oneBulkChannel.Channels[0]}}
	p, path := newLosslessPair(t, 1, cfg, 60*ms, 10_000_000)
	require.NoError(t, p.down.Send(1, numbered(0, 4<<20)))
	p.await(p.cli, reliable.Message)
	feed := &stateFeed{pair: p, size: 1000}
	feed.run(time.Second / 2)
	require.Greater(t, p.down.Stats().Window, 120*feed.size)
	path.stall(2 * time.Second)
	path.rate = 200_000
	feed.run(2*time.Second + 300*ms)
	assert.LessOrEqual(t, feed.run(time.Second), path.delay+3*frame)
}

func TestALosslessPathThatSlowsForGoodIsNotTakenToStall(t *testing.T) {
	p, path := newLosslessPair(t, 1, channels(reliable.Unreliable), 10*ms, 1e6)
	feed := &stateFeed{pair: p, size: 200}
	feed.run(time.Second)
	path.delay = 300 * ms
	feed.run(5 * time.Second)
	assert.LessOrEqual(t, feed.run(5*time.Second), path.delay+2*frame)
}

func TestNothingIsResentOrCopiedOnALosslessPath(t *testing.T) {
	const count, size, overhead = 300, 250, 45
	cfg := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered, Urgent: true}}}
	p, path := newLosslessPair(t, 2, cfg, 100*ms, 1e6)
	path.repair = 0.05
	path.down.sizes = nil
	for n := range count {
		if n == count/3 {
			path.stall(2 * time.Second)
		}
		require.NoError(t, p.down.Send(0, numbered(n, size)))
		p.srv.Flush()
		p.Advance(frame)
	}
	p.Advance(2 * time.Second)
	require.Len(t, p.cli.take(reliable.Message), count)
	carried := 0
	for _, n := range path.down.sizes {
		carried += max(n-overhead/2, 0) / size
	}
	assert.Equal(t, count, carried)
	assert.Zero(t, p.down.Stats().PacketsLost)
}

func TestWhatWasInFlightIsResentWhenALosslessPathIsLeft(t *testing.T) {
	for name, leave := range map[string]func(*tcpPath){
		"for a new socket": (*tcpPath).replace,
		"for UDP":          func(p *tcpPath) { p.reroute(p.srv.LocalAddr()) },
	} {
		t.Run(name, func(t *testing.T) {
			p, path := newLosslessPair(t, 3, reliable.Config{}, 40*ms, 1e6)
			path.stall(time.Hour)
			for n := range 100 {
				require.NoError(t, p.down.Send(0, numbered(n, 500)))
				p.srv.Flush()
				p.Advance(frame)
			}
			leave(path)
			require.NoError(t, p.up.Send(0, nil))
			p.cli.Flush()
			p.Advance(time.Second)
			got := p.cli.take(reliable.Message)
			require.Len(t, got, 100)
			for n, ev := range got {
				require.Equal(t, numbered(n, 500), ev.Data)
			}
			assert.Equal(t, name != "for UDP", path.conns == 1)
			p.down.Abort(0, "")
			p.Advance(5 * time.Second)
			assert.Zero(t, path.conns)
		})
	}
}

var oneBulkChannel = reliable.Config{Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered, Bulk: true, MaxMessage: 8 << 20}}}

func TestADownloadOnALosslessPathIsNotProbedOrHeldBackByRepairs(t *testing.T) {
	const size = 2 << 20
	for seed := range uint64(4) {
		p, path := newLosslessPair(t, seed, oneBulkChannel, 100*ms, 1_250_000)
		path.repair = 0.05
		began := p.srv.Now()
		require.NoError(t, p.down.Send(0, numbered(0, size)))
		p.srv.Flush()
		require.Len(t, p.await(p.cli, reliable.Message).Data, size)
		// By the formula of Mathis et al., Reno itself would take 27 s at this loss.
		assert.Less(t, p.srv.Now().Sub(began), 27*time.Second)
		assert.LessOrEqual(t, slices.Max(path.down.sizes), 1200, "a larger size was probed")
		assert.Less(t, path.down.bytes, size*105/100)
	}
}

func TestADownloadKeepsAProxysQueueShort(t *testing.T) {
	const rate = 250_000
	p, path := newLosslessPair(t, 1, oneBulkChannel, 40*ms, rate)
	require.NoError(t, p.down.Send(0, numbered(0, 8<<20)))
	p.srv.Flush()
	p.Advance(5 * time.Second)
	before := path.down.bytes
	var queues []time.Duration
	for range 1000 {
		p.Advance(10 * ms)
		queues = append(queues, path.down.freeAt.Sub(p.srv.Now()))
	}
	assert.Less(t, percentile(queues, 99), 100*ms)
	assert.Greater(t, path.down.bytes-before, 10*rate*8/10)
}

func TestDataWaitsInItsChannelWhileASocketHasABacklog(t *testing.T) {
	p, path := newLosslessPair(t, 1, channels(reliable.Unreliable), 40*ms, 1e6)
	feed := &stateFeed{pair: p, size: 1000}
	feed.run(time.Second)
	path.backlogged = true
	before := path.down.bytes
	feed.run(time.Second)
	assert.Less(t, path.down.bytes-before, feed.size)
	path.backlogged = false
	p.Advance(100 * ms)
	got := p.cli.take(reliable.Message)
	require.NotEmpty(t, got)
	assert.Equal(t, feed.sent-1, numberOf(got[len(got)-1].Data))
	assert.LessOrEqual(t, len(got), int(100*ms/frame)+1, "more than the channel's lag was kept")
}

func TestAProxyThatStallsItsClientsThrottlesNobodyElse(t *testing.T) {
	cfg := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.Unreliable}, oneBulkChannel.Channels[0]}}
	w := newWorld(t, 1)
	srv := w.server(cfg)
	var paths []*tcpPath
	var pairs []*pair
	for seed := range uint64(12) {
		paths = append(paths, w.tcpPath(srv, seed, 40*ms, 1e6))
		pairs = append(pairs, paths[seed].connect(cfg))
	}
	_, download := w.connect(w.client(cfg, netsim.Link{Delay: 20 * ms, Rate: 4e6}), srv)
	require.NoError(t, download.Send(1, numbered(0, 8<<20)))
	for n := range 600 {
		for i, path := range paths {
			switch n {
			case 60:
				path.stall(2 * time.Second)
			case 240: // and then it crawls
				path.rate = 50_000
			}
			require.NoError(t, pairs[i].down.SendTracked(0, numbered(n, 1000), 0))
			pairs[i].cli.take(reliable.Message)
		}
		srv.Flush()
		w.Advance(frame)
		require.Zero(t, srv.Stats().BulkLimit, "in frame %d", n)
	}
}
