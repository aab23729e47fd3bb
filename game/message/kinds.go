package message

import (
	"reflect"
	"slices"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
)

// WithKinds is called by generated code, with each type of entity.
func (s *Schema) WithKinds(kinds ...wire.Kind) *Schema {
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
func (s *Schema) Kinds() []replicate.Entity {
	values := make([]replicate.Entity, len(s.kinds))
	for i, k := range s.kinds {
		values[i] = k.New().(replicate.Entity)
	}
	return values
}

// KindMethods returns the generated methods of each of Kinds.
func (s *Schema) KindMethods() []wire.Kind { return slices.Clone(s.kinds) }

// Inputs is like [Schema.Kinds], for the types that are marked //gamewire:input.
func (s *Schema) Inputs() []wire.Input {
	values := make([]wire.Input, len(s.inputs))
	for i, p := range s.inputs {
		values[i] = reflect.New(reflect.TypeOf(p).Elem()).Interface().(wire.Input)
	}
	return values
}
