// Package mtu finds the largest datagram that a path carries, by the
// packetization layer path MTU discovery of RFC 8899. It needs no ICMP.
//
// A lost packet proves little on a link that loses packets of every size. So
// each packet that tests a size is followed by a witness, the smallest packet
// that there is. The size has failed only if the one is lost and the other
// arrives, which an outage does not cause and a burst of loss seldom does.
package mtu

import (
	"errors"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// ErrTooSmall reports a path that drops datagrams that cannot be made smaller.
var ErrTooSmall = errors.New("reliable: the path's MTU is too small")

const (
	// maxProbes is how many probes of a size must fail before it counts as too
	// large (RFC 8899, section 5.1.2). No more than that are ever in flight.
	maxProbes = 3

	// maxFloorProbes is the same for a size within the floor, whose failure ends
	// the connection. However much a path loses at random, a probe passes more
	// often than it fails, so chance does this under once in a million.
	maxFloorProbes = 20
)

// A Size is the length of a datagram in bytes. It is narrow because every connection holds a dozen.
type Size int16

// Limits are the sizes that the two sides of a connection allow. They may be equal.
type Limits struct {
	Floor   Size // what a path must carry
	Start   Size // what a new path is taken to carry
	Ceiling Size
}

// A Packet is one that was sent.
type Packet struct {
	Number uint64
	SentAt mono.Time
	Size   Size
	Probe  bool
	Heavy  bool // it left at the rate of a download
}

// A Finder follows the size of one direction of a connection. While no packet
// exceeds the floor and none is lost, it asks for nothing and sets no timer.
type Finder struct {
	dueAt      mono.Time
	agreed     Limits
	limit      Size   // the caller's; zero if it has none
	limits     Limits // agreed, within limit
	size       Size
	probes     uint8  // in flight
	witnessDue bool   // the last packet needs one
	from       uint64 // earlier packets say nothing of the present size

	*findings // nil until a packet is large or lost
}

type findings struct {
	watch  watch
	search search
	stall  stall
}

// Init prepares a Finder for a new connection.
func (f *Finder) Init(limits Limits) {
	f.agreed = limits
	f.Restart(0)
}

// SetLimit keeps the size at or below limit, as far as the floor allows. Zero lifts the limit.
// A change starts the search anew, from the packet numbered next.
func (f *Finder) SetLimit(limit Size, next uint64) {
	if limit != f.limit {
		f.limit = limit
		f.Restart(next)
	}
}

// Restart forgets the old path. The first packet on the new one is numbered next.
func (f *Finder) Restart(next uint64) {
	limits := f.agreed
	if f.limit > 0 {
		limits.Ceiling = max(limits.Floor, min(limits.Ceiling, f.limit))
		limits.Start = min(limits.Start, limits.Ceiling)
	}
	*f = Finder{
		dueAt:  mono.Never,
		agreed: f.agreed,
		limit:  f.limit,
		limits: limits,
		size:   limits.Start,
		probes: f.probes,
		from:   next,
	}
}

// begin makes the findings, if there are none.
func (f *Finder) begin() {
	if f.findings == nil {
		f.findings = new(findings)
		f.search.init(f.limits.Ceiling + 1)
	}
}

// Size returns the size of the largest datagram to send now.
func (f *Finder) Size() int { return int(f.size) }

// Deadline returns when Probe or Blocked next has news.
func (f *Finder) Deadline() mono.Time { return f.dueAt }

// Blocked returns the size of a datagram that the path does not carry though
// it is within the floor, or zero if there is no proof of one.
func (f *Finder) Blocked() int {
	if f.findings == nil || f.watch.failures < maxFloorProbes {
		return 0
	}
	return int(f.watch.size)
}

// Concerns reports whether Sent needs to hear of a packet of the given size.
func (f *Finder) Concerns(now mono.Time, size Size) bool {
	return size > f.limits.Floor-nearlyFull || f.findings != nil && f.stall.suspects(now, size)
}

// InDoubt reports whether a probe is in flight, or packets of the given size keep being lost.
func (f *Finder) InDoubt(now mono.Time, size Size) bool {
	return f.probes > 0 || f.findings != nil && f.stall.suspects(now, size)
}

// AddWitness makes the next packet a witness.
func (f *Finder) AddWitness() {
	f.witnessDue = true
	f.dueAt = 0
}

// Sent notes a packet of data, whose ack takes at most ackWait. It reports
// whether the packet must ask for that ack.
func (f *Finder) Sent(now mono.Time, p Packet, ackWait time.Duration) (ask bool) {
	f.begin()
	if p.Size > f.limits.Floor || f.stall.suspects(now, p.Size) {
		ask = f.watch.sent(now, p, ackWait)
	}
	// Above the first size there is little to save but packets, and on a slow
	// link the probes and the longer datagrams would delay a game's state.
	wanted := f.size < f.limits.Start || p.Heavy && f.size < f.limits.Ceiling
	if wanted && p.Size > f.size-nearlyFull {
		f.search.sentFull(now, f.limits)
	}
	f.schedule()
	return ask
}

// Probe returns the size that the next packet must be padded to, or zero if it
// must be a witness. It is called once Deadline has come.
//
// While the peer is silent, the watch sends witnesses alone. Its probes would
// prove nothing, and wait out an outage in the queue ahead of the game's state.
func (f *Finder) Probe(now mono.Time, silent bool) Size {
	f.begin()
	defer f.schedule()
	if f.witnessDue {
		f.witnessDue = false
		return 0
	}
	if silent && now >= f.watch.deadline() {
		f.watch.postpone(now)
		return 0
	}
	f.probes++
	f.witnessDue = true
	if now >= f.watch.deadline() {
		return f.watch.probe(now, f.limits.Floor)
	}
	return f.search.candidate
}

// Arrived notes a packet that was acknowledged.
func (f *Finder) Arrived(now mono.Time, p Packet) {
	if f.findings == nil && !p.Probe {
		return
	}
	f.begin()
	if p.Probe {
		f.probes--
	}
	if p.Number >= f.from {
		f.stall.arrived(now, p.Size)
		f.watch.arrived(now, p)
		if p.Probe && p.Size > f.size {
			f.size = p.Size
			f.search.advance(now, f.size, f.limits)
		}
	}
	f.schedule()
}

// Lost notes a packet that was lost or given up on, and whether the one after it arrived.
func (f *Finder) Lost(now mono.Time, p Packet, witnessed bool) {
	f.begin()
	if p.Probe {
		f.probes--
	}
	switch {
	case p.Number < f.from:
	case !p.Probe:
		if p.Size <= f.limits.Floor {
			f.stall.lost(now, p.SentAt, p.Size)
		}
	case !witnessed:
	case p.Size == f.search.candidate:
		f.search.failed(now, f.size, f.limits)
	default:
		f.watch.failed(p)
		if p.Size > f.limits.Floor && f.watch.failures >= maxProbes {
			f.fall(p.Number)
		}
	}
	f.schedule()
}

// fall drops to the floor, where data flows while the search finds out how
// much more the path takes (RFC 8899, section 4.3).
func (f *Finder) fall(probe uint64) {
	f.search.init(f.size)
	f.search.begin(f.limits)
	f.size = f.limits.Floor
	f.watch = watch{}
	f.from = probe
}

func (f *Finder) schedule() {
	switch {
	case f.witnessDue, f.Blocked() > 0, f.probes == 0 && f.search.candidate > 0:
		f.dueAt = 0
	case f.probes < maxProbes:
		f.dueAt = f.watch.deadline()
	default:
		f.dueAt = mono.Never
	}
}
