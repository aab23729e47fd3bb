package replay

import "time"

// An arrivals times the states that one client decodes. Its times count from
// when the first tick would arrive if the link had nothing but its delay.
type arrivals struct {
	count   int
	last    time.Duration
	longest time.Duration // without a state, up to last
	late    time.Duration // summed over the states
}

func (a *arrivals) add(at, due time.Duration) {
	a.count++
	a.late += at - due
	a.longest = max(a.longest, at-a.last)
	a.last = at
}

// longestGap includes the time before the first state, and from the last to end.
func (a *arrivals) longestGap(end time.Duration) time.Duration {
	return max(a.longest, end-a.last)
}

// meanWait is how long a state spent in queues and on the wire, beyond the link's delay.
func (a *arrivals) meanWait() time.Duration {
	return max(a.late, 0) / time.Duration(max(a.count, 1))
}
