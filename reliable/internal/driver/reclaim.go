package driver

import (
	"cmp"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/timer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// pressureCheck is how often a budget under pressure is looked at.
const pressureCheck = 100 * time.Millisecond

// charge brings the connection's memory account up to date. It is locked.
func (c *Conn) charge(now mono.Time) {
	held := c.session.Held()
	if c.account.Covers(held) || !c.route.Listed() { // see closeAccount
		return
	}
	budget := c.e.config.Session.Memory
	if c.account.Update(budget, held) && budget.Excess() > 0 {
		c.e.reclaimer.arm(now)
	}
}

// closeAccount takes a connection that is gone out of the budget. Its unread
// events count until the game has polled them all, or lets go of the connection.
func (c *Conn) closeAccount() {
	budget := c.e.config.Session.Memory
	switch {
	case !c.finished:
		c.cleanup = new(runtime.AddCleanup(c, func(a memory.Account) { a.Close(budget) }, c.account))
		return
	case c.cleanup != nil:
		c.cleanup.Stop()
	}
	c.account.Close(budget)
}

// A reclaimer closes the largest holders of memory when slowing them has not
// ended the pressure. Its timer runs only while there is any.
type reclaimer struct {
	e     *Endpoint
	armed atomic.Bool
	timer timer.Timer[timerOwner]

	// Only the timer touches these.
	marks    []holder // what each connection held at markedAt
	markedAt mono.Time
}

type holder struct {
	conn *Conn
	memory.Usage
}

func (r *reclaimer) arm(now mono.Time) {
	if r.armed.CompareAndSwap(false, true) {
		r.e.timers.Set(&r.timer, now)
	}
}

func (r *reclaimer) fire(ws *workspace) {
	budget := r.e.config.Session.Memory
	switch {
	case budget.Excess() <= 0:
		r.marks = nil
		r.armed.Store(false)
		return
	case budget.Overdrawn():
		r.closeLargest(ws, r.measure(ws.now), func(_, _ memory.Usage) bool { return true })
	case r.marks == nil:
		r.mark(ws.now)
	case ws.now.Sub(r.markedAt) >= memory.Patience:
		r.closeLargest(ws, r.marks, memory.Stuck)
		r.mark(ws.now)
	}
	r.e.timers.Set(&r.timer, ws.now.Add(pressureCheck))
}

func (r *reclaimer) mark(now mono.Time) {
	r.marks = r.measure(now)
	r.markedAt = now
}

// measure returns what each connection holds, largest first, once the large holders have shed what they can.
func (r *reclaimer) measure(now mono.Time) []holder {
	conns := r.e.routes.All()
	holders := make([]holder, len(conns))
	for i, c := range conns {
		c.mu.Lock()
		if c.session.Memory().Held > r.e.config.Session.Memory.Small() {
			c.session.Shed()
			c.charge(now)
		}
		holders[i] = holder{c, c.session.Memory()}
		c.mu.Unlock()
	}
	slices.SortStableFunc(holders, func(a, b holder) int { return cmp.Compare(b.Held, a.Held) })
	return holders
}

// closeLargest closes the holders that qualify, in order, until the pressure is gone.
//
// Unread messages are promised to the game, so closing does not free them. They
// count as freed all the same, or a stalled room would get other rooms' players closed.
func (r *reclaimer) closeLargest(ws *workspace, holders []holder, qualifies func(before, now memory.Usage) bool) {
	budget := r.e.config.Session.Memory
	excess := budget.Excess()
	for _, h := range holders {
		if excess <= 0 {
			return
		}
		c := h.conn
		c.mu.Lock()
		usage := c.session.Memory()
		excess -= usage.Unread
		reclaimable := usage.Held - usage.Unread
		if reclaimable > budget.Small() && !c.retired && qualifies(h.Usage, usage) {
			excess -= reclaimable
			c.evict(ws.now, wire.NewFarewell(wire.CauseMemory, 0, "out of memory"))
			r.e.counters.closedMemory.Add(1)
		}
		c.finish(ws)
	}
}
