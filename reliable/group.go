package reliable

import (
	"errors"
	"fmt"
	"iter"

	"github.com/gamewire/gamewire/reliable/internal/driver"
)

// A Group is some of an endpoint's connections, polled and flushed together:
// a room, as a rule. A group that stalls harms only its own connections.
//
// One goroutine polls a group; its other methods are safe from any. It needs no closing.
type Group driver.Group

func (g *Group) driver() *driver.Group { return (*driver.Group)(g) }

// NewGroup returns an empty group.
func (e *Endpoint) NewGroup() *Group { return (*Group)(e.driver().NewGroup()) }

// MoveTo makes g the connection's group. There it begins with a Joined event,
// followed in order by those that the old group had not yielded.
// It may be called inside Poll. Moving to the same group does nothing.
//
// It fails with ErrClosed once Closed has been yielded.
func (c *Conn) MoveTo(g *Group) error {
	if g == nil || g.driver().Endpoint() != c.driver().Endpoint() {
		return errors.New("reliable: a connection can move only to a group of its own endpoint")
	}
	return c.driver().MoveTo(g.driver())
}

// Len returns the number of connections that Conns would yield.
func (g *Group) Len() int { return g.driver().Len() }

// Conns yields the group's connections as they were when the loop began, in the
// order that they joined. A connection is one of them from when it is moved
// here, or Poll yields its Connected, until Poll yields its Closed.
func (g *Group) Conns() iter.Seq[*Conn] {
	// In this form it is inlined, and a loop over it allocates nothing.
	return func(yield func(*Conn) bool) {
		for _, c := range g.driver().Members() {
			if !yield((*Conn)(c)) {
				return
			}
		}
	}
}

// Broadcast sends data to every connection in the group that is not closing.
// One that refuses it does not stop the others, and the error names each such.
func (g *Group) Broadcast(channel int, data []byte) error {
	var errs []error
	now := g.driver().Endpoint().SendTime(channel)
	for _, c := range g.driver().Members() {
		if err := c.Send(now, channel, data); err != nil && !errors.Is(err, ErrClosed) {
			errs = append(errs, fmt.Errorf("%v: %w", (*Conn)(c).path(), err))
		}
	}
	return errors.Join(errs...)
}

// Flush sends what has been queued on the group's connections, on the caller's
// goroutine: as few datagrams to each as will do, and many to a system call.
// What congestion control holds back follows in the background.
func (g *Group) Flush() { g.driver().Flush() }

// Poll yields the events that were queued when it began, and never blocks.
// Each connection's come in order. After a break, the rest stay queued.
//
// It panics if the group is already being polled.
func (g *Group) Poll() iter.Seq[Event] {
	return func(yield func(Event) bool) { g.yieldEvents(yield) }
}

func (g *Group) yieldEvents(yield func(Event) bool) {
	d := g.driver()
	d.BeginPoll()
	defer d.EndPoll()
	var ev driver.Event
	for d.Next(&ev) {
		event := Event{Kind(ev.Kind), (*Conn)(ev.Conn), ev.Channel, ev.Data, ev.At, ev.Tag, ev.Err}
		for more := true; more; more = d.NextMessage(&event.Data) {
			if !yield(event) {
				return
			}
		}
	}
}

// Ready returns a channel that receives when Poll has something to yield, for
// a server without a tick. A signal may be spurious, but none is missed.
func (g *Group) Ready() <-chan struct{} { return g.driver().Ready() }
