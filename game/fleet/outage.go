package fleet

import (
	"errors"
	"slices"
	"time"
)

// returnTime is how long servers get to renew their leases once NATS is back.
// One may just have begun an attempt that gets no answer.
const returnTime = attemptTimeout + time.Second

var errReturning = errors.New("servers have yet to renew their leases after an outage")

// An outage is a time when the directory could not be watched. Leases that ran
// out in it say nothing about their servers.
type outage struct {
	servers []string  // those that were there before
	ended   time.Time // zero while it lasts
}

// hides reports whether the view may lack a server that is only late in coming back.
func (o outage) hides(now time.Time, v *view) bool {
	if !o.ended.IsZero() && now.Sub(o.ended) >= returnTime {
		return false
	}
	return slices.ContainsFunc(o.servers, func(id string) bool { return !v.servers[id].leased(now) })
}

// lapsed returns the servers whose lease has run out without their withdrawing.
func (v *view) lapsed(now time.Time) (ids []string) {
	for id, s := range v.servers {
		if s.record != nil && !s.leased(now) {
			ids = append(ids, id)
		}
	}
	return ids
}

// recentServers returns those whose lease is running, or ran out while we
// waited to be sure that the watch had failed.
func (a *Allocator) recentServers() (ids []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for id, s := range a.view.servers {
		if s.record != nil && time.Since(s.heard) < 2*s.record.Lease {
			ids = append(ids, id)
		}
	}
	return ids
}

// unlessReturning passes on an outcome that rests on what the view lacks, or
// asks for another attempt if an outage may be why it lacks it.
func (a *Allocator) unlessReturning(outcome error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outage.hides(time.Now(), a.view) {
		return errReturning
	}
	return outcome
}
