package driver

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
)

// A Kind says what an Event reports.
type Kind uint8

// The kinds that package reliable documents under the same names.
const (
	Connected Kind = iota + 1
	Message
	Delivered
	Lost
	Closed
	Joined
)

// An Event has the fields that reliable.Event documents.
type Event struct {
	Kind    Kind
	Conn    *Conn
	Channel int
	Data    []byte
	At      time.Time
	Tag     uint64
	Err     error
}

// A readyConn is a group's note that a connection has events.
//
// The events themselves stay with the connection. That is what lets them follow
// it to another group, and what ties its flow control to the game's polling.
type readyConn struct {
	conn   *Conn
	moves  uint32 // the connection's when the note was made
	events int    // how many the current poll will yield
}

// A poll is the part of a group that only its poller touches.
type poll struct {
	running atomic.Bool
	conns   []readyConn    // what the current or an interrupted poll has yet to yield
	next    int            // in conns
	reader  channel.Reader // has the messages that the game was given
}

// Ready returns a channel that receives when there are events.
func (g *Group) Ready() <-chan struct{} { return g.signal }

// BeginPoll takes back the last poll's buffers, and fixes the events that Next
// will return. EndPoll must follow, even after a panic.
func (g *Group) BeginPoll() {
	p := &g.poll
	if !p.running.CompareAndSwap(false, true) {
		panic("reliable: Poll called while the same group is being polled")
	}
	p.reader.Recall()

	g.mu.Lock()
	if len(p.conns) == 0 {
		p.conns, g.ready = g.ready, p.conns
	} else {
		p.conns = append(p.conns, g.ready...)
		clear(g.ready)
		g.ready = g.ready[:0]
	}
	g.mu.Unlock()

	for i := range p.conns {
		p.conns[i].countEvents()
	}
}

func (r *readyConn) countEvents() {
	r.events = 0
	c := r.conn
	if c == nil {
		return
	}
	c.mu.Lock()
	if c.moves == r.moves {
		r.events = c.pendingEvents()
	}
	c.mu.Unlock()
}

// Next takes the poll's next event, and reports whether there was one.
// NextMessage must have returned false since the last call.
func (g *Group) Next(ev *Event) bool {
	p := &g.poll
	for ; p.next < len(p.conns); p.next++ {
		if ready := &p.conns[p.next]; ready.events > 0 && g.take(ready, ev) {
			return true
		}
	}
	return false
}

// NextMessage takes the poll's next event if it differs from the last only in its
// Data, as most of a packet's messages do, and reports whether it did.
func (g *Group) NextMessage(data *[]byte) bool {
	p := &g.poll
	if !p.reader.InSeries() {
		return false
	}
	ready := &p.conns[p.next]
	c := ready.conn
	c.mu.Lock()
	if c.moves != ready.moves {
		c.mu.Unlock()
		p.reader.Leave()
		return false
	}
	c.session.TakeEvent(&p.reader)
	*data = p.reader.Message
	ready.events--
	if !p.reader.InSeries() || c.session.CreditDue() {
		g.afterTaking(ready)
	}
	c.mu.Unlock()
	return true
}

// EndPoll keeps the events that Next did not return for the next poll.
func (g *Group) EndPoll() {
	p := &g.poll
	if p.next < len(p.conns) {
		// The interrupted connection goes last, so that one busy peer cannot take up every poll.
		p.conns = append(p.conns, p.conns[p.next])
		p.next++
		g.wake()
	}
	p.conns = slices.Delete(p.conns, 0, p.next)
	p.next = 0
	p.running.Store(false)
}

// take removes a connection's next event, unless it has moved to another group.
func (g *Group) take(ready *readyConn, ev *Event) bool {
	c := ready.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.moves != ready.moves {
		return false
	}
	ready.events--
	if c.joined {
		c.joined = false
		*ev = Event{Kind: Joined, Conn: c, At: g.e.config.Wall()}
		ready.renew()
	} else {
		g.takeQueued(c, ev)
		g.afterTaking(ready)
	}
	return true
}

// afterTaking does what a connection, which is locked, needs once the game has taken some of its events.
func (g *Group) afterTaking(ready *readyConn) {
	c := ready.conn
	if c.session.CreditDue() {
		g.e.timers.Set(&c.timer, 0) // at once, whether or not the game flushes
	}
	c.charge(g.poll.reader.At)
	ready.renew()
}

// renew ends a note that is used up, even if the game stops here, and makes
// another for any events that came since. The connection is locked.
func (r *readyConn) renew() {
	if c := r.conn; r.events == 0 {
		r.conn = nil
		c.listed = false
		c.announce()
	}
}

func (g *Group) takeQueued(c *Conn, ev *Event) {
	p := &g.poll
	c.session.TakeEvent(&p.reader)
	queued := &p.reader.Event
	ev.Conn = c
	ev.Channel = int(queued.Channel)
	ev.Data = queued.Message
	ev.At = g.e.timeOf(queued.At)
	ev.Tag = queued.Tag
	ev.Err = nil
	switch queued.Kind {
	case channel.Received:
		ev.Kind = Message
	case channel.Delivered:
		ev.Kind = Delivered
	case channel.Lost:
		ev.Kind = Lost
	case channel.Connected:
		ev.Kind = Connected
		g.add(c)
	case channel.Closed:
		ev.Kind = Closed
		ev.Err = g.e.config.Explain(c.session.End())
		c.finished = true
		g.remove(c)
		if !c.route.Listed() {
			c.closeAccount()
		}
	}
}

// pendingEvents counts the connection's events. It is locked.
func (c *Conn) pendingEvents() int {
	if c.joined {
		return c.session.Events() + 1
	}
	return c.session.Events()
}

// hasNews reports whether the connection has events that its group has yet to hear of. It is locked.
func (c *Conn) hasNews() bool { return !c.listed && !c.finished && c.pendingEvents() > 0 }

// announce tells the connection's group that it has events, if that is news. It is locked.
func (c *Conn) announce() {
	if c.hasNews() {
		c.group.mu.Lock()
		c.group.list(c)
		c.group.mu.Unlock()
	}
}

// list notes that c has events. Both are locked.
func (g *Group) list(c *Conn) {
	c.listed = true
	g.ready = append(g.ready, readyConn{conn: c, moves: c.moves})
	if len(g.ready) == 1 {
		g.wake()
	}
}

// unlist takes back the announcement of c, which is locked and moving away. A
// group that nobody polls would otherwise hold on to it for ever.
func (g *Group) unlist(c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.listed {
		c.listed = false
		g.ready = slices.DeleteFunc(g.ready, func(r readyConn) bool { return r.conn == c })
	}
}

// unpolled counts the connections that have had news since the last poll.
func (g *Group) unpolled() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.ready)
}

func (g *Group) wake() {
	select {
	case g.signal <- struct{}{}:
	default:
	}
}
