package scene

import (
	"iter"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// A World is a [*Scene] or a [*Client], for rules that run on both sides.
type World interface {
	entityKinds() *kinds

	// valueOf returns nil if there is no such entity.
	valueOf(id ID) any

	// at returns the i'th entity of a kind, of the count that there are. Its value is nil if it is not to be seen.
	count(kind int) int
	at(kind, i int) (ID, any)

	// spawn makes an entity of a value. It returns false if it has no use for that value.
	spawn(kind int, v any) (id ID, taken bool)
	slab(kind int) *any

	// entities knows the life of an id. It may be nil.
	entities(id ID) replicate.Entities
}

// slabValues is how many values are allocated at once. None is used twice, so a pointer
// that a game keeps too long never comes to point at another entity.
const slabValues = 64

// Spawn adds an entity, which is a copy of v, and returns its id. Maps and slices in v
// become the entity's.
//
// On a client it predicts a spawn, and must be called from the step that was given to
// [Predict]. The entity is shown at once. If the server's handler of that input spawns
// one of the kind too, the two have one id, and the server's takes over. If not, it leaves.
func Spawn[T any](w World, v T) ID {
	kind := indexOf[T](w.entityKinds())
	stored := w.slab(kind)
	if *stored == nil {
		*stored = new([]T)
	}
	free := (*stored).(*[]T)
	if len(*free) == 0 {
		*free = make([]T, slabValues)
	}
	(*free)[0] = v
	id, taken := w.spawn(kind, &(*free)[0])
	if taken {
		*free = (*free)[1:]
	}
	return id
}

// Get returns an entity, or nil if no T has that id. On the server, change it in place;
// the pointer is good until it is removed. On a client it is the entity as it is
// drawn, which is the client's own, and good until the next Update.
func Get[T any](w World, id ID) *T {
	v, _ := w.valueOf(id).(*T)
	return v
}

// All yields what Get would for each entity of a kind, oldest first. The loop may spawn
// and remove entities, and does not come to those that it spawns.
func All[T any](w World) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		kind := indexOf[T](w.entityKinds())
		for i := range w.count(kind) {
			if id, v := w.at(kind, i); v != nil && !yield(id, v.(*T)) {
				return
			}
		}
	}
}

// RefTo returns a reference to an entity, for a field or a message, or the zero Ref if
// no T has that id, or the schema has no Ref to a T. To follow one, give its ID to [Get]. It means nothing in another scene.
func RefTo[T any](w World, id ID) wire.Ref[T] {
	if _, isT := w.valueOf(id).(*T); !isT {
		if _, isAny := any(new(T)).(*any); !isAny || w.valueOf(id) == nil {
			return wire.Ref[T]{}
		}
	}
	if in := w.entities(id); in != nil {
		return wire.Ref[T](replicate.RefTo[any](in, id))
	}
	return wire.Ref[T]{}
}

// Position returns where an entity is in the world. A child's own position is an offset
// from its parent's, along the world's axes. It returns false if there is no such entity,
// or neither it nor a parent has a position.
func Position(w World, id ID) (position [3]float32, ok bool) {
	for range maxDepth {
		v := w.valueOf(id)
		if v == nil {
			break
		}
		own, placed := positionOf(v)
		position = plus(position, own)
		ok = ok || placed
		id = parentOf(v)
	}
	return position, ok
}

// A cause is an input at work on one entity. Both sides work out the ids of what it
// spawns from this alone, so a predicted entity and the server's need no matching.
type cause struct {
	salt, input uint64
	source      ID
	spawned     []uint64 // so far, by kind
}

func (c *cause) begin(salt, input uint64, source ID) {
	c.salt = salt
	c.input = input
	c.source = source
	clear(c.spawned)
}

// causedIDs is the first of the ids that inputs give. The scene counts the others from 1.
const causedIDs = 1 << 40

func (c *cause) nextID(kind int) ID {
	hash := c.salt
	for _, n := range [...]uint64{c.input, c.source, uint64(kind), c.spawned[kind]} {
		hash = mix(hash + n)
	}
	c.spawned[kind]++
	return causedIDs | hash&(causedIDs-1)
}

// mix is SplitMix64's step.
func mix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
