package channel

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// A span is the bytes of a message from start up to end.
type span struct{ start, end int32 }

func spanOf(offset, length int) span { return span{int32(offset), int32(offset + length)} }

func (s span) len() int { return int(s.end - s.start) }

// A spanSet is some of the bytes of a message. The zero value is empty.
//
// Fragments change size with the path, and a resend may overlap what arrived
// late, so both ends keep track of bytes and not of fragments.
type spanSet struct {
	list *[]span // in order, with a gap between each two; nil while empty
}

// spanLists are shared by the whole process, for the reason that package buffer gives.
var spanLists = sync.Pool{New: func() any { return new([]span) }}

// maxPooledSpans keeps the list of one badly scattered message out of the pool.
const maxPooledSpans = 64

func (s *spanSet) spans() []span {
	if s.list == nil {
		return nil
	}
	return *s.list
}

// memory returns the bytes that the set takes.
func (s *spanSet) memory() int64 { return int64(len(s.spans())) * 2 * int64(unsafe.Sizeof(span{})) }

// search returns the index of the first span that ends at or after offset.
func (s *spanSet) search(offset int32) int {
	i, _ := slices.BinarySearchFunc(s.spans(), offset, func(s span, offset int32) int { return cmp.Compare(s.end, offset) })
	return i
}

// add puts bytes in the set, and returns how many of them are new to it.
func (s *spanSet) add(bytes span) (added int) {
	if bytes.len() == 0 {
		return 0
	}
	if s.list == nil {
		s.list = spanLists.Get().(*[]span)
	}
	list := *s.list
	first := s.search(bytes.start)
	last := first
	had := 0
	for ; last < len(list) && list[last].start <= bytes.end; last++ {
		bytes.start = min(bytes.start, list[last].start)
		bytes.end = max(bytes.end, list[last].end)
		had += list[last].len()
	}
	*s.list = slices.Replace(list, first, last, bytes)
	return bytes.len() - had
}

// firstMissing returns the first stretch of within that is not in the set. If
// there is none, it returns the empty span at the end of within.
func (s *spanSet) firstMissing(within span) span {
	rest := s.spans()[s.search(within.start):]
	if len(rest) > 0 && rest[0].start <= within.start {
		within.start = min(rest[0].end, within.end)
		rest = rest[1:]
	}
	if len(rest) > 0 {
		within.end = min(within.end, rest[0].start)
	}
	return within
}

// removeBefore takes out the bytes before offset, which must lie in the first span or at its end.
func (s *spanSet) removeBefore(offset int32) {
	list := *s.list
	list[0].start = offset
	switch {
	case list[0].len() > 0:
	case len(list) == 1:
		s.clear()
	default:
		*s.list = slices.Delete(list, 0, 1)
	}
}

// clear empties the set.
func (s *spanSet) clear() {
	if s.list != nil && cap(*s.list) <= maxPooledSpans {
		*s.list = (*s.list)[:0]
		spanLists.Put(s.list)
	}
	s.list = nil
}
