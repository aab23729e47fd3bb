package scene

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

const (
	// longestWait is how much later than its tick a message is handled at most, if the
	// snapshots that would place it keep being incomplete.
	longestWait = time.Second

	// An inbox that holds more than this hands messages over before their time.
	maxInboxBytes = 16 << 20
	letterBytes   = 64 // that each counts for, besides its own
)

// An Event says what a message is about, and when it happened.
type Event struct {
	// ID is the entity that it was emitted for. It is zero for a message that was sent or
	// broadcast, and for an event that was only heard.
	ID ID

	// Gone says that the entity is not shown: it has left, or came and went unseen.
	Gone bool

	// Tick is the server's.
	Tick uint64
}

// On has f called for each message of a type, in the frame that draws its tick. By then
// what the server spawned in that tick is shown. The message is valid only during the call.
// It panics if no server could send that type.
func On[T any, M interface {
	*T
	message.Message
}](c *Client, f func(ev Event, m M)) {
	message.Handle(c.router, func(_ *reliable.Conn, m M) { f(c.event, m) })
}

// An inbox holds messages until their ticks are drawn.
type inbox struct {
	waiting []arrival // by epoch and then tick, and otherwise as they came
	spare   [][]byte
	bytes   int
}

type arrival struct {
	epoch   epoch
	tick    uint64
	id      ID
	to      addressee // in a demo
	channel int       // the schema's
	data    []byte
	at      time.Time
}

func (c *Client) queue(kind frameKind, e epoch, r *frameReader, ev reliable.Event) error {
	a := arrival{epoch: e, tick: r.number(), channel: ev.Channel - controlChannel, at: ev.At}
	switch kind {
	case frameEvent:
		a.id = r.number()
	case frameAnswer:
		a.epoch = c.epoch
		if room := r.number(); c.visit == nil || room != c.visit.room {
			a.data = r.rest
			c.dispatch(a) // its room's ticks mean nothing here
			return r.err()
		}
	}
	if r.failed || a.epoch != c.epoch && !a.epoch.after(c.epoch) {
		return r.err()
	}
	return c.hold(a, r.rest)
}

// hold keeps a copy of a message until it is due.
func (c *Client) hold(a arrival, data []byte) error {
	in := &c.inbox
	if n := len(in.spare); n > 0 {
		a.data, in.spare = in.spare[n-1], in.spare[:n-1]
	}
	a.data = append(a.data, data...)
	i := len(in.waiting)
	for i > 0 && (in.waiting[i-1].epoch.after(a.epoch) || in.waiting[i-1].epoch == a.epoch && in.waiting[i-1].tick > a.tick) {
		i--
	}
	in.waiting = slices.Insert(in.waiting, i, a)
	if in.bytes += len(a.data) + letterBytes; in.bytes > maxInboxBytes {
		if c.deliverAll(); in.bytes > maxInboxBytes {
			return ErrMalformed // so much, for scenes that the player has yet to enter
		}
	}
	return nil
}

// deliverDue hands over the messages of the ticks that have been drawn.
func (c *Client) deliverDue() {
	if v := c.visit; v != nil && v == c.drawn {
		c.deliver(v.hasDrawn)
	}
}

// deliverAll hands over all that is left of an epoch which is ending.
func (c *Client) deliverAll() {
	if c.visit != nil {
		c.deliver(func(*arrival) bool { return true })
	}
}

func (c *Client) deliver(due func(*arrival) bool) {
	in := &c.inbox
	done := 0
	for ; done < len(in.waiting) && c.err == nil && (c.playback == nil || !c.playback.seeking); done++ {
		a := &in.waiting[done]
		if a.epoch.after(c.epoch) || a.epoch == c.epoch && !due(a) {
			break
		}
		if a.epoch == c.epoch {
			c.dispatch(*a)
		}
		in.recycle(a.data)
	}
	in.waiting = slices.Delete(in.waiting, 0, done)
}

func (c *Client) dispatch(a arrival) {
	c.event = Event{ID: a.id, Gone: a.id != 0 && c.valueOf(a.id) == nil, Tick: a.tick}
	c.addressee = a.to
	c.router.Dispatch(reliable.Event{Kind: reliable.Message, Conn: c.dialer.conn, Channel: a.channel, Data: a.data, At: a.at})
}

func (in *inbox) recycle(data []byte) {
	const keptBytes, keptBuffers = 1 << 10, 256
	in.bytes -= len(data) + letterBytes
	if cap(data) <= keptBytes && len(in.spare) < keptBuffers {
		in.spare = append(in.spare, data[:0])
	}
}

func (in *inbox) clear() { *in = inbox{spare: in.spare} }

// hasDrawn reports whether a message's time has come. That is its tick, if its entity is
// shown. Otherwise it waits for a whole snapshot that is no older, which has what it may name.
func (v *visit) hasDrawn(a *arrival) bool {
	late := v.frame.moment - float64(a.tick)
	if late < 0 {
		return false
	}
	return a.id != 0 && v.valueOf(a.id) != nil || v.drawnWhole >= a.tick || late > v.ticks(longestWait)
}
