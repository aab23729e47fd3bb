package wire

// A Ref refers to an entity of type T. The zero value refers to none.
//
// An id may be given to another entity once its first user is gone. Life tells
// the two apart, so a Ref never resolves to a later user of its id.
type Ref[T any] struct {
	ID   uint64
	Life uint32
}

// IsZero reports whether ref refers to no entity.
func (ref Ref[T]) IsZero() bool { return ref == Ref[T]{} }
