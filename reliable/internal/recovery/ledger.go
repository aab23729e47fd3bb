// Package recovery finds out what became of packets: the receiver's replay
// window and acks, and the sender's round trip, loss detection and probes.
// It follows RFC 9002, except where docs/protocol.md says why not.
package recovery

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/ring"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// MaxPackets bounds the packets that a Ledger remembers. Past it, the oldest
// is given up on.
const MaxPackets = 8192

// usualPackets is what the lightest game comes to have in flight. Growing to it would only leave garbage.
const usualPackets = 4

// A Fate is what became of a packet.
type Fate uint8

// The fates.
const (
	Acked     Fate = iota
	Discarded      // acknowledged, but the peer threw away a message in it
	Lost           // later packets were acknowledged
	Abandoned      // nothing was heard for too long
	Overdue        // not settled yet, but its contents are worth sending again
)

// Arrived reports whether the peer received the packet.
func (f Fate) Arrived() bool { return f <= Discarded }

// A Ref names something in a packet whose sender must learn the packet's fate.
// The Ledger only keeps it.
type Ref struct {
	ID      uint64
	Offset  uint32 // of the bytes of a message
	Length  uint16 // of those bytes, or how many whole messages there are from ID on
	Channel uint8
	Kind    wire.Kind
}

// A Packet is the record of one that was sent.
type Packet struct {
	SentAt   mono.Time
	InFlight int32  // bytes in flight once it had left
	Size     uint16 // what it counts against the congestion window; 0 for a bare ack
	Probe    uint16 // the size that it tests the path for, if it does; its loss is then no sign of a bad path
	Ask      wire.Ask
	Bulk     bool // it carried nothing but bulk data
	Limited  bool // the path, not the game, set the pace
	Detour   bool // it went to an unproven address, so its fate says nothing about the path

	settled  bool
	refs     uint16
	firstRef uint32
}

// An Observer is told what acks and timers reveal. It must not add packets meanwhile.
type Observer interface {
	// Measured reports the round trip of a packet, before its fate.
	Measured(now mono.Time, number uint64, p *Packet, rtt time.Duration)
	// Settled reports the fate of a packet, once.
	Settled(now mono.Time, number uint64, p *Packet, fate Fate)
	// Carried reports the same fate for each Ref of the packet.
	Carried(ref Ref, fate Fate)
}

// A Ledger numbers the packets of one direction and remembers each until its
// fate is known.
type Ledger struct {
	RTT RTT

	observer Observer
	packets  ring.Queue[Packet] // the front one is unsettled
	first    uint64             // its number
	acked    uint64             // the largest number acknowledged
	route    uint64             // the first number sent on the present route, or since it stalled
	resumed  uint64             // the first packet since a silence ended, until one is measured
	inFlight int32
	bulk     int32 // the part of inFlight that is bulk data
	refs     ring.Queue[Ref]
	firstRef uint32
	lossless bool // see SetLossless
	excused  bool // a stall's round trips were left out, and none has been measured since

	loss  lossDetector
	probe probeTimer
}

// stillSilent stands for a packet number that is not yet known.
const stillSilent = math.MaxUint64

// Init prepares the ledger for a peer that may hold acks for ackDelay.
func (l *Ledger) Init(o Observer, ackDelay, rttGuess time.Duration) {
	l.observer, l.first = o, 1
	l.loss.at, l.probe.ackDelay = mono.Never, ackDelay
	l.RTT.Guess(rttGuess)
	l.packets.Reserve(usualPackets)
}

// NewRoute makes the round trip a guess again, until a packet sent from now on
// is acknowledged (RFC 9000, section 9.4).
func (l *Ledger) NewRoute() {
	l.RTT.Guess(l.RTT.Smoothed)
	l.route = l.Next()
}

// Next returns the number of the next packet.
func (l *Ledger) Next() uint64 { return l.first + uint64(l.packets.Len()) }

// LargestAcked returns the highest number that the peer has acknowledged, or 0.
func (l *Ledger) LargestAcked() uint64 { return l.acked }

// InFlight returns the bytes whose fate is unknown, and how many of them are not bulk data.
func (l *Ledger) InFlight() (all, live int) { return int(l.inFlight), int(l.inFlight - l.bulk) }

// Awaiting reports whether a packet that asked for an ack is still unsettled.
func (l *Ledger) Awaiting() bool { return l.probe.awaited > 0 }

// HasRefs reports whether anything in flight may need a resend or a receipt.
func (l *Ledger) HasRefs() bool { return l.refs.Len() > 0 }

// Sent records the packet numbered Next.
func (l *Ledger) Sent(record *Packet, refs []Ref) {
	if l.packets.Len() == MaxPackets {
		l.settle(record.SentAt, l.first, Abandoned)
		l.forget()
	}
	p := l.packets.Add()
	*p = *record
	l.count(p, 1)
	p.InFlight = l.inFlight
	p.refs = uint16(len(refs))
	p.firstRef = l.firstRef + uint32(l.refs.Len())
	for _, ref := range refs {
		l.refs.Push(ref)
	}
	l.probe.sent(p)
}

var errUnsent = errors.New("ack of a packet that was never sent")

// Ack applies an ack that arrived at the given time. Acks must be applied in
// the order that the peer wrote them; an overtaken one is to be left out.
func (l *Ledger) Ack(at mono.Time, ack *wire.Ack) error {
	largest := ack.Expand(l.acked)
	var covered uint64
	for _, run := range ack.Runs {
		covered += wire.Run(run).Len()
	}
	if largest >= l.Next() || covered > largest {
		return errUnsent
	}
	// Packets between these two were abandoned, and only now can count as lost or not.
	unjudged, kept := l.acked+1, l.first
	if largest > l.acked {
		if l.Stalled() {
			l.endStall()
		}
		l.acked, l.probe.count, l.probe.since = largest, 0, at
		if l.resumed == stillSilent {
			l.resumed = l.Next()
		}
		l.measure(at, largest, ack.Hold)
	}

	// Oldest first, so that receipts come in the order of sending.
	lo := largest + 1 - covered
	for _, b := range slices.Backward(ack.Runs) {
		run := wire.Run(b)
		hi := lo + run.Len()
		if run.Kind() != wire.RunMissing {
			fate := Acked
			if run.Kind() == wire.RunDiscarded {
				fate = Discarded
			}
			l.loss.arrived(at, lo, hi, &l.RTT)
			for ; unjudged < min(hi, kept); unjudged++ {
				l.loss.count(unjudged < lo)
			}
			for n := max(lo, l.first); n < hi; n++ {
				l.settle(at, n, fate)
			}
		}
		lo = hi
	}
	l.detectLoss(at)
	return nil
}

// measure samples the round trip. Unlike RFC 9002, it uses packets that asked
// for no ack, and holds beyond the peer's ack delay: in a game most are such.
func (l *Ledger) measure(at mono.Time, n uint64, hold wire.Hold) {
	held, known := hold.Duration()
	if !known || n < max(l.first, l.route) {
		return
	}
	p := l.packet(n)
	if rtt := at.Sub(p.SentAt) - held; rtt >= 0 && !p.Detour {
		l.RTT.Add(rtt)
		l.excused = false
		// After a silence the path may have slowed for good (RFC 9002, section 5.2).
		// A packet that sat out the outage says nothing of that.
		if l.resumed > 0 && n >= l.resumed {
			l.RTT.least = rtt
			l.resumed = 0
		}
		l.observer.Measured(at, n, p, rtt)
	}
}

func (l *Ledger) packet(n uint64) *Packet { return l.packets.At(int(n - l.first)) }

// count adds a packet to the totals in flight, or with sign -1 takes it off.
func (l *Ledger) count(p *Packet, sign int32) {
	l.inFlight += sign * int32(p.Size)
	if p.Bulk {
		l.bulk += sign * int32(p.Size)
	}
	if p.Ask != wire.AskNone {
		l.probe.awaited += sign
	}
}

func (l *Ledger) settle(now mono.Time, n uint64, fate Fate) {
	p := l.packet(n)
	if p.settled {
		return
	}
	p.settled = true
	l.count(p, -1)
	if p.ordinary() && fate != Abandoned {
		l.loss.count(!fate.Arrived())
	}
	l.observer.Settled(now, n, p, fate)
	l.report(p, fate)
}

func (l *Ledger) report(p *Packet, fate Fate) {
	for i := range int(p.refs) {
		l.observer.Carried(*l.refs.At(int(p.firstRef-l.firstRef) + i), fate)
	}
}

// forget drops the settled packets at the front.
func (l *Ledger) forget() {
	for l.packets.Len() > 0 && l.packets.At(0).settled {
		refs := l.packets.Front().refs
		l.packets.Drop()
		for range refs {
			l.refs.Drop()
		}
		l.first++
		l.firstRef += uint32(refs)
	}
}
