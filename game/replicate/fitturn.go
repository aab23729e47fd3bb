package replicate

import (
	"math"
	"slices"
)

// bestTurn returns the turn that does most for a part of a rotation, and the bits that
// it saves. Any three columns in a row that are alike may be the angular velocity.
func (f *fitter) bestTurn(s *study) (best term, most float64) {
	part := 0
	for part < 3 && !s.shape.mayBeRotation(s.column-part-1) {
		part++
	}
	if part == 3 {
		return best, 0
	}
	first, columns := s.column-part-1, s.shape.columns
	for j := 0; j+3 <= len(columns); j++ {
		overlaps := j+3 > first && j < first+rotationColumns
		alike := columns[j].float == columns[j+1].float && columns[j].float == columns[j+2].float
		if overlaps || !alike || slices.ContainsFunc(s.plan.rules[j:j+3], (*rule).late) {
			continue
		}
		t := term{featureTurn + feature(part), j, f.probeWeight(s, j)}
		// The turn is not linear in its weight, but nearly so, and a second pass is close.
		for pass := 0; pass < 2 && f.load(s, t, 0); pass++ {
			t.weight = toWeight(float64(t.weight) * f.slope(f.values[0]))
			bits := f.saving(s, f.trial)
			if bits <= most/2 {
				break
			}
			if pass > 0 && bits > most {
				best, most = t, bits
			}
		}
	}
	return best, most
}

// probeWeight returns a weight that would turn the average sample by a little.
func (f *fitter) probeWeight(s *study, column int) int64 {
	const halfAngle = 1 << angleShift / 16
	total := 1.0
	s.focus(column, 3)
	for _, i := range f.samples {
		row, b := s.sample(i)
		for axis := range 3 {
			total += math.Abs(float64(b.spin(s.shape, row, column+axis)))
		}
	}
	return toWeight(halfAngle * (1 << weightShift) * float64(len(f.samples)) / total)
}

// settleTurn moves the factor that refine has found for a turn into the turn's own weight.
func (f *fitter) settleTurn(s *study) {
	if len(f.terms) == 0 || f.terms[0].feature < featureTurn {
		return
	}
	f.terms[0].weight = toWeight(float64(f.terms[0].weight) * f.weights[0])
	f.weights[0] = 1
	f.load(s, f.terms[0], 0)
	f.findMisses()
}
