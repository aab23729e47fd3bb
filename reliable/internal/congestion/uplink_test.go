package congestion

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	linkRate Rate = 4e6
	wideLink Rate = 1e9
)

func assertFullWithoutQueue(t *testing.T, c *crowd) {
	t.Helper()
	got := c.run(10 * time.Second)
	assert.GreaterOrEqual(t, got.rate, 0.85*c.rate)
	assert.LessOrEqual(t, got.queue, 30*ms)
	assert.LessOrEqual(t, got.dropped, 0.02)
}

func TestACrowdIsHeldToTheLinkThatItShares(t *testing.T) {
	for _, depth := range []time.Duration{2 * ms, 50 * ms, time.Second} {
		t.Run(depth.String(), func(t *testing.T) {
			c := newCrowd(100, linkRate/20, linkRate)
			c.depth = depth
			c.run(3 * time.Second)
			assertFullWithoutQueue(t, c)
		})
	}
}

func TestALinkWithRoomSetsNoLimit(t *testing.T) {
	c := newCrowd(100, linkRate/200, linkRate)
	c.run(5 * time.Second)
	assert.Zero(t, c.uplink.Limit())
}

func TestTheLimitFollowsALinkThatChanges(t *testing.T) {
	c := newCrowd(100, linkRate/20, linkRate)
	c.run(3 * time.Second)
	for _, rate := range []Rate{linkRate / 8, linkRate, linkRate * 0.9} {
		c.rate = rate
		c.run(8 * time.Second)
		assertFullWithoutQueue(t, c)
	}
}

func TestALimitThatHasLapsedInSilenceHoldsNothingBack(t *testing.T) {
	c := newCrowd(100, linkRate/20, linkRate)
	c.run(3 * time.Second)
	require.Positive(t, c.uplink.Limit())

	now := c.now.Add(2 * quorumLapse)
	var s Share
	s.Init(c.uplink)
	for range 10 {
		require.Equal(t, now, s.NextBulk(now, 1200, 0))
		s.SentBulk(now, 1200, true, 0)
	}
}

func TestAFifthOfThePeersCannotSetALimit(t *testing.T) {
	for name, lie := range map[string]func(*crowd, *report){
		"a queue":      func(_ *crowd, r *report) { r.queue = time.Second },
		"total loss":   func(_ *crowd, r *report) { r.lost = true },
		"absurd delay": func(_ *crowd, r *report) { r.queue = 1 << 62 },
		"waves of both": func(c *crowd, r *report) {
			r.queue = time.Duration(c.now) % (time.Second / 2)
			r.lost = r.queue > 400*ms
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCrowd(100, linkRate/100, wideLink)
			c.distort = func(sender int, r *report) {
				if sender%5 == 0 {
					lie(c, r)
				}
			}
			for range 100 {
				c.run(100 * ms)
				require.Zero(t, c.uplink.Limit())
			}
		})
	}
}

func TestAFewDownloadsAreHeldToTheLinkThatAPlayerShares(t *testing.T) {
	for senders := minQuorum; senders < quorum; senders++ {
		c := newCrowd(senders, linkRate, linkRate)
		c.players = 1
		c.run(3 * time.Second)
		got := c.run(10 * time.Second)
		assert.GreaterOrEqual(t, got.rate, 0.85*linkRate, "%d senders", senders)
		assert.LessOrEqual(t, got.dropped, 0.02, "%d senders", senders)
	}
}

func TestInASmallCrowdNeitherDownloadsAloneNorAMinorityCanSetALimit(t *testing.T) {
	const senders, players = 7, 2
	for name, liars := range map[string][]int{"every download": {2, 3, 4, 5, 6}, "both players and a download": {0, 1, 2}} {
		for _, lose := range []bool{false, true} {
			c := newCrowd(senders, linkRate/100, wideLink)
			c.players = players
			c.distort = func(sender int, r *report) {
				if slices.Contains(liars, sender) {
					r.queue = time.Second
					r.lost = lose
				}
			}
			for range 100 {
				c.run(100 * ms)
				require.Zero(t, c.uplink.Limit(), "%s, losing %v", name, lose)
			}
		}
	}
}

func TestATenthOfThePeersCannotHideAQueue(t *testing.T) {
	c := newCrowd(100, linkRate/20, linkRate)
	c.distort = func(sender int, r *report) {
		if sender%10 == 0 {
			r.queue = 0
			r.lost = false
		}
	}
	c.run(3 * time.Second)
	assertFullWithoutQueue(t, c)
}

func TestWhatCuttingDoesNotCureIsNotYieldedTo(t *testing.T) {
	for name, trouble := range map[string]func(*crowd, *report){
		"delay":  func(_ *crowd, r *report) { r.queue += 80 * ms },
		"jitter": func(c *crowd, r *report) { r.queue += time.Duration(c.random.Int64N(int64(80 * ms))) },
		"loss":   func(c *crowd, r *report) { r.lost = c.random.Float64() < 0.1 },
	} {
		for _, senders := range []int{12, 100} {
			c := newCrowd(senders, linkRate/Rate(senders), wideLink)
			c.run(time.Second)
			c.distort = func(_ int, r *report) { trouble(c, r) }
			assert.GreaterOrEqual(t, c.run(30*time.Second).rate, 0.85*linkRate, "%s on all %d", name, senders)
		}
	}
}

func TestTheLimitGoesWithTheCrowd(t *testing.T) {
	c := newCrowd(100, linkRate/20, linkRate)
	c.run(3 * time.Second)
	require.Positive(t, c.uplink.Limit())
	c.senders = c.senders[:quorum-1]
	c.run(3 * time.Second)
	assert.Zero(t, c.uplink.Limit())
}

func TestSendersOnManyGoroutinesKeepToOneRate(t *testing.T) {
	const (
		senders      = 8
		rate    Rate = 1e6
		span         = time.Second
	)
	uplink := NewUplink(rate)
	shares := make([]Share, senders)
	for i := range shares {
		shares[i].Init(uplink)
	}
	var bytes atomic.Int64
	for now := mono.Time(span); now < mono.Time(2*span); now = now.Add(ms) {
		var step sync.WaitGroup
		for i := range shares {
			step.Go(func() {
				for share := &shares[i]; share.NextBulk(now, datagram, minSlack) <= now; bytes.Add(datagram) {
					packet := Packet{SentAt: now, Size: datagram, Bulk: true}
					share.SentBulk(now, datagram, true, minSlack)
					share.Measured(now, packet, 0)
					share.Settled(packet, false)
				}
			})
		}
		step.Wait()
	}
	assert.InDelta(t, rate.Bytes(span), bytes.Load(), senders*datagram)
}

func TestAReadingCountsTheReportsOfEveryLane(t *testing.T) {
	const senders = 200
	uplink := NewUplink(0)
	shares := make([]Share, senders)
	for i := range shares {
		shares[i].Init(uplink)
	}
	var reports sync.WaitGroup
	for i := range shares {
		reports.Go(func() {
			shares[i].SetLane(uint8(i % 5))
			shares[i].Measured(0, Packet{}, time.Duration(i%2)*4*ms)
			shares[i].Settled(Packet{Size: 10}, i < 50)
		})
	}
	reports.Wait()
	uplink.gather()
	assert.Equal(t, meterMark{arrived: 1500, live: 2000}, uplink.meter.total)
	assert.Equal(t, []int32{100, 100}, []int32{uplink.queue.tally.buckets[0], uplink.queue.tally.buckets[8]})
	assert.Equal(t, []int{senders, 50}, []int{uplink.queue.tally.votes.count(), uplink.loss.tally.losers.count()})
}
