package bitstream

import (
	"encoding/binary"
	"fmt"
)

// A Writer appends bit fields to a buffer, which grows as needed.
// The zero value is an empty Writer, ready to use.
//
// A Writer is for one goroutine at a time. It owns its buffer until the next
// Reset, and keeps no other slice that it is given.
type Writer struct {
	buf  []byte // whole 64-bit words
	acc  uint64 // the bits after buf, from the low end; the rest are zero
	used uint   // how many bits acc holds, below 64

	// A failed Writer goes on appending, which spares each write a test.
	// Len and Bytes hide whatever follows the fault.
	fault writeFault

	version int // of the schema; see SetVersion
}

// A writeFault is a Writer's first error. WriteBits stores only its
// arguments, because a call to format them would stop it from inlining.
type writeFault struct {
	set   bool
	bytes int  // the Writer's len(buf) at the time
	used  uint // and its used
	value uint64
	width int
	cause error // nil if WriteBits refused value and width
}

// Reset empties w and clears its error. Writing overwrites buf from index 0,
// up to its capacity, then moves to a larger buffer. buf may be nil.
func (w *Writer) Reset(buf []byte) {
	w.buf = buf[:0]
	w.acc = 0
	w.used = 0
	w.fault.set = false // the rest of the fault means nothing without it
	w.version = 0
}

// WriteBits writes v in n bits. It is an error if n is outside 0..64 or v
// does not fit.
func (w *Writer) WriteBits(v uint64, n int) {
	// This is just within the compiler's inlining budget, and a test keeps it so.
	if (v>>uint(n) != 0 || uint(n) > 64) && !w.fault.set {
		w.fault = writeFault{true, len(w.buf), w.used, v, n, nil}
	}
	w.acc |= v << (w.used & 63)
	w.used += uint(n) & 127 // even a refused width must not move w backwards
	if w.used >= 64 {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.acc)
		w.used &= 63
		w.acc = v >> (uint(n) - w.used)
	}
}

// WriteBool writes one bit, set for true.
func (w *Writer) WriteBool(b bool) {
	var v uint64
	if b {
		v = 1
	}
	w.acc |= v << (w.used & 63)
	if w.used++; w.used == 64 {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.acc)
		w.acc, w.used = 0, 0
	}
}

// Align writes zero bits up to the next byte boundary.
func (w *Writer) Align() {
	w.WriteBits(0, -w.Len()&7)
}

// Len returns the number of bits written.
func (w *Writer) Len() int {
	if w.fault.set {
		return w.fault.at()
	}
	return len(w.buf)*8 + int(w.used)
}

// Bytes returns what has been written, with the last byte padded by zero
// bits. Writing may continue afterwards, without the padding. The slice is
// w's buffer, and is valid until the next write, Truncate or Reset.
func (w *Writer) Bytes() []byte {
	start := uint(len(w.buf))
	n := (w.used + 7) / 8
	end := start + n
	if w.fault.set || end > uint(cap(w.buf)) {
		return w.bytewise()
	}
	// Stores that overlap need no loop, and touch nothing beyond the result.
	data, acc := w.buf[:end], w.acc
	switch {
	case n >= 4:
		binary.LittleEndian.PutUint32(data[start:start+4:start+4], uint32(acc))
		binary.LittleEndian.PutUint32(data[end-4:end:end], uint32(acc>>(8*(n-4)&63)))
	case n >= 2:
		binary.LittleEndian.PutUint16(data[start:start+2:start+2], uint16(acc))
		data[end-1] = byte(acc >> (8 * (n - 1) & 63))
	case n == 1:
		data[start] = byte(acc)
	}
	return data
}

// bytewise is Bytes after an error, or when the buffer must grow.
func (w *Writer) bytewise() []byte {
	if w.fault.set {
		w.rewind(w.fault.at())
	}
	data := w.buf
	for shift := uint(0); shift < w.used; shift += 8 {
		data = append(data, byte(w.acc>>shift))
	}
	w.buf = data[:len(w.buf)]
	return data
}

// Truncate keeps the first n bits and takes back the rest, such as an entity
// that overran a packet's budget. It is an error if n is outside 0..Len.
// Truncate does not clear an error.
func (w *Writer) Truncate(n int) {
	switch {
	case w.fault.set:
	case n < 0 || n > w.Len():
		w.Fail(fmt.Errorf("%w: cannot truncate to %d bits; pass an earlier result of Len", ErrRange, n))
	default:
		w.rewind(n)
	}
}

func (w *Writer) rewind(n int) {
	if word := n / 64 * 8; word < len(w.buf) {
		w.acc = binary.LittleEndian.Uint64(w.buf[word:])
		w.buf = w.buf[:word]
	}
	w.used = uint(n % 64)
	w.acc &= 1<<w.used - 1
}

// Fail makes cause w's error, unless w has one already or cause is nil.
// It lets a codec built on w report a value that it cannot write.
func (w *Writer) Fail(cause error) {
	if !w.fault.set && cause != nil {
		w.fault = writeFault{set: true, bytes: len(w.buf), used: w.used, cause: cause}
	}
}

// Err returns the first error since Reset, with the bit at which it arose.
func (w *Writer) Err() error {
	if !w.fault.set {
		return nil
	}
	return w.fault.err()
}

func (f *writeFault) at() int {
	return f.bytes*8 + int(f.used)
}

func (f *writeFault) err() error {
	cause := f.cause
	switch {
	case cause != nil:
	case uint(f.width) > 64:
		cause = errWidth(f.width)
	default:
		cause = fmt.Errorf("%w: %d does not fit in %d bits; clamp it or widen the field", ErrRange, f.value, f.width)
	}
	return fmt.Errorf("bitstream: write at bit %d: %w", f.at(), cause)
}
