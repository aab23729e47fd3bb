package replicate

import (
	"math/bits"
	"slices"
)

// contents is the lists of a public or a private state: a value of its shape's
// form. It does not change while anything holds it, so the states of an entity
// that only moves all share one.
type contents struct {
	codes []uint64
	refs  int
	pool  *pool // in a World, of the states that have it

	// How it has been coded in one tick.
	codedAt uint64
	patches []patch
}

// spareCodes bounds the spare contents of each size that a shelf keeps, but for the first.
const spareCodes = 1 << 16

// A shelf recycles contents. Their capacities are powers of two.
type shelf struct {
	spare [bits.UintSize][]*contents
	made  [bits.UintSize]int
	held  int // bytes in those that are out
}

const codeBytes = 8

func heldBytes(codes int) int { return codeBytes * codes }

func sizeClass(codes int) int { return bits.Len(uint(max(codes, 1) - 1)) }

// take returns a copy of codes that is held once.
func (s *shelf) take(codes []uint64) *contents {
	class := sizeClass(len(codes))
	if len(s.spare[class]) == 0 {
		s.restock(class)
	}
	c := take(&s.spare[class])
	c.codes = append(reserve(c.codes[:0], 1<<class), codes...)
	c.refs = 1
	c.codedAt = 0
	s.held += heldBytes(len(codes))
	return c
}

// restock doubles the contents of a size, so that a longer run of losses than before seldom finds none.
func (s *shelf) restock(class int) {
	most := spareCodes>>class + 1
	n := min(s.made[class]+1, most)
	s.made[class] = min(s.made[class]+n, most)
	s.spare[class] = reserve(s.spare[class], s.made[class])
	for range n {
		s.spare[class] = append(s.spare[class], &contents{codes: make([]uint64, 0, 1<<class)})
	}
}

func (c *contents) hold() *contents {
	if c != nil {
		c.refs++
	}
	return c
}

func (s *shelf) release(c *contents) {
	if c == nil {
		return
	}
	if c.refs--; c.refs > 0 {
		return
	}
	s.held -= heldBytes(len(c.codes))
	if class := sizeClass(len(c.codes)); len(s.spare[class]) <= spareCodes>>class {
		s.spare[class] = append(s.spare[class], c)
	}
}

// codesOf returns the lists of a shape, which are empty if c is nil.
func (s *shape) codesOf(c *contents) []uint64 {
	if c == nil {
		return s.lists.defaults
	}
	return c.codes
}

func (s *shape) sameLists(a, b *contents) bool {
	return a == b || slices.Equal(s.codesOf(a), s.codesOf(b))
}

// A split is the codes of a kind with lists, taken apart. Its slices are scratch.
type split struct {
	numbers         []uint64 // by field, as shape.gather takes them
	public, private []uint64
}

func (s *split) set(k *kind, codes []uint64) {
	s.numbers = s.numbers[:0]
	s.public = s.public[:0]
	s.private = s.private[:0]
	forAll := filter{public: true}
	for i := range k.form.members {
		m := &k.form.members[i]
		var value []uint64
		value, codes = m.cut(codes)
		s.numbers = append(s.numbers, value[0])
		if m.inPublicLists() {
			s.public, _ = forAll.copyMember(s.public, m, value)
		}
		if m.inPrivateLists() {
			s.private = append(s.private, value...)
		}
	}
}

// A list whose items have private fields is in both: without them, and whole.
func (m *member) inPublicLists() bool  { return m.item != nil && !m.Private }
func (m *member) inPrivateLists() bool { return m.item != nil && (m.Private || m.item.private) }

// join undoes set, and appends the codes to dst.
func (s *split) join(dst []uint64, k *kind, owned bool) []uint64 {
	public, private := s.public, s.private
	for i := range k.form.members {
		m := &k.form.members[i]
		value := s.numbers[i : i+1]
		if m.inPublicLists() {
			value, public = m.cut(public)
		}
		if m.inPrivateLists() && (owned || m.Private) {
			value, private = m.cut(private)
		} else if m.inPrivateLists() {
			private = private[1:]
		}
		dst = append(dst, value...)
	}
	return dst
}

// renewWithLists is [World.renew] for both states of a kind that has lists.
func (w *World) renewWithLists(e *entity) {
	pools := &w.pools[e.kind.index]
	w.split.set(e.kind, e.codes)
	w.renewHalf(&e.public, &pools[0], &e.kind.public, w.split.public)
	if e.kind.form.private {
		w.renewHalf(&e.private, &pools[1], &e.kind.private, w.split.private)
	}
}

func (w *World) renewHalf(s **state, p *pool, shape *shape, lists []uint64) {
	w.row = shape.gather(w.row, w.split.numbers)
	next := p.stateLike(*s, w.row, lists)
	(*s).release()
	*s = next
}

// stateLike returns a state that the caller holds, and that shares all it can with
// last, which may be nil.
func (p *pool) stateLike(last *state, row, lists []uint64) *state {
	same := last != nil && last.lists.pool == p && slices.Equal(last.lists.codes, lists)
	if same && slices.Equal(last.row, row) {
		return last.hold()
	}
	s := p.state(row)
	switch {
	case len(lists) == 0:
	case same:
		s.lists = last.lists.hold()
	default:
		s.lists = p.shelf.take(lists)
		s.lists.pool = p
	}
	return s
}

// appendCodes appends an entity's codes as of the last Commit.
func (w *World) appendCodes(dst []uint64, e *entity) []uint64 {
	k := e.kind
	w.split.numbers = resize(w.split.numbers, len(k.form.members))
	parts := split{numbers: w.split.numbers, public: e.public.lists.codes}
	k.public.scatter(parts.numbers, e.public.row)
	if e.private != nil {
		k.private.scatter(parts.numbers, e.private.row)
		parts.private = e.private.lists.codes
	}
	return parts.join(dst, k, true)
}
