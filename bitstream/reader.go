package bitstream

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A Reader takes bit fields from a slice, which needs no padding.
// The zero value has no input.
//
// A Reader is for one goroutine at a time. It never changes its input, and
// the caller must not either until reading is done. Nothing that a Reader
// returns points into the input. Copying a Reader saves its position.
type Reader struct {
	data []byte
	pos  uint // in bits
	// A field that ends before limit can be taken with one 8-byte load.
	// It is zero if data is shorter than that, and after an error.
	limit uint
	err   error

	version int // of the schema; see SetVersion
}

// wordBits is the widest field that one 8-byte load holds at any bit offset.
const wordBits = 57

// Reset starts reading data from its first bit, and clears any error.
func (r *Reader) Reset(data []byte) {
	*r = Reader{data: data}
	switch {
	case len(data) > math.MaxInt/8:
		r.Fail(fmt.Errorf("%w: an int cannot count the bits of %d bytes; split the input", ErrRange, len(data)))
	case len(data) >= 8:
		r.limit = uint(len(data))*8 + 1
	}
}

// ReadBits reads an n-bit field. It is an error if n is outside 0..64.
func (r *Reader) ReadBits(n int) uint64 {
	start, end := r.pos, r.pos+uint(n)
	if uint(n) > wordBits || end >= r.limit {
		return r.readBytewise(n)
	}
	r.pos = end
	i := min(start/8, uint(len(r.data))-8) // near the end, load the last 8 bytes
	word := binary.LittleEndian.Uint64(r.data[i : i+8 : i+8])
	return word >> ((start - 8*i) & 63) & (1<<uint(n) - 1)
}

// readBytewise serves the widest fields and the shortest inputs, and finds errors.
func (r *Reader) readBytewise(n int) uint64 {
	if r.err != nil {
		return 0
	}
	if uint(n) > 64 {
		r.Fail(errWidth(n))
		return 0
	}
	if n == 0 || !r.has(n) {
		return 0
	}
	rest, skip := r.data[r.pos/8:], r.pos%8
	v := uint64(rest[0]) >> skip
	for i, got := 1, 8-skip; got < uint(n); i, got = i+1, got+8 {
		v |= uint64(rest[i]) << got
	}
	r.pos += uint(n)
	return v & (1<<uint(n) - 1)
}

// has reports whether n more bits can be read, and fails r if not.
func (r *Reader) has(n int) bool {
	if r.err == nil && n > r.Remaining() {
		r.Fail(fmt.Errorf("%w: %d bits wanted, %d left", ErrTruncated, n, r.Remaining()))
	}
	return r.err == nil
}

// ReadBool reads one bit.
func (r *Reader) ReadBool() bool {
	return r.ReadBits(1) != 0
}

// Align skips to the next byte boundary. It is an error if a skipped bit is
// set, which shows that reader and writer disagree about the layout.
func (r *Reader) Align() {
	start := r.pos
	if r.ReadBits(int(-start&7)) != 0 {
		r.failAt(start, fmt.Errorf("%w: padding is not zero; check that both sides use the same layout", ErrRange))
	}
}

// Pos returns the number of bits read. After an error it is the bit at which
// the error arose.
func (r *Reader) Pos() int {
	return int(r.pos)
}

// Remaining returns the number of unread bits, counting the padding in the
// last byte. After an error it is zero.
func (r *Reader) Remaining() int {
	if r.err != nil {
		return 0
	}
	return len(r.data)*8 - int(r.pos)
}

// Fail makes cause r's error, unless r has one already or cause is nil.
// It lets a codec built on r refuse a value that it has read.
func (r *Reader) Fail(cause error) {
	r.failAt(r.pos, cause)
}

func (r *Reader) failAt(pos uint, cause error) {
	if r.err == nil && cause != nil {
		*r = Reader{pos: pos, err: fmt.Errorf("bitstream: read at bit %d: %w", pos, cause)}
	}
}

// Err returns the first error since Reset, with the bit at which it arose.
func (r *Reader) Err() error {
	return r.err
}
