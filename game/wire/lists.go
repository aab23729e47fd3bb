package wire

import (
	"fmt"
	"unicode/utf8"

	"github.com/gamewire/gamewire/bitstream"
)

// In an entity's codes, whatever varies in size is a count and then that many items.
// The functions that take codes remove them from the front of *codes.

// CheckLength returns an error if a list, a map or some bytes have more than limit items.
func CheckLength(length, limit int) error {
	if length > limit {
		return fmt.Errorf("%w: a length of %d exceeds its max of %d", bitstream.ErrRange, length, limit)
	}
	return nil
}

// CheckString returns an error unless s is UTF-8 of at most limit bytes.
func CheckString(s string, limit int) error {
	if !utf8.ValidString(s) {
		return errText
	}
	return CheckLength(len(s), limit)
}

// AppendBytes appends the codes of a string or of bytes.
func AppendBytes[T ~string | ~[]byte](codes []uint64, data T) []uint64 {
	codes = append(codes, uint64(len(data)))
	for i := range len(data) {
		codes = append(codes, uint64(data[i]))
	}
	return codes
}

// AppendRef appends the codes of a reference.
func AppendRef[T any](codes []uint64, ref Ref[T]) []uint64 {
	if ref.IsZero() {
		return append(codes, 0)
	}
	return append(codes, 1, ref.ID, uint64(ref.Life))
}

// TakeCount takes one code, and returns it or limit, whichever is less.
func TakeCount(codes *[]uint64, limit int) int {
	return int(min(takeCodes(codes, 1)[0], uint64(limit)))
}

func takeCodes(codes *[]uint64, n int) []uint64 {
	taken := (*codes)[:n]
	*codes = (*codes)[n:]
	return taken
}

// TakeBytes undoes [AppendBytes], and reuses the memory of old.
func TakeBytes(codes *[]uint64, old []byte, limit int) []byte {
	return narrowBytes(old, takeCodes(codes, TakeCount(codes, limit)))
}

func narrowBytes(data []byte, codes []uint64) []byte {
	data = Resize(data, len(codes))
	for i, code := range codes {
		data[i] = byte(code)
	}
	return data
}

// TakeString undoes [AppendBytes]. It allocates nothing if that gives the text of
// old. Bytes that are not UTF-8, which no World sends, give the empty string.
func TakeString(codes *[]uint64, old string, limit int) string {
	taken := takeCodes(codes, TakeCount(codes, limit))
	same := len(taken) == len(old)
	for i := 0; same && i < len(old); i++ {
		same = old[i] == byte(taken[i])
	}
	s := old
	if !same {
		s = string(narrowBytes(make([]byte, 0, 64), taken))
	}
	if !utf8.ValidString(s) {
		return ""
	}
	return s
}

// TakeRef undoes [AppendRef].
func TakeRef[T any](codes *[]uint64) Ref[T] {
	if TakeCount(codes, 1) == 0 {
		return Ref[T]{}
	}
	parts := takeCodes(codes, 2)
	return Ref[T]{ID: parts[0], Life: uint32(parts[1])}
}

// Put returns m, or a new map if that is nil, with one more entry.
func Put[M ~map[K]V, K comparable, V any](m M, key K, value V) M {
	if m == nil {
		return M{key: value}
	}
	m[key] = value
	return m
}
