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
	for _, e := range p.from.entities {
		v.scene.entities = append(v.scene.entities, v.advance(e, p))
	}
}

// replace takes one entity from a span of its own. If it did not exist then, the
// scene's stays, so that a stamp cannot remove what stands in the line of fire.
func (v *View[T]) replace(id uint64, p pair[T]) {
	i, existed := p.from.search(id)
	if !existed {
		return
	}
	e := v.advance(p.from.entities[i], p)
	if j, found := v.scene.search(id); found {
		v.scene.entities[j] = e
	} else {
		v.scene.entities = slices.Insert(v.scene.entities, j, e)
	}
}

// advance blends an entity of a pair's first frame towards the second, unless
// it jumped between them.
func (v *View[T]) advance(e entity[T], p pair[T]) entity[T] {
	i, found := p.to.search(e.id)
	if !found || p.to == p.from {
		return e
	}
	switch end := p.to.entities[i]; {
	case end.since <= p.from.tick:
		e.state = v.blend(e.state, end.state, p.fraction)
	case p.fraction == 1:
		return end
	}
	return e
}
