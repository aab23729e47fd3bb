package netsim_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func TestDelaysOfBothLinksAddUp(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 30 * ms})
	require.NoError(t, p.to.SetLinks(netsim.Link{Delay: time.Hour}, netsim.Link{Delay: 12 * ms}))
	assert.Equal(t, []time.Duration{42 * ms, 43 * ms}, times(p.run(2, 10, ms)))
}

func TestJitterKeepsOrderBoundsAndMean(t *testing.T) {
	const count = 5000
	for _, gap := range []time.Duration{0, 50 * time.Microsecond, ms, 16 * ms} {
		got := newPath(t, netsim.Link{Delay: 50 * ms, Jitter: 5 * ms}).run(count, 10, gap)
		require.Len(t, got, count)
		assert.Zero(t, overtaken(got), gap)
		var sum time.Duration
		for _, a := range got {
			require.True(t, 45*ms <= a.delay && a.delay <= 55*ms, "delay %v at gap %v", a.delay, gap)
			sum += a.delay
		}
		deviation := float64(5*ms) / math.Sqrt(3*count) // of the mean of uniform draws
		assert.InDelta(t, float64(50*ms), float64(sum/count), 4*deviation, gap)
	}
}

func TestJitterIsUniform(t *testing.T) {
	for _, gap := range []time.Duration{0, 16 * ms} {
		var bins [10]int
		for _, a := range newPath(t, netsim.Link{Delay: 50 * ms, Jitter: 5 * ms}).run(5000, 10, gap) {
			bins[(a.delay-45*ms)/ms]++
		}
		for _, hits := range bins {
			assertBinomial(t, 5000, 0.1, hits)
		}
	}
}

func TestJitterWiderThanDelayKeepsTheMean(t *testing.T) {
	early := 0
	for _, a := range newPath(t, netsim.Link{Delay: 2 * ms, Jitter: time.Second}).run(5000, 10, 10*ms) {
		require.LessOrEqual(t, a.delay, 4*ms)
		if a.delay < 2*ms {
			early++
		}
	}
	assertBinomial(t, 5000, 0.5, early)
}

func TestOnePeersTrafficDoesNotSmoothAnothersJitter(t *testing.T) {
	p := newPath(t, netsim.Link{})
	require.NoError(t, p.to.SetLinks(netsim.Link{}, netsim.Link{Delay: 50 * ms, Jitter: 5 * ms}))
	busy, to := listen(t, p.net, "10.0.0.3:3"), addrOf(p.to)
	p.net.Every(250*time.Microsecond, func() { _, _ = busy.WriteToUDPAddrPort(nil, to) })

	const count = 150
	early, buf := 0, make([]byte, 10)
	for range count {
		sent := p.net.Now()
		p.send("x")
		p.net.Advance(55 * ms)
		for n, _, at, ok := p.to.Receive(buf); ok; n, _, at, ok = p.to.Receive(buf) {
			if n == 1 && at.Sub(sent) < 47*ms {
				early++
			}
		}
	}
	assertBinomial(t, count, 0.2, early)
}

func TestLossHasItsShareAndMeanRun(t *testing.T) {
	const count = 30_000
	for _, c := range []struct{ loss, burst, run float64 }{
		{0.05, 0, 1 / 0.95},
		{0.2, 1, 1 / 0.8},
		{0.05, 3, 3},
		{0.2, 8, 8},
		{0.9, 2, 10},
	} {
		got := newPath(t, netsim.Link{Loss: c.loss, Burst: c.burst}).run(count, 10, ms)
		runs, next := 0, 0
		for _, a := range got {
			if a.number != next {
				runs++
			}
			next = a.number + 1
		}
		lost := float64(count - len(got))
		tolerance := 4 * math.Sqrt(2*c.run/(count*c.loss)) // four deviations of a sum of geometric runs
		assert.InEpsilon(t, c.loss, lost/count, tolerance, "%+v", c)
		assert.InEpsilon(t, c.run, lost/float64(runs), tolerance, "%+v", c)
	}
}

func TestTotalLossLosesAllAndHealsAtOnce(t *testing.T) {
	p := newPath(t, netsim.Link{Loss: 1, Burst: 1000})
	assert.Empty(t, p.run(100, 10, ms))
	require.NoError(t, p.from.SetLinks(netsim.Link{Burst: 1000}, netsim.Link{}))
	assert.Len(t, p.run(100, 10, ms), 100)
}

func TestDuplicatesHaveTheirShare(t *testing.T) {
	p := newPath(t, netsim.Link{Duplicate: 0.2})
	extra := len(p.run(5000, 10, ms)) - 5000
	assertBinomial(t, 5000, 0.2, extra)
	out, _ := p.from.Stats()
	assert.EqualValues(t, extra, out.Duplicated)
}

func TestReorderedPacketsAreOvertaken(t *testing.T) {
	for _, link := range []netsim.Link{{Reorder: 0.1}, {Reorder: 0.1, Delay: 50 * ms, Jitter: 5 * ms}} {
		got := newPath(t, link).run(5000, 10, 2*ms)
		require.Len(t, got, 5000)
		assertBinomial(t, 5000, 0.1, overtaken(got))
	}
}

func TestCorruptionFlipsOneBitOfTheNetworksCopy(t *testing.T) {
	p := newPath(t, netsim.Link{Corrupt: 0.3})
	zeros := make([]byte, 8)
	for range 10_000 {
		_, err := p.from.WriteTo(zeros, p.to.LocalAddr())
		require.NoError(t, err)
	}
	var hits int
	var flipped uint64
	for _, text := range waiting(p.to) {
		v := binary.LittleEndian.Uint64([]byte(text))
		require.LessOrEqual(t, bits.OnesCount64(v), 1)
		hits += bits.OnesCount64(v)
		flipped |= v
	}
	assertBinomial(t, 10_000, 0.3, hits)
	assert.Equal(t, uint64(math.MaxUint64), flipped, "any bit may flip")
	assert.Equal(t, make([]byte, 8), zeros)

	require.NoError(t, p.from.SetLinks(netsim.Link{Corrupt: 1}, netsim.Link{}))
	p.send("")
	assert.Equal(t, []string{""}, waiting(p.to))
}

func TestMTUIsTheLargestPayload(t *testing.T) {
	p := newPath(t, netsim.Link{MTU: 4})
	p.send("12345")
	p.send("1234")
	assert.Equal(t, []string{"1234"}, waiting(p.to))
	out, _ := p.from.Stats()
	assert.Equal(t, netsim.LinkStats{Sent: 2, SentBytes: 9, Delivered: 1, DeliveredBytes: 4, TooBig: 1}, out)
}

// With its headers, a payload of 1,222 bytes takes 1 ms at 10 Mbit/s.
const tenMbit, oneMillisecond = 10_000_000, 1222

func TestRateCountsHeadersAndZeroQueueDropsNothing(t *testing.T) {
	got := newPath(t, netsim.Link{Rate: tenMbit, Delay: 25 * ms}).run(5000, oneMillisecond, 0)
	require.Len(t, got, 5000)
	assert.Equal(t, 26*ms, got[0].at)
	assert.Equal(t, 5025*ms, got[4999].at)
}

func TestQueueBoundsTheWait(t *testing.T) {
	p := newPath(t, netsim.Link{Rate: tenMbit, Queue: 100 * ms})
	got := p.run(2000, oneMillisecond, ms/2) // twice the rate, for a second
	assert.InDelta(t, 1100, len(got), 1)
	assert.InDelta(t, float64(101*ms), float64(got[len(got)-1].delay), float64(ms/2))
	out, _ := p.from.Stats()
	assert.EqualValues(t, 2000-len(got), out.QueueFull)
}

func TestAVeryShortQueueIsAPolicer(t *testing.T) {
	link := netsim.Link{Rate: tenMbit, Queue: time.Nanosecond}
	assert.Len(t, newPath(t, link).run(1000, oneMillisecond, ms), 1000)
	got := newPath(t, link).run(1000, oneMillisecond, ms/4)
	assert.Len(t, got, 250)
	for _, a := range got {
		require.Equal(t, ms, a.delay)
	}
}

func TestSendersShareTheReceiversLink(t *testing.T) {
	p := newPath(t, netsim.Link{})
	require.NoError(t, p.to.SetLinks(netsim.Link{}, netsim.Link{Rate: tenMbit}))
	write(t, listen(t, p.net, "10.0.0.3:3"), p.to, strings.Repeat("\xff", oneMillisecond))
	assert.Equal(t, []time.Duration{ms, 2 * ms}, times(p.run(1, oneMillisecond, 0)))
}

func TestALinkHoldsAtMost64MiB(t *testing.T) {
	const size = 32<<10 - 128
	assert.Len(t, newPath(t, netsim.Link{Rate: tenMbit}).run(2100, size, 0), 2048)
}

func TestChangingALinkSparesPacketsInFlight(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 50 * ms})
	p.send("early")
	require.NoError(t, p.from.SetLinks(netsim.Link{Loss: 1}, netsim.Link{}))
	p.send("late")
	p.net.Advance(50 * ms)
	assert.Equal(t, []string{"early"}, waiting(p.to))
}

func TestAnInvalidLinkIsExplainedAndFailsWrites(t *testing.T) {
	for want, link := range map[string]netsim.Link{
		"Delay is -1ms":     {Delay: -ms},
		"Jitter is 25h":     {Jitter: 25 * time.Hour},
		"not both":          {Burst: 3, Fade: ms},
		"Fade is -1ms":      {Fade: -ms},
		"Queue is -1ns":     {Queue: -1},
		"0.05 for 5%":       {Loss: 5},
		"Duplicate is -0.1": {Duplicate: -0.1},
		"Reorder is NaN":    {Reorder: math.NaN()},
		"Corrupt is +Inf":   {Corrupt: math.Inf(1)},
		"Burst of 0.5":      {Burst: 0.5},
		"Rate of -1":        {Rate: -1},
		"MTU of -1":         {MTU: -1},
		"Trace is empty":    {Trace: new(netsim.Trace)},
	} {
		p := newPath(t, netsim.Link{})
		assert.ErrorContains(t, p.from.SetLinks(link, netsim.Link{}), "outbound")
		assert.ErrorContains(t, p.from.SetLinks(netsim.Link{}, link), want)
		_, err := p.from.WriteTo(nil, p.to.LocalAddr())
		assert.ErrorContains(t, err, want)

		require.NoError(t, p.from.SetLinks(netsim.Link{}, netsim.Link{}))
		p.send("mended")
	}
}

// everything is a link with every impairment at once.
func everything() netsim.Link {
	return netsim.Link{
		Delay: 20 * ms, Jitter: 5 * ms, Loss: 0.1, Burst: 2, Duplicate: 0.1, Reorder: 0.1, Corrupt: 0.1,
		Rate: 1_000_000, Queue: 20 * ms, MTU: 1200,
	}
}

func TestCountersAccountForEveryPacket(t *testing.T) {
	p := newPath(t, everything())
	require.NoError(t, p.to.SetLinks(netsim.Link{}, everything()))
	p.to.Outage(100 * ms)
	got := p.run(5000, 150, ms)
	out, _ := p.from.Stats()
	_, in := p.to.Stats()
	requireBalanced(t, out)
	requireBalanced(t, in)
	assert.EqualValues(t, 5000, out.Sent)
	assert.Equal(t, out.Delivered, in.Sent)
	assert.EqualValues(t, len(got), in.Delivered)
	assertBinomial(t, int(out.Delivered), 0.1, int(out.Corrupted))
	assertBinomial(t, int(out.Delivered), 0.1, int(out.Reordered))
}

func TestARunFollowsFromItsSeedAlone(t *testing.T) {
	run := func(seed uint64, bystanders int) []arrival {
		n := netsim.New(seed)
		for i := range bystanders {
			s := listen(t, n, fmt.Sprintf("10.9.0.%d:0", i))
			require.NoError(t, s.SetLinks(everything(), everything()))
			write(t, s, s, "noise")
		}
		p := pathOn(t, n, everything())
		_, err := p.from.Rand().Read(make([]byte, bystanders))
		require.NoError(t, err)
		return p.run(1000, 100, ms)
	}
	assert.Equal(t, run(1, 0), run(1, 0))
	assert.Equal(t, run(1, 0), run(1, 20), "other sockets and Rand have no effect on a link")
	assert.NotEqual(t, run(1, 0), run(2, 0))
}
