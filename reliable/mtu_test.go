package reliable_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// narrowingLimit is how long after a path narrows everything must flow again.
const narrowingLimit = 3 * time.Second

// A sizedFlow is numbered messages on one channel, one way.
type sizedFlow struct {
	channel int
	period  time.Duration
	size    func(n int) int

	sentAt    []time.Time
	arrivedAt map[int]time.Time
}

func fixedSize(size int) func(int) int { return func(int) int { return size } }

// A sizedPair plays flows over a path whose MTU the test sets. Its channels are allModes, and then a Bulk one.
type sizedPair struct {
	*pair
	link       netsim.Link
	flows      map[*node][]*sizedFlow // by receiver
	downloaded int
	ends       map[*node]error
}

var sizedBulkChannel = len(allModes)

func sizedConfig() reliable.Config {
	cfg := channels(allModes...)
	cfg.Channels = append(cfg.Channels, reliable.Channel{Mode: reliable.ReliableOrdered, Bulk: true})
	return cfg
}

func channelOf(mode reliable.Mode) int { return slices.Index(allModes, mode) }

func newSizedPair(t *testing.T, seed uint64, cfg reliable.Config, link netsim.Link) *sizedPair {
	p := &sizedPair{pair: newPair(t, seed, cfg, link), link: link, flows: map[*node][]*sizedFlow{}, ends: map[*node]error{}}
	p.Every(time.Second/60, func() {
		for _, n := range []*node{p.srv, p.cli} {
			for ev := range n.Poll() {
				p.handle(n, ev)
			}
			n.Flush()
		}
	})
	return p
}

func (p *sizedPair) handle(n *node, ev reliable.Event) {
	switch {
	case ev.Kind == reliable.Closed:
		p.ends[n] = ev.Err
	case ev.Channel == sizedBulkChannel:
		p.downloaded += len(ev.Data)
	default:
		f := p.flows[n][slices.IndexFunc(p.flows[n], func(f *sizedFlow) bool { return f.channel == ev.Channel })]
		number := numberOf(ev.Data)
		require.True(p.t, bytes.Equal(numbered(number, f.size(number)), ev.Data), "message %d is damaged", number)
		require.Zero(p.t, f.arrivedAt[number], "message %d came twice", number)
		f.arrivedAt[number] = ev.At
	}
}

// play sends messages to a node until the test ends.
func (p *sizedPair) play(to *node, mode reliable.Mode, period time.Duration, size func(int) int) *sizedFlow {
	f := &sizedFlow{channel: channelOf(mode), period: period, size: size, arrivedAt: map[int]time.Time{}}
	p.flows[to] = append(p.flows[to], f)
	conn := p.down
	if to == p.srv {
		conn = p.up
	}
	p.Every(period, func() {
		if n := len(f.sentAt); conn.Send(f.channel, numbered(n, size(n))) == nil {
			f.sentAt = append(f.sentAt, p.Now())
		}
	})
	return f
}

func (p *sizedPair) download() {
	chunk := make([]byte, 32<<10)
	p.Every(10*ms, func() {
		for p.down.Stats().Queued < 512<<10 {
			if _, err := p.down.SendShared(sizedBulkChannel, chunk, 0); err != nil {
				return
			}
		}
	})
}

func (p *sizedPair) setMTU(up, down int) {
	out, in := p.link, p.link
	out.MTU = up
	in.MTU = down
	require.NoError(p.t, p.cli.sock.SetLinks(out, in))
}

// largest returns the size of the largest datagram that leaves from now on.
func (p *sizedPair) largest() *int {
	size := new(int)
	p.Filter(func(packet netsim.Packet) bool {
		*size = max(*size, len(packet.Data))
		return true
	})
	return size
}

// assertRecovered checks a flow whose path narrowed at the given time, and logs how long it stood still.
func (p *sizedPair) assertRecovered(f *sizedFlow, narrowedAt time.Time) {
	p.t.Helper()
	mode := allModes[f.channel]
	if mode == reliable.ReliableOrdered || mode == reliable.ReliableUnordered {
		for n, sentAt := range f.sentAt {
			if p.Now().Sub(sentAt) > narrowingLimit {
				require.NotZero(p.t, f.arrivedAt[n], "%v message %d never came", mode, n)
				require.LessOrEqual(p.t, f.arrivedAt[n].Sub(sentAt), narrowingLimit, "%v message %d", mode, n)
			}
		}
		return
	}
	fresh := 0
	for n, at := range f.arrivedAt {
		if f.sentAt[n].After(narrowedAt.Add(time.Second/2)) && at.Sub(narrowedAt) <= narrowingLimit {
			fresh++
		}
	}
	assert.Positive(p.t, fresh, "%v messages flow again", mode)
}

func TestEverythingFlowsAgainSoonAfterThePathNarrows(t *testing.T) {
	t.Parallel()
	long(t)
	links := map[string]netsim.Link{
		"clean": {Delay: 30 * ms, Rate: 10 * mbit, Queue: 100 * ms},
		"far":   {Delay: 125 * ms, Jitter: 10 * ms, Rate: 10 * mbit, Queue: 100 * ms},
		"lossy": {Delay: 30 * ms, Jitter: 5 * ms, Loss: 0.05, Rate: 10 * mbit, Queue: 100 * ms},
	}
	loads := map[string]func(p *sizedPair, to *node){
		"every mode": func(p *sizedPair, to *node) {
			for _, mode := range allModes {
				p.play(to, mode, 100*ms, func(n int) int { return 1105 + n*37%2000 })
			}
		},
		"only large reliable":   func(p *sizedPair, to *node) { p.play(to, reliable.ReliableOrdered, 50*ms, fixedSize(1150)) },
		"only large unreliable": func(p *sizedPair, to *node) { p.play(to, reliable.Unreliable, 50*ms, fixedSize(1150)) },
		"ever larger": func(p *sizedPair, to *node) {
			p.play(to, reliable.ReliableUnordered, 20*ms, func(n int) int { return 800 + n })
		},
		"small beside the odd large": func(p *sizedPair, to *node) {
			p.play(to, reliable.Unreliable, 16*ms, fixedSize(100))
			p.play(to, reliable.ReliableOrdered, time.Second, fixedSize(5000))
		},
	}
	for linkName, link := range links {
		for loadName, load := range loads {
			for _, mtu := range [][2]int{{0, 1100}, {576, 0}, {700, 576}} {
				t.Run(fmt.Sprint(linkName, "/", loadName, "/", mtu), func(t *testing.T) {
					seeds := toolchain.Size[uint64](1, 20)
					if linkName == "far" && loadName == "every mode" && mtu[0] > 0 && mtu[1] > 0 {
						seeds = 40 // it has the least time to spare
					}
					for seed := range seeds {
						p := newSizedPair(t, seed, sizedConfig(), link)
						for i, to := range []*node{p.srv, p.cli} {
							if mtu[i] > 0 {
								load(p, to)
							}
						}
						p.Advance(1500*ms + time.Duration(seed)*37*ms)
						narrowedAt := p.Now()
						p.setMTU(mtu[0], mtu[1])
						p.Advance(6 * time.Second)
						require.Empty(t, p.ends)
						for _, f := range slices.Concat(p.flows[p.srv], p.flows[p.cli]) {
							p.assertRecovered(f, narrowedAt)
						}
					}
				})
			}
		}
	}
}

func TestADownloadFollowsThePathDownAndUpAgain(t *testing.T) {
	t.Parallel()
	long(t)
	for _, loss := range []float64{0, 0.05} {
		for seed := range toolchain.Size[uint64](1, 20) {
			p := newSizedPair(t, seed, sizedConfig(), netsim.Link{Delay: 25 * ms, Rate: 5 * mbit, Queue: 100 * ms, Loss: loss})
			events := p.play(p.cli, reliable.ReliableOrdered, 50*ms, func(n int) int { return 20 + n%10*200 })
			p.download()
			p.Advance(2 * time.Second)
			require.Equal(t, 1452, p.down.Stats().MaxDatagram)
			require.Equal(t, 1200, p.up.Stats().MaxDatagram, "acks alone call for no search")

			for _, mtu := range []int{1300, 576} {
				narrowedAt := p.Now()
				p.setMTU(mtu, mtu)
				p.Advance(narrowingLimit)
				assert.Greater(t, p.goodput(2*time.Second, &p.downloaded)[0], 3.0, "Mbit/s of 5 at an MTU of %d", mtu)
				assert.InDelta(t, mtu-8, p.down.Stats().MaxDatagram, 8)
				assert.Equal(t, p.down.Stats().MaxDatagram-48, p.down.FragmentSize())
				p.assertRecovered(events, narrowedAt)
			}

			p.setMTU(0, 0)
			assert.True(t, p.AdvanceUntil(10*time.Second, func() bool { return p.down.Stats().MaxDatagram == 1452 }))
		}
	}
}

func TestFailedProbesAreNeitherLossNorCongestion(t *testing.T) {
	t.Parallel()
	long(t)
	run := func(maxDatagram int) (reliable.Stats, int) {
		cfg := sizedConfig()
		cfg.MaxDatagram = maxDatagram
		p := newSizedPair(t, 1, cfg, netsim.Link{Delay: 25 * ms, Rate: 5 * mbit, Queue: 100 * ms, MTU: 1200})
		p.download()
		p.Advance(5 * time.Second)
		return p.down.Stats(), p.downloaded
	}
	stats, probing := run(0)
	_, fixed := run(1200)
	assert.Zero(t, stats.PacketsLost)
	assert.Equal(t, 1200, stats.MaxDatagram)
	assert.InEpsilon(t, fixed, probing, 0.02)
}

func TestMaxDatagramOfEitherSideIsACeiling(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ server, client, want int }{{0, 0, 1452}, {1200, 0, 1200}, {0, 900, 900}, {0, 1300, 1300}, {512, 0, 512}} {
		w := newWorld(t, 1)
		srv := w.server(reliable.Config{MaxDatagram: c.server})
		cli := w.client(reliable.Config{MaxDatagram: c.client}, rtt40)
		_, down := w.connect(cli, srv)
		packets := w.record()
		w.say(down, 0, numbered(1, 300_000))
		assert.Equal(t, numbered(1, 300_000), w.await(cli, reliable.Message).Data)
		assert.Equal(t, c.want, down.Stats().MaxDatagram, c)
		for _, packet := range *packets {
			require.LessOrEqual(t, len(packet.Data), c.want, c)
		}
	}
}

func TestSmallMessagesCallForNoProbe(t *testing.T) {
	t.Parallel()
	p := newSizedPair(t, 1, sizedConfig(), netsim.Link{Delay: 30 * ms, Loss: 0.2})
	largest := p.largest()
	p.Advance(20 * time.Second)
	p.play(p.cli, reliable.Unreliable, 50*ms, fixedSize(200))
	p.play(p.srv, reliable.Unreliable, 50*ms, fixedSize(20))
	p.Advance(30 * time.Second)
	assert.Less(t, *largest, 300)
	assert.Equal(t, 1200, p.down.Stats().MaxDatagram)
}

func TestLossAndOutagesDoNotShrinkDatagramsForLong(t *testing.T) {
	t.Parallel()
	long(t)
	for name, c := range map[string]struct {
		link   netsim.Link
		outage time.Duration
	}{
		"random":        {link: netsim.Link{Delay: 40 * ms, Loss: 0.2}},
		"bursts":        {link: netsim.Link{Delay: 40 * ms, Loss: 0.2, Burst: 5}},
		"short outages": {netsim.Link{Delay: 40 * ms}, 700 * ms},
		"long outages":  {netsim.Link{Delay: 40 * ms}, 4 * time.Second},
	} {
		for _, period := range []time.Duration{50 * ms, 700 * ms} {
			t.Run(fmt.Sprint(name, "/", period), func(t *testing.T) {
				for seed := range toolchain.Size[uint64](1, 20) {
					p := newSizedPair(t, seed, sizedConfig(), c.link)
					p.play(p.cli, reliable.Unreliable, period, fixedSize(1100))
					p.play(p.srv, reliable.Unreliable, 50*ms, fixedSize(20))
					p.Every(7*time.Second, func() { p.cli.sock.Outage(c.outage) })
					var shrunk time.Duration
					p.Every(10*ms, func() {
						if p.down.Stats().MaxDatagram < 1200 {
							shrunk += 10 * ms
						}
					})
					p.Advance(time.Minute)
					require.Empty(t, p.ends)
					assert.Less(t, shrunk, time.Second, "in a minute")
				}
			})
		}
	}
}

func TestAPathThatIsNarrowFromTheStartCarriesEverything(t *testing.T) {
	t.Parallel()
	p := newSizedPair(t, 1, sizedConfig(), netsim.Link{Delay: 30 * ms, MTU: 512})
	start := p.Now()
	up := p.play(p.srv, reliable.ReliableOrdered, 200*ms, fixedSize(3000))
	down := p.play(p.cli, reliable.Unreliable, 200*ms, fixedSize(3000))
	p.Advance(5 * time.Second)
	p.assertRecovered(up, start)
	p.assertRecovered(down, start)
}

func TestAHandshakeThatDoesNotFitThePathFailsByName(t *testing.T) {
	t.Parallel()
	connect := func(mtu, tokenData int) reliable.Event {
		w := newWorld(t, 1)
		srv := w.server(guarded())
		cli := w.client(reliable.Config{}, netsim.Link{Delay: 30 * ms, MTU: mtu})
		_, err := cli.Connect(srv.LocalAddr().String(), w.ticket(backend, srv, func(token *reliable.Token) {
			token.Data = make([]byte, tokenData)
		}))
		require.NoError(t, err)
		w.Advance(11 * time.Second)
		cli.poll()
		return cli.events[0]
	}
	assert.Equal(t, reliable.Connected, connect(576, 300).Kind)
	assert.Equal(t, reliable.Connected, connect(700, 384).Kind)
	err := connect(576, 384).Err
	assert.ErrorIs(t, err, reliable.ErrPathMTU)
	assert.ErrorContains(t, err, "token")
}

func TestAServerThatAnswersNoInitIsNotBlamedOnThePath(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv, cli := w.server(reliable.Config{}), w.client(reliable.Config{}, rtt40)
	w.Filter(func(p netsim.Packet) bool { return p.Data[0] != typeResponse })
	w.dial(cli, srv)
	assert.ErrorIs(t, w.await(cli, reliable.Closed).Err, reliable.ErrTimeout)
}

func TestAPathBelowTheSmallestSizeEndsTheConnectionByName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		mtu, size int
		loss      float64
	}{{400, 3000, 0}, {400, 450, 0}, {400, 450, 0.1}, {100, 100, 0}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := newSizedPair(t, 1, sizedConfig(), netsim.Link{Delay: 30 * ms, Loss: c.loss})
			p.play(p.cli, reliable.ReliableOrdered, 500*ms, fixedSize(c.size))
			p.Advance(2 * time.Second)
			p.setMTU(c.mtu, c.mtu)
			p.Advance(20 * time.Second)
			assert.ErrorIs(t, p.ends[p.srv], reliable.ErrPathMTU)
			assert.ErrorIs(t, p.ends[p.cli], reliable.ErrPathMTU)
		})
	}
}

func TestABriefSpellBelowTheSmallestSizeIsSurvived(t *testing.T) {
	t.Parallel()
	p := newSizedPair(t, 1, sizedConfig(), rtt40)
	f := p.play(p.cli, reliable.ReliableOrdered, 500*ms, fixedSize(3000))
	p.setMTU(300, 300)
	p.Advance(4 * time.Second)
	p.setMTU(0, 0)
	p.Advance(10*time.Second + 250*ms)
	assert.Empty(t, p.ends)
	assert.Len(t, f.arrivedAt, len(f.sentAt))
}

func TestANewAddressStartsWithTheFirstSize(t *testing.T) {
	t.Parallel()
	p := newSizedPair(t, 1, sizedConfig(), netsim.Link{Delay: 20 * ms, MTU: 600})
	p.play(p.srv, reliable.Unreliable, 500*ms, fixedSize(1000))
	p.play(p.cli, reliable.Unreliable, 500*ms, fixedSize(1000))
	p.Advance(3 * time.Second)
	require.LessOrEqual(t, max(p.up.Stats().MaxDatagram, p.down.Stats().MaxDatagram), 600)

	require.NoError(t, p.cli.Rebind(p.socket()))
	p.Advance(100 * ms)
	assert.Equal(t, 1200, p.up.Stats().MaxDatagram)
	assert.Equal(t, 1200, p.down.Stats().MaxDatagram)
}
