package mtu

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

const (
	// stallDelay is long enough for plain loss to have let every usual size through.
	stallDelay = time.Second

	// stallMemory outlasts the wait for any resend.
	stallMemory = 5 * time.Second
)

// A stall notices that packets within the floor keep being lost, and that none
// as large arrives. Only then are they watched, so that they cost nothing on a
// path that carries them.
type stall struct {
	from     mono.Time // stallDelay after the first packet to be lost was sent
	until    mono.Time // stallMemory after the last one that exceeded passed
	passedAt mono.Time
	passed   Size // the largest to arrive since the first loss, or less once that is out of date
}

// suspects reports whether a packet that leaves now is to be watched.
func (s *stall) suspects(now mono.Time, size Size) bool {
	return size > s.passed && s.from <= now && now < s.until
}

func (s *stall) arrived(now mono.Time, size Size) {
	if size >= s.passed {
		s.passed = size
		s.passedAt = now
	}
}

func (s *stall) lost(now, sentAt mono.Time, size Size) {
	if now >= s.until {
		*s = stall{from: sentAt.Add(stallDelay)}
	}
	if now.Sub(s.passedAt) >= stallDelay { // the path may have narrowed since
		s.passed = min(s.passed, size-1)
	}
	if size > s.passed {
		s.until = now.Add(stallMemory)
	}
}
