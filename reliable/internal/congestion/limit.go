package congestion

import "time"

const (
	// cruiseGain keeps the limit under the measured rate by about that one's error.
	cruiseGain = 0.95

	// A slow link's rate is measured from a few dozen datagrams, so it may be out by
	// meterError, which is five of them. The gain is then lower, down to minCruiseGain.
	meterError    = 5 * meterDatagram * Rate(time.Second) / Rate(maxMeterSpan*readInterval)
	minCruiseGain = 0.8

	// Two rates within this ratio are taken for the same link's.
	sameLink = 0.85

	// A link that passes less than this share of the limit has narrowed. Our own
	// pauses do not take so much from a measurement.
	narrowed = 0.65

	// Growth, as a share of the limit each second. Near a rate that two cuts have
	// found, it overshoots by a few percent. One cut may have been chance.
	confirmedGrowth   = 0.02
	unconfirmedGrowth = 0.2

	// More than takeOffExcess beyond that rate, the link has widened. Growth is
	// then takeOff times the further excess, which doubles in a quarter of a second.
	takeOffExcess = 0.02
	takeOff       = 3

	// maxLead is how far the limit may grow beyond what is getting through. That
	// bounds the overshoot, however long a queue takes to show.
	maxLead = 1.1

	// maxEarlyRises in a row are noise (see begin). Two may be a link that is narrowing.
	maxEarlyRises = 3
)

// A bulkLimit is the rate of bulk data that an uplink has been found to carry.
// The zero value is no limit.
type bulkLimit struct {
	limitState
	saved  limitState // before the cuts that may yet be taken back
	widest Rate       // the most that has got through since the link last narrowed
	early  int        // early rises in a row
}

type limitState struct {
	rate     Rate
	capacity Rate // what got through at the last cut
	previous Rate // and at the one before
	ceiling  Rate // the rate before the last cut, or 0
}

// cruise returns the limit for a link that was measured at the given rate.
func cruise(capacity Rate) Rate {
	return max(min(capacity*cruiseGain, capacity-meterError), capacity*minCruiseGain)
}

// begin is called at a new rise, with what got through. It reports whether the rise is to be believed.
//
// A full link gives a rise only near the rate that it last carried, or else it
// now carries clearly less. Noise, or a loss-based flow, gives one at any rate,
// and to keep a cut for each would take the limit down to nothing.
//
// standing says that earlier cuts have left a queue, as a loss-based flow does.
// Such a flow takes whatever we give up, so we give up no more than half.
func (l *bulkLimit) begin(room Rate, standing bool) bool {
	switch {
	case standing && l.rate > 0 && l.rate <= l.widest/2 && room >= l.rate*narrowed:
		l.previous = 0
		return false
	case l.rate >= (cruise(l.capacity)+l.capacity)/2, room < l.rate*sameLink:
		l.save()
		return true
	}
	if l.early == 0 {
		l.save()
	}
	l.early++
	if l.early < maxEarlyRises {
		return true
	}
	l.restore()
	l.previous = 0 // what the last cuts found is in doubt, so growth is quick
	return false
}

// save keeps the cuts so far for good.
func (l *bulkLimit) save() {
	l.saved = l.limitState
	l.early = 0
}

// restore takes back the cuts since save.
func (l *bulkLimit) restore() {
	l.limitState = l.saved
	l.early = 0
}

// revert returns to the limit before some cuts that were for noise.
func (l *bulkLimit) revert(before limitState) {
	l.limitState = before
	l.previous = 0 // what earlier cuts found is in doubt, so growth is quick
	l.save()
}

// cut lowers the limit to just under what got through.
func (l *bulkLimit) cut(room Rate) {
	if room < l.rate*narrowed {
		l.widest = 0
	}
	l.ceiling = l.rate
	l.previous = l.capacity
	l.capacity = 0
	l.revise(room)
}

// revise takes in what got through soon after a cut. When many transfers start
// together, their queue shows before their acks have reached the link's rate.
func (l *bulkLimit) revise(room Rate) {
	if l.ceiling > 0 {
		room = min(room, max(l.ceiling, minLinkRate))
	}
	l.widest = max(l.widest, room)
	if room > l.capacity {
		l.capacity = room
		l.rate = cruise(room)
	}
}

// grow raises the limit after a time in which it held data back and no queue formed.
func (l *bulkLimit) grow(elapsed time.Duration, room Rate) {
	growth := unconfirmedGrowth
	if min(l.capacity, l.previous) > sameLink*max(l.capacity, l.previous) {
		growth = confirmedGrowth
	}
	excess := float64(l.rate/l.capacity) - 1
	growth = max(growth, takeOff*(excess-takeOffExcess))
	grown := l.rate * Rate(1+growth*elapsed.Seconds())
	l.rate = max(l.rate, min(grown, room*maxLead))
}
