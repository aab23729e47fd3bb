package replicate

import (
	"errors"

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

// A rowReader reads rows. Its slices are scratch.
//
// A column that is dense, or that moved between the baselines, is always coded.
// The others are quiet, and a row begins with a list of those that changed.
type rowReader struct {
	signals  []uint8
	coded    []bool
	reframed [2][]uint64 // see basis.reframe

	spent []uint64 // the bits that read has taken, by field; nil unless they are metered
}

// start reports whether any column is quiet.
func (c *rowReader) start(s *shape, p *plan, b *basis) (quiet bool) {
	n := len(p.rules)
	if cap(c.coded) < n || c.signals == nil {
		c.reframed = [2][]uint64{make([]uint64, n), make([]uint64, n)}
		c.coded, c.signals = make([]bool, n), make([]uint8, signalCount(n))
	}
	base, older, coded, columns := b.base[:n], b.older[:n], c.coded[:n], s.columns[:n]
	signals := c.signals[:signalCount(n)]
	signals[1] = b.ageSignal()
	all := true
	for i, r := range p.rules {
		moved := columns[i].distance(base[i], older[i])
		signals[trendSignal(i)] = moved
		signals[missSignal(i)] = 0
		either := moved|r.denseBit() != 0
		coded[i], all = either, all && either
	}
	return !all
}

// table returns the table for a rule's next symbol.
func (c *rowReader) table(r *rule) *table {
	return r.table(contextOf(c.signals[r.signals[0]], c.signals[r.signals[1]]))
}

// follow does what column i of a row means for the columns after it.
func (c *rowReader) follow(s *shape, p *plan, b *basis, i int, n, predicted uint64) {
	r, column := p.rules[i], &s.columns[i]
	switch {
	case r.role == roleRotation && b.reframe(s, i, n, &c.reframed):
		for j := i + 1; j < i+rotationColumns; j++ {
			c.signals[trendSignal(j)] = s.columns[j].distance(b.base[j], b.older[j])
		}
	case p.noise > 0 && r.paces():
		b.pace(column.diff(predicted, b.base[i]), column.diff(n, predicted), p.noise)
	}
}

// read overwrites row, which holds nonsense if r fails.
func (c *rowReader) read(r *bitstream.Reader, s *shape, p *plan, b *basis, row []uint64) []uint64 {
	row = append(row[:0], b.base...)
	if c.start(s, p, b) {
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
		symbol := c.table(u).read(r, column.symbols())
		row[i] = column.wrap(s.readValue(r, b, u, i, symbol, predicted))
		if c.spent != nil {
			c.spent[column.field] += uint64(unread - r.Remaining())
		}
		if !column.valid(row[i]) {
			r.Fail(errFloat)
		}
		c.signals[missSignal(i)] = lengthOf(u.miss(column, row[i], predicted))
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
