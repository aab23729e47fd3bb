package rewind

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/game/timeline"
)

// A Verdict says what became of a stamp. Zero is not a verdict.
type Verdict uint8

const (
	// Granted means that the view is of the scene that the stamp names.
	Granted Verdict = iota + 1
	// Capped means that the scene was drawn from a tick older than MaxRewind,
	// the client's latency or the History allows, and the oldest tick allowed
	// stands in for that one. A stall does this to honest players, so it is no
	// evidence of cheating.
	Capped
	// Impossible means that the stamp names a tick that has not happened, or is
	// not well formed, and the view is the present. No link can cause that,
	// but a shot that was fired in the player's last room can.
	Impossible
)

// String returns the verdict's name.
func (v Verdict) String() string {
	switch v {
	case Granted:
		return "Granted"
	case Capped:
		return "Capped"
	case Impossible:
		return "Impossible"
	}
	return fmt.Sprintf("Verdict(%d)", uint8(v))
}

// Rewind rebuilds what a stamp says that a client saw, as far as its round
// trip, which the server has measured, allows. The View is valid until the next
// call of any of the History's methods. A client can lengthen its round trip by
// holding back acks, so no rtt reaches past MaxRewind.
//
// The limit holds for each entity too. One that was drawn from an older tick is
// taken from the oldest allowed, which is the same if it was at rest, and the
// verdict does not change.
func (h *History[T]) Rewind(now time.Time, stamp *Stamp, rtt time.Duration) (*View[T], Verdict) {
	v := &h.view
	v.blend, v.scene.entities = h.blend, v.scene.entities[:0]
	if h.count == 0 {
		return v, Impossible
	}
	if newest := h.newest(); !stamp.within(newest.tick) {
		v.scene.entities = append(v.scene.entities, newest.entities...)
		return v, Impossible
	}
	scene, capped := h.resolve(now, stamp.Span, rtt)
	v.addScene(scene)
	for _, e := range stamp.exceptions[:stamp.count] {
		own, _ := h.resolve(now, e.span, rtt)
		v.replace(e.id, own)
	}
	if capped {
		return v, Capped
	}
	return v, Granted
}

// A pair is a span whose ticks have been looked up.
type pair[T any] struct {
	from, to *frame[T]
	fraction float64
}

// pairAt returns the pair of two frames that shows a moment between them.
func pairAt[T any](from, to *frame[T], moment time.Time) pair[T] {
	if !to.at.After(from.at) {
		return pair[T]{from: to, to: to}
	}
	return pair[T]{from, to, float64(moment.Sub(from.at)) / float64(to.at.Sub(from.at))}
}

// resolve holds a span to the client's reach. It is not enough that the moment
// shown is recent: a blend from an older tick would bring that tick's positions
// back. Such a span keeps its moment, and is blended from ticks within reach,
// which is the same for an entity that kept its course.
func (h *History[T]) resolve(now time.Time, span timeline.Span, rtt time.Duration) (p pair[T], capped bool) {
	limit := now.Add(-h.cfg.reach(rtt))
	oldest := h.oldestFrom(limit)
	p = pair[T]{h.lookup(span.From), h.lookup(span.To), span.Fraction}
	forgotten := span.From < p.from.tick
	if p.from.tick >= oldest.tick {
		return p, forgotten
	}

	shown := p.from.at.Add(time.Duration(p.fraction * float64(p.to.at.Sub(p.from.at))))
	before := h.lookup(oldest.tick - 1)
	switch {
	case shown.After(oldest.at):
		return pairAt(oldest, p.to, shown), true
	case shown.Before(limit) || now.Sub(before.at) > h.cfg.MaxRewind:
		return pair[T]{from: oldest, to: oldest}, true
	default:
		// The limit falls between two ticks, and the moment is just within it.
		return pairAt(before, oldest, shown), forgotten || p.from != before || p.to != oldest
	}
}
