package wire

import "github.com/gamewire/gamewire/bitstream"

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

// WriteRef writes a reference. One to no entity takes a bit.
func WriteRef[T any](w *bitstream.Writer, ref Ref[T]) {
	if WriteIf(w, !ref.IsZero()) {
		w.WriteUvarint(ref.ID)
		w.WriteUvarint(uint64(ref.Life))
	}
}

// ReadRef reads what [WriteRef] wrote.
func ReadRef[T any](r *bitstream.Reader) Ref[T] {
	if !r.ReadBool() {
		return Ref[T]{}
	}
	return Ref[T]{ID: r.ReadUvarint(), Life: Narrow[uint32](r, r.ReadUvarint())}
}
