package rewind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"
)

// ErrTooManyEntities means that a tick would exceed MaxEntities.
var ErrTooManyEntities = errors.New("rewind: too many entities")

// A History holds the entities of recent ticks. T is what a shot needs to know
// of one: a [Body], or a type of the game's. It is copied by assignment, so it
// must not refer to memory that changes.
//
// A History is for one goroutine at a time.
type History[T any] struct {
	cfg    Config
	blend  func(a, b T, fraction float64) T
	frames []frame[T] // a ring of count frames, from first
	first  int
	count  int
	view   View[T]
}

type frame[T any] struct {
	tick     uint64
	at       time.Time
	entities []entity[T] // in order of id
}

type entity[T any] struct {
	id    uint64
	since uint64 // the tick at which it last appeared or teleported
	state T
}

// NewHistory returns an empty History. Its blend must interpolate as the
// clients do; for a Body that is [BlendBodies].
func NewHistory[T any](cfg Config, blend func(a, b T, fraction float64) T) (*History[T], error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	if blend == nil {
		return nil, errors.New("rewind: a History needs a blend function")
	}
	return &History[T]{cfg: cfg, blend: blend, frames: make([]frame[T], cfg.Ticks)}, nil
}

// Begin starts the record of a tick, with no entities, and forgets the oldest
// if need be. Ticks must rise, and be numbered as the snapshots are. Those that
// are sent to no client may be left out.
//
// Only differences between the times given here and to Rewind matter. A server
// whose ticks lengthen under load should give game time, which grows by the
// normal period each tick, so that the limits stretch as its clients' delays do.
func (h *History[T]) Begin(now time.Time, tick uint64) error {
	if h.count > 0 && tick <= h.newest().tick {
		return fmt.Errorf("rewind: tick %d does not follow tick %d; Reset the History to count afresh", tick, h.newest().tick)
	}
	if h.count < len(h.frames) {
		h.count++
	} else {
		h.first = (h.first + 1) % len(h.frames)
	}
	f := h.newest()
	*f = frame[T]{tick, now, f.entities[:0]}
	return nil
}

// Set records an entity in the tick last begun. Give it the state that clients
// will decode, after quantizing. It is quickest in order of id.
func (h *History[T]) Set(id uint64, state T) error {
	_, err := h.record(id, state)
	return err
}

// Teleport is Set for a state that the entity did not travel to, such as a
// respawn. No stamp finds it on the way: as in [timeline.Track.Teleport], it
// stays where it was until this tick. A later Set in the tick keeps the jump.
//
// An entity that was missing from the tick before has teleported in any case.
func (h *History[T]) Teleport(id uint64, state T) error {
	e, err := h.record(id, state)
	if err == nil {
		e.since = h.newest().tick
	}
	return err
}

func (h *History[T]) record(id uint64, state T) (*entity[T], error) {
	if h.count == 0 {
		return nil, errors.New("rewind: call Begin before Set or Teleport")
	}
	f := h.newest()
	i, found := len(f.entities), false
	if i > 0 && f.entities[i-1].id >= id {
		i, found = f.search(id)
	}
	switch {
	case found:
		f.entities[i].state = state
	case len(f.entities) == h.cfg.MaxEntities:
		return nil, fmt.Errorf("%w: entity %d exceeds the MaxEntities of %d", ErrTooManyEntities, id, h.cfg.MaxEntities)
	default:
		f.entities = slices.Insert(f.entities, i, entity[T]{id, h.pathStart(id, i), state})
	}
	return &f.entities[i], nil
}

// pathStart returns the tick from which an entity of the newest frame has moved
// without a jump. As a rule it has the same index in the frame before.
func (h *History[T]) pathStart(id uint64, index int) uint64 {
	if h.count > 1 {
		before := h.frame(h.count - 2)
		if index < len(before.entities) && before.entities[index].id == id {
			return before.entities[index].since
		}
		if i, found := before.search(id); found {
			return before.entities[i].since
		}
	}
	return h.newest().tick
}

// Reset forgets every tick.
func (h *History[T]) Reset() {
	h.count = 0
}

func (h *History[T]) frame(i int) *frame[T] {
	return &h.frames[(h.first+i)%len(h.frames)]
}

func (h *History[T]) newest() *frame[T] {
	return h.frame(h.count - 1)
}

// lookup returns the newest frame that is no later than a tick, or else the oldest.
func (h *History[T]) lookup(tick uint64) *frame[T] {
	after := sort.Search(h.count, func(i int) bool { return h.frame(i).tick > tick })
	return h.frame(max(after-1, 0))
}

// oldestFrom returns the oldest frame that is no earlier than t, or else the newest.
func (h *History[T]) oldestFrom(t time.Time) *frame[T] {
	return h.frame(sort.Search(h.count-1, func(i int) bool { return !h.frame(i).at.Before(t) }))
}

func (f *frame[T]) search(id uint64) (int, bool) {
	return slices.BinarySearchFunc(f.entities, id, func(e entity[T], id uint64) int { return cmp.Compare(e.id, id) })
}
