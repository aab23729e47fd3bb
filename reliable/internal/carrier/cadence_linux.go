package carrier

import (
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// Napping starts when the sender has changed busyCount times within busySpan,
	// and ends when a nap gathers fewer than worthNap datagrams.
	busyCount = 12
	busySpan  = 4 * time.Millisecond
	worthNap  = 3

	// restAfterMiss is how long napping is not tried again if the very first
	// nap was not worth it: the senders were waiting for our answers.
	restAfterMiss = 250 * time.Millisecond
)

// A cadence decides whether a reader should wake for each datagram, or nap and
// take many at once. Napping costs up to a millisecond of latency and saves
// most of the CPU, so it is for a crowd only: one peer never brings it on,
// however fast it sends.
type cadence struct {
	napping  bool
	naps     int // since napping began
	gathered int // in this nap

	// A crowd that sends in bursts fills one nap, and leaves the next empty. Once
	// that has been seen, napping ends after one, until the bell rings too soon.
	brief  bool
	wokeAt mono.Time

	last    netip.AddrPort
	changes int
	since   mono.Time // when the count of changes began; in the future while resting
}

// observe takes in a read, and whether it left the socket empty.
func (c *cadence) observe(now mono.Time, datagrams []Datagram, drained bool) {
	if c.napping {
		if c.gathered += len(datagrams); drained {
			c.endNap(now)
		}
		return
	}
	if now.Sub(c.wokeAt) <= Nap {
		c.brief = false
	}
	if now < c.since {
		return
	}
	if now.Sub(c.since) > busySpan {
		c.since, c.changes = now, 0
	}
	for i := range datagrams {
		if from := datagrams[i].Path.Remote; from != c.last {
			c.last = from
			c.changes++
		}
	}
	if c.changes >= busyCount && drained {
		*c = cadence{napping: true, brief: c.brief}
	}
}

func (c *cadence) endNap(now mono.Time) {
	switch {
	case c.gathered >= worthNap && !c.brief:
		c.naps++
		c.gathered = 0
	case c.naps == 0 && 0 < c.gathered && c.gathered < worthNap:
		*c = cadence{since: now.Add(restAfterMiss)}
	default:
		*c = cadence{since: now, wokeAt: now, brief: c.naps <= 1}
	}
}
