package wire

// A Kind is the generated methods of one type of entity, for code that does not know
// the type. Every value given to it must be a pointer that its New could have returned.
type Kind interface {
	// New returns a pointer to a zero value.
	New() any
	Copy(to, from any)
	Equal(a, b any) bool
	// Blend and Advance are those of [Blended], with the receiver first.
	Blend(x, from, to any, t float64)
	Advance(x, from, to any, t float64)
}

type entity[T any] interface {
	*T
	Blended[T]
	CopyFrom(other *T)
	Equal(other *T) bool
}

// KindOf is called by generated code.
func KindOf[T any, P entity[T]]() Kind { return kind[T, P]{} }

type kind[T any, P entity[T]] struct{}

func (kind[T, P]) New() any            { return new(T) }
func (kind[T, P]) Copy(to, from any)   { to.(P).CopyFrom(from.(*T)) }
func (kind[T, P]) Equal(a, b any) bool { return a.(P).Equal(b.(*T)) }

func (kind[T, P]) Blend(x, from, to any, t float64) { x.(P).WireBlend(from.(*T), to.(*T), t) }

func (kind[T, P]) Advance(x, from, to any, t float64) { x.(P).WireAdvance(from.(*T), to.(*T), t) }
