package replicate

import (
	"math"
	"reflect"

	"github.com/gamewire/gamewire/game/wire"
)

const lifeBits = 32

// RefList returns the List of a field that holds a [wire.Ref]. It has one item,
// the id and the life, or none for the zero Ref.
func RefList() *List {
	return &List{Max: 1, Ref: true, Fields: []Field{{Name: "id", Bits: 64}, {Name: "life", Bits: lifeBits}}}
}

// Entities is a [*World] or a [*Replica]. A World counts what has been set and
// removed since its last Commit.
type Entities interface {
	// lifeOf returns 0 unless the id has an entity of that type, with a Life field.
	// A nil type matches any.
	lifeOf(id uint64, t reflect.Type) uint32
}

// RefTo returns a reference to the entity that has an id now. It returns the zero
// Ref if there is none, if it is not a T, or if no Ref in T's schema refers to a T.
func RefTo[T any](in Entities, id uint64) wire.Ref[T] {
	if life := in.lifeOf(id, kindType[T]()); life != 0 {
		return wire.Ref[T]{ID: id, Life: life}
	}
	return wire.Ref[T]{}
}

// Resolve returns the id of the entity that ref refers to, and whether in has that
// very entity. A Ref[any] may refer to any kind.
func Resolve[T any](in Entities, ref wire.Ref[T]) (id uint64, ok bool) {
	if ref.Life == 0 || in.lifeOf(ref.ID, kindType[T]()) != ref.Life {
		return 0, false
	}
	return ref.ID, true
}

func kindType[T any]() reflect.Type {
	if reflect.TypeFor[T]().Kind() == reflect.Interface {
		return nil
	}
	return reflect.TypeFor[*T]()
}

func (l *layout) refers(t reflect.Type, k *kind) bool {
	return k != nil && k.life && (t == nil || l.byType[t] == k)
}

func (w *World) lifeOf(id uint64, t reflect.Type) uint32 {
	if e := w.entities[id]; e != nil && w.layout.refers(t, e.next) {
		return uint32(e.codes[len(e.codes)-1])
	}
	return 0
}

func (r *Replica) lifeOf(id uint64, t reflect.Type) uint32 {
	if s, ok := r.State(id); ok && r.listed.refers(t, r.listed.kinds[s.Kind]) {
		return uint32(s.Codes[len(s.Codes)-1])
	}
	return 0
}

// A birth is when an id began to be the entity that it is. The code of a Life field
// comes from it, because a counter would tell clients how much spawns out of sight.
type birth struct {
	kind *kind  // nil once it has been removed
	tick uint64 // or a later one, if the id had several users in a tick
}

// stamp notes that an entity is being set, and appends its life if its kind has one.
func (w *World) stamp(e *entity) {
	if b := &e.birth; b.kind != e.next {
		e.removed = true // even if it is back to the kind that it was committed as
		b.kind = e.next
		b.tick = max(w.tick, b.tick, w.early[e.id]) + 1
	}
	if e.next.life {
		e.codes = append(e.codes, (e.birth.tick-1)%math.MaxUint32+1)
	}
}

// bury remembers the birth of an id that is gone, while a new one could still equal it.
func (w *World) bury(e *entity) {
	if e.birth.tick > w.tick {
		w.early[e.id] = e.birth.tick
	}
	e.birth = birth{}
}

func (w *World) forgetBirths() {
	if len(w.early) == 0 {
		return
	}
	for id, tick := range w.early {
		if tick <= w.tick {
			delete(w.early, id)
		}
	}
}
