package predict_test

import (
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/netsim"
)

func TestInputsAreAppliedOnceInOrderAndNeverReplayedOnAnyLink(t *testing.T) {
	for _, links := range []string{"perfect", "wifi", "3g", "satellite", "terrible"} {
		m := newMatch(t, 1, links)
		m.Advance(30 * time.Second)
		stats := m.buffer.Stats()
		assert.Equal(t, stats.Applied, m.buffer.Ack().Applied, links)
		assert.Greater(t, stats.Applied, uint64(1600), links)
		assert.Zero(t, stats.Excess, links)
		assert.Zero(t, m.corrections, links)
		assert.Zero(t, m.cancelled, links)
		assert.Equal(t, int(m.made/16), m.started, links)
	}
}

func TestTheClientStaysJustFarEnoughAhead(t *testing.T) {
	for _, c := range []struct {
		links   string
		ppm     time.Duration
		starved float64
		wait    time.Duration
	}{
		{"rtt=100ms", 0, 0, period},
		{"rtt=500ms", 0, 0, period},
		{"rtt=100ms", 2000, 0, period},
		{"rtt=100ms", -2000, 0, period},
		{"rtt=100ms,jitter=20ms", 0, 0.002, period + 10*ms},
		{"rtt=200ms,jitter=10ms,loss=5%", 0, 0.01, 2 * period},
	} {
		m := newMatch(t, 1, c.links)
		start := m.Now()
		m.clock = func() time.Time { return m.Now().Add(m.Now().Sub(start) * c.ppm / 1e6) }
		m.Advance(5 * time.Second)
		starved, wait := m.measure(30 * time.Second)
		t.Logf("%s, %d ppm: %.2f%% of ticks starved, wait %v", c.links, int(c.ppm), 100*starved, wait)
		assert.LessOrEqual(t, starved, c.starved, "%+v", c)
		assert.LessOrEqual(t, wait, c.wait, "%+v", c)
	}
}

func TestAnHonestPlayerOnARecordedCellularLinkIsUnsuspected(t *testing.T) {
	data := os.Getenv("GAMEWIRE_DATA")
	if data == "" {
		t.Skip("GAMEWIRE_DATA does not name the folder of link traces")
	}
	link := func(direction string) netsim.Link {
		file := must(os.Open(filepath.Join(data, "links", "ATT-LTE-driving-2016."+direction+".gz")))
		defer file.Close()
		return netsim.Link{Delay: 25 * ms, Queue: 500 * ms, Trace: must(netsim.ReadTrace(must(gzip.NewReader(file))))}
	}
	m := newMatch(t, 1, "rtt=50ms")
	require.NoError(t, m.Socket.SetLinks(link("up"), link("down")))
	m.Advance(2 * time.Minute)
	stats, ages := m.buffer.Stats(), m.ages(time.Time{})
	ticks, median, oldest := float64(stats.Applied+stats.Starved), ages[len(ages)/2], slices.Max(ages)
	t.Logf("%.1f%% of ticks silent, %.1f%% starved; %.1f%% of inputs dropped; lag %v, at most %v",
		100*float64(m.silent)/ticks, 100*float64(stats.Starved)/ticks, 100*float64(stats.Dropped)/float64(m.made), median, oldest)
	assert.Zero(t, stats.Excess)
	assert.LessOrEqual(t, uint64(m.corrections), stats.Dropped)
	assert.Less(t, stats.Starved, uint64(m.silent), "pacing must cost fewer ticks than the link does")
	assert.LessOrEqual(t, median, 100*ms)
	assert.LessOrEqual(t, oldest, 750*ms)
}

func TestAClientThatSendsRarelyKeepsItsSpeed(t *testing.T) {
	m := newMatch(t, 1, "rtt=100ms,jitter=5ms")
	m.mayFlush = func() bool { return m.made%12 == 0 }
	m.Advance(5 * time.Second)
	starved, _ := m.measure(20 * time.Second)
	assert.Less(t, starved, 0.01)
	assert.Zero(t, m.corrections)
}

func TestInputsFollowAChangingPeriod(t *testing.T) {
	m := newMatch(t, 1, "rtt=100ms")
	for _, next := range []time.Duration{3 * period, period} {
		m.Advance(time.Second)
		m.stop()
		m.stop = m.Every(next, m.tick)
		m.Advance(50 * ms)
		require.NoError(t, m.sender.SetPeriod(next))
		m.Advance(200 * next)
		starved, wait := m.measure(100 * next)
		assert.Zero(t, starved)
		assert.Less(t, wait, next)
	}
}

func TestANewRoomsBufferTakesUpTheNumbering(t *testing.T) {
	for seed := range uint64(10) {
		m := newMatch(t, seed, "rtt=150ms,jitter=20ms,loss=10%,reorder=10%")
		m.Advance(3 * time.Second)
		m.buffer = must(predict.NewBuffer(predict.Config{}))
		m.Advance(2 * time.Second)
		assert.Greater(t, m.buffer.Stats().Applied, uint64(100), "seed %d", seed)
		assert.Zero(t, m.buffer.Stats().Excess, "seed %d", seed)
	}
}

func TestATeleportIsCorrectedWithinThreeTicks(t *testing.T) {
	m := newMatch(t, 1, "perfect")
	m.Advance(time.Second)
	fallBehind := func() { // until the server has run two ticks with no input
		for want := m.buffer.Stats().Starved + 2; m.buffer.Stats().Starved < want; {
			m.tick()
		}
	}
	fallBehind()
	m.Advance(time.Second)
	require.Zero(t, m.corrections)

	fallBehind()
	m.actual.position += 1000
	m.Advance(3 * period)
	m.requireReconciled()
	m.Advance(time.Second)
	assert.Equal(t, 1, m.corrections)
}

func TestEffectsStartOnceAndAreConfirmedOrCancelled(t *testing.T) {
	m := newMatch(t, 1, "rtt=300ms,loss=5%")
	m.Every(100*ms, func() { m.actual.position++ }) // so that shots are replayed
	m.Advance(10 * time.Second)
	require.Greater(t, m.corrections, 50)
	require.Equal(t, int(m.made/16), m.started)
	require.Zero(t, m.cancelled)

	m.actual.jammed = true
	m.Advance(2 * time.Second)
	assert.Equal(t, int(m.actual.shots), m.confirmed)
	assert.Positive(t, m.cancelled)
	assert.Equal(t, m.started, m.confirmed+m.cancelled)
}
