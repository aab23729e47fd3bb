// Package codec gives each serializer the same batches to encode and decode.
// All reuse their buffers, and read and write whole batches so that calls
// inline as they would in a game.
package codec

// A Codec holds a batch, and the last encoding and decoding of it.
type Codec interface {
	// Encode returns the size of the batch, in bytes.
	Encode() (int, error)
	Decode() error
	// Verify reports whether Decode gave the batch back.
	Verify() bool
}
