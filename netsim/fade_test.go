package netsim_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/netsim"
)

func TestFadesTakeTheirShareOfTimeInExponentialLengths(t *testing.T) {
	const count, mean = 200_000, 20 * ms
	got := newPath(t, netsim.Link{Loss: 0.2, Fade: mean}).run(count, 10, ms)
	var fades, long float64
	for i := 1; i < len(got); i++ {
		lost := time.Duration(got[i].number-got[i-1].number-1) * ms
		if lost > 0 {
			fades++
		}
		if lost > 2*mean {
			long++
		}
	}
	// There are about 2,000 fades, so each margin is four standard deviations.
	assert.InDelta(t, 0.8, float64(len(got))/count, 0.02)
	assert.InEpsilon(t, 20, float64(count-len(got))/fades, 0.1)
	assert.InDelta(t, math.Exp(-2), long/fades, 0.03)
}

func TestMorePacketsDoNotChangeTheFades(t *testing.T) {
	link := netsim.Link{Loss: 0.3, Fade: 50 * ms}
	var everyTenth []time.Duration
	for _, a := range newPath(t, link).run(10_000, 10, ms) {
		if a.number%10 == 0 {
			everyTenth = append(everyTenth, a.at)
		}
	}
	assert.Equal(t, everyTenth, times(newPath(t, link).run(1000, 10, 10*ms)))
}

func TestFadesKeepTheirShareAtTheExtremes(t *testing.T) {
	for _, share := range []float64{0, 1e-300, 0.5, 1} {
		got := newPath(t, netsim.Link{Loss: share, Fade: time.Nanosecond}).run(1000, 10, time.Hour)
		assert.InDelta(t, 1000*(1-share), len(got), 4*math.Sqrt(1000*share*(1-share)), share)
	}
}
