package interop

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

// A tickStream is a 100-byte message from the client at every tick.
type tickStream struct {
	*transportPair
	channel int
	sentAt  []time.Time
}

func (s *tickStream) send() {
	s.sendUp(s.channel, len(s.sentAt), 100)
	s.sentAt = append(s.sentAt, s.Now())
}

// latency returns a percentile of the time that its messages took.
func (s *tickStream) latency(percentile int) time.Duration {
	var all []time.Duration
	for _, a := range s.atServer[s.channel] {
		all = append(all, a.at.Sub(s.sentAt[a.number]))
	}
	slices.Sort(all)
	return all[(len(all)-1)*percentile/100]
}

// upload keeps the client's bulk channel full, beside a stream of state.
func (p *transportPair) upload() *tickStream {
	state := &tickStream{transportPair: p, channel: chUnreliable}
	number := 1 << 20
	p.onTick = func() {
		state.send()
		for ; p.report.Stats.Queued < 512<<10; number++ {
			p.sendUp(chBulk, number, 8*976)
		}
	}
	return state
}

// goodput runs for a time, and returns the bits a second of the messages that a list gains meanwhile.
func (p *transportPair) goodput(arrivals *[]arrival, d time.Duration) float64 {
	before := len(*arrivals)
	p.Advance(d)
	p.requireOpen()
	bytes := 0
	for _, a := range (*arrivals)[before:] {
		bytes += a.size
	}
	return float64(8*bytes) / d.Seconds()
}

// Headers take 6% of a link, and the state 80 kbit/s.
func uploadFillsTheLink(t *testing.T, puppet *transportPuppet) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name     string
		link     netsim.Link
		lossless bool
		share    float64
		added    time.Duration
	}{
		{"clean", netsim.Link{Rate: 5e6, Delay: 25 * ms, Queue: 500 * ms}, false, 0.75, 30 * ms},
		{"slow", netsim.Link{Rate: 1e6, Delay: 100 * ms, Queue: time.Second}, false, 0.7, 50 * ms},
		{"5% loss", netsim.Link{Rate: 5e6, Delay: 50 * ms, Queue: 500 * ms, Loss: 0.05}, false, 0.7, 30 * ms},
		{"15% loss", netsim.Link{Rate: 3e6, Delay: 40 * ms, Queue: 500 * ms, Loss: 0.15}, false, 0.5, 30 * ms},
		{"jitter", netsim.Link{Rate: 3e6, Delay: 40 * ms, Queue: 500 * ms, Jitter: 15 * ms}, false, 0.6, 60 * ms},
		{"short queue", netsim.Link{Rate: 5e6, Delay: 25 * ms, Queue: 5 * ms}, false, 0.6, 10 * ms},
		{"lossless", netsim.Link{Rate: 3e6, Delay: 25 * ms, Queue: 5 * time.Second}, true, 0.75, 50 * ms},
	} {
		p := newTransportPair(t, puppet, 1).connect(c.link, c.lossless)
		state := p.upload()
		p.Advance(2 * time.Second)
		share := p.goodput(&p.atServer[chBulk], 6*time.Second) / float64(c.link.Rate)
		added := state.latency(95) - c.link.Delay
		out, _ := p.sock.Stats()
		dropped := float64(out.QueueFull) / float64(out.Sent)
		t.Logf("%s: %.0f%% of the link, %v added at p95, %.1f%% overflowed", c.name, 100*share, added, 100*dropped)
		assert.Greater(t, share, c.share, c.name)
		assert.Less(t, added, c.added, c.name)
		assert.Less(t, dropped, 0.2, c.name)
	}
}

// TCP holds a lost packet, and all behind it, for another round trip.
func uploadOutlastsRepairs(t *testing.T, puppet *transportPuppet) {
	link := netsim.Link{Rate: 2e6, Delay: 50 * time.Millisecond, Queue: 5 * time.Second}
	p := newTransportPair(t, puppet, 1).connect(link, true)
	random := rand.New(rand.NewPCG(1, 1))
	var held [][]byte
	var due []time.Time
	p.onWrite = func(datagram []byte) {
		at := p.Now()
		if random.Float64() < 0.05 {
			at = at.Add(2 * link.Delay)
		}
		held = append(held, datagram)
		due = append(due, at)
	}
	p.Every(time.Millisecond, func() {
		for len(held) > 0 && !due[0].After(p.Now()) {
			p.write(held[0])
			held = held[1:]
			due = due[1:]
		}
	})
	state := p.upload()
	p.Advance(2 * time.Second)
	share := p.goodput(&p.atServer[chBulk], 6*time.Second) / float64(link.Rate)
	t.Logf("%.0f%% of the link, p95 %v", 100*share, state.latency(95))
	assert.Greater(t, share, 0.6)
	assert.Less(t, state.latency(95), 8*link.Delay)
	assert.Zero(t, p.report.Stats.PacketsLost)
}

func longerRoute(t *testing.T, puppet *transportPuppet) {
	link := netsim.Link{Rate: 2e6, Delay: 20 * time.Millisecond, Queue: 500 * time.Millisecond}
	p := newTransportPair(t, puppet, 1).connect(link, false)
	p.upload()
	p.Advance(2 * time.Second)
	link.Delay = 80 * time.Millisecond
	p.setLink(link)
	p.Advance(4 * time.Second)
	assert.Greater(t, p.goodput(&p.atServer[chBulk], 4*time.Second), 0.7*float64(link.Rate))
}

func downloadFillsTheLink(t *testing.T, puppet *transportPuppet) {
	link := netsim.Link{Rate: 5e6, Delay: 50 * time.Millisecond, Queue: 100 * time.Millisecond, Loss: 0.05}
	p := newTransportPair(t, puppet, 1).connect(link, false)
	for n := range 200 {
		p.sendDown(chBulk, n, 16<<10)
	}
	p.Advance(2 * time.Second)
	assert.Greater(t, p.goodput(&p.atClient[chBulk], 3*time.Second), 0.7*float64(link.Rate))
}

func urgentCopies(t *testing.T, puppet *transportPuppet) {
	const count = 1200
	measure := func(channel int, loss float64) (time.Duration, int) {
		p := newTransportPair(t, puppet, 1).connect(netsim.Link{Delay: 50 * time.Millisecond, Loss: loss}, false)
		s := &tickStream{transportPair: p, channel: channel}
		p.onTick = s.send
		p.await(time.Minute, func() bool { return len(p.atServer[channel]) >= count })
		t.Logf("channel %d, loss %v: p99 %v, %d bytes a message", channel, loss, s.latency(99), p.report.Stats.BytesSent/count)
		return s.latency(99), p.report.Stats.BytesSent / count
	}
	_, bytes := measure(chUrgent, 0)
	require.Less(t, bytes, 150)
	plain, _ := measure(chOrdered, 0.05)
	urgent, _ := measure(chUrgent, 0.05)
	// A resend takes a round trip more than the 50 ms of the way there.
	require.Greater(t, plain, 150*time.Millisecond)
	require.Less(t, urgent, 100*time.Millisecond)
}
