package driver

import (
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/timer"
)

// maxUnflushed is how long a message waits for a Flush before it leaves without one.
const maxUnflushed = 100 * time.Millisecond

// A Group is connections that are polled and flushed together. One goroutine
// polls it; its other methods are safe from any.
type Group struct {
	e      *Endpoint
	signal chan struct{}

	mu        sync.Mutex
	ready     []readyConn
	unflushed []*Conn
	timer     timer.Timer[timerOwner]
	members   []*Conn // in the order that they joined, with nil for those that have left
	left      int
	roster    []*Conn // members without the gaps, never changed in place; nil when out of date

	poll poll
}

// NewGroup returns an empty group.
func (e *Endpoint) NewGroup() *Group {
	g := &Group{e: e, signal: make(chan struct{}, 1)}
	g.timer.Init(g)
	return g
}

// Endpoint returns the group's endpoint.
func (g *Group) Endpoint() *Endpoint { return g.e }

// MoveTo makes g, which is of the same endpoint, the connection's group.
func (c *Conn) MoveTo(g *Group) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.finished:
		return session.ErrClosed
	case g == c.group:
		return nil
	}
	c.group.remove(c)
	c.group.unlist(c)
	c.group = g
	c.joined = true
	c.moves++
	g.add(c)
	if c.unflushed != nil {
		g.markUnflushed(0, c)
	}
	c.announce()
	return nil
}

// add makes c, which is locked, a member.
func (g *Group) add(c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.member == 0 {
		g.members = append(g.members, c)
		c.member = len(g.members)
		g.roster = nil
	}
}

func (g *Group) remove(c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.member == 0 {
		return
	}
	g.members[c.member-1] = nil
	c.member = 0
	g.roster = nil
	if g.left++; g.left > len(g.members)/2 {
		g.members = g.present()
		g.left = 0
		for i, other := range g.members {
			other.member = i + 1
		}
	}
}

// present returns a new slice of the members. The group is locked.
func (g *Group) present() []*Conn {
	conns := make([]*Conn, 0, len(g.members)-g.left)
	for _, c := range g.members {
		if c != nil {
			conns = append(conns, c)
		}
	}
	return conns
}

// Len returns the number of members.
func (g *Group) Len() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.members) - g.left
}

// Members returns the members in the order that they joined. The caller must not change the slice.
func (g *Group) Members() []*Conn {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.roster == nil {
		g.roster = g.present()
	}
	return g.roster
}

// markUnflushed notes that c, which is locked, has messages for the next Flush. now is zero if it is not known.
func (g *Group) markUnflushed(now mono.Time, c *Conn) {
	c.unflushed = g
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unflushed = append(g.unflushed, c)
	if len(g.unflushed) == 1 {
		if now == 0 {
			now = g.e.loop.now()
		}
		g.e.timers.Set(&g.timer, now.Add(maxUnflushed))
	}
}

// Flush sends what has been queued on the group's connections.
func (g *Group) Flush() {
	ws := g.e.borrowWorkspace()
	g.flush(ws)
	ws.release()
}

func (g *Group) flush(ws *workspace) {
	g.mu.Lock()
	ws.conns, g.unflushed = g.unflushed, ws.conns[:0]
	g.e.timers.Set(&g.timer, mono.Never)
	g.mu.Unlock()
	for _, c := range ws.conns {
		c.mu.Lock()
		if c.unflushed == g {
			c.unflushed = nil
		}
		c.session.Flush(ws.now)
		c.finish(ws)
	}
	clear(ws.conns)
}

// fire flushes for a game that has not.
func (g *Group) fire(ws *workspace) { g.flush(ws) }
