package netsim_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/netsim"
)

// logSteps records the time of each of the receiver's steps, and what it found.
func (p *path) logSteps() *[]string {
	var log []string
	p.to.OnStep(func() { log = append(log, fmt.Sprint(p.elapsed(), waiting(p.to))) })
	return &log
}

func TestAdvanceIncludesItsLastInstant(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 10 * ms})
	steps := p.logSteps()
	p.send("a")
	p.send("b")
	p.net.Advance(10*ms - 1)
	p.net.Advance(-time.Hour)
	assert.Empty(t, *steps)
	p.net.Advance(1)
	assert.Equal(t, []string{"10ms [a b]"}, *steps)
}

func TestAWriteNeverStepsButTheNextAdvanceDoes(t *testing.T) {
	p := newPath(t, netsim.Link{})
	p.send("before OnStep")
	steps := p.logSteps()
	p.net.Advance(0)
	p.send("after")
	assert.Len(t, *steps, 1)
	p.net.Advance(time.Second)
	assert.Equal(t, []string{"0s [before OnStep]", "0s [after]"}, *steps)
}

func TestStepAtKeepsOneWakeUp(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 5 * ms})
	steps := p.logSteps()
	p.to.StepAt(p.start.Add(10 * ms))
	p.to.StepAt(p.start.Add(20 * ms))
	p.send("a")
	p.net.Advance(time.Second)

	p.to.StepAt(p.start.Add(2 * time.Second))
	p.to.StepAt(time.Time{})
	p.net.Advance(2 * time.Second)

	p.to.StepAt(p.start.AddDate(-1000, 0, 0))
	p.net.Advance(0)
	p.to.StepAt(p.start.AddDate(1000, 0, 0))
	p.net.Advance(math.MaxInt64)
	assert.Equal(t, []string{"5ms [a]", "20ms []", "3s []"}, *steps)
}

func TestCloseStepsOneLastTimeUnlessTheStepIsRemoved(t *testing.T) {
	p := newPath(t, netsim.Link{})
	steps := p.logSteps()
	p.to.Freeze(time.Hour)
	p.to.StepAt(p.start.Add(ms))
	p.from.OnStep(func() { t.Error("a removed step ran") })
	require.NoError(t, p.to.Close())
	require.NoError(t, p.from.Close())
	p.from.OnStep(nil)
	assert.Empty(t, *steps)

	p.net.Advance(0)
	p.to.StepAt(p.start)
	p.net.Advance(2 * time.Hour)
	assert.Equal(t, []string{"0s []"}, *steps)
}

func TestAFrozenSocketFindsItsPacketsAtTheThaw(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 10 * ms})
	var steps []time.Duration
	p.to.OnStep(func() { steps = append(steps, p.elapsed()) })
	p.to.StepAt(p.start.Add(ms))
	p.to.Freeze(12 * time.Second)
	p.send("a")
	p.net.Advance(11 * time.Second)
	assert.Empty(t, waiting(p.to))

	p.net.Advance(time.Minute)
	assert.Equal(t, []time.Duration{12 * time.Second}, steps)
	_, _, at, _ := p.to.Receive(nil)
	assert.Equal(t, p.start.Add(10*ms), at)
}

func TestWithinAnInstantPacketsPrecedeStepsPrecedeTicks(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 10 * ms})
	log := p.logSteps()
	p.net.Every(10*ms, func() { *log = append(*log, "first tick") })
	p.net.Every(10*ms, func() { *log = append(*log, "second tick") })
	p.to.StepAt(p.start.Add(10 * ms))
	p.send("a")
	p.net.Advance(20 * ms)
	assert.Equal(t, []string{"10ms [a]", "first tick", "second tick", "first tick", "second tick"}, *log)
}

func TestWakeUpsComeInTimeOrderWithTiesAsScheduled(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n := netsim.New(seed)
		due := rapid.SliceOfN(rapid.IntRange(0, 8), 1, 30).Draw(rt, "due")
		var got, want []int
		for i, at := range due {
			s := listen(t, n, ":0")
			s.OnStep(func() { got = append(got, i) })
			s.StepAt(n.Now().Add(time.Hour))
			s.StepAt(n.Now().Add(time.Duration(at)))
			want = append(want, i)
		}
		slices.SortStableFunc(want, func(a, b int) int { return due[a] - due[b] })
		n.Advance(2 * time.Hour)
		require.Equal(rt, want, got)
	})
}

func TestEveryTicksUntilStopped(t *testing.T) {
	p := newPath(t, netsim.Link{})
	var ticks []time.Duration
	var stop func()
	stop = p.net.Every(16*ms, func() {
		if ticks = append(ticks, p.elapsed()); len(ticks) == 3 {
			stop()
		}
	})
	p.net.Advance(time.Second)
	stop()
	assert.Equal(t, []time.Duration{16 * ms, 32 * ms, 48 * ms}, ticks)
	assert.Panics(t, func() { p.net.Every(0, func() {}) })
}

func TestAdvanceUntilStopsWhenTheConditionHoldsOrAtTheLimit(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 37 * ms})
	arrived := func() bool { return len(waiting(p.to)) > 0 }
	p.send("a")
	assert.True(t, p.net.AdvanceUntil(time.Second, func() bool { return true }))
	assert.False(t, p.net.AdvanceUntil(30*ms, arrived))
	assert.Equal(t, 30*ms, p.elapsed())
	assert.True(t, p.net.AdvanceUntil(time.Second, arrived))
	assert.Equal(t, 37*ms, p.elapsed())
	p.send("b")
	assert.True(t, p.net.AdvanceUntil(37*ms, arrived))
}

func TestAdvanceInsideATickPanicsAndLeavesTheNetworkUsable(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: ms})
	stop := p.net.Every(ms, func() { p.net.Advance(ms) })
	assert.Panics(t, func() { p.net.Advance(ms) })
	stop()
	assert.Len(t, p.run(1, 10, 0), 1)
}

func TestOtherGoroutinesMayWriteDuringAdvance(t *testing.T) {
	const writers, each = 4, 500
	p := newPath(t, netsim.Link{Delay: 5 * ms, Jitter: ms})
	p.net.Filter(func(netsim.Packet) bool { return true })
	received := 0
	p.to.OnStep(func() { received += len(waiting(p.to)) })
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for range each {
				_, err := p.from.WriteTo([]byte("x"), p.to.LocalAddr())
				assert.NoError(t, err)
			}
		})
	}
	for range 2000 {
		p.net.Advance(ms)
	}
	wg.Wait()
	p.net.Advance(time.Second)
	assert.Equal(t, writers*each, received)
}
