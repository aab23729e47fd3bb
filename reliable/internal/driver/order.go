package driver

import (
	"slices"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/buffer"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
)

// Two members of a crew may each read a packet of one connection, and come to its
// lock in the wrong order. The session would take the gap for loss, and a
// sequenced channel would drop the older message.
//
// So a packet that skips over a number is held. It goes on when the gap is
// filled, or else when every batch that was being read at the time has been
// handled, which shows that the gap was the network's doing. A packet that comes
// in turn pays for none of this.

// maxHeld is how many holds may wait for a member that has stalled, before the
// others stop reading. Their packets take at most 8 MB.
const maxHeld = 4096

// A heldPacket is a copy of an authentic packet that came early.
type heldPacket struct {
	arrival session.Arrival
	number  uint64
	next    *heldPacket // its connection's, with the next higher number
}

var heldPackets = sync.Pool{New: func() any { return new(heldPacket) }}

// A hold is a crew's note that a packet was held.
type hold struct {
	conn   *Conn
	number uint64
	readBy mono.Time // a time after it was read
}

// hold keeps a packet back if it is early, and reports whether it did. The connection is locked.
func (c *Conn) hold(ws *workspace, in *session.Arrival) bool {
	number, early := c.session.Early(&ws.scratch, in)
	if !early {
		return false
	}
	p := heldPackets.Get().(*heldPacket)
	p.arrival = *in
	p.arrival.Data = buffer.Copy(in.Data)
	p.number = number
	place := &c.held
	for *place != nil && (*place).number <= number {
		place = &(*place).next
	}
	p.next = *place
	*place = p
	ws.holds = append(ws.holds, hold{c, number, ws.now})
	return true
}

// releaseHeld gives the session the held packets up to a number, and those that
// are then in turn. The connection is locked, and must then be finished.
func (c *Conn) releaseHeld(ws *workspace, upTo uint64) {
	for c.held != nil && c.held.number <= max(upTo, c.session.Expected()) {
		p := c.held
		c.held = p.next
		countDrop(c.take(ws, &p.arrival))
		buffer.Put(p.arrival.Data)
		*p = heldPacket{}
		heldPackets.Put(p)
	}
}

// addHolds takes over the holds of a member's batch.
func (c *crew) addHolds(ws *workspace) {
	if len(ws.holds) == 0 {
		return
	}
	c.mu.Lock()
	c.holds = append(c.holds, ws.holds...)
	c.held.Store(int32(len(c.holds)))
	c.mu.Unlock()
	clear(ws.holds)
	ws.holds = ws.holds[:0]
}

// endHolds releases the packets that no batch in hand can precede. Each member
// calls it after each batch, so the last to finish releases them all.
func (c *crew) endHolds(ws *workspace) {
	if c.held.Load() == 0 {
		return
	}
	c.mu.Lock()
	oldestBatch := mono.Never
	for i := range c.members {
		oldestBatch = min(oldestBatch, mono.Time(c.members[i].since.Load()))
	}
	c.holds = slices.DeleteFunc(c.holds, func(h hold) bool {
		over := h.readBy < oldestBatch
		if over {
			ws.holds = append(ws.holds, h)
		}
		return over
	})
	c.held.Store(int32(len(c.holds)))
	c.mu.Unlock()

	for _, h := range ws.holds {
		h.conn.mu.Lock()
		h.conn.releaseHeld(ws, h.number)
		h.conn.finish(ws)
	}
	clear(ws.holds)
	ws.holds = ws.holds[:0]
}
