package replicate

import "slices"

// A role is what a rule takes its column to be. A learner finds it by trial, so a
// layout says nothing of it.
type role uint8

const (
	roleNumber   role = iota
	roleReal          // a Float, predicted by its value; see realShift
	roleAngle         // it wraps at the rule's period, and not only at its width
	roleRotation      // the first of a rotation's columns; see reframe
	roles
)

// maxPeriod bounds an angle's period, so that its arithmetic does not overflow.
const maxPeriod = 1 << 32

// fold returns the shortest way round an angle's circle that equals d.
func (r *rule) fold(d int64) int64 { return r.mod(d+r.period/2) - r.period/2 }

func (r *rule) mod(n int64) int64 {
	if uint64(n) < uint64(r.period) {
		return n
	}
	return (n%r.period + r.period) % r.period
}

// miss returns the way from a prediction to n, which arrive undoes.
func (r *rule) miss(c *column, n, predicted uint64) int64 {
	if r.role == roleAngle {
		return r.fold(int64(n - predicted))
	}
	return c.diff(n, predicted)
}

func (r *rule) arrive(predicted uint64, miss int64) uint64 {
	if r.role == roleAngle {
		return uint64(r.mod(int64(predicted) + miss))
	}
	return predicted + uint64(miss)
}

// mayBeRotation reports whether the columns from first on have a rotation's widths.
func (s *shape) mayBeRotation(first int) bool {
	if first < 0 || first+rotationColumns > len(s.columns) || s.columns[first].width() != 2 {
		return false
	}
	width := s.columns[first+1].width()
	return width >= 4 && width <= 20 && s.columns[first+2].width() == width && s.columns[first+3].width() == width
}

// findRotations lists the rotations whose samples move less once they are reframed.
func (s *study) findRotations() {
	s.rotations = s.rotations[:0]
	for first := range s.shape.columns {
		if s.reservoir.mode != modeUpdate || !s.shape.mayBeRotation(first) {
			continue
		}
		c := &s.shape.columns[first+1]
		var saved votes
		s.focus(first, rotationColumns)
		changes := s.reservoir.series(first, rowFromBase)
		for i := range s.reservoir.len {
			if changes.at(i) == 0 {
				continue
			}
			row, b := s.sample(i)
			base := [rotationColumns]uint64(b.base[first:])
			reframe(base[:], row[first], c.zero())
			for k := 1; k < rotationColumns; k++ {
				saved[s.reservoir.group(i)] += int64(c.distance(row[first+k], b.base[first+k])) - int64(c.distance(row[first+k], base[k]))
			}
		}
		if total := saved.total(s.shared); total > 0 || total == 0 && s.plan.rules[first].role == roleRotation {
			s.rotations = append(s.rotations, first)
		}
	}
}

// fitRule gives a draft its role and terms, and returns the bits that follow its symbols.
func (s *study) fitRule(draft *rule) (bits int) {
	fit := func(r role) int {
		draft.role = r
		draft.terms = s.fitter.fit(s, draft)
		s.findKnown(draft.late())
		return s.symbolize(draft) + termBits*len(draft.terms)
	}
	c := &s.shape.columns[s.column]
	switch {
	case s.reservoir.mode != modeUpdate:
	case slices.Contains(s.rotations, s.column):
		draft.role = roleRotation
		s.findKnown(false)
		return s.symbolize(draft)
	case c.float && s.mostlyFractional():
		if asPattern, asValue := fit(roleNumber), fit(roleReal); asValue < asPattern {
			return asValue
		}
	case s.wrapsAt(c.levels):
		draft.period = int64(c.levels)
		return fit(roleAngle)
	}
	return fit(roleNumber)
}

func (s *study) mostlyFractional() bool {
	var fractional, whole votes
	s.focus(s.column, 1)
	for _, i := range s.coded {
		if row, _ := s.sample(i); row[s.column]>>32 == 0 {
			fractional[s.reservoir.group(i)]++
		} else {
			whole[s.reservoir.group(i)]++
		}
	}
	return fractional.total(s.shared) > whole.total(s.shared)
}

// wrapsAt reports whether the column passes from one end of its range to the other
// often enough to pay for the telling.
func (s *study) wrapsAt(levels uint64) bool {
	if levels < 2 || levels > maxPeriod {
		return false
	}
	c, angle := &s.shape.columns[s.column], rule{period: int64(levels)}
	var saved votes
	s.focus(s.column, 1)
	for _, i := range s.coded {
		row, b := s.sample(i)
		n, base := row[s.column], b.base[s.column]
		saved[s.reservoir.group(i)] += missCost(float64(c.diff(n, base))) - missCost(float64(angle.fold(int64(n-base))))
	}
	return saved.total(s.shared) > int64(gammaBits(levels))*costUnit
}
