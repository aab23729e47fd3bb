package replicate

import "slices"

// An unpacker makes a row and its basis from one sample of a reservoir at a time. It fills in only
// the columns that are in focus, and does to them what a row's coder will. Its slices are scratch.
type unpacker struct {
	row      []uint64
	basis    basis
	inFocus  []focused
	reframed []int // the first column of each rotation that is in focus
}

type focused struct {
	column      int
	differences [differences]series
}

func newUnpacker(columns int) unpacker {
	return unpacker{
		row:      make([]uint64, columns),
		basis:    basis{base: make([]uint64, columns), older: make([]uint64, columns)},
		inFocus:  make([]focused, 0, min(columns, (fitTerms+1)*2*rotationColumns)),
		reframed: make([]int, 0, columns/rotationColumns),
	}
}

// focus has sample unpack some columns in a row, and no others.
func (s *study) focus(first, n int) {
	s.inFocus = s.inFocus[:0]
	s.reframed = s.reframed[:0]
	s.widenFocus(first, n)
}

func (s *study) widenFocus(first, n int) {
	for column := first; column < first+n; column++ {
		if slices.ContainsFunc(s.inFocus, func(f focused) bool { return f.column == column }) {
			continue
		}
		f := focused{column: column}
		for i := range f.differences {
			f.differences[i] = s.reservoir.series(column, i)
		}
		s.inFocus = append(s.inFocus, f)
		if rotation, ok := s.rotationOf(column); ok && !slices.Contains(s.reframed, rotation) {
			s.reframed = append(s.reframed, rotation)
			s.widenFocus(rotation, rotationColumns)
		}
	}
}

// focusOnTerms adds the columns that some terms of the study's column read.
func (s *study) focusOnTerms(terms ...term) {
	for _, t := range terms {
		if t.feature < featureTurn {
			s.widenFocus(t.column, 1)
			continue
		}
		s.widenFocus(t.column, 3)
		s.widenFocus(s.column-int(t.feature-featureTurn)-1, rotationColumns)
	}
}

// rotationOf returns the first column of the rotation of which a column is one of the three parts.
func (s *study) rotationOf(column int) (first int, ok bool) {
	for _, first := range s.rotations {
		if column > first && column < first+rotationColumns {
			return first, true
		}
	}
	return 0, false
}

// sample returns the columns in focus of a sample. They are valid until the next call.
func (s *study) sample(i int) (row []uint64, b *basis) {
	row, b = s.row, &s.basis
	shape := s.reservoir.shape
	for j := range s.inFocus {
		f := &s.inFocus[j]
		c := &shape.columns[f.column]
		base := c.wrap(shape.defaults[f.column] + uint64(f.differences[baseFromDefault].at(i)))
		b.base[f.column] = base
		b.older[f.column] = c.wrap(base - uint64(f.differences[baseFromOlder].at(i)))
		row[f.column] = c.wrap(base + uint64(f.differences[rowFromBase].at(i)))
	}
	for _, first := range s.reframed {
		if largest := row[first]; largest != b.base[first] || largest != b.older[first] {
			reframe(b.base[first:], largest, shape.columns[first+1].zero())
			reframe(b.older[first:], largest, shape.columns[first+1].zero())
		}
	}
	s.setTimes(i)
	return row, b
}

// setTimes gives the basis a sample's age, gap and clock.
func (s *study) setTimes(i int) {
	head := s.reservoir.data[i*s.reservoir.stride():][:sampleHead]
	b := &s.basis
	b.age = int64(head[1])
	b.gap = int64(head[2])
	b.clock = clockOf(b.age)
	if len(s.clocks) > 0 {
		b.clock = s.clocks[i]
	}
}

// A moves reads how one column has moved in any sample, faster than sample does.
type moves struct {
	study         *study
	column        int
	change, trend series
	frames        [2]series // if it is part of a rotation, the same of that one's first column
}

// movesOf also puts the column in focus.
func (s *study) movesOf(column int) moves {
	s.focus(column, 1)
	p := s.reservoir
	m := moves{study: s, column: column, change: p.series(column, rowFromBase), trend: p.series(column, baseFromOlder)}
	if first, ok := s.rotationOf(column); ok {
		m.frames = [2]series{p.series(first, rowFromBase), p.series(first, baseFromOlder)}
	}
	return m
}

func (m *moves) mayReframe() bool { return m.frames[0].mask|m.frames[1].mask != 0 }

func (m *moves) reframed(sample int) bool { return m.frames[0].at(sample)|m.frames[1].at(sample) != 0 }

// never reports whether the column is still in every sample.
func (m *moves) never() bool { return m.change.mask|m.trend.mask == 0 && !m.mayReframe() }

// still reports whether a column never moves.
func (s *study) still(column int) bool {
	m := s.movesOf(column)
	return m.never()
}

// at returns the way from a sample's base to its row, and from its older row to its base.
func (m *moves) at(sample int) (change, trend int64) {
	if m.mayReframe() && m.reframed(sample) {
		row, b := m.study.sample(sample)
		i := m.column
		c := &m.study.shape.columns[i]
		return c.diff(row[i], b.base[i]), c.diff(b.base[i], b.older[i])
	}
	return m.change.at(sample), m.trend.at(sample)
}

// features fills values with a feature of some samples, as [term.value] has it, and reports whether any is not zero.
func (m *moves) features(of feature, samples []int, values []float64) (varies bool) {
	s := m.study
	c, byDefault := &s.shape.columns[m.column], s.shape.defaults[m.column]
	bases, data, stride := s.reservoir.series(m.column, baseFromDefault), s.reservoir.data, s.reservoir.stride()
	reframes := m.mayReframe()
	var seen int64
	for j, i := range samples[:len(values)] {
		var v int64
		switch head := (*[sampleHead]byte)(data[i*stride:]); {
		case reframes && m.reframed(i) || of == featureRate && len(s.clocks) > 0:
			row, b := s.sample(i)
			v = (&term{feature: of, column: m.column}).value(s.shape, b, row)
		case of == featureChange:
			v = m.change.at(i)
		case of == featureTrend:
			v = carry(m.trend.at(i), int64(head[1]), int64(head[2]))
		default:
			base := c.wrap(byDefault + uint64(bases.at(i)))
			v = clockOf(int64(head[1])).rateOf(c.wrap(base+uint64(m.change.at(i))), base, byDefault)
		}
		values[j] = float64(v)
		seen |= v
	}
	return seen != 0
}
