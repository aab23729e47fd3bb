package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const ms = time.Millisecond

func TestRTTFollowsItsSamplesDownToZero(t *testing.T) {
	var r RTT
	r.Guess(333 * ms)
	for _, c := range []struct {
		count  int
		sample time.Duration
	}{{100, 100 * ms}, {200, ms}, {200, 0}} {
		for range c.count {
			r.Add(c.sample)
		}
		assert.InDelta(t, c.sample, r.Smoothed, float64(ms/10))
		assert.InDelta(t, 0, r.Variation, float64(ms/10))
	}
	assert.InDelta(t, 2*ms, r.Overdue(), float64(ms/10), "timers keep their granularity")
}

func TestRTTVariationIsUpdatedFirst(t *testing.T) {
	var r RTT
	r.Guess(time.Second)
	r.Add(100 * ms) // replaces the guess: mean 100, variation 50
	r.Add(180 * ms)
	assert.Equal(t, 110*ms, r.Smoothed)                  // 100*7/8 + 180/8
	assert.Equal(t, 57500*time.Microsecond, r.Variation) // 50*3/4 + 80/4
	assert.Equal(t, 340*ms, r.Overdue())
}
