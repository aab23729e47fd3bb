package reliable_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A crowdPlan describes a server's uplink, and the clients behind it.
type crowdPlan struct {
	players, loaders int
	both             bool // the players are among the loaders
	uplink           netsim.Link
	access           netsim.Link   // each client's own, each way
	rtt              time.Duration // the least; the others have up to twice that
	stagger          time.Duration // over which the downloads start
	config           func(*reliable.Config)
}

// A crowd is a server whose clients take 200-byte state at 20 Hz, or download, or both.
type crowd struct {
	*bottleneck
	plan    crowdPlan
	members []*member
	start   time.Time
	loadAt  time.Time // when the downloads begin

	from, until time.Time // states sent between these count
	sent        int
	added       []time.Duration // to each state that arrived, above its path's delay
}

type member struct {
	cli          *node
	up, down     *reliable.Conn
	delay        time.Duration
	plays, loads bool
	received     int
}

const (
	crowdChunk = 4 << 10
	crowdRooms = 10 // tick in turn
)

func gatherCrowd(t *testing.T, plan crowdPlan) *crowd {
	long(t)
	cfg := downloadConfig()
	if plan.config != nil {
		plan.config(&cfg)
	}
	c := &crowd{bottleneck: &bottleneck{world: newWorld(t, 1)}, plan: plan}
	c.srv = c.server(cfg)
	require.NoError(t, c.srv.sock.SetLinks(plan.uplink, netsim.Link{}))
	size := plan.players + plan.loaders
	if plan.both {
		size = plan.loaders
	}
	byAddress := make(map[string]*member)
	for i := range size {
		link := plan.access
		link.Delay = (plan.rtt + plan.rtt*time.Duration(i*7%41)/40) / 2
		m := &member{cli: c.client(downloadConfig(), link), delay: link.Delay, plays: i < plan.players, loads: i >= size-plan.loaders}
		m.up = c.dial(m.cli, c.srv)
		c.members = append(c.members, m)
		byAddress[m.cli.LocalAddr().String()] = m
	}
	c.Advance(4 * time.Second)
	connected := c.srv.take(reliable.Connected)
	require.Len(t, connected, size)
	for _, ev := range connected {
		byAddress[ev.Conn.RemoteAddr().String()].down = ev.Conn
	}

	c.start = c.Now()
	c.loadAt = c.start.Add(2 * time.Second)
	chunk := make([]byte, crowdChunk)
	room := 0
	c.Every(50*ms/crowdRooms, func() {
		for ev := range c.srv.Poll() {
			require.NoError(t, ev.Err)
		}
		room = (room + 1) % crowdRooms
		for i := room; i < size; i += crowdRooms {
			c.tick(i, chunk)
		}
		c.srv.Flush()
	})
	c.Advance(c.loadAt.Sub(c.start))
	return c
}

func (c *crowd) counts(sent time.Time) bool { return sent.After(c.from) && !sent.After(c.until) }

func (c *crowd) tick(i int, chunk []byte) {
	m := c.members[i]
	for ev := range m.cli.Poll() {
		switch {
		case ev.Kind != reliable.Message:
		case ev.Channel == bulkChannel:
			m.received += len(ev.Data)
		default:
			if sent := c.start.Add(time.Duration(numberOf(ev.Data)) * time.Microsecond); c.counts(sent) {
				c.added = append(c.added, ev.At.Sub(sent)-m.delay)
			}
		}
	}
	if m.plays {
		require.NoError(c.t, m.down.Send(gameChannel, numbered(int(c.Now().Sub(c.start).Microseconds()), 200)))
		require.NoError(c.t, m.up.Send(gameChannel, chunk[:20]))
		m.cli.Flush()
		if c.counts(c.Now()) {
			c.sent++
		}
	}
	late := c.plan.stagger * time.Duration(i) / time.Duration(len(c.members))
	for m.loads && c.Now().Sub(c.loadAt) >= late && m.down.Stats().Queued < 128<<10 {
		require.NoError(c.t, m.down.Send(bulkChannel, chunk))
	}
}

// A crowdResult is what a crowd met over some time.
type crowdResult struct {
	arrived float64       // the share of states
	added   time.Duration // to their latency, at p99
	dropped float64       // the share of the server's packets
	total   float64       // Mbit/s of downloads
	slowest float64       // as a share of their mean
}

func (c *crowd) measure(span time.Duration) (r crowdResult) {
	var counts []*int
	for _, m := range c.members {
		if m.loads {
			counts = append(counts, &m.received)
		}
	}
	c.from = c.Now()
	c.until = c.from.Add(span)
	c.sent = 0
	c.added = nil
	before, _ := c.srv.sock.Stats()
	rates := c.goodput(span, counts...)
	after, _ := c.srv.sock.Stats()
	c.Advance(time.Second) // for the last states to arrive

	for _, rate := range rates {
		r.total += rate
	}
	r.slowest = slices.Min(rates) / r.total * float64(len(rates))
	r.dropped = float64(after.QueueFull-before.QueueFull) / float64(after.Sent-before.Sent)
	if len(c.added) > 0 {
		r.arrived = float64(len(c.added)) / float64(c.sent)
		r.added = percentile(c.added, 99)
		c.t.Logf("%.1f%% of states, p99 %v added", 100*r.arrived, r.added.Round(ms))
	}
	c.t.Logf("%.1f%% dropped; downloads %.1f Mbit/s, the slowest %.0f%% of the mean", 100*r.dropped, r.total, 100*r.slowest)
	return r
}

func (c *crowd) assertPlayersFirst(r crowdResult, linkMbit float64) {
	assert.GreaterOrEqual(c.t, r.arrived, 0.99-c.plan.access.Loss)
	assert.LessOrEqual(c.t, r.added, 30*ms+c.plan.access.Jitter)
	assert.Less(c.t, r.dropped, 0.02)
	assert.GreaterOrEqual(c.t, r.total, 0.75*linkMbit)
	assert.GreaterOrEqual(c.t, r.slowest, 0.25)
}

func uplink(rateMbit int64, queue time.Duration) netsim.Link {
	return netsim.Link{Rate: rateMbit * mbit, Queue: queue}
}

func TestASharedUplinkServesPlayersFirst(t *testing.T) {
	t.Parallel()
	for name, plan := range map[string]crowdPlan{
		"200 downloads":    {players: 50, loaders: 200, uplink: uplink(100, 50*ms), rtt: 40 * ms},
		"1000 downloads":   {players: 50, loaders: 1000, uplink: uplink(100, 50*ms), rtt: 40 * ms},
		"20 downloads":     {players: 50, loaders: 20, uplink: uplink(100, 50*ms), rtt: 40 * ms},
		"4 downloads":      {players: 20, loaders: 4, uplink: uplink(30, 50*ms), rtt: 40 * ms},
		"slow uplink":      {players: 20, loaders: 100, uplink: uplink(20, 100*ms), rtt: 40 * ms},
		"slow and crowded": {players: 20, loaders: 400, uplink: uplink(20, 50*ms), rtt: 40 * ms},
		"slow and packed":  {players: 20, loaders: 1000, uplink: uplink(20, 50*ms), rtt: 40 * ms},
		"far, 10 ms queue": {players: 30, loaders: 150, uplink: uplink(50, 10*ms), rtt: 150 * ms},
		"fast uplink":      {players: 100, loaders: 300, uplink: uplink(300, 20*ms), rtt: 40 * ms},
		"short queue":      {players: 30, loaders: 150, uplink: uplink(50, 5*ms), rtt: 40 * ms},
		"10 ms queue":      {players: 30, loaders: 150, uplink: uplink(50, 10*ms), rtt: 40 * ms},
		"long queue":       {players: 30, loaders: 150, uplink: uplink(50, 500*ms), rtt: 40 * ms},
		"near clients":     {players: 30, loaders: 150, uplink: uplink(50, 50*ms), rtt: 5 * ms},
		"far clients":      {players: 30, loaders: 150, uplink: uplink(50, 50*ms), rtt: 150 * ms},
		"staggered":        {players: 30, loaders: 150, uplink: uplink(50, 50*ms), rtt: 40 * ms, stagger: 3 * time.Second},
		"players download": {players: 100, loaders: 100, both: true, uplink: uplink(50, 50*ms), rtt: 40 * ms},
		"lossy clients":    {players: 30, loaders: 150, uplink: uplink(50, 50*ms), rtt: 40 * ms, access: netsim.Link{Loss: 0.02, Jitter: 5 * ms}},
		"jittery clients":  {players: 30, loaders: 150, uplink: uplink(50, 100*ms), rtt: 60 * ms, access: netsim.Link{Jitter: 20 * ms}},
		"slow clients":     {players: 30, loaders: 100, uplink: uplink(50, 50*ms), rtt: 40 * ms, access: uplink(1, 100*ms)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := gatherCrowd(t, plan)
			c.Advance(3 * time.Second)
			c.assertPlayersFirst(c.measure(10*time.Second), float64(plan.uplink.Rate)/mbit)
		})
	}
}

func TestDownloadsFollowAnUplinkThatChanges(t *testing.T) {
	t.Parallel()
	c := gatherCrowd(t, crowdPlan{players: 20, loaders: 100, uplink: uplink(40, 50*ms), rtt: 40 * ms})
	c.Advance(3 * time.Second)
	for _, rate := range []int64{10, 60} {
		require.NoError(t, c.srv.sock.SetLinks(uplink(rate, 50*ms), netsim.Link{}))
		c.Advance(8 * time.Second)
		c.assertPlayersFirst(c.measure(5*time.Second), float64(rate))
	}
	c.srv.sock.Outage(2 * time.Second)
	c.Advance(8 * time.Second)
	c.assertPlayersFirst(c.measure(5*time.Second), 60)
}

func TestClientsOwnLinksAreNotTakenForTheServers(t *testing.T) {
	t.Parallel()
	for name, access := range map[string]netsim.Link{
		"full":    uplink(2, 100*ms),
		"lossy":   {Rate: 2 * mbit, Queue: 100 * ms, Loss: 0.05},
		"jittery": {Rate: 2 * mbit, Queue: 200 * ms, Jitter: 15 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			// The measure is a server with too few clients, and no player, to have a shared limit.
			const few, many = 5, 30
			alone := gatherCrowd(t, crowdPlan{loaders: few, rtt: 40 * ms, access: access}).measure(20 * time.Second)
			together := gatherCrowd(t, crowdPlan{loaders: many, rtt: 40 * ms, access: access}).measure(20 * time.Second)
			assert.GreaterOrEqual(t, together.total/many, 0.95*alone.total/few)
		})
	}
}

// A limit shares out equal turns, so one that is set in error costs the fastest clients most.
func TestPhonesOnBadLinksDoNotSlowOtherDownloads(t *testing.T) {
	t.Parallel()
	for name, phone := range map[string]netsim.Link{
		"lossy":   {Rate: mbit, Queue: 100 * ms, Loss: 0.05},
		"jittery": {Rate: mbit, Queue: 500 * ms, Jitter: 20 * ms, Loss: 0.02, Burst: 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := gatherCrowd(t, crowdPlan{players: 30, loaders: 30, both: true, rtt: 80 * ms, access: phone, stagger: 4 * time.Second})
			home := c.members[0]
			fast := netsim.Link{Rate: 10 * mbit, Queue: 50 * ms, Delay: home.delay}
			require.NoError(t, home.cli.sock.SetLinks(fast, fast))
			c.Advance(5 * time.Second)
			assert.GreaterOrEqual(t, c.goodput(20*time.Second, &home.received)[0], 0.75*10)
		})
	}
}

func TestDownloadsKeepAShareOfAnUplinkBesideALossBasedFlow(t *testing.T) {
	t.Parallel()
	c := gatherCrowd(t, crowdPlan{players: 10, loaders: 20, uplink: uplink(20, 50*ms), rtt: 40 * ms})
	c.back = netsim.Link{Delay: 50 * ms}
	c.startReno()
	c.Advance(5 * time.Second)
	assert.GreaterOrEqual(t, c.measure(30*time.Second).total, 0.3*20)
}
