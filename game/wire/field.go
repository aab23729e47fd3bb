package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/gamewire/gamewire/bitstream"
)

// WriteIf writes whether something follows, and returns the same.
func WriteIf(w *bitstream.Writer, follows bool) bool {
	w.WriteBool(follows)
	return follows
}

// Resize returns s with length n. It keeps the items in s's spare capacity
// too, so that the memory inside them is used again.
func Resize[S ~[]E, E any](s S, n int) S {
	if n > cap(s) {
		s = slices.Grow(s[:cap(s)], n-cap(s))
	}
	return s[:n]
}

var errText = fmt.Errorf("%w: a string is not UTF-8; use strings.ToValidUTF8, or a []byte field", bitstream.ErrRange)

// WriteString writes at most limit bytes of text, which must be UTF-8.
func WriteString(w *bitstream.Writer, s string, limit int) {
	if !utf8.ValidString(s) {
		w.Fail(errText)
	}
	w.WriteString(s, limit)
}

// ReadString reads what [WriteString] wrote. If that is the text of old, it
// returns old and allocates nothing.
func ReadString(r *bitstream.Reader, old string, limit int) string {
	const (
		wordBytes = bitstream.PeekBits / 8
		maxShort  = 8 * wordBytes
		highBits  = 0x8080808080808080 // none is set in ASCII
	)
	at := uint(bits.Len(uint(limit)))
	n := uint(r.Peek(0) & (1<<at - 1))
	if n > maxShort || int(n) > limit || at > bitstream.PeekBits {
		return readAnyString(r, old, limit)
	}
	var buf [maxShort + 8]byte
	var all uint64
	for i := uint(0); i < n; i += wordBytes {
		word := r.Peek(at+8*i) & (1<<(8*min(n-i, wordBytes)) - 1)
		binary.LittleEndian.PutUint64(buf[i:], word)
		all |= word
	}
	text := buf[:n]
	if all&highBits != 0 && !utf8.Valid(text) || !r.Skip(int(at+8*n)) {
		return readAnyString(r, old, limit)
	}
	if string(text) == old {
		return old
	}
	return string(text)
}

// readAnyString serves long strings, and finds errors.
func readAnyString(r *bitstream.Reader, old string, limit int) string {
	s := old
	if start := *r; !skipString(r, old, limit) {
		*r = start
		s = r.ReadString(limit)
	}
	if !utf8.ValidString(s) {
		r.Fail(errText)
		return ""
	}
	return s
}

// skipString reads for as long as the input agrees with s.
func skipString(r *bitstream.Reader, s string, limit int) (same bool) {
	if r.ReadCount(limit, 8) != len(s) {
		return false
	}
	var chunk [64]byte
	for len(s) > 0 {
		n := min(len(s), len(chunk))
		if string(r.ReadRaw(chunk[:0], 8*n)) != s[:n] {
			return false
		}
		s = s[n:]
	}
	return true
}

// WriteFloats writes the parts of an exact vector.
func WriteFloats(w *bitstream.Writer, v []float32) {
	for _, x := range v {
		w.WriteFloat32(x)
	}
}

// ReadFloats fills v with what [WriteFloats] wrote.
func ReadFloats(r *bitstream.Reader, v []float32) {
	for i := range v {
		v[i] = r.ReadFloat32()
	}
}

// EqualFloats reports whether a and b have the same bits.
func EqualFloats(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}
