package netsim

import (
	"sync/atomic"
	"time"
)

// SetClockStep gives the socket a clock that moves in steps of d, as a
// process's does on Windows, where d is 15.6 ms. Now and the arrival times from
// Receive are rounded down to a step, and a time given to StepAt is rounded up.
// Datagrams still wake the socket as they arrive.
//
// A d of zero or less is an exact clock. Set it before the socket is used,
// since a longer step can turn the clock back.
func (s *Socket) SetClockStep(d time.Duration) {
	s.net.lock()
	defer s.net.unlock()
	s.stepper.clock.step.Store(int64(d))
	s.scheduleStep()
}

// A coarseClock is one socket's view of the network's clock. The zero value is exact.
type coarseClock struct {
	step atomic.Int64 // so that a virtual clock is read without the network's lock
}

// read returns what the clock shows at t.
func (c *coarseClock) read(t instant) instant {
	step := instant(c.step.Load())
	if step <= 0 {
		return t
	}
	return t - t%step
}

// reaches returns when the clock first shows t or later.
func (c *coarseClock) reaches(t instant) instant {
	shown := c.read(t)
	if shown == t || t == never {
		return t
	}
	return shown.add(time.Duration(c.step.Load()))
}
