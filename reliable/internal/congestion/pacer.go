package congestion

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A Rate is in bytes a second.
type Rate float64

// Time returns how long n bytes take at this rate.
func (r Rate) Time(n int) time.Duration {
	return time.Duration(float64(n) * float64(time.Second) / float64(r))
}

// Bytes returns how many bytes pass in d.
func (r Rate) Bytes(d time.Duration) int {
	return int(min(float64(r)*float64(d)/float64(time.Second), 1<<30))
}

// A Pacer spreads packets over time, so that a burst does not fill a router's
// queue. The zero value allows one burst.
type Pacer struct {
	paid mono.Time // when everything sent so far will have drained at the rate
	used bool
}

// Next returns when another packet may leave.
func (p *Pacer) Next() mono.Time { return p.paid }

// Sent charges a packet. Up to burst of unused time may be made up for.
func (p *Pacer) Sent(now mono.Time, size int, rate Rate, burst time.Duration) {
	if earliest := now.Add(-burst); !p.used || p.paid < earliest {
		p.paid, p.used = earliest, true
	}
	p.paid = p.paid.Add(rate.Time(size))
}
