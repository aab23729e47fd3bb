package replicate

import "slices"

// A state is every entity at one tick, sorted by id.
type state struct {
	tick  uint64
	width int // codes in an entity
	ids   []uint64
	codes []uint64
}

// row returns the codes of the i'th entity.
func (s *state) row(i int) []uint64 {
	return s.codes[i*s.width : (i+1)*s.width : (i+1)*s.width]
}

func (s *state) find(id uint64) (int, bool) { return slices.BinarySearch(s.ids, id) }

func (s *state) clear() { s.ids, s.codes = s.ids[:0], s.codes[:0] }

// push adds an entity above all others, and returns its own copy of codes.
func (s *state) push(id uint64, codes []uint64) []uint64 {
	s.ids, s.codes = append(s.ids, id), append(s.codes, codes...)
	return s.row(len(s.ids) - 1)
}

func (s *state) copyFrom(from *state) {
	s.tick, s.width = from.tick, from.width
	s.ids = append(s.ids[:0], from.ids...)
	s.codes = append(s.codes[:0], from.codes...)
}
