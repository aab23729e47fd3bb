package congestion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// stamp takes in an ack that waited so long each way, from a peer whose clock
// is ahead by skew. It returns what is put down to the way back.
func (p *path) stamp(there, back, skew time.Duration) time.Duration {
	p.now = p.now.Add(10 * ms)
	p.Stamped(p.now, wire.NewTimestamp(time.Duration(p.now)-back+skew))
	queue, _ := p.back.queue(p.now, p.rtt+there+back, there+back)
	return queue
}

func TestTimestampsTellTheQueueOnTheWayBackFromOurs(t *testing.T) {
	for _, skew := range []time.Duration{0, 8 * time.Second, 1000 * time.Hour} {
		p := newPath(50*ms, 0)
		for range 1000 { // long enough for the timestamps to wrap
			assert.Zero(t, p.stamp(0, 0, skew))
			assert.Equal(t, 20*ms, p.stamp(5*ms, 20*ms, skew))
			assert.Zero(t, p.stamp(30*ms, 0, skew))
		}
	}
}

func TestAClockThatDriftsHidesNoQueue(t *testing.T) {
	for _, drift := range []time.Duration{-10 * time.Microsecond, 10 * time.Microsecond} { // a thousandth
		p := newPath(50*ms, 0)
		for i := range time.Duration(10_000) {
			assert.LessOrEqual(t, p.stamp(i%20*ms, 0, i*drift), ms/2)
		}
	}
}

func TestTheAllowanceForLateAcksEndsWithTheTimestamps(t *testing.T) {
	p := newPath(50*ms, 0)
	before := p.Window()
	p.stamp(0, 0, 0)
	p.stamp(0, 20*ms, 0)
	assert.Equal(t, before+p.Rate().Bytes(20*ms), p.Window())

	p.back.queue(p.now.Add(time.Second), p.rtt, 0)
	assert.Equal(t, before, p.Window())
}
