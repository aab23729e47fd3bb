package interop

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// narrowingLimit is how long after a path narrows everything must flow again.
const narrowingLimit = 3 * time.Second

func (g *virtualGame) setMTU(link netsim.Link, up, down int) {
	out, in := link, link
	out.MTU = up
	in.MTU = down
	g.setLinks(out, in)
}

// requireRecovered checks every stream of a game whose path narrowed at the given time.
// It returns the longest that a message which must arrive took.
func (g *virtualGame) requireRecovered(narrowedAt time.Time, name string) (longest time.Duration) {
	g.requireOpen()
	for _, s := range g.streams {
		fresh := 0
		for n, sentAt := range s.sentAt {
			latency, arrived := s.latencies[n]
			if s.channel <= unorderedChannel && g.Now().Sub(sentAt) > narrowingLimit {
				require.True(g.t, arrived, "%s: message %d of channel %d never came", name, n, s.channel)
				require.LessOrEqual(g.t, latency, narrowingLimit, name)
				longest = max(longest, latency)
			}
			if age := sentAt.Sub(narrowedAt); arrived && age > time.Second/2 && age+latency <= narrowingLimit {
				fresh++
			}
		}
		require.Positive(g.t, fresh, "%s: channel %d flows again", name, s.channel)
	}
	return longest
}

func pathNarrows(r *rig, client *puppet) {
	links := map[string]netsim.Link{
		"clean": {Delay: 30 * ms, Rate: 10 * mbit, Queue: 100 * ms},
		"far":   {Delay: 125 * ms, Jitter: 10 * ms, Rate: 10 * mbit, Queue: 100 * ms},
		"lossy": {Delay: 30 * ms, Jitter: 5 * ms, Loss: 0.05, Rate: 10 * mbit, Queue: 100 * ms},
	}
	loads := map[string]func(*virtualGame, direction){
		"every mode": func(g *virtualGame, way direction) {
			for channel := range urgentChannel {
				g.play(way, channel, 6, func(n int) int { return 1105 + n*37%2000 })
			}
		},
		"only large reliable":   func(g *virtualGame, way direction) { g.play(way, orderedChannel, 3, fixedSize(1150)) },
		"only large unreliable": func(g *virtualGame, way direction) { g.play(way, unreliableChannel, 3, fixedSize(1150)) },
		"ever larger": func(g *virtualGame, way direction) {
			g.play(way, unorderedChannel, 1, func(n int) int { return 800 + n })
		},
		"small beside the odd large": func(g *virtualGame, way direction) {
			g.play(way, unreliableChannel, 1, fixedSize(100))
			g.play(way, orderedChannel, 60, fixedSize(5000))
		},
	}
	for linkName, link := range links {
		var longest time.Duration
		for loadName, load := range loads {
			for _, mtu := range [][2]int{{1100, 0}, {0, 1100}, {576, 0}, {0, 576}, {700, 576}} {
				for seed := range toolchain.Size[uint64](1, 2) {
					g := startGame(r, client, seed, link)
					for way, size := range mtu {
						if size > 0 {
							load(g, direction(way))
						}
					}
					g.Advance(1500*ms + time.Duration(seed)*37*ms)
					narrowedAt := g.Now()
					g.setMTU(link, mtu[upward], mtu[downward])
					g.Advance(6 * time.Second)
					longest = max(longest, g.requireRecovered(narrowedAt, fmt.Sprint(linkName, ", ", loadName, ", MTU ", mtu, ", seed ", seed)))
				}
			}
		}
		r.Logf("%s: no reliable message took over %v", linkName, longest.Round(ms))
	}
}

func transfersFollowThePath(r *rig, client *puppet) {
	for _, way := range []direction{upward, downward} {
		link := netsim.Link{Delay: 25 * ms, Rate: 5 * mbit, Queue: 100 * ms}
		g := startGame(r, client, 1, link)
		size := func() int { return [2]int{g.stats.maxDatagram, g.conn.Stats().MaxDatagram}[way] }
		g.play(way, orderedChannel, 3, func(n int) int { return 20 + n%10*200 })
		g.transferring[way] = true
		g.Advance(3 * time.Second)
		require.Equal(r, 1452, size())

		for _, mtu := range []int{1300, 576} {
			narrowedAt := g.Now()
			g.setMTU(link, mtu, mtu)
			g.Advance(narrowingLimit)
			assert.Greater(r, g.goodput(2 * time.Second)[way], 3.0, "Mbit/s of 5 %v, at an MTU of %d", way, mtu)
			assert.InDelta(r, mtu-8, size(), 8)
			g.requireRecovered(narrowedAt, way.String())
		}

		g.setMTU(link, 0, 0)
		assert.True(r, g.AdvanceUntil(10*time.Second, func() bool { return size() == 1452 }), "the size grows again %v", way)
	}

	g := startGame(r, client, 1, netsim.Link{Delay: 25 * ms, Rate: 5 * mbit, Queue: 200 * ms, MTU: 1200})
	g.transferring[upward] = true
	g.Advance(5 * time.Second)
	assert.Equal(r, 1200, g.stats.maxDatagram)
	assert.Zero(r, g.stats.packetsLost, "failed probes are no loss")
}

func lossShrinksNothing(r *rig, client *puppet) {
	for _, c := range []struct {
		link   netsim.Link
		outage time.Duration
	}{
		{link: netsim.Link{Delay: 40 * ms, Loss: 0.2}},
		{link: netsim.Link{Delay: 40 * ms, Loss: 0.2, Burst: 5}},
		{netsim.Link{Delay: 40 * ms}, 700 * ms},
		{netsim.Link{Delay: 40 * ms}, 4 * time.Second},
	} {
		for _, every := range []int{3, 42} {
			g := startGame(r, client, 1, c.link)
			g.play(upward, unreliableChannel, every, fixedSize(1100))
			g.play(downward, unreliableChannel, 3, fixedSize(20))
			g.Every(7*time.Second, func() { g.sock.Outage(c.outage) })
			var shrunk time.Duration
			g.Every(10*ms, func() {
				if g.stats.maxDatagram < 1200 {
					shrunk += 10 * ms
				}
			})
			g.Advance(time.Minute)
			g.requireOpen()
			assert.Less(r, shrunk, time.Second, "in a minute of %+v", c)
		}
	}
}

func pathTooNarrow(r *rig, client *puppet) {
	link := netsim.Link{Delay: 30 * ms}
	for _, way := range []direction{upward, downward} {
		for _, c := range []struct{ mtu, size int }{{400, 3000}, {400, 450}, {100, 100}} {
			g := startGame(r, client, 1, link)
			g.play(way, orderedChannel, 30, fixedSize(c.size))
			g.Advance(2 * time.Second)
			g.setMTU(link, c.mtu, c.mtu)
			g.Advance(20 * time.Second)
			assert.Regexp(r, "^PathMtu", g.clientEnd, "%v %v", way, c)
			assert.ErrorIs(r, g.serverEnd, reliable.ErrPathMTU, "%v %v", way, c)
		}
	}

	// A server that allows only 512 bytes announces no ceiling, as one that knows no cause for this does.
	cfg := virtualConfig()
	cfg.MaxDatagram = 512
	p := newVirtualPair(r, client, 1, cfg, nil).connect(link, netsim.Link{Delay: 30 * ms})
	p.setLinks(netsim.Link{Delay: 30 * ms, MTU: 400}, link)
	p.send(upward, orderedChannel, pattern(0, 3000))
	p.Advance(20 * time.Second)
	assert.Regexp(r, "^PathMtu", p.clientEnd)
	assert.ErrorIs(r, p.serverEnd, reliable.ErrTimeout)

	// Small messages fill a datagram to within a few bytes, so only a probe of the exact size shows these paths.
	for mtu := 503; mtu < 512; mtu++ {
		p := newVirtualPair(r, client, 1, cfg, nil).connect(link, link)
		p.setLinks(netsim.Link{Delay: 30 * ms, MTU: mtu}, link)
		for range 3000 {
			p.send(upward, orderedChannel, pattern(0, 1))
		}
		p.Advance(10 * time.Second)
		if p.clientEnd != "" || p.queued(upward) > 0 {
			assert.Regexp(r, "^PathMtu", p.clientEnd, "at an MTU of %d", mtu)
		}
	}
}

func handshakeTooLarge(r *rig, client *puppet) {
	connect := func(mtu int, keep func(netsim.Packet) bool) *virtualPair {
		p := newVirtualPair(r, client, 1, virtualConfig(), make([]byte, 554)) // a server with no token keys ignores it
		p.setLinks(netsim.Link{Delay: 30 * ms, MTU: mtu}, netsim.Link{Delay: 30 * ms})
		p.Filter(keep)
		p.Advance(11 * time.Second)
		return p
	}
	const response = 0x82
	assert.True(r, connect(800, nil).connected)
	assert.Regexp(r, "^PathMtu.*token", connect(576, nil).clientEnd)
	assert.Equal(r, "Timeout", connect(0, func(p netsim.Packet) bool { return p.Data[0] != response }).clientEnd)
}
