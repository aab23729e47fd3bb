package reliable

import (
	"iter"
	"slices"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/prefetch"
)

// A turn is a group's note that a connection has events.
//
// The events themselves stay with the connection. That is what lets them follow
// it to another group, and what ties its flow control to the game's polling.
type turn struct {
	conn   *Conn
	moves  uint32 // the connection's when the note was made
	events int    // how many the current Poll will yield
}

// Poll yields the events that were queued when it began, and never blocks.
// Each connection's come in order. After a break, the rest stay queued.
//
// It panics if the group is already being polled.
func (g *Group) Poll() iter.Seq[Event] {
	return func(yield func(Event) bool) { g.poll(yield) }
}

// Ready returns a channel that receives when Poll has something to yield, for
// a server without a tick. A signal may be spurious, but none is missed.
func (g *Group) Ready() <-chan struct{} { return g.signal }

func (g *Group) poll(yield func(Event) bool) {
	if !g.polling.CompareAndSwap(false, true) {
		panic("reliable: Poll called while the same group is being polled")
	}
	done := 0
	defer func() {
		if done < len(g.turns) {
			// The interrupted turn goes last, so that one busy peer cannot take up every Poll.
			g.turns = append(g.turns, g.turns[done])
			done++
			g.wake()
		}
		g.turns = slices.Delete(g.turns, 0, done)
		g.polling.Store(false)
	}()
	g.begin()
	for ; done < len(g.turns); done++ {
		for t := &g.turns[done]; t.events > 0; {
			ev, ok := g.take(t)
			if t.events == 0 && ok {
				t.conn = nil // its note is used up, even if the game stops here
			}
			if ok && !yield(ev) {
				return
			}
		}
	}
}

// begin takes back the last Poll's buffers, and fixes what this one will yield.
func (g *Group) begin() {
	for _, b := range g.lent {
		buffer.Put(b)
	}
	clear(g.lent)
	g.lent = g.lent[:0]

	g.mu.Lock()
	g.turns = append(g.turns, g.ready...)
	clear(g.ready)
	g.ready = g.ready[:0]
	g.mu.Unlock()

	for _, t := range g.turns {
		if t.conn != nil {
			prefetch.Of(t.conn)
		}
	}
	for i := range g.turns {
		t := &g.turns[i]
		if t.events = 0; t.conn != nil {
			t.conn.mu.Lock()
			t.conn.session.Prefetch()
			if t.conn.moves == t.moves {
				t.events = t.conn.pending()
			}
			t.conn.mu.Unlock()
		}
	}
}

// take removes the next event of a turn, unless its connection has moved.
func (g *Group) take(t *turn) (ev Event, ok bool) {
	c := t.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.moves != t.moves {
		t.events = 0
		return ev, false
	}
	if c.joined {
		c.joined, ev = false, Event{Kind: Joined, Conn: c, At: g.e.Now()}
	} else {
		ev = g.takeQueued(c)
	}
	if t.events--; t.events == 0 {
		c.listed = false
		c.announce()
	}
	return ev, true
}

func (g *Group) takeQueued(c *Conn) Event {
	queued, credit := c.session.TakeEvent()
	if credit {
		g.e.timers.set(&c.timer, 0) // at once, whether or not the game flushes
	}
	ev := Event{Conn: c, Channel: int(queued.Channel), At: g.e.timeOf(queued.At), Tag: queued.Tag}
	switch queued.Kind {
	case channel.Received:
		ev.Kind, ev.Data = Message, slices.Clip(queued.Message)
		g.lent = append(g.lent, queued.Message)
	case channel.Delivered:
		ev.Kind = Delivered
	case channel.Lost:
		ev.Kind = Lost
	case channel.Connected:
		ev.Kind = Connected
		g.add(c)
	case channel.Closed:
		ev.Kind, ev.Err, c.finished = Closed, endError(c.session.End()), true
		g.remove(c)
		if c.registered == nil {
			c.closeAccount()
		}
	}
	c.charge(queued.At)
	return ev
}

// pending counts the connection's events. It is locked.
func (c *Conn) pending() int {
	if c.joined {
		return c.session.Events() + 1
	}
	return c.session.Events()
}

// announce tells the connection's group that it has events, if that is news. It is locked.
func (c *Conn) announce() {
	if c.listed || c.finished || c.pending() == 0 {
		return
	}
	c.listed = true
	g := c.group
	g.mu.Lock()
	g.ready = append(g.ready, turn{conn: c, moves: c.moves})
	first := len(g.ready) == 1
	g.mu.Unlock()
	if first {
		g.wake()
	}
}

// unlist takes back the announcement of c, which is locked and moving away. A
// group that nobody polls would otherwise hold on to it for ever.
func (g *Group) unlist(c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.listed {
		g.ready = slices.DeleteFunc(g.ready, func(t turn) bool { return t.conn == c })
	}
}

// unpolled counts the connections that have had news since the last Poll.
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
