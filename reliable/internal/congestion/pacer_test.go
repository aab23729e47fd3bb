package congestion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// sendAll sends datagrams at 1 MB/s while the pacer allows, and returns how many.
func sendAll(p *Pacer, now mono.Time, burst time.Duration) (n int) {
	for ; p.Next() <= now; n++ {
		p.Sent(now, datagram, 1e6, burst)
	}
	return n
}

func TestARateConvertsBytesAndTime(t *testing.T) {
	assert.Equal(t, 8*ms, Rate(125_000).Time(1000))
	assert.Equal(t, 1000, Rate(125_000).Bytes(8*ms))
	assert.Equal(t, 1<<30, Rate(1e12).Bytes(time.Hour))
}

func TestAPacerKeepsToItsRateWhenTimersRunLate(t *testing.T) {
	var p Pacer
	sendAll(&p, 0, 2*ms)
	var sent int
	for now := 3 * ms; now <= 300*ms; now += 3 * ms {
		sent += sendAll(&p, mono.Time(now), 2*ms)
	}
	assert.Equal(t, 300, sent)
}

func TestAnIdlePacerSavesUpOneBurstAtMost(t *testing.T) {
	var p Pacer
	assert.Equal(t, 1+5, sendAll(&p, 0, 5*ms))
	assert.Equal(t, 1+5, sendAll(&p, mono.Time(time.Hour), 5*ms))
}
