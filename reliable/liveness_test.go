package reliable_test

import (
	"errors"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestAConnectionOutlastsAGameThatStopsPolling(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.Advance(15 * time.Second)
	p.converse()
	assert.Empty(t, slices.Concat(p.cli.events, p.srv.events))
}

func TestAConnectionOutlastsAFreezeLongerThanItsOwnTimeout(t *testing.T) {
	t.Parallel()
	for _, serverFreezes := range []bool{false, true} {
		timeout := map[bool]time.Duration{true: 10 * time.Second, false: 30 * time.Second}
		p := &pair{world: newWorld(t, 1)}
		p.srv = p.server(reliable.Config{Timeout: timeout[serverFreezes]})
		p.cli = p.client(reliable.Config{Timeout: timeout[!serverFreezes]}, rtt40)
		p.up, p.down = p.connect(p.cli, p.srv)
		map[bool]*node{true: p.srv, false: p.cli}[serverFreezes].sock.Freeze(12 * time.Second)
		p.Advance(40 * time.Second)
		p.converse()
		assert.Empty(t, slices.Concat(p.cli.events, p.srv.events))
	}
}

func TestAnAnswerThatWaitedOutAFreezeStillConnects(t *testing.T) {
	t.Parallel()
	p := &pair{world: newWorld(t, 1)}
	p.srv, p.cli = p.server(reliable.Config{}), p.client(reliable.Config{Timeout: time.Second}, rtt40)
	p.up = p.dial(p.cli, p.srv)
	p.Advance(50 * ms)
	p.cli.sock.Freeze(2 * time.Second)
	p.down = p.await(p.srv, reliable.Connected).Conn
	p.converse()
}

func TestSilenceEndsAConnectionAtItsOwnTimeout(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	require.Error(t, p.down.SetTimeout(0))
	require.NoError(t, p.down.SetTimeout(2*time.Second))
	p.Advance(time.Minute)
	p.converse()
	p.cli.sock.Outage(time.Hour)
	cut := p.Now()
	p.Advance(time.Second)
	assert.Equal(t, time.Second, p.up.Stats().Silence)
	for n, want := range map[*node]time.Duration{p.srv: 2 * time.Second, p.cli: 10 * time.Second} {
		ev := p.await(n, reliable.Closed)
		assert.ErrorIs(t, ev.Err, reliable.ErrTimeout)
		assert.InDelta(t, want, ev.At.Sub(cut), float64(50*ms))
	}
}

func TestAnOutageOfFourFifthsOfTheTimeoutEndsNoQuietConnection(t *testing.T) {
	t.Parallel()
	for _, timeout := range []time.Duration{10 * time.Second, 30 * time.Second} {
		for _, delay := range []time.Duration{5 * ms, 50 * ms, 150 * ms} {
			for quiet := time.Duration(0); quiet < 7*time.Second; quiet += 170 * ms {
				p := newPair(t, 1, reliable.Config{Timeout: timeout}, netsim.Link{Delay: delay})
				p.converse()
				p.Advance(quiet)
				p.cli.sock.Outage(timeout * 4 / 5)
				p.Advance(2 * timeout)
				require.NoError(t, errors.Join(p.up.Err(), p.down.Err()), "timeout %v, delay %v, quiet for %v", timeout, delay, quiet)
			}
		}
	}
}

// chatter has each side send a message every two seconds, out of step.
func (p *pair) chatter() {
	for i, conn := range []*reliable.Conn{p.up, p.down} {
		p.Advance(time.Duration(i) * 700 * ms)
		p.Every(2*time.Second, func() {
			_ = conn.Send(1, numbered(1, 32)) // the tests look at how it ends
			conn.Flush()
		})
	}
}

func TestSparseMessagesNeedNoKeepAlivesBetweenThem(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.chatter()
	p.Advance(10 * time.Second)
	packets := p.record()
	p.Advance(time.Minute)
	const messages, roundTripSamples = 2 * 60 / 2, 2 * 60 / 20
	assert.InDelta(t, messages, len(*packets), roundTripSamples)
}

func TestASparsePeerSurvivesAnOutageAndIsNoticedAsAnIdleOneIs(t *testing.T) {
	t.Parallel()
	const timeout = 10 * time.Second
	for phase := time.Duration(0); phase < 2*time.Second; phase += 130 * ms {
		p := newPair(t, 1, reliable.Config{Timeout: timeout}, rtt40)
		p.chatter()
		p.Advance(10*time.Second + phase)
		p.cli.sock.Outage(timeout * 4 / 5)
		p.Advance(3 * timeout)
		require.NoError(t, errors.Join(p.up.Err(), p.down.Err()), "phase %v", phase)

		p.cli.sock.Outage(time.Hour)
		p.Advance(timeout + 5*time.Second)
		require.ErrorIs(t, p.up.Err(), reliable.ErrTimeout)
		require.ErrorIs(t, p.down.Err(), reliable.ErrTimeout)
	}
}

func TestAnIdlePeerHasTheTimeoutFromWhenItIsAsked(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.Advance(10 * time.Second)
	packets := p.record()
	p.Advance(time.Minute)
	assert.LessOrEqual(t, len(*packets), 2*60/3, "under one exchange in three seconds")

	p.cli.sock.Outage(time.Hour)
	heardAt := p.Now().Add(-p.up.Stats().Silence)
	p.Advance(5 * time.Second)
	ev := p.await(p.cli, reliable.Closed)
	assert.ErrorIs(t, ev.Err, reliable.ErrTimeout)
	assert.Equal(t, (4+10)*time.Second, ev.At.Sub(heardAt))
}

func TestRTTIgnoresTheTickRates(t *testing.T) {
	t.Parallel()
	rates := []time.Duration{10, 30, 128}
	for _, clientHz := range rates {
		for _, serverHz := range rates {
			p := newPair(t, 1, reliable.Config{}, rtt40)
			p.Every(time.Second/clientHz, func() { p.cli.take(reliable.Message); p.say(p.up, 1, make([]byte, 20)) })
			p.Advance(3 * ms)
			p.Every(time.Second/serverHz, func() { p.srv.take(reliable.Message); p.say(p.down, 1, make([]byte, 200)) })
			p.Advance(10 * time.Second)
			for _, c := range []*reliable.Conn{p.up, p.down} {
				assert.InDelta(t, 40*ms, c.Stats().RTT, float64(2*ms), "%d and %d Hz", clientHz, serverHz)
			}
			for _, rate := range []float64{p.down.Stats().SendRate, p.up.Stats().ReceiveRate} {
				assert.InDelta(t, 222*int(serverHz), rate, float64(2*serverHz+2*224), "packets of 220 bytes, or 224 with an ack, give or take one at each end")
			}
		}
	}
}

func TestRTTFollowsThePathDownToZero(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 50 * ms})
	for _, phase := range []struct {
		samples int
		rtt     time.Duration
	}{{100, 100 * ms}, {200, ms}, {200, 0}} {
		p.cli.setLink(netsim.Link{Delay: phase.rtt / 2})
		for range phase.samples {
			p.say(p.up, 0, nil)
			p.Advance(200 * ms)
		}
		assert.InDelta(t, phase.rtt, p.up.Stats().RTT, float64(ms/10))
	}
}

func TestStatsShowLossAndJitter(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 50 * ms, Jitter: 10 * ms, Loss: 0.1})
	p.Every(16*ms, func() { p.say(p.up, 1, nil); p.say(p.down, 1, nil) })
	p.Advance(time.Minute)
	stats := p.up.Stats()
	assert.InDelta(t, 0.1, stats.Loss, 0.04)
	assert.InDelta(t, 0.1, float64(stats.PacketsLost)/float64(stats.PacketsSent), 0.02)
	assert.InDelta(t, 20*ms/3, stats.Jitter, float64(5*ms), "the mean deviation of a sum of two uniform spreads")
}

func TestAClientThatChangesPortAndThenAddressStaysOneConnection(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	first, sent := p.cli.addr(), 0
	stop := p.Every(16*ms, func() {
		p.say(p.up, 0, numbered(sent, 50))
		p.say(p.down, 0, numbered(sent, 50))
		sent++
	})
	p.Advance(time.Second)
	var late []byte
	p.Filter(func(pk netsim.Packet) bool { late = slices.Clone(pk.Data); return false })
	p.say(p.up, 1, numbered(-1, 4))
	p.Filter(nil)

	for _, address := range []string{netip.AddrPortFrom(first.Addr(), 6000).String(), "[::1]:7000"} {
		require.NoError(t, p.cli.sock.Rebind(address))
		p.Advance(200 * ms)
		require.Equal(t, address, p.down.RemoteAddr().String())
	}
	old, err := p.Listen(first.String())
	require.NoError(t, err)
	p.inject(old, p.srv.addr(), late)
	p.Advance(time.Second)
	stop()
	p.Advance(time.Second)

	_, in := old.Stats()
	assert.Zero(t, in.Sent, "nothing goes to the first address")
	assert.Equal(t, p.cli.addr(), p.down.RemoteAddr())
	for _, n := range []*node{p.cli, p.srv} {
		ordered := slices.DeleteFunc(n.take(reliable.Message), func(ev reliable.Event) bool { return ev.Channel == 1 })
		assert.Equal(t, upTo(sent), numbersOf(ordered))
		assert.Empty(t, n.events)
	}
	newcomer, err := reliable.NewClient(old, reliable.Config{})
	require.NoError(t, err)
	p.connect(&node{Endpoint: newcomer, sock: old}, p.srv)
	p.converse() // whoever gets the old address evicts nobody
}

func TestAClientChangesItsSocketAndLosesNothing(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.say(p.down, 0, numbered(1, 100_000))
	p.Advance(50 * ms)
	old, fresh := p.cli.sock, p.socket()
	require.NoError(t, p.cli.Rebind(fresh))
	p.Advance(ms)
	assert.Error(t, old.Err())
	assert.Equal(t, fresh.LocalAddr(), p.cli.LocalAddr())
	assert.Equal(t, addrOf(fresh), p.down.RemoteAddr(), "without waiting for the game to send")
	assert.Equal(t, numbered(1, 100_000), p.await(p.cli, reliable.Message).Data)

	foreign, err := netsim.NewRealTime(1).Listen(":0")
	require.NoError(t, err)
	assert.Error(t, p.cli.Rebind(foreign))
	assert.Error(t, p.cli.Rebind(nil))
	assert.Error(t, p.srv.Rebind(p.socket()))
	p.converse()
	require.NoError(t, p.cli.Close())
	assert.ErrorIs(t, p.cli.Rebind(p.socket()), reliable.ErrEndpointClosed)
}

func TestIdleConnectionsCostOnlyTheirDueTimers(t *testing.T) {
	long(t)
	t.Parallel()
	idle := toolchain.Size(1000, 5000)
	p := newPair(t, 1, reliable.Config{MaxConns: idle + 1}, rtt40)
	for range idle / 1000 {
		for range 1000 {
			p.dial(p.client(reliable.Config{}, rtt40), p.srv)
			p.Advance(ms / 2)
		}
		p.Advance(3 * time.Second)
	}
	conns := pluck(p.srv.take(reliable.Connected), func(ev reliable.Event) *reliable.Conn { return ev.Conn })
	require.Equal(t, idle, len(conns))
	before := p.srv.Costs().TimersFired
	stop := p.Every(ms, func() {
		p.srv.take(reliable.Message)
		p.say(p.up, 1, nil)
		p.srv.Flush()
	})
	p.Advance(10 * time.Second)
	stop()
	assert.Less(t, int(p.srv.Costs().TimersFired-before), idle*3*3, "a few for each of three keep-alives, in 10,000 ticks")
	assert.Equal(t, idle+1, p.srv.Stats().Conns)

	p.say(p.up, 1, nil)
	p.Advance(20 * ms)
	reliable.WhileLocked(conns, func() {
		assert.NotEmpty(t, p.srv.take(reliable.Message))
		assert.NoError(t, p.down.Send(1, nil))
		p.srv.Flush()
	})
}
