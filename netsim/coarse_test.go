package netsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func TestACoarseClockRoundsReadingsDownAndTimersUp(t *testing.T) {
	const ms = time.Millisecond
	p := newPath(t, netsim.Link{Delay: 14 * ms})
	p.to.SetClockStep(10 * ms)
	type step struct{ exact, read time.Duration }
	var steps []step
	p.to.OnStep(func() { steps = append(steps, step{p.elapsed(), p.to.Now().Sub(p.start)}) })

	p.send("a")
	p.to.StepAt(p.start.Add(12 * ms))
	p.net.Advance(25 * ms)
	p.to.StepAt(p.start.Add(30 * ms))
	p.net.Advance(time.Second)
	assert.Equal(t, []step{{14 * ms, 10 * ms}, {20 * ms, 20 * ms}, {30 * ms, 30 * ms}}, steps)

	_, _, at, ok := p.to.Receive(make([]byte, 1))
	require.True(t, ok)
	assert.Equal(t, 10*ms, at.Sub(p.start))
	assert.Equal(t, p.net.Now(), p.from.Now(), "another socket's clock stays exact")
}
