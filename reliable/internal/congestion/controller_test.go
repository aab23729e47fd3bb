package congestion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestANewPathPacesSixteenDatagramsOverHalfARoundTrip(t *testing.T) {
	p := newPath(100*ms, 0)
	assert.Equal(t, 16_000, p.Window())
	assert.InDelta(t, 16_000/0.05, float64(p.Rate()), 1)
}

// RFC 9002, section 7.3.1.
func TestSlowStartGrowsByTheBytesAcknowledged(t *testing.T) {
	p := newPath(100*ms, 0)
	for _, want := range []int{32_000, 64_000, 128_000} {
		p.fill(1)
		assert.Equal(t, want, p.Window())
	}
}

// RFC 9002, section 7.8.
func TestAWindowThatIsNotUsedDoesNotGrow(t *testing.T) {
	p := newPath(100*ms, 0)
	for range 50 {
		p.play(4, false)
	}
	assert.Equal(t, 16_000, p.Window())
}

// RFC 7661, section 4.3.
func TestAWindowStopsAtTwiceWhatWasInFlight(t *testing.T) {
	p := newPath(100*ms, 0)
	for range 50 {
		p.play(20, true)
	}
	assert.Equal(t, 40_000, p.Window())
}

func TestTheWindowHasABound(t *testing.T) {
	p := newPath(100*ms, 0)
	p.fill(12)
	assert.Equal(t, 4096*datagram, p.Window())
}

func TestARoundTripOfZeroGivesAFiniteRate(t *testing.T) {
	p := newPath(0, 0)
	p.fill(2)
	assert.Positive(t, p.Rate().Time(datagram))
}

func TestSilenceRestartsSlowStartAndKeepsGameStateGoing(t *testing.T) {
	p := newPath(100*ms, 0)
	p.fill(3)
	for _, packet := range p.send(100, true) {
		p.Abandoned(packet)
	}
	assert.Equal(t, 4000, p.Window())
	assert.InDelta(t, 20_000, float64(p.LiveRate()), 1)
	assert.Greater(t, p.LiveWindow(), p.LiveRate().Bytes(3*time.Second), "the pace limits, and not the window")

	p.fill(1)
	assert.Equal(t, 8000, p.Window())
	assert.Equal(t, 8000, p.LiveWindow())
}

func TestAQueueCutsTheWindowToJustUnderThePath(t *testing.T) {
	p := newPath(100*ms, 1e6) // holds 100 datagrams
	p.fill(40)
	for p.datagrams() < 100 {
		p.fill(1)
	}
	for p.datagrams() >= 100 {
		p.fill(1)
	}
	assert.InDelta(t, 93, p.datagrams(), 0.5)
}

func TestAFullWindowFillsThePathAndKeepsItsQueueShort(t *testing.T) {
	for _, rate := range []Rate{250e3, 1e6, 10e6} {
		for _, rtt := range []time.Duration{40 * ms, 200 * ms} {
			p := newPath(rtt, rate)
			p.fill(50)
			offered, queue := p.fill(100)
			assert.GreaterOrEqual(t, offered, 0.9*rate, "%v B/s, %v", rate, rtt)
			assert.LessOrEqual(t, queue, 25*ms, "%v B/s, %v", rate, rtt)
		}
	}
}

func TestAGameThatDoesNotFillItsWindowIgnoresAShortQueue(t *testing.T) {
	for rise, cut := range map[time.Duration]bool{40 * ms: false, 60 * ms: true} {
		p := newPath(50*ms, 0)
		p.fill(2)
		p.rtt += rise
		for range 10 {
			p.play(4, false)
		}
		assert.Equal(t, cut, p.Window() < 64_000, "a rise of %v", rise)
	}
}

func TestALongerRouteIsNotYieldedToForGood(t *testing.T) {
	p := newPath(40*ms, 1e6)
	p.fill(50)
	p.rtt = 160 * ms
	p.fill(100)
	offered, _ := p.fill(50)
	assert.GreaterOrEqual(t, offered, 0.9*p.rate)
}

func TestTheQueueOfALinkThatSlowsIsEmptied(t *testing.T) {
	p := newPath(40*ms, 4e6)
	p.fill(50)
	p.rate /= 8
	p.fill(100)
	_, queue := p.fill(50)
	assert.LessOrEqual(t, queue, 25*ms)
}

func TestRandomLossDoesNotLowerTheRate(t *testing.T) {
	p := newPath(100*ms, 1e6)
	p.lose = func(number uint64) bool { return number%7 == 0 }
	p.fill(50)
	offered, _ := p.fill(100)
	assert.GreaterOrEqual(t, offered, 0.9*p.rate)
}

func TestAPolicerHoldsTheRateNearItsOwn(t *testing.T) {
	p := newPath(100*ms, 0)
	p.police = 50
	p.fill(50)
	offered, _ := p.fill(200)
	assert.InEpsilon(t, 50*datagram/0.1, float64(offered), 0.15)
}
