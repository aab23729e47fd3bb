package message

import (
	"reflect"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// WithKinds is called by generated code, with a pointer to each entity.
func (s *Schema) WithKinds(kinds ...replicate.Entity) *Schema {
	s.kinds = kinds
	return s
}

// WithInputs is called by generated code, with a pointer to each input.
func (s *Schema) WithInputs(inputs ...wire.Input) *Schema {
	s.inputs = inputs
	return s
}

// Kinds returns a new zero value of each type that is marked //gamewire:entity,
// for replicate.Config.Kinds. They are in order of the version that added them,
// and then of name.
func (s *Schema) Kinds() []replicate.Entity { return zeroValues(s.kinds) }

// Inputs is like [Schema.Kinds], for the types that are marked //gamewire:input.
func (s *Schema) Inputs() []wire.Input { return zeroValues(s.inputs) }

func zeroValues[T any](pointers []T) []T {
	values := make([]T, len(pointers))
	for i, p := range pointers {
		values[i] = reflect.New(reflect.TypeOf(p).Elem()).Interface().(T)
	}
	return values
}
