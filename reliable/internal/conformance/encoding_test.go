package conformance

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
)

// The types of the standard's "Notation".

func fixed(v uint64, size int) []byte { return binary.LittleEndian.AppendUint64(nil, v)[:size:size] }

func varint(values ...uint64) (b []byte) {
	for _, v := range values {
		for ; v >= 0x80; v >>= 7 {
			b = append(b, byte(v)|0x80)
		}
		b = append(b, byte(v))
	}
	return b
}

func sized(b []byte) []byte { return join(varint(uint64(len(b))), b) }

func join(parts ...[]byte) []byte { return slices.Concat(parts...) }

// unhex reads hexadecimal with any spacing.
func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		panic(err)
	}
	return b
}

// A reader takes fields off the front of its bytes, and remembers any failure.
type reader struct {
	b      []byte
	failed bool
}

func (r *reader) expect(ok bool) {
	if !ok {
		r.b, r.failed = nil, true
	}
}

func (r *reader) more() bool { return len(r.b) > 0 }

func (r *reader) take(n uint64) (b []byte) {
	if r.expect(n <= uint64(len(r.b))); !r.failed {
		b, r.b = r.b[:n], r.b[n:]
	}
	return b
}

func (r *reader) rest() []byte { return r.take(uint64(len(r.b))) }

func (r *reader) fixed(size uint64) uint64 {
	var b [8]byte
	copy(b[:], r.take(size))
	return binary.LittleEndian.Uint64(b[:])
}

func (r *reader) varint() (v uint64) {
	for shift := 0; ; shift += 7 {
		b := r.fixed(1)
		r.expect(shift < 63 || b <= 1)
		if v |= b & 0x7f << shift; b < 0x80 || r.failed {
			return v
		}
	}
}

func (r *reader) between(lo, hi uint64) uint64 {
	v := r.varint()
	r.expect(lo <= v && v <= hi)
	return v
}

func (r *reader) sized() []byte { return r.take(r.varint()) }

func nearest(expected, low, bits uint64) uint64 {
	span := uint64(1) << bits
	ahead := (low - expected) % span
	n := expected + ahead
	if ahead > span/2 && n >= span {
		return n - span
	}
	return n
}
