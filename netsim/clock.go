package netsim

import (
	"fmt"
	"math"
	"time"
)

// An instant is a time, in nanoseconds since the network was made.
type instant int64

// never is later than any clock gets.
const never instant = math.MaxInt64

// add returns the instant d after t, stopping short of never. A negative d
// counts as zero.
func (t instant) add(d time.Duration) instant {
	return t + min(instant(max(d, 0)), never-1-t)
}

// virtualEpoch is midnight UTC on 1 January 2000, in Unix seconds.
const virtualEpoch = 946_684_800

// virtualTime is timeAt on a virtual clock. It takes a fraction of the time of Time.Add.
func virtualTime(t instant) time.Time {
	return time.Unix(virtualEpoch, int64(t)).UTC()
}

func (n *Network) timeAt(t instant) time.Time {
	if n.realTime == nil {
		return virtualTime(t)
	}
	return n.epoch.Add(time.Duration(t))
}

// instantAt converts a deadline or a wake-up. The zero time means never.
func (n *Network) instantAt(t time.Time) instant {
	if t.IsZero() {
		return never
	}
	return instant(max(t.Sub(n.epoch), 0))
}

// Now returns the time on the network's clock.
func (n *Network) Now() time.Time {
	n.lock()
	defer n.unlock()
	return n.timeAt(n.now)
}

// Advance moves the clock on by d, and handles everything due up to and
// including that time, in time order. Within one instant packets land first,
// then sockets step, then functions given to Every run; ties within each go to
// whatever was scheduled first. A negative d counts as zero.
//
// Advance panics if it is called while another call is in progress, as it is
// from a step or tick function. On the process clock it sleeps for d.
func (n *Network) Advance(d time.Duration) {
	if n.realTime != nil {
		time.Sleep(d)
		return
	}
	n.lock()
	defer n.unlock()
	n.runUntil(n.now.add(d))
}

// AdvanceUntil advances the clock until cond reports true, or by limit at
// most, and reports whether cond held. It asks cond first, then after each
// instant at which anything happened, and last at the limit. On the process
// clock it asks every millisecond.
func (n *Network) AdvanceUntil(limit time.Duration, cond func() bool) bool {
	n.lock()
	end := n.now.add(limit)
	n.unlock()
	for more := true; !cond(); more = n.advanceOnce(end) {
		if !more {
			return false
		}
	}
	return true
}

// advanceOnce moves to the next instant worth a look, and reports whether that
// is still before end.
func (n *Network) advanceOnce(end instant) bool {
	if n.realTime != nil {
		last := n.timeAt(end)
		time.Sleep(min(time.Millisecond, time.Until(last)))
		return time.Now().Before(last)
	}
	n.lock()
	defer n.unlock()
	n.runUntil(min(n.flights.next(), n.alarms.next(), end))
	return n.now < end
}

// Every calls f each period, starting one period from now, until stop is
// called. It runs f with no lock held, never at the same time as another step
// or tick function: inside Advance on a virtual clock, and on a timer's
// goroutine on the process clock, where ticks that f is too slow for are
// skipped. Every panics if period is not positive.
func (n *Network) Every(period time.Duration, f func()) (stop func()) {
	if period <= 0 {
		panic(fmt.Sprintf("netsim: Every got a period of %v; use a positive one", period))
	}
	a := &alarm{tick: true}
	a.ring = func() func() {
		late := time.Duration(n.now - a.at)
		n.alarms.set(a, n.now.add(period-late%period))
		return f
	}

	n.lock()
	defer n.unlock()
	n.alarms.set(a, n.now.add(period))
	return func() {
		n.lock()
		defer n.unlock()
		n.alarms.set(a, never)
	}
}

// runUntil moves a virtual clock to end.
func (n *Network) runUntil(end instant) {
	if n.ringing {
		panic("netsim: the clock is already being advanced; call Advance from one goroutine, and not from a step or tick function")
	}
	for n.landFlights(end); n.alarms.next() <= end; n.landFlights(end) {
		n.now = n.alarms.next()
		n.shown.Store(int64(n.now))
		n.ring()
	}
	n.now = max(n.now, end)
	n.shown.Store(int64(n.now))
}

// landFlights handles the flights due by end. On a virtual clock it stops at
// the first alarm, whose function may send packets that land earlier.
func (n *Network) landFlights(end instant) {
	for at := n.flights.next(); at <= end; at = n.flights.next() {
		if n.realTime == nil && at > n.alarms.next() {
			return
		}
		n.now = at
		n.flights.pop().land()
	}
}

// ring calls the earliest alarm's function, without the lock. The network
// stays usable if that function panics or ends a test.
func (n *Network) ring() {
	f := n.alarms.pop().ring()
	n.ringing = true
	n.unlock()
	defer func() {
		n.lock()
		n.ringing = false
	}()
	f()
}
