package scene

import (
	"slices"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/timeline"
)

// A clientKind is what a client keeps for a type of entity.
type clientKind struct {
	*kind
	slab any

	step         func(v any, input uint64) // for an entity that the player controls; may be nil
	move         func(v any)               // for one that it has spawned; may be nil
	extrapolated bool

	onSpawn, onLeave []func(ID, any)

	spareValues []any
	spareShown  []*shown
}

func (k *clientKind) newValue() any {
	n := len(k.spareValues)
	if n == 0 {
		return k.New()
	}
	v := k.spareValues[n-1]
	k.spareValues = k.spareValues[:n-1]
	return v
}

func (k *clientKind) newShown(id ID) *shown {
	var e *shown
	if n := len(k.spareShown); n > 0 {
		e, k.spareShown = k.spareShown[n-1], k.spareShown[:n-1]
	} else {
		e = &shown{ticks: *timeline.NewTrack(func(a, _ struct{}, _ float64) struct{} { return a }), value: k.New()}
		e.states = e.near[:0]
	}
	*e = shown{id: id, kind: k, ticks: e.ticks, states: e.states[:0], value: e.value, offset: offset{from: e.offset.from, to: e.offset.to}}
	return e
}

func (k *clientKind) recycle(e *shown) {
	e.forget(len(e.states))
	e.ticks.Reset()
	k.spareShown = append(k.spareShown, e)
}

// A shown is an entity on a client. What each snapshot and frame needs of it is in
// one piece of memory, since a client comes to it with a cold cache.
type shown struct {
	id   ID
	kind *clientKind

	prediction *prediction // nil unless it is predicted
	over       bool        // it was predicted, and is to leave at once

	// What the server has said.
	removed bool
	knownAt uint64                   // the newest of ticks
	states  []state                  // one for each change, from the one that is being drawn
	near    [3]state                 // holds states until there are more
	ticks   timeline.Track[struct{}] // at which its state is known

	// What is drawn.
	value   any
	span    timeline.Span
	copied  uint64 // the tick of the state that value is a plain copy of, or 0
	visible bool
	ended   bool // it has been drawn at the end of its first state
	offset  offset
}

// A state is an entity as it was from some tick on.
type state struct {
	tick   uint64
	before uint64 // the last tick at which it was known to have the state before, or 0 after a jump
	end    uint64 // the tick after which it is gone or out of view, or 0
	mark   mark
	value  any
}

func (e *shown) newest() *state { return &e.states[len(e.states)-1] }

// present reports whether the server's last word is that the entity is in view.
func (e *shown) present() bool { return len(e.states) > 0 && e.newest().end == 0 }

func (e *shown) endAt(tick uint64) {
	if e.present() {
		e.newest().end = tick
	}
	e.over = e.prediction != nil
}

// forget drops the oldest n states.
func (e *shown) forget(n int) {
	for _, s := range e.states[:n] {
		e.kind.spareValues = append(e.kind.spareValues, s.value)
	}
	e.states = slices.Delete(e.states, 0, n)
}

// change adds a state that differs from the last.
func (v *visit) change(e *shown, from replicate.State) {
	if e.removed || from.Tick <= e.knownAt {
		return
	}
	s := state{tick: from.Tick, mark: mark(from.Codes[0]), value: e.kind.newValue()}
	s.value.(value).SetCodes(from.Codes[1:])
	removedAt := s.mark.removedAt(from.Tick)
	if removedAt != 0 {
		s.tick = max(removedAt, e.knownAt+1)
	}
	if e.present() && e.newest().mark.jumps() == s.mark.jumps() {
		s.before = e.knownAt
		e.ticks.Add(s.tick, struct{}{})
	} else {
		e.ticks.Teleport(s.tick, struct{}{})
	}
	e.states = append(e.states, s)
	e.knownAt = s.tick
	if removedAt != 0 {
		e.removed = true
		e.endAt(s.tick)
	}
	if e.extrapolates() && s.before != 0 {
		v.smooth(e)
	}
}

// rest notes that an entity still had its newest state at a tick.
func (v *visit) rest(e *shown, tick uint64) {
	if tick <= e.knownAt || !e.present() {
		return
	}
	stops := e.extrapolates() && e.knownAt == e.newest().tick
	e.ticks.Add(tick, struct{}{})
	e.knownAt = tick
	if stops {
		v.smooth(e)
	}
}

func (e *shown) extrapolates() bool { return e.kind.extrapolated && e.prediction == nil }

// stateAt returns the index of the state that the entity had at a tick, or of the oldest.
func (e *shown) stateAt(tick uint64) int {
	i := 0
	for i+1 < len(e.states) && e.states[i+1].tick <= tick {
		i++
	}
	return i
}
