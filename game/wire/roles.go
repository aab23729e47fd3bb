package wire

import "github.com/gamewire/gamewire/bitstream"

// Generated methods that are for other packages to find begin with Wire, which
// leaves names such as Round and Position to the game.

// A Rounded is a pointer to any struct of a schema.
type Rounded interface {
	// WireRound changes each field to what a peer would decode. Doing so again changes nothing.
	WireRound()
}

// An Input is a pointer to a struct that is marked //gamewire:input.
type Input interface {
	Rounded
	Encode(w *bitstream.Writer)
	Decode(r *bitstream.Reader)
	// WireFinite reports whether no exact float is NaN or infinite. Other floats always decode as finite.
	WireFinite() bool
}

// A Blended is a pointer to an entity of type T.
type Blended[T any] interface {
	// WireAdvance adds t × (to − from) to the continuous fields, and leaves the
	// rest. Angles, directions and rotations turn the short way.
	WireAdvance(from, to *T, t float64)
	// WireBlend makes the receiver, which must be neither from nor to, the state a
	// fraction t of the way between them. Beyond 1 it extrapolates. A field that
	// is not continuous is that of from until t reaches 1.
	WireBlend(from, to *T, t float64)
}

// A Positioned is a pointer to an entity that has a field tagged position.
type Positioned interface {
	// WirePosition returns that field. The third part of a 2D position is zero.
	WirePosition() [3]float32
}

// A Child is a pointer to an entity that has a field tagged parent.
type Child interface {
	// WireParent returns that field.
	WireParent() Ref[any]
}
