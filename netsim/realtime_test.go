package netsim_test

import (
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

// inBubble runs a test on the process clock of a synctest bubble.
func inBubble(t *testing.T, link netsim.Link, test func(*testing.T, *path)) {
	synctest.Test(t, func(t *testing.T) { test(t, pathOn(t, netsim.NewRealTime(seed), link)) })
}

// readLater starts a read, lets it block, and returns where its error will go.
func readLater(pc net.PacketConn) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, _, err := pc.ReadFrom(make([]byte, 10))
		result <- err
	}()
	synctest.Wait()
	return result
}

func TestAReadBlocksForExactlyTheDelay(t *testing.T) {
	inBubble(t, netsim.Link{Delay: 40 * ms}, func(t *testing.T, p *path) {
		assert.False(t, p.to.Virtual())
		p.send("a")
		assert.Equal(t, "a", read(t, p.to))
		assert.Equal(t, 40*ms, time.Since(p.start))
		assert.True(t, time.Now().Equal(p.to.Now()))
	})
}

func TestBothClocksGiveTheSameRun(t *testing.T) {
	want := newPath(t, everything()).run(500, 100, ms)
	inBubble(t, everything(), func(t *testing.T, p *path) {
		assert.Equal(t, want, p.run(500, 100, ms))
	})
}

func TestDeadlinesEndBlockedReadsAndCanMove(t *testing.T) {
	inBubble(t, netsim.Link{}, func(t *testing.T, p *path) {
		first, second := readLater(p.to), readLater(p.to)
		require.NoError(t, p.to.SetReadDeadline(p.start.Add(time.Second)))
		time.Sleep(ms)
		require.NoError(t, p.to.SetDeadline(p.start.Add(3*time.Second)))
		assert.ErrorIs(t, <-first, os.ErrDeadlineExceeded)
		assert.ErrorIs(t, <-second, os.ErrDeadlineExceeded)
		assert.Equal(t, 3*time.Second, p.elapsed())
		_, err := p.to.WriteTo(nil, p.from.LocalAddr())
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)

		require.NoError(t, p.to.SetDeadline(time.Time{}))
		p.send("a")
		assert.Equal(t, "a", read(t, p.to))
	})
}

func TestCloseEndsABlockedRead(t *testing.T) {
	inBubble(t, netsim.Link{Delay: time.Hour}, func(t *testing.T, p *path) {
		p.send("never read")
		result := readLater(p.to)
		require.NoError(t, p.to.Close())
		assert.ErrorIs(t, <-result, net.ErrClosed)
		assert.Zero(t, p.elapsed())
	})
}

func TestAFreezeHoldsABlockedRead(t *testing.T) {
	inBubble(t, netsim.Link{Delay: ms}, func(t *testing.T, p *path) {
		result := readLater(p.to)
		p.to.Freeze(5 * time.Second)
		p.send("a")
		assert.NoError(t, <-result)
		assert.Equal(t, 5*time.Second, p.elapsed())
	})
}

func TestASlowTickSkipsTicksAndStallsNoPacket(t *testing.T) {
	inBubble(t, netsim.Link{Delay: 25 * ms}, func(t *testing.T, p *path) {
		ticks := make(chan time.Duration, 10)
		stop := p.net.Every(10*ms, func() {
			p.send("a")
			read(t, p.to)
			ticks <- p.elapsed()
		})
		assert.True(t, p.net.AdvanceUntil(time.Second, func() bool { return len(ticks) == 2 }))
		stop()
		assert.False(t, p.net.AdvanceUntil(time.Second, func() bool { return len(ticks) > 3 }))
		assert.Equal(t, 35*ms, <-ticks)
		assert.Equal(t, 60*ms, <-ticks)
	})
}

func TestRealTimeWorksOutsideABubble(t *testing.T) {
	p := pathOn(t, netsim.NewRealTime(seed), netsim.Link{Delay: 2 * ms})
	p.send("a")
	assert.Equal(t, "a", read(t, p.to))
	assert.GreaterOrEqual(t, time.Since(p.start), 2*ms)
}
