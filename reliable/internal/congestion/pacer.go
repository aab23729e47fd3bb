package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// maxBytes is more than any window, and fits an int on every platform.
const maxBytes = 1 << 30

// A Rate is in bytes a second.
type Rate float64

// Time returns how long n bytes take at this rate.
func (r Rate) Time(n int) time.Duration {
	return time.Duration(float64(n) * float64(time.Second) / float64(r))
}

// Bytes returns how many bytes pass in d.
func (r Rate) Bytes(d time.Duration) int {
	return int(min(float64(r)*float64(d)/float64(time.Second), maxBytes))
}

// A Pacer spreads packets over time, so that a burst does not fill a router's
// queue. The zero value allows one burst.
type Pacer struct {
	next    mono.Time // when everything sent so far will have drained at the rate
	started bool
}

// Next returns when another packet may leave.
func (p *Pacer) Next() mono.Time { return p.next }

// Sent charges a packet. Up to burst of unused time may be made up for.
func (p *Pacer) Sent(now mono.Time, size int, rate Rate, burst time.Duration) {
	if earliest := now.Add(-burst); !p.started || p.next < earliest {
		p.next = earliest
		p.started = true
	}
	p.next = p.next.Add(rate.Time(size))
}
