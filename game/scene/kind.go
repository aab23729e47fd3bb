package scene

import (
	"fmt"
	"reflect"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// An ID names an entity, on the server and on every client. A scene gives no id twice,
// and zero is no entity.
type ID = uint64

// A value is a pointer to a struct that is marked //gamewire:entity.
type value interface {
	replicate.Entity
	wire.Rounded
	WireCheck() error
}

// A kind is one type of entity.
type kind struct {
	wire.Kind
	index int
	name  string
}

// kinds is a schema's types of entity.
type kinds struct {
	list   []*kind
	byType map[reflect.Type]*kind // by the struct's
	layout []replicate.Kind
}

func newKinds(schema *message.Schema) *kinds {
	ks := &kinds{byType: map[reflect.Type]*kind{}}
	for i, methods := range schema.KindMethods() {
		zero := methods.New().(value)
		described := replicate.KindOf(zero)
		described.Fields = append([]replicate.Field{markField}, described.Fields...)
		k := &kind{Kind: methods, index: i, name: described.Name}
		ks.list = append(ks.list, k)
		ks.byType[reflect.TypeOf(zero).Elem()] = k
		ks.layout = append(ks.layout, described)
	}
	return ks
}

// indexOf panics if T is not an entity of the schema, which is a mistake in the program.
func indexOf[T any](ks *kinds) int {
	k := ks.byType[reflect.TypeFor[T]()]
	if k == nil {
		panic(fmt.Sprintf("scene: %v is not an entity of the schema; mark it //gamewire:entity, and run gamewire gen", reflect.TypeFor[T]()))
	}
	return k.index
}

// A mark is what a scene says of an entity beside its own fields: how often it has
// jumped, and when it was removed. As a field of the entity it can neither overtake
// nor miss the state that it belongs to, and it costs nothing until it changes.
type mark uint64

const (
	jumpBits = 4
	endTicks = 255 // a tick of removal travels modulo this, plus 1
)

var markField = replicate.Field{Name: "scene", Bits: jumpBits + 8}

// markOf takes 0 for the tick of an entity that has not been removed.
func markOf(jumps, removedAt uint64) mark {
	m := jumps & (1<<jumpBits - 1)
	if removedAt > 0 {
		m |= (removedAt%endTicks + 1) << jumpBits
	}
	return mark(m)
}

func (m mark) jumps() mark { return m & (1<<jumpBits - 1) }

// removedAt returns the tick of the entity's removal, or 0, from a state of some tick.
func (m mark) removedAt(tick uint64) uint64 {
	end := uint64(m >> jumpBits)
	if end == 0 {
		return 0
	}
	ago := (tick%endTicks + endTicks - (end - 1)) % endTicks
	return max(tick-min(ago, tick), 1)
}

// maxDepth bounds a chain of parents, which also ends one that runs in a circle.
const maxDepth = 8

// parentOf returns 0 for an entity that has none.
func parentOf(v any) ID {
	if child, ok := v.(wire.Child); ok {
		return child.WireParent().ID
	}
	return 0
}

func positionOf(v any) (position [3]float32, ok bool) {
	if placed, ok := v.(wire.Positioned); ok {
		return placed.WirePosition(), true
	}
	return position, false
}

func plus(a, b [3]float32) [3]float32 { return [3]float32{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
