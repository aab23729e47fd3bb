package bitstream

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// A Reader takes bit fields from a slice, which needs no padding.
// The zero value has no input.
//
// A Reader is for one goroutine at a time. It never changes its input, and
// the caller must not either until reading is done. Nothing that a Reader
// returns points into the input. Copying a Reader saves its position.
type Reader struct {
	data []byte // nil after an error
	pos  uint   // in bits
	// tail is the last 8 bytes of data, for the fields that an 8-byte load would
	// overrun. If there are fewer, they are at its high end.
	tail uint64
	err  error

	version int // of the schema; see SetVersion
}

// PeekBits is how many bits [Reader.Peek] returns: the most that one 8-byte
// load holds at any bit offset.
const PeekBits = 57

// Reset starts reading data from its first bit, and clears any error.
func (r *Reader) Reset(data []byte) {
	*r = Reader{} // with a field set, Go would build it aside and copy it
	r.data = data
	if n := len(data); n >= 8 {
		r.tail = binary.LittleEndian.Uint64(data[n-8:])
	} else if n >= 4 { // two loads that overlap
		r.tail = uint64(binary.LittleEndian.Uint32(data))<<((64-8*n)&63) | uint64(binary.LittleEndian.Uint32(data[n-4:]))<<32
	} else {
		for _, b := range data {
			r.tail = r.tail>>8 | uint64(b)<<56
		}
	}
	if bits.UintSize == 32 && len(data) > math.MaxInt/8 {
		r.Fail(fmt.Errorf("%w: an int cannot count the bits of %d bytes; split the input", ErrRange, len(data)))
	}
}

// ReadBits reads an n-bit field. It is an error if n is outside 0..64.
func (r *Reader) ReadBits(n int) uint64 {
	// This is just within the compiler's inlining budget, and a test keeps it so.
	pos := r.pos
	if uint(n) > PeekBits || pos/8+8 > uint(len(r.data)) {
		return rarely(r.readChecked, n)
	}
	r.pos += uint(n)
	return binary.LittleEndian.Uint64(r.data[pos/8:pos/8+8]) >> (pos % 8) & (1<<uint(n) - 1)
}

// rarely calls read. A direct call would take most of ReadBits's inlining budget,
// and the compiler charges far less for calling a parameter.
func rarely(read func(int) uint64, n int) uint64 { return read(n) }

// readChecked serves the widest fields and the end of the input, and finds errors.
func (r *Reader) readChecked(n int) uint64 {
	if uint(n) > 64 {
		r.Fail(errWidth(n))
		return 0
	}
	v := r.Peek(0)
	if n > PeekBits {
		v |= r.Peek(32) << 32
	}
	if !r.Skip(n) {
		r.has(n)
		return 0
	}
	return v & (1<<uint(n) - 1)
}

// Peek returns the input from offset bits ahead, without reading it. The low
// [PeekBits] bits of the result are the input's, and each of the rest is the
// input's or zero. Past the end, and after an error, the input counts as zeros.
//
// With [Reader.Skip], it lets a codec take many fields for one check of the length.
func (r *Reader) Peek(offset uint) uint64 {
	pos := r.pos + offset
	if i := pos / 8; i+8 <= uint(len(r.data)) {
		return binary.LittleEndian.Uint64(r.data[i:i+8:i+8]) >> (pos % 8)
	}
	return r.tail >> (pos + 64 - 8*uint(len(r.data)))
}

// Skip moves past n bits, and reports whether there were that many. If not, it
// changes nothing and sets no error.
func (r *Reader) Skip(n int) bool {
	if n < 0 || n > 8*len(r.data)-int(r.pos) {
		return false
	}
	r.pos += uint(n)
	return true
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
	// This calls nothing, so that it inlines. A test keeps it so.
	pos := r.pos
	if pos/8 < uint(len(r.data)) {
		r.pos++
		return r.data[pos/8]>>(pos%8)&1 != 0
	}
	if r.err == nil {
		*r = Reader{pos: pos, err: missingBitError(pos)}
	}
	return false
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
