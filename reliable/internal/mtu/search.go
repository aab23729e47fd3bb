package mtu

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// precision is how near a search comes to the path's size: about 1% of it.
	precision = 16

	// A packet within nearlyFull bytes of the size is one that a larger size
	// would help. A search waits for fullPackets of them, so that a connection
	// with only the odd large message does not pay for one.
	nearlyFull  = 64
	fullPackets = 16

	// The rest between searches doubles from minRest, maxRestDoublings times. It
	// is far below the ten minutes of RFC 8899, section 5.1.1, because a match
	// is no longer than that, and a path that has not changed costs three probes.
	minRest          = time.Second
	maxRestDoublings = 5
)

// A search looks for a larger size, with one probe at a time (RFC 8899, section 5.3).
//
// It begins with the size that last failed. If that passes, the path has widened
// or was never narrow, and the ceiling is next. From a failure on, it bisects.
type search struct {
	restUntil mono.Time
	candidate Size // zero between searches
	tooLarge  Size // the least that has failed, or more than the ceiling
	failures  uint8
	full      uint8 // packets since the rest ended
	rests     uint8
}

func (s *search) init(tooLarge Size) { *s = search{tooLarge: tooLarge} }

// sentFull notes a packet that was nearly full.
func (s *search) sentFull(now mono.Time, limits Limits) {
	if s.candidate > 0 || now < s.restUntil {
		return
	}
	s.full++
	if s.full == fullPackets {
		s.begin(limits)
	}
}

func (s *search) begin(limits Limits) {
	s.candidate = min(s.tooLarge, limits.Ceiling)
	s.tooLarge = limits.Ceiling + 1
	s.full = 0
}

// failed notes a probe of the candidate that failed.
func (s *search) failed(now mono.Time, size Size, limits Limits) {
	s.failures++
	if s.failures == maxProbes {
		s.tooLarge = s.candidate
		s.advance(now, size, limits)
	}
}

// advance picks the next candidate above the size that is known to pass.
func (s *search) advance(now mono.Time, size Size, limits Limits) {
	s.failures = 0
	switch {
	case size < limits.Start && limits.Start < s.tooLarge:
		s.candidate = limits.Start
	case size < limits.Ceiling && limits.Ceiling < s.tooLarge:
		s.candidate = limits.Ceiling
	case s.tooLarge-size > precision:
		s.candidate = (size + s.tooLarge) / 2
	default:
		s.candidate = 0
		s.restUntil = now.Add(minRest << s.rests)
		s.rests = min(s.rests+1, maxRestDoublings)
	}
}
