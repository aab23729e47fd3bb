package replicate

import (
	"errors"
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	lengthBits = 4
	maxLength  = 1<<lengthBits - 1
	maxCodes   = 255 // in a table, besides its escape
	fewCodes   = 22  // are enough for most tables

	nearSymbols = 42 // are all those of a column of up to 33 bits
)

var errCode = errors.New("a prefix code is not valid")

// A table is a canonical prefix code for the likely symbols of an alphabet. Any
// other symbol goes as the escape, followed by its index. It does not change while
// it is held.
//
// The nil table is the plain code: a 0 for symbol 0, and a 1 as the escape.
type table struct {
	// In a World, what to write for each small symbol: its bits, which may be an escape
	// and an index, and below those their length. It is 0 if they do not fit.
	near [nearSymbols]uint16

	// For writing, in a World.
	codes []code // the escape, then symbols in ascending order

	// For reading, in a Replica.
	perSize [maxLength + 1]uint16
	sorted  []int32 // symbols in the order of their codes

	refs int
}

// len returns the number of codes.
func (t *table) len() int { return max(len(t.sorted), len(t.codes)) }

// A code is one entry of a table.
type code struct {
	symbol int32  // or escape
	bits   uint16 // in the order in which they are written
	length uint8
}

const escape = -1

// isPrefixCode reports whether there is a prefix code with these lengths.
func isPrefixCode(codes []code) bool {
	used := 0
	for _, c := range codes {
		if c.length == 0 {
			return false
		}
		used += 1 << (maxLength - c.length)
	}
	return used <= 1<<maxLength
}

func (t *table) prepareToRead(codes []code) {
	t.sorted = t.sorted[:0]
	for length := uint8(1); length <= maxLength; length++ {
		shorter := len(t.sorted)
		for _, c := range codes {
			if c.length == length {
				t.sorted = append(t.sorted, c.symbol)
			}
		}
		t.perSize[length] = uint16(len(t.sorted) - shorter)
	}
}

// prepareToWrite takes the size of the alphabet.
func (t *table) prepareToWrite(codes []code, size int) {
	t.codes = append(t.codes[:0], codes...)
	next := 0
	for length := uint8(1); length <= maxLength; length++ {
		next <<= 1
		for i := range t.codes {
			if c := &t.codes[i]; c.length == length {
				c.bits = bits.Reverse16(uint16(next)) >> (16 - length)
				next++
			}
		}
	}
	t.fillNear(t, size)
}

// plainTable returns a table with the near entries of the nil table, and no more.
func plainTable(size int) *table {
	t := new(table)
	t.fillNear(nil, size)
	return t
}

func (t *table) fillNear(from *table, size int) {
	clear(t.near[:])
	for symbol := range min(size, nearSymbols) {
		if v, n := from.lookup(symbol, size); n <= 16-lengthBits {
			t.near[symbol] = uint16(v)<<lengthBits | uint16(n)
		}
	}
}

// lookup returns the bits that stand for a symbol, in an alphabet of size symbols.
func (t *table) lookup(symbol, size int) (v uint64, n int) {
	if entry := t.nearEntry(symbol); entry != 0 {
		return entry >> lengthBits, int(entry & maxLength)
	}
	if t == nil {
		if symbol == 0 {
			return 0, 1
		}
		return uint64(symbol)<<1 | 1, 1 + indexBits(size)
	}
	c := t.codes[0]
	at := len(t.codes) - 1
	for int(t.codes[at].symbol) > symbol {
		at--
	}
	if int(t.codes[at].symbol) == symbol {
		c = t.codes[at]
	}
	if c.symbol == escape {
		return uint64(symbol)<<(c.length&63) | uint64(c.bits), int(c.length) + indexBits(size)
	}
	return uint64(c.bits), int(c.length)
}

func (t *table) nearEntry(symbol int) uint64 {
	if t == nil || uint(symbol) >= nearSymbols {
		return 0
	}
	return uint64(t.near[symbol])
}

func (t *table) write(w *buffer, symbol, size int) {
	entry := t.nearEntry(symbol)
	v, n := entry>>lengthBits, int(entry&maxLength)
	if entry == 0 {
		v, n = t.lookup(symbol, size)
	}
	w.reserve(0)
	w.writeReserved(v, n)
}

func (t *table) read(r *bitstream.Reader, size int) int {
	if t == nil {
		if r.ReadBool() {
			return readIndex(r, size)
		}
		return 0
	}
	ahead := *r
	next := ahead.ReadBits(min(maxLength, r.Remaining()))

	// rank is the place of the bits so far among the codes of their length.
	rank, shorter := 0, 0
	for i, n := range t.perSize[1:] {
		if rank = rank<<1 | int(next>>i&1); rank < int(n) {
			r.ReadBits(i + 1)
			if symbol := t.sorted[shorter+rank]; symbol != escape {
				return int(symbol)
			}
			return readIndex(r, size)
		}
		rank, shorter = rank-int(n), shorter+int(n)
	}
	r.ReadBits(maxLength) // a message that ends early fails for that reason
	r.Fail(errCode)
	return 0
}

// describe writes the table itself.
func (t *table) describe(w *buffer) {
	if t == nil {
		writeCount(w, 0)
		return
	}
	writeCount(w, len(t.codes)-1)
	for i, c := range t.codes {
		if i > 0 {
			writeCount(w, int(c.symbol-t.codes[i-1].symbol-1))
		}
		w.write(uint64(c.length), lengthBits)
	}
}

// describedBits returns how many bits describe writes for a table of these codes.
func describedBits(codes []code) int {
	n := gammaBits(uint64(len(codes))) + lengthBits*len(codes)
	for i, c := range codes[1:] {
		n += gammaBits(uint64(c.symbol - codes[i].symbol))
	}
	return n
}

func (s *store) readTable(r *bitstream.Reader, size int) *table {
	n := readCount(r, min(size, maxCodes))
	if n == 0 {
		return nil
	}
	var room [maxCodes + 1]code
	codes, symbol := room[:n+1], escape
	for i := range codes {
		if i > 0 {
			symbol += 1 + readCount(r, size-symbol-2)
		}
		codes[i] = code{symbol: int32(symbol), length: uint8(r.ReadBits(lengthBits))}
	}
	if !isPrefixCode(codes) {
		r.Fail(errCode)
		return nil
	}
	return s.table(codes, size)
}
