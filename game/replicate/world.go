package replicate

import (
	"fmt"
	"slices"
)

// A World is the server's entities, and their states at recent ticks.
//
// A World is for one goroutine at a time. While none of its methods runs, its
// Senders may work in parallel. It keeps no slice that it is given.
type World struct {
	layout  *layout
	pending state   // what the next Commit records; its tick is the last one's
	history []state // the newest tick and History before it, by tick modulo length
}

// NewWorld returns an empty World at tick 0.
func NewWorld(cfg Config) (*World, error) {
	l, err := newLayout(cfg)
	if err != nil {
		return nil, err
	}
	return &World{layout: l, pending: state{width: len(l.Fields)}, history: make([]state, l.History+1)}, nil
}

// Set gives an entity one code for each field, and spawns it if it is new.
// The entity keeps those codes until it is set again or removed. After an
// error the World is unchanged.
func (w *World) Set(id uint64, codes []uint64) error {
	fields, s := w.layout.Fields, &w.pending
	if len(codes) != len(fields) {
		return fmt.Errorf("replicate: entity %d has %d codes for %d fields", id, len(codes), len(fields))
	}
	for i, code := range codes {
		if f := &fields[i]; code > f.mask() {
			return fmt.Errorf("replicate: entity %d has code %d in field %q, which exceeds its %d Bits", id, code, f.Name, f.Bits)
		}
	}
	switch i, found := s.find(id); {
	case found:
		copy(s.row(i), codes)
	case len(s.ids) == w.layout.MaxEntities:
		return w.layout.tooMany()
	default:
		s.ids, s.codes = slices.Insert(s.ids, i, id), slices.Insert(s.codes, i*s.width, codes...)
	}
	return nil
}

// Remove despawns an entity, if it exists. Its id may be used again at once,
// but a client that sees no tick between the two lives sees only a change: add
// a generation field if the game must tell them apart.
func (w *World) Remove(id uint64) {
	s := &w.pending
	if i, found := s.find(id); found {
		s.ids, s.codes = slices.Delete(s.ids, i, i+1), slices.Delete(s.codes, i*s.width, (i+1)*s.width)
	}
}

// Clear removes every entity. An entity that is set again before the next
// Commit costs no more than if it had stayed, so a game may Clear and then Set
// everything each tick. That is quickest in order of id.
func (w *World) Clear() { w.pending.clear() }

// Commit records the entities as a new tick, and returns its number. The first
// is 1. Senders see only what has been committed.
func (w *World) Commit() uint64 {
	w.pending.tick++
	w.at(w.tick()).copyFrom(&w.pending)
	return w.tick()
}

func (w *World) tick() uint64 { return w.pending.tick }

func (w *World) at(tick uint64) *state { return &w.history[tick%uint64(len(w.history))] }
