package bitstream

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// WriteCount writes n, the length of a list of at most limit items, as a
// range of 0..limit.
func (w *Writer) WriteCount(n, limit int) {
	switch {
	case n > limit:
		w.Fail(fmt.Errorf("%w: length %d exceeds the limit of %d; send less or raise the limit", ErrRange, n, limit))
	case n < 0:
		w.Fail(errOutside(int64(n), 0, int64(limit)))
	default:
		w.WriteBits(uint64(n), bits.Len(uint(limit)))
	}
}

// ReadCount reads what [Writer.WriteCount] wrote, for items of at least
// itemBits bits each. It is an error if the rest of the input cannot hold
// that many, so the result is safe to loop over or allocate for. If an item
// can be empty, pass 0: then limit is the only bound.
func (r *Reader) ReadCount(limit, itemBits int) int {
	start := r.pos
	n := int(r.ReadRange(0, int64(limit)))
	if overflow, need := bits.Mul(uint(n), uint(max(itemBits, 0))); overflow != 0 || need > uint(r.Remaining()) {
		r.failAt(start, fmt.Errorf("%w: %d items of %d bits announced, %d bits left",
			ErrTruncated, n, itemBits, r.Remaining()))
		return 0
	}
	return n
}

// WriteBytes writes the length of b, then b, without aligning. It is an
// error if b is longer than limit.
func (w *Writer) WriteBytes(b []byte, limit int) {
	writeCounted(w, b, limit)
}

// ReadBytes reads what [Writer.WriteBytes] wrote, appends it to dst and
// returns the result. It allocates only if dst lacks room. After an error it
// returns dst as it was.
func (r *Reader) ReadBytes(dst []byte, limit int) []byte {
	return r.ReadRaw(dst, 8*r.ReadCount(limit, 8))
}

// WriteString writes s as [Writer.WriteBytes] does: limit counts bytes, not
// characters.
func (w *Writer) WriteString(s string, limit int) {
	writeCounted(w, s, limit)
}

// ReadString reads what [Writer.WriteString] wrote. Like any Go string, the
// result need not be valid UTF-8. It allocates once; [Reader.ReadBytes] reads
// the same field into a buffer that can be reused.
func (r *Reader) ReadString(limit int) string {
	n := r.ReadCount(limit, 8)
	var s strings.Builder
	s.Grow(n)
	var chunk [64]byte
	for ; n > 0; n -= len(chunk) {
		s.Write(r.ReadRaw(chunk[:0], 8*min(n, len(chunk))))
	}
	return s.String()
}

// WriteRaw writes the first n bits of data, with no length. Given another
// Writer's Bytes and Len, it splices in fields that were encoded once for
// many packets. It is an error if data holds fewer than n bits.
func (w *Writer) WriteRaw(data []byte, n int) {
	if n < 0 || (uint(n)+7)/8 > uint(len(data)) {
		w.Fail(fmt.Errorf("%w: cannot take %d bits from %d bytes", ErrRange, n, len(data)))
		return
	}
	writeOctets(w, data[:n/8])
	if rest := n % 8; rest > 0 {
		w.WriteBits(uint64(data[n/8])&(1<<rest-1), rest)
	}
}

// ReadRaw appends the next n bits to dst, the last byte padded by zero bits,
// and returns the result. After an error it returns dst as it was.
func (r *Reader) ReadRaw(dst []byte, n int) []byte {
	if n < 0 {
		r.Fail(fmt.Errorf("%w: cannot read %d bits", ErrRange, n))
	}
	if !r.has(n) {
		return dst
	}
	dst = slices.Grow(dst, int((uint(n)+7)/8))
	if r.pos%8 == 0 {
		dst = append(dst, r.data[r.pos/8:][:n/8]...)
		r.pos += uint(n &^ 7)
		n %= 8
	}
	// Seven bytes are the most that one load yields, and storing eight must
	// not touch dst beyond the result.
	for ; n >= 64; n -= 56 {
		dst = binary.LittleEndian.AppendUint64(dst, r.Peek(0))[:len(dst)+7]
		r.pos += 56
	}
	for rest := r.ReadBits(n); n > 0; n -= 8 {
		dst = append(dst, byte(rest))
		rest >>= 8
	}
	return dst
}

func writeCounted[T string | []byte](w *Writer, b T, limit int) {
	if len(b) > limit {
		w.WriteCount(len(b), limit) // fails
		return
	}
	w.WriteBits(uint64(len(b)), bits.Len(uint(limit)))
	writeOctets(w, b)
}

func writeOctets[T string | []byte](w *Writer, b T) {
	if w.fault.set {
		return
	}
	var rest uint64
	if n := len(b); n >= 8 {
		rest = binary.LittleEndian.Uint64([]byte(b[n-8:])) >> (64 - 8*uint(n%8))
		for ; len(b) >= 8; b = b[8:] {
			w.WriteBits(binary.LittleEndian.Uint64([]byte(b[:8])), 64)
		}
	} else {
		for i := n - 1; i >= 0; i-- {
			rest = rest<<8 | uint64(b[i])
		}
	}
	w.WriteBits(rest, 8*len(b))
}
