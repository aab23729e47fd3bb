package replicate

import (
	"errors"
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
)

var errFloat = errors.New("a Float's number stands for no float32")

// A column's symbols are the classes of its miss, and then these.
const (
	sameAsBase = iota
	sameAsDefault
	sameAsOlder
	fromDefault // the class of its distance from the default follows
	shortcuts
)

// fromDefaultCost is about how many more bits that symbol takes than another.
const fromDefaultCost = 10

func (c *column) symbols() int { return c.classes + shortcuts }

// symbol chooses how to code n in column i, given the zigzag form of its distance
// from the prediction. The bits of extra that its class leaves open follow the symbol.
func (s *shape) symbol(b *basis, i int, n, miss uint64) (symbol int, extra uint64) {
	c := &s.columns[i]
	switch {
	case miss < exactClasses:
		return int(miss), 0
	case n == b.base[i]:
		return c.classes + sameAsBase, 0
	case n == s.defaults[i]:
		return c.classes + sameAsDefault, 0
	case n == b.older[i]:
		return c.classes + sameAsOlder, 0
	}
	if far := zigzag(c.diff(n, s.defaults[i])); far < miss>>fromDefaultCost {
		return c.classes + fromDefault, far
	}
	return classOf(miss), miss
}

// A rowCoder writes and reads rows. Its slices are scratch.
//
// A column that is dense, or that moved between the baselines, is always coded.
// The others are quiet, and a row begins with a list of those that changed.
type rowCoder struct {
	known       []uint64 // the baseline, overwritten as columns are coded
	misses      []uint8
	coded       []bool
	base, older []uint64 // the basis, once a rotation in it is reframed

	spent []uint64 // the bits that read has taken, by field; nil unless they are metered
}

// start reports whether any column is quiet.
func (c *rowCoder) start(p *plan, b *basis) (quiet bool) {
	n := len(p.rules)
	c.misses, c.coded = resize(c.misses, n), resize(c.coded, n)
	clear(c.misses)
	if cap(c.base) < n {
		c.base, c.older = make([]uint64, n), make([]uint64, n)
	}
	base, older, coded := b.base[:n], b.older[:n], c.coded[:n]
	all := true
	for i, r := range p.rules {
		moved, dense := base[i] != older[i], r.dense // apart, so that there is no branch to guess
		either := moved || dense
		coded[i], all = either, all && either
	}
	return !all
}

// table returns the table for a rule's next symbol.
func (c *rowCoder) table(s *shape, b *basis, r *rule) *table {
	return r.table(contextOf(b.signal(s, c.misses, r.signals[0]), b.signal(s, c.misses, r.signals[1])))
}

// follow does what column i of a row means for the columns after it.
func (c *rowCoder) follow(s *shape, p *plan, b *basis, i int, n, predicted uint64) {
	r, column := p.rules[i], &s.columns[i]
	switch {
	case r.role == roleRotation && (n != b.base[i] || n != b.older[i]):
		c.base = append(c.base[:0], b.base...)
		c.older = append(c.older[:0], b.older...)
		b.base, b.older = c.base, c.older
		reframe(b.base[i:], n, s.columns[i+1].zero())
		reframe(b.older[i:], n, s.columns[i+1].zero())
	case p.noise > 0 && r.paces():
		b.pace(column.diff(predicted, b.base[i]), column.diff(n, predicted), p.noise)
	}
}

// write also adds the bits of each value to spent, by field.
func (c *rowCoder) write(w *bitstream.Writer, s *shape, p *plan, b *basis, row, spent []uint64) {
	if !p.flat && c.start(p, b) {
		after := 0
		for i, n := range row {
			if !c.coded[i] && n != b.base[i] {
				p.lists[after].write(w, i+1-after, len(p.lists))
				c.coded[i], after = true, i+1
			}
		}
		p.lists[after].write(w, 0, len(p.lists))
	}
	if !p.bare {
		c.known = append(c.known[:0], b.base...)
	}
	for _, i := range p.order {
		if !p.flat && !c.coded[i] {
			continue
		}
		column, n, predicted := &s.columns[i], row[i], b.base[i]
		miss := zigzag(column.diff(n, predicted))
		var t *table
		if !p.bare {
			r := p.rules[i]
			predicted = r.predict(s, b, c.known, i)
			miss = zigzag(r.miss(column, n, predicted))
			t = c.table(s, b, r)
			c.known[i] = n
			c.misses[i] = uint8(bits.Len64(miss))
			if r.role == roleRotation || p.noise > 0 {
				c.follow(s, p, b, i, n, predicted)
			}
		}
		symbol, extra := s.symbol(b, i, n, miss)
		code, length := t.lookup(symbol, column.symbols())
		if symbol == column.classes+fromDefault {
			code, length = code|uint64(classOf(extra))<<length, length+indexBits(column.classes)
		}
		w.WriteBits(code, length)
		if extra >= exactClasses {
			more := bits.Len64(extra) - 1
			w.WriteBits(extra-1<<(more&63), more)
			length += more
		}
		spent[column.field] += uint64(length)
	}
}

// read overwrites row, which holds nonsense if r fails.
func (c *rowCoder) read(r *bitstream.Reader, s *shape, p *plan, b *basis, row []uint64) []uint64 {
	row = append(row[:0], b.base...)
	if c.start(p, b) {
		for after := 0; ; {
			step := p.lists[after].read(r, len(p.lists))
			if after += step; after > len(row) {
				r.Fail(bitstream.ErrRange)
			}
			if step == 0 || r.Err() != nil {
				break
			}
			c.coded[after-1] = true
		}
	}
	for _, i := range p.order {
		if !c.coded[i] {
			continue
		}
		u, column := p.rules[i], &s.columns[i]
		predicted := u.predict(s, b, row, i)
		unread := r.Remaining()
		symbol := c.table(s, b, u).read(r, column.symbols())
		row[i] = column.wrap(s.readValue(r, b, u, i, symbol, predicted))
		if c.spent != nil {
			c.spent[column.field] += uint64(unread - r.Remaining())
		}
		if !column.valid(row[i]) {
			r.Fail(errFloat)
		}
		c.misses[i] = lengthOf(u.miss(column, row[i], predicted))
		if u.role == roleRotation || p.noise > 0 {
			c.follow(s, p, b, i, row[i], predicted)
		}
	}
	return row
}

func (s *shape) readValue(r *bitstream.Reader, b *basis, u *rule, i, symbol int, predicted uint64) uint64 {
	switch n := s.columns[i].classes; symbol - n {
	case sameAsBase:
		return b.base[i]
	case sameAsDefault:
		return s.defaults[i]
	case sameAsOlder:
		return b.older[i]
	case fromDefault:
		return s.defaults[i] + uint64(unzigzag(readExtra(r, readIndex(r, n))))
	}
	return u.arrive(predicted, unzigzag(readExtra(r, symbol)))
}
