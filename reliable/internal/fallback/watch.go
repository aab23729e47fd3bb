package fallback

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
)

const (
	// askAfter is how long messages may flow with no ack before one is asked for.
	askAfter = 400 * time.Millisecond

	// From half of the patience on, an ask is repeated at each of this many parts
	// of it. The session's own repeats slow down, and chance could lose them all.
	askParts = 8

	// A timer this late means that our own process stood still, and an answer may be waiting to be read.
	stallThreshold = 250 * time.Millisecond
)

// A watch notices that the carrier in use has stopped answering. An answer is a
// new and prompt ack, since a carrier that works one way still brings packets.
type watch struct {
	acked      uint64    // the largest packet number acknowledged, by either carrier
	answeredAt mono.Time // or when the carrier came into use
	askedAt    mono.Time // when an ack was first asked for since then, or Never
	lastAsk    mono.Time // of our own
	dueAt      mono.Time // when the selector expects to run
	givenUp    bool      // the carrier counts as failed until it answers
}

func (w *watch) restart(now mono.Time) {
	w.answeredAt = now
	w.askedAt = mono.Never
	w.givenUp = false
}

func (w *watch) asked(now mono.Time) { w.askedAt = min(w.askedAt, now) }

func (w *watch) giveUp() { w.givenUp = true }

func (w *watch) excuseStall(now mono.Time) {
	if late := now.Sub(w.dueAt); late > stallThreshold && w.askedAt != mono.Never {
		w.askedAt = min(w.askedAt.Add(late), now)
	}
}

func (w *watch) failAt(patience time.Duration) mono.Time {
	switch {
	case w.givenUp:
		return w.answeredAt
	case w.askedAt == mono.Never:
		return mono.Never
	}
	return w.askedAt.Add(patience)
}

func (w *watch) failed(now mono.Time, patience time.Duration) bool { return now >= w.failAt(patience) }

// askAt returns when to ask for an ack. An idle connection is left to its keep-alives.
func (w *watch) askAt(s *session.Session, patience time.Duration) mono.Time {
	again := w.lastAsk.Add(patience / askParts)
	switch {
	case w.askedAt != mono.Never:
		return max(w.askedAt.Add(patience/2), again)
	case s.ActiveAt() >= w.answeredAt:
		return max(w.answeredAt.Add(askAfter), again)
	}
	return mono.Never
}
