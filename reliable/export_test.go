package reliable

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/socket"
)

// SetLookup replaces the name service, before any Connect.
func (e *Endpoint) SetLookup(f lookupFunc) { e.lookup = f }

// Remembered counts the entries of all the endpoint's tables.
func (e *Endpoint) Remembered() int {
	r := &e.conns
	n := r.all.Len() + len(r.byID) + len(r.dialled) + len(r.byAddr) + len(r.byToken) + len(e.timers.heap)
	if a := e.acceptor; a != nil {
		n += len(a.attempts) + len(a.pending) + a.order.Len()
	}
	return n
}

// A Rig stands between an endpoint and its virtual driver.
type Rig struct {
	driver
	WallOffset time.Duration // added to the wall clock
	Wakes      int           // requests for a wake-up
	Writes     int           // batches
}

// Rig puts a Rig in the way.
func (e *Endpoint) Rig() *Rig {
	r := &Rig{driver: e.driver}
	e.driver, e.timers.wakeAt = r, r.wakeAt
	return r
}

func (r *Rig) wall() time.Time           { return r.driver.wall().Add(r.WallOffset) }
func (r *Rig) wakeAt(at mono.Time)       { r.Wakes++; r.driver.wakeAt(at) }
func (r *Rig) write(b *socket.Batch) int { r.Writes++; return r.driver.write(b) }

// WhileLocked runs f with every one of conns locked, so that it hangs if it touches one.
func WhileLocked(conns []*Conn, f func()) {
	for _, c := range conns {
		c.mu.Lock()
		defer c.mu.Unlock()
	}
	f()
}

// CountFirings adds one to n whenever the connection's timer fires.
func (c *Conn) CountFirings(n *int) { c.timer.owner = countedConn{c, n} }

type countedConn struct {
	*Conn
	firings *int
}

func (c countedConn) fire(p *pump) { *c.firings++; c.Conn.fire(p) }
