package recovery

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// ackMemory is how many acks report each packet, so that a lost ack is
	// seldom mistaken for lost data.
	ackMemory = 8

	// gapAcks is how many packets after a gap are acknowledged at once. A link
	// that lost a packet may well lose the ack that says so.
	gapAcks = 2
)

// An Acker decides when to acknowledge, and what to say. An ack rides on
// whatever packet leaves next; Due says when one must leave for its sake.
type Acker struct {
	Window
	due      mono.Time
	at       mono.Time // when the largest packet arrived
	delay    time.Duration
	wide     bool  // whether the largest packet's number took four bytes
	news     bool  // whether a packet arrived since the last ack
	askedNow bool  // whether one of those asked for its ack at once
	hurry    uint8 // packets still to acknowledge at once
	written  uint8 // acks so far, modulo 256

	// floors are the low bits of the packet numbers that the next acks must reach back to.
	floors [ackMemory]uint32
}

// Init sets how long an ack may wait for a ride.
func (a *Acker) Init(delay time.Duration) { a.delay, a.due = delay, mono.Never }

// Arrived records a fresh, authentic packet, whose header holds its full number.
func (a *Acker) Arrived(at mono.Time, h *wire.Header, discarded bool) {
	late := h.Number < a.largest
	if h.Number > a.largest+1 {
		a.hurry = gapAcks
	}
	if !late {
		a.at, a.wide = at, h.Wide
	}
	// Only a sender that asks for acks has receipts to be honest about.
	a.Add(h.Number, discarded && h.Ask != wire.AskNone)
	a.news = true
	a.askedNow = a.askedNow || h.Ask == wire.AskNow
	if late {
		// Its sender may count it lost by now, unless the next acks reach back to it.
		for i := range a.floors {
			a.floors[i] = uint32(min(a.expand(a.floors[i]), h.Number))
		}
	}

	switch {
	case h.Ask == wire.AskNone:
	case h.Ask == wire.AskNow || late || a.hurry > 0:
		a.due = min(a.due, at)
	default:
		a.due = min(a.due, at.Add(a.delay))
	}
	if a.hurry > 0 {
		a.hurry--
	}
}

// expand returns a floor in full. None is beyond the packet that is next in turn.
func (a *Acker) expand(floor uint32) uint64 {
	next := a.largest + 1
	return next - uint64(uint32(next)-floor)
}

// Due returns when an ack must be sent, even alone.
func (a *Acker) Due() mono.Time { return a.due }

// HasNews reports whether an ack would say anything new.
func (a *Acker) HasNews() bool { return a.news }

// AskedNow reports whether the next ack answers a packet that asked for it at once.
func (a *Acker) AskedNow() bool { return a.askedNow }

// Write returns the ack to send now, with its runs in room.
// At least one packet must have arrived.
func (a *Acker) Write(now mono.Time, room *[wire.MaxRuns]byte) wire.Ack {
	floor := &a.floors[a.written%ackMemory]
	runs := a.appendRuns(room[:0], min(a.expand(*floor), a.largest))
	*floor = uint32(a.largest + 1)
	a.written++
	a.news = false
	a.askedNow = false
	a.due = mono.Never
	return wire.Ack{Largest: a.largest, Wide: a.wide, Hold: wire.NewHold(now.Sub(a.at)), Runs: runs}
}
