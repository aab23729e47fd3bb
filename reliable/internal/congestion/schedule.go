package congestion

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A schedule shares one rate among any number of senders, with no lock.
//
// A sender books the next stretch of an endless line of bytes, and waits until
// the pace has reached it. Each holds one booking at a time, so those that want
// more take equal turns, and what one does not want goes to the others.
type schedule struct {
	pace   sharedPace
	booked atomic.Int64 // the end of the last booking
	waited atomic.Bool  // whether a sender has had to wait since this was cleared
}

// A pace moves along the line. The zero value is no limit.
type pace struct {
	from     mono.Time // it stands still until then
	position int64
	rate     Rate
}

// A sharedPace holds a pace for one writer and any number of readers, none of
// whom waits or allocates. It is a seqlock with two copies: the writer fills the
// one that is not being read.
type sharedPace struct {
	version atomic.Uint32
	copies  [2]struct {
		from, position atomic.Int64
		rate           atomic.Uint64
	}
}

func (s *sharedPace) load() pace {
	for {
		version := s.version.Load()
		c := &s.copies[version%2]
		p := pace{from: mono.Time(c.from.Load()), position: c.position.Load(), rate: Rate(math.Float64frombits(c.rate.Load()))}
		if s.version.Load() == version {
			return p
		}
	}
}

func (s *sharedPace) store(p pace) {
	c := &s.copies[(s.version.Load()+1)%2]
	c.from.Store(int64(p.from))
	c.position.Store(p.position)
	c.rate.Store(math.Float64bits(float64(p.rate)))
	s.version.Add(1)
}

func (p *pace) positionAt(now mono.Time) int64 {
	return p.position + int64(float64(p.rate)*max(now.Sub(p.from), 0).Seconds())
}

// timeOf returns when the pace reaches a position.
func (p *pace) timeOf(position int64) mono.Time {
	if position < p.position {
		return 0
	}
	return p.from.Add(p.rate.Time(int(min(position-p.position, maxBytes))))
}

// set changes the rate, to take effect after a pause. Zero is no limit.
// Calls must not overlap.
func (s *schedule) set(now mono.Time, rate Rate, pause time.Duration) {
	next := pace{from: now.Add(pause), position: s.booked.Load(), rate: rate}
	if old := s.pace.load(); old.rate > 0 {
		next.from = max(next.from, old.from)
		next.position = old.positionAt(now)
	}
	s.pace.store(next)
}

// book returns the start of a stretch of size bytes. Up to slack of unused time may be made up for.
func (s *schedule) book(p *pace, now mono.Time, size int, slack time.Duration) int64 {
	earliest := p.positionAt(now.Add(-slack))
	for {
		booked := s.booked.Load()
		start := max(booked, earliest)
		if s.booked.CompareAndSwap(booked, start+int64(size)) {
			return start
		}
	}
}

// refund gives back bytes that were booked and not used.
func (s *schedule) refund(size int) { s.booked.Add(-int64(size)) }

// raise sets a flag, and leaves its cache line alone if it is set already.
func raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}
