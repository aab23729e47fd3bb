package netsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func TestSettingsApplyEachWay(t *testing.T) {
	for text, want := range map[string]netsim.Link{
		"":                                    {},
		"perfect":                             {},
		"rtt=100ms,jitter=5ms,loss=5%":        {Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.05},
		" RTT = 100 MS , Loss = 5 % ,":        {Delay: 50 * ms, Loss: 0.05},
		"loss=5%,burst=3,fade=50ms":           {Loss: 0.05, Fade: 50 * ms},
		"loss=5%,fade=50ms,burst=3":           {Loss: 0.05, Burst: 3},
		"delay=1.5s,loss=0.25,burst=2.5":      {Delay: 1500 * ms, Loss: 0.25, Burst: 2.5},
		"duplicate=1%,reorder=2%,corrupt=3%":  {Duplicate: 0.01, Reorder: 0.02, Corrupt: 0.03},
		"rate=10mbit,queue=100ms,mtu=1232":    {Rate: 10_000_000, Queue: 100 * ms, MTU: 1232},
		"rate=1.5 Mbit/s":                     {Rate: 1_500_000},
		"rate=500kbps":                        {Rate: 500_000},
		"rate=2G":                             {Rate: 2_000_000_000},
		"rate=64000":                          {Rate: 64_000},
		"loss=100%":                           {Loss: 1},
		"loss=5%,loss=0,rate=1m,rate=0,rtt=0": {},
	} {
		out, in, err := netsim.ParseLinks(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, out, text)
		assert.Equal(t, want, in, text)
	}
}

func TestPrefixesPickADirection(t *testing.T) {
	out, in, err := netsim.ParseLinks("rtt=40ms,up.delay=5ms,up.rate=1mbit,down.loss=2%")
	require.NoError(t, err)
	assert.Equal(t, netsim.Link{Delay: 5 * ms, Rate: 1_000_000}, out)
	assert.Equal(t, netsim.Link{Delay: 20 * ms, Loss: 0.02}, in)
}

func TestSettingsOverrideAPreset(t *testing.T) {
	wantOut, wantIn, err := netsim.ParseLinks("lte")
	require.NoError(t, err)
	require.Less(t, wantOut.Rate, wantIn.Rate, "out is the way up")
	wantOut.Loss, wantIn.Loss, wantIn.Queue = 0.1, 0.1, time.Second

	out, in, err := netsim.ParseLinks("LTE,loss=10%,down.queue=1s")
	require.NoError(t, err)
	assert.Equal(t, wantOut, out)
	assert.Equal(t, wantIn, in)
}

func TestEveryPresetParsesAndBoundsItsQueue(t *testing.T) {
	require.Contains(t, netsim.Presets(), "lte")
	for _, name := range netsim.Presets() {
		out, in, err := netsim.ParseLinks(name)
		require.NoError(t, err, name)
		assert.Equal(t, out.Rate > 0, out.Queue > 0, name)
		assert.Equal(t, in.Rate > 0, in.Queue > 0, name)
	}
}

func TestBadLinkTextIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"5g":                 `"5g": no such preset; use perfect, lan`,
		"loss=1%,lte":        "put it first",
		"loss=0,5%":          "a point in decimals",
		"lag=5ms":            `"lag=5ms": no such setting`,
		"rtt=100":            "with its unit",
		"rtt=-1ms":           "from 0 to 24h",
		"queue=25h":          "from 0 to 24h",
		"rtt=":               "expected a duration",
		"up.rtt=1ms":         "up.delay",
		"loss=5":             "such as 5%",
		"loss=1":             "such as 5%",
		"loss=101%":          "up to 100%",
		"loss=NaN":           "such as 5%",
		"burst=0.5":          "1 or more",
		"rate=10":            "such as 10mbit",
		"rate=10MB/s":        "bits a second",
		"rate=10MBps":        "bits a second",
		"rate=inf":           "bits a second",
		"mtu=70000":          "up to 65535",
		"rtt=8ms,jitter=5ms": "set rtt to at least 10ms",
	} {
		_, _, err := netsim.ParseLinks(text)
		assert.ErrorContains(t, err, want, text)
	}
}

// Whatever parses is a valid pair of links, and accounts for what it is sent.
func FuzzParseLinks(f *testing.F) {
	for _, name := range netsim.Presets() {
		f.Add(name)
	}
	f.Add("lte,rtt=100ms,jitter=5ms,loss=5%,burst=3,up.rate=1.5Mbit/s,down.queue=1s,mtu=1200")
	f.Add("delay=24h,duplicate=0.5,reorder=100%,corrupt=1e-3,rate=1k")
	f.Fuzz(func(t *testing.T, text string) {
		out, in, err := netsim.ParseLinks(text)
		if err != nil {
			require.Less(t, len(err.Error()), 1000, "an error does not echo a huge input")
			return
		}
		p := newPath(t, out)
		require.NoError(t, p.to.SetLinks(netsim.Link{}, in))
		p.run(3, 100, ms)
		sent, _ := p.from.Stats()
		_, received := p.to.Stats()
		requireBalanced(t, sent)
		requireBalanced(t, received)
	})
}
