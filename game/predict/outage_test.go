package predict_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/netsim"
)

const maxAge = 500 * ms

// stall stops a match in one of three ways, and returns when that is over.
func (m *match) stall(kind string, d time.Duration) {
	switch kind {
	case "outage":
		m.Socket.Outage(d)
	case "freeze":
		m.Socket.Freeze(d)
	case "server stall":
		m.stop()
		defer func() { m.stop = m.Every(m.period, m.tick) }()
	}
	m.Advance(d)
}

func TestLagPassesWithinASecondOfAStall(t *testing.T) {
	for _, hz := range []time.Duration{20, 30, 60} {
		for _, links := range []string{"rtt=50ms,jitter=5ms", "rtt=200ms"} {
			t.Run(fmt.Sprintf("%d Hz,%s", hz, links), func(t *testing.T) { testStalls(t, links, time.Second/hz) })
		}
	}
}

func testStalls(t *testing.T, links string, period time.Duration) {
	for _, kind := range []string{"outage", "freeze", "server stall"} {
		for _, d := range []time.Duration{100 * ms, 200 * ms, 450 * ms, 550 * ms, 800 * ms, 1500 * ms, 3 * time.Second} {
			name := fmt.Sprintf("%s of %v", kind, d)
			m := newMatchAt(t, 1, links, period)
			m.Advance(240 * period)
			normal := slices.Max(m.ages(m.Now().Add(-time.Second)))
			m.stall(kind, d)
			ended := m.Now()
			m.Advance(2 * time.Second)
			m.requireReconciled(name)
			starved, _ := m.measure(2 * time.Second)

			assert.LessOrEqual(t, slices.Max(m.ages(ended)), maxAge+normal, name)
			assert.LessOrEqual(t, slices.Max(m.ages(ended.Add(time.Second))), normal+50*ms, name)
			assert.Less(t, starved, 0.02, name)
			stats := m.buffer.Stats()
			assert.Zero(t, stats.Excess, name)
			assert.Equal(t, m.buffer.Ack().Applied, stats.Applied+stats.Dropped, name)
			if d <= 200*ms {
				assert.Zero(t, stats.Dropped, name)
				assert.Zero(t, m.corrections, name)
			}
		}
	}
}

func TestTheEffectsOfDroppedInputsAreCancelled(t *testing.T) {
	m := newMatch(t, 1, "rtt=50ms")
	m.Advance(time.Second)
	m.stall("outage", 3*time.Second)
	require.True(t, m.AdvanceUntil(5*time.Second, func() bool { return m.made > 200 && m.made%16 == 15 }))
	assert.Equal(t, int(m.actual.shots), m.confirmed)
	assert.Equal(t, 64/16, m.cancelled, "a window of inputs was dropped")
	assert.Equal(t, m.started, m.confirmed+m.cancelled)
}

func TestNoClockAndNoBurstGainsSpeed(t *testing.T) {
	const ticks = 600
	for _, rate := range []float64{1, 1.1, 3, 50} {
		for _, hold := range []time.Duration{0, 300 * ms, 2 * time.Second} {
			m := newMatch(t, 1, "rtt=50ms")
			start := m.Now()
			m.clock = func() time.Time { return start.Add(time.Duration(rate * float64(m.Now().Sub(start)))) }
			m.mayFlush = func() bool { return m.Now().Sub(start)%(hold+100*ms) >= hold }
			m.Advance(ticks * period)
			require.NotEmpty(t, m.lags)
			assert.LessOrEqual(t, m.buffer.Stats().Applied, uint64(ticks), "rate %v, hold %v", rate, hold)
			assert.LessOrEqual(t, slices.Max(m.ages(start)), 750*ms, "rate %v, hold %v", rate, hold)
			if hold == 0 && rate <= 3 {
				assert.InDelta(t, 595, m.buffer.Stats().Applied, 5, "rate %v", rate)
			}
		}
	}
}

func TestAClockThatStoodStillCostsAtMostARoundTripOfInputs(t *testing.T) {
	m := newMatch(t, 1, "rtt=100ms")
	m.Advance(time.Second)
	fellAsleep := m.Now()
	m.clock = func() time.Time { return fellAsleep }
	m.Advance(5 * time.Second)
	m.clock = func() time.Time { return m.Now().Add(-5 * time.Second) }
	m.Advance(500 * ms)
	dropped := m.buffer.Stats().Dropped
	assert.LessOrEqual(t, dropped, uint64(9), "a round trip and its ticks")
	starved, _ := m.measure(time.Second)
	assert.Less(t, starved, 0.05)
	assert.Equal(t, dropped, m.buffer.Stats().Dropped)
}

func TestALinkThatStaysSlowIsNoOutage(t *testing.T) {
	m := newMatch(t, 1, "rtt=20ms")
	m.Advance(time.Second)
	require.NoError(t, m.Socket.SetLinks(netsim.Link{Delay: 700 * ms}, netsim.Link{Delay: 10 * ms}))
	m.Advance(5 * time.Second)
	before := m.buffer.Stats()
	m.Advance(5 * time.Second)
	assert.Equal(t, before.Dropped, m.buffer.Stats().Dropped)
	assert.Greater(t, m.buffer.Stats().Applied-before.Applied, uint64(280))
}

func TestAnInputIsDroppedOnlyPastMaxAgeAndFourTicks(t *testing.T) {
	for _, c := range []struct {
		maxAge, period, wait time.Duration
		kept                 bool
	}{
		{0, period, 500 * ms, true},
		{0, period, 501 * ms, false},
		{100 * ms, period, 101 * ms, false},
		{time.Hour, period, time.Minute, true},
		{0, time.Second, 4 * time.Second, true},
		{0, time.Second, 5 * time.Second, false},
	} {
		buffer := must(predict.NewBuffer(predict.Config{MaxAge: c.maxAge}))
		buffer.Next(at(-c.period))
		buffer.Next(at(0))
		require.NoError(t, buffer.Receive(unhex("0102aa"), at(0)))
		_, ok := buffer.Next(at(c.wait))
		assert.Equal(t, c.kept, ok, "%+v", c)
		assert.EqualValues(t, 1, buffer.Ack().Applied)
	}
}
