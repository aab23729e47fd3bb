package rewind

import (
	"iter"
	"slices"
)

// A View is the world as one client saw it. It belongs to its History.
//
// An entity is in it if it existed at the first tick of its span. One that was
// gone by the second, or teleported on the way, is where it was at the first.
type View[T any] struct {
	blend func(a, b T, fraction float64) T
	scene frame[T]
}

// Get returns an entity's state, and whether it is in the View.
func (v *View[T]) Get(id uint64) (state T, ok bool) {
	i, ok := v.scene.search(id)
	if ok {
		state = v.scene.entities[i].state
	}
	return state, ok
}

// All yields the id and state of each entity, in order of id.
func (v *View[T]) All() iter.Seq2[uint64, T] {
	return func(yield func(uint64, T) bool) {
		for _, e := range v.scene.entities {
			if !yield(e.id, e.state) {
				return
			}
		}
	}
}

// addScene fills an empty View.
func (v *View[T]) addScene(p pair[T]) {
	v.scene.entities = append(v.scene.entities, p.from.entities...)
	if p.to == p.from {
		return
	}
	ends := p.to.entities
	for i := range v.scene.entities {
		e := &v.scene.entities[i]
		for len(ends) > 0 && ends[0].id < e.id {
			ends = ends[1:]
		}
		if len(ends) > 0 && ends[0].id == e.id {
			v.advance(e, &ends[0], p)
		}
	}
}

// replace takes one entity from a span of its own. If it did not exist then, the
// scene's stays, so that a stamp cannot remove what stands in the line of fire.
func (v *View[T]) replace(id uint64, p pair[T]) {
	i, existed := p.from.search(id)
	if !existed {
		return
	}
	e := p.from.entities[i]
	if j, found := p.to.search(id); found && p.to != p.from {
		v.advance(&e, &p.to.entities[j], p)
	}
	if j, found := v.scene.search(id); found {
		v.scene.entities[j] = e
	} else {
		v.scene.entities = slices.Insert(v.scene.entities, j, e)
	}
}

// advance blends an entity of a pair's first frame towards its end in the second, unless
// it jumped between them.
func (v *View[T]) advance(e, end *entity[T], p pair[T]) {
	switch {
	case end.since <= p.from.tick:
		e.state = v.blend(e.state, end.state, p.fraction)
	case p.fraction == 1:
		*e = *end
	}
}
