package predict

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"
)

const (
	// timeUnit is coarse enough that an input's age nearly always takes one byte.
	timeUnit = 10 * time.Millisecond
	maxTime  = 1<<36 - 1 // 21 years, far from overflowing a Duration
)

// A batch reads a message of inputs: the number of the first, and then each
// input as its length plus one and its bytes. A length code of zero repeats
// the input before. A timed message has a zero and the client's clock before
// its first input, and each input's age after its bytes.
type batch struct {
	number uint64        // of input; before the first, one less than the first's
	input  []byte        // part of the message; nil before the first
	age    time.Duration // of input, when the message left
	timed  bool
	clock  time.Duration // the client's, when the message left
	rest   []byte
	err    error
}

func openBatch(message []byte) batch {
	b := batch{rest: message}
	first := b.uvarint()
	if b.err == nil && (first == 0 || first > maxNumber) {
		b.err = fmt.Errorf("%w: input number %d is outside 1..2^48-1", ErrMalformed, first)
	}
	b.number = first - 1
	if b.err == nil && len(b.rest) > 0 && b.rest[0] == 0 {
		b.timed = true
		b.rest = b.rest[1:]
		b.clock = b.duration()
	}
	return b
}

// next moves to the next input, and reports whether there is one.
func (b *batch) next() bool {
	if b.err != nil || len(b.rest) == 0 {
		return false
	}
	switch code := b.uvarint(); {
	case b.err != nil:
	case b.number == maxNumber:
		b.err = fmt.Errorf("%w: an input number reaches 2^48", ErrMalformed)
	case code == 0 && b.input == nil:
		b.err = fmt.Errorf("%w: the first input is a repeat", ErrMalformed)
	case code > uint64(len(b.rest))+1:
		b.err = fmt.Errorf("%w: an input of %d bytes has only %d", ErrMalformed, code-1, len(b.rest))
	case code > 0:
		b.input, b.rest = b.rest[:code-1], b.rest[code-1:]
	}
	if b.timed && b.err == nil {
		b.age = b.duration()
	}
	b.number++
	return b.err == nil
}

func (b *batch) uvarint() uint64 {
	v, n := binary.Uvarint(b.rest)
	if n <= 0 || n > 1 && b.rest[n-1] == 0 {
		b.err = fmt.Errorf("%w: a varint is cut short, too large or not in its shortest form", ErrMalformed)
		return 0
	}
	b.rest = b.rest[n:]
	return v
}

func (b *batch) duration() time.Duration {
	units := b.uvarint()
	if units > maxTime {
		b.err = fmt.Errorf("%w: a time reaches 2^36", ErrMalformed)
		return 0
	}
	return time.Duration(units) * timeUnit
}

func appendDuration(dst []byte, d time.Duration) []byte {
	return binary.AppendUvarint(dst, uint64(min(d/timeUnit, maxTime)))
}

// appendBatch appends the inputs that the server is not known to have.
func (s *Sender) appendBatch(dst []byte) []byte {
	first, timed := s.received+1, s.pacer.started
	dst = binary.AppendUvarint(dst, first)
	if timed {
		dst = appendDuration(append(dst, 0), s.clock)
	}
	for n := first; n <= s.made; n++ {
		in := s.input(n)
		if n > first && bytes.Equal(in.data, s.input(n-1).data) {
			dst = append(dst, 0)
		} else {
			dst = append(binary.AppendUvarint(dst, uint64(len(in.data))+1), in.data...)
		}
		if timed {
			dst = appendDuration(dst, s.clock-in.made)
		}
	}
	return dst
}
