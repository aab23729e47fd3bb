package netsim

import "time"

// realTime is what a network needs to follow the process clock: one timer, set
// for the next thing due.
type realTime struct {
	timer *time.Timer
	due   instant // what the timer is set for, or never
}

// NewRealTime returns a network on the process clock. Reads block and
// deadlines work, so any code written for a net.PacketConn runs on it. Made
// inside a testing/synctest bubble, it follows the bubble's clock.
//
// The network needs no closing: nothing runs once its sockets are closed and
// its Every functions stopped.
func NewRealTime(seed uint64) *Network {
	n := New(seed)
	n.epoch = time.Now()
	n.realTime = &realTime{due: never}
	return n
}

// catchUp brings the network to the present. Each flight is handled as of the
// time it was due, so a late timer does not add to the next link's delay.
func (n *Network) catchUp() {
	now := instant(time.Since(n.epoch))
	n.landFlights(now)
	n.now = now
}

// setTimer aims the timer at the next thing due.
func (n *Network) setTimer() {
	due := never
	if len(n.sockets) > 0 {
		due = n.flights.next()
	}
	if !n.ringing { // otherwise that goroutine takes the next alarm too
		due = min(due, n.alarms.next())
	}
	rt := n.realTime
	if due == rt.due {
		return
	}
	rt.due = due
	switch {
	case due == never:
		rt.timer.Stop()
	case rt.timer == nil:
		rt.timer = time.AfterFunc(time.Until(n.timeAt(due)), n.timerFired)
	default:
		rt.timer.Reset(time.Until(n.timeAt(due)))
	}
}

func (n *Network) timerFired() {
	n.lock()
	defer n.unlock()
	n.realTime.due = never
	for !n.ringing && n.alarms.next() <= n.now {
		n.ring()
	}
}
