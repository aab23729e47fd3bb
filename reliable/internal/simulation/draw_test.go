package simulation

import (
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const ms = time.Millisecond

// dice make every choice of a run.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) modes() []reliable.Mode {
	modes := make([]reliable.Mode, pick(d, 1, 1, 2, 2, 3, 3, 4, 5, 6, 32))
	for i := range modes {
		modes[i] = pick(d, reliable.ReliableOrdered, reliable.ReliableUnordered, reliable.ReliableLatest,
			reliable.Unreliable, reliable.UnreliableSequenced)
	}
	return modes
}

// config draws one side's settings. It leaves no limit but MaxDatagram to its
// default, so that the checks can read them all here.
func (d dice) config(modes []reliable.Mode) reliable.Config {
	config := reliable.Config{
		Timeout:     pick(d, 5*time.Second, 10*time.Second, 10*time.Second, 30*time.Second),
		AckDelay:    pick(d, ms, 20*ms, 60*ms, 150*ms),
		MaxDatagram: pick(d, 0, 0, 512, 1200, 1452, 512+d.IntN(941)),
	}
	if len(modes) > 1 && d.oneIn(10) {
		modes = modes[:len(modes)-1]
	}
	for _, mode := range modes {
		config.Channels = append(config.Channels, d.channel(mode))
	}
	d.limitMemory(&config)
	return config
}

// clockStep draws how coarse a machine's clock is. That of Windows steps by 15.6 ms.
func (d dice) clockStep() time.Duration { return pick(d, 0, 0, 0, ms, 4*ms, 15_600*time.Microsecond) }

func (d dice) channel(mode reliable.Mode) reliable.Channel {
	c := reliable.Channel{
		Mode:           mode,
		Priority:       pick(d, 0, 0, 0, 1, -1),
		MaxMessage:     pick(d, 1+d.IntN(3000), 5000, 20_000, 100_000, maxSize),
		WindowMessages: pick(d, 1, 2, 3, 4, 16, 256, 4096, 4096, 1<<16),
	}
	c.MaxInbound = pick(d, c.MaxMessage, c.MaxMessage, maxSize, maxSize, pick(d, 1, 100, 1+d.IntN(3000)))
	c.Window = c.MaxInbound + pick(d, 0, 1, d.IntN(3000), c.MaxInbound, 256<<10)
	c.SendQueue = pick(d, pick(d, 1, 200), 5000, c.MaxMessage, 2<<20, 2<<20)
	c.Urgent = d.oneIn(3)
	c.Bulk = !c.Urgent && d.oneIn(3)
	if !resends(mode) {
		c.Lifetime = pick(d, 20*ms, time.Second, time.Second, time.Minute)
	}
	return c
}

func resends(mode reliable.Mode) bool {
	return mode != reliable.Unreliable && mode != reliable.UnreliableSequenced
}

// size draws a message's size, as a rule at or next to a boundary.
func (d dice) size(limit, datagram int) int {
	fragment := datagram - 48
	switch d.IntN(16) {
	case 0:
		return max(0, limit+d.IntN(3)-1)
	case 1:
		return d.IntN(limit + 1)
	case 2, 3, 4:
		return fragment*pick(d, 1, 1, 1, 2, 2, 3, 4, pick(d, 8, 64, 65)) + d.IntN(3) - 1
	case 5, 6:
		return pick(d, 0, 1, 2, 63, 64, 65, 127, 128, 255, 256, 257)
	case 7:
		return datagram - d.IntN(64)
	}
	return d.IntN(min(limit, 200) + 1)
}

// fairLink draws a link that is no excuse for a timeout.
func (d dice) fairLink() netsim.Link {
	l := netsim.Link{
		Delay:     pick(d, 0, ms, 10*ms, 25*ms, 50*ms, 120*ms),
		Loss:      pick(d, 0, 0, 0.01, 0.05, 0.1),
		Duplicate: pick(d, 0, 0, 0.02, 0.3),
		Reorder:   pick(d, 0, 0, 0.02, 0.3),
		Corrupt:   pick(d, 0, 0, 0.01),
	}
	l.Jitter = pick(d, 0, l.Delay/10, l.Delay/2)
	if d.oneIn(3) {
		l.Rate, l.Queue = pick[int64](d, 500e3, 2e6, 20e6), pick(d, 30*ms, 100*ms, 300*ms)
	}
	return l
}

func (d dice) harshLink() netsim.Link {
	l := d.fairLink()
	switch d.IntN(6) {
	case 0:
		l.Loss = 1
	case 1:
		l.Loss, l.Burst = 0.2, pick(d, 3.0, 20)
	case 2:
		l.Rate, l.Queue = pick[int64](d, 30e3, 200e3), pick(d, ms, 500*ms)
	case 3:
		l.Delay, l.Reorder = pick(d, 300*ms, 700*ms), 0.3
	default:
		l.Loss, l.Corrupt = pick(d, 0.2, 0.35, 0.6), 0.05
	}
	return l
}

// spell draws how long a fault lasts: as a rule less than any timeout.
func (d dice) spell() time.Duration {
	return pick(d, 100*ms, 300*ms, 500*ms, 1100*ms, 2*time.Second, pick(d, 4*time.Second, 12*time.Second))
}
