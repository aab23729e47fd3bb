package replicate

import (
	"math"
	"slices"
)

const (
	fitSamples = 256 // the most from which a fit chooses terms
	fitTerms   = 4   // and the most terms that it finds
	termBits   = 32  // about what a term takes to describe
)

// A fitter finds which features predict a column, by adding the best one until
// none helps. It minimizes the logarithm of the misses, since that is what they
// cost, and so it is not misled by a teleport or a bounce. Its slices are scratch.
type fitter struct {
	rule    rule  // whose role says how to see the samples
	samples []int // the study's coded ones, or else drawn
	drawn   []int
	target  []float64 // how the column moved in each sample
	misses  []float64 // with the terms so far
	trial   []float64
	terms   []term
	values  [fitTerms][]float64 // of each term's feature
	weights [fitTerms]float64
	costs   votes // of the misses, as they were when last settled
}

func (f *fitter) reserve(samples int) {
	f.drawn = reserve(f.drawn, fitSamples)
	f.trial = reserve(f.trial, fitSamples)
	f.terms = reserve(f.terms, fitTerms)
	f.target = reserve(f.target, samples)
	f.misses = reserve(f.misses, samples)
	for k := range f.values {
		f.values[k] = reserve(f.values[k], samples)
	}
}

// fit returns terms for the study's column. They are valid until the next fit.
func (f *fitter) fit(s *study, draft *rule) []term {
	f.rule = rule{role: draft.role, period: draft.period}
	f.terms = f.terms[:0]
	n := f.draw(s, min(fitSamples, s.reservoir.size.samples/2))
	if s.reservoir.mode != modeUpdate {
		return f.findCopy(s)
	}

	// A term must pay for itself on the whole reservoir, and by more than chance.
	least := max(2*termBits*float64(n)/float64(len(s.coded)), 0.03*float64(n))
	for len(f.terms) < fitTerms {
		f.costs = f.costsOf(s, f.misses)
		k, before := len(f.terms), f.weights
		t, weight, ok := f.bestTerm(s)
		if !ok {
			break
		}
		f.load(s, t, k)
		f.terms, f.weights[k] = append(f.terms, t), weight
		f.refine()
		f.settleTurn(s)
		if f.saving(s, f.misses) <= least {
			f.terms, f.weights = f.terms[:k], before
			break
		}
	}
	if len(f.terms) > 0 { // a few samples choose the terms, but weights need all
		f.draw(s, len(s.coded))
		for k, t := range f.terms {
			f.load(s, t, k)
		}
		f.refine()
		f.settleTurn(s)
	}
	for k, t := range f.terms {
		if t.feature < featureTurn {
			f.terms[k].weight = toWeight(f.weights[k] * (1 << weightShift))
		}
	}
	return f.terms
}

func toWeight(w float64) int64 {
	const limit = 1<<(weightLength-2) - 1
	return int64(math.Round(min(max(w, -limit), limit)))
}

// draw picks up to most of the study's samples, and returns how many.
func (f *fitter) draw(s *study, most int) int {
	n := min(len(s.coded), most)
	if f.samples = s.coded; n < len(s.coded) {
		f.drawn = resize(f.drawn, n)
		for j := range n {
			f.drawn[j] = s.coded[j*len(s.coded)/n]
		}
		f.samples = f.drawn
	}
	f.target = f.target[:0]
	s.focus(s.column, 1)
	for _, i := range f.samples {
		row, b := s.sample(i)
		n, base := row[s.column], b.base[s.column]
		change := f.rule.miss(&s.shape.columns[s.column], n, base)
		if f.rule.role == roleReal {
			change = toReal(n) - toReal(base)
		}
		f.target = append(f.target, float64(change))
	}
	f.misses = append(f.misses[:0], f.target...)
	f.trial = resize(f.trial, min(n, fitSamples)) // only terms are tried, and on no more
	return n
}

// findCopy returns the earlier column, if any, that a spawn's column repeats. Spawns
// get no fitted weights, since those could tell where a hidden entity is.
func (f *fitter) findCopy(s *study) []term {
	f.costs = f.costsOf(s, f.misses)
	most := float64(termBits)
	for column, known := range s.known {
		t := term{featureChange, column, 1 << weightShift}
		if !known || !f.load(s, t, 0) {
			continue
		}
		for j, y := range f.target {
			f.trial[j] = y - f.values[0][j]
		}
		if bits := f.saving(s, f.trial); bits > most {
			f.terms, most = append(f.terms[:0], t), bits
		}
	}
	return f.terms
}

// bestTerm returns the term that, by itself, does most for the misses.
func (f *fitter) bestTerm(s *study) (best term, weight float64, ok bool) {
	var most float64
	rules, k := s.plan.rules, len(f.terms)
	s.findKnown((&rule{terms: f.terms}).late())
	isRate := slices.ContainsFunc(rules, func(r *rule) bool {
		return slices.ContainsFunc(r.terms, func(t term) bool { return t.feature != featureChange && t.needs(s.column) })
	})
	turns := k > 0 && f.terms[0].feature >= featureTurn
	lateCost := 0.25 * float64(len(f.samples)) // it changes the order, which only a true velocity is worth
	if k == 0 && !isRate && f.rule.role == roleNumber {
		if t, bits := f.bestTurn(s); bits > lateCost {
			best, weight, most, ok = t, 1, bits-lateCost, true
		}
	}
	for column := range rules {
		for feature := range featureTurn {
			t, handicap := term{feature: feature, column: column}, 0.0
			switch {
			case slices.Contains(f.terms, t),
				feature == featureAge && column > 0,
				feature == featureChange && !s.known[column],
				feature == featureRate && (isRate || turns || column == s.column || rules[column].late()):
				continue
			case feature == featureRate:
				handicap = lateCost
			}
			if feature <= featureChange && s.still(column) || !f.load(s, t, k) {
				continue
			}
			w := f.slope(f.values[k])
			if bits := f.saving(s, f.trial) - handicap; bits > most {
				best, weight, most, ok = t, w, bits, true
			}
		}
	}
	return best, weight, ok
}

// load makes t the k'th feature, and reports whether it is ever other than zero.
func (f *fitter) load(s *study, t term, k int) (varies bool) {
	f.values[k] = resize(f.values[k], len(f.samples))
	values, m := f.values[k], s.movesOf(t.column)
	asNumber := f.rule.role == roleNumber || f.rule.role == roleAngle && t.column != s.column
	if asNumber && t.feature < featureAge {
		return m.features(t.feature, f.samples, values)
	}
	var seen int64
	s.focusOnTerms(t)
	for j, i := range f.samples {
		row, b := s.sample(i)
		v := f.rule.feature(&t, s.shape, b, row, s.column)
		values[j] = float64(v)
		seen |= v
	}
	return seen != 0
}

// slope fits the misses to one feature, and leaves what remains in trial. The first
// pass gives each sample the same say, however large. Later ones favour those
// that fit.
func (f *fitter) slope(feature []float64) (slope float64) {
	misses, trial := f.misses[:len(feature)], f.trial[:len(feature)]
	var xx, xy float64
	for j, x := range feature {
		if y := misses[j]; y*y <= 64*64*x*x {
			wx := x / (x*x + 1)
			xx, xy = xx+wx*x, xy+wx*y
		}
	}
	for pass := 0; ; pass++ {
		if xx > 0 {
			slope = xy / xx
		}
		if pass == 3 {
			break
		}
		xx, xy = 0, 0
		doubt := 0.01 * slope * slope
		for j, x := range feature {
			y := misses[j]
			miss := y - slope*x
			wx := x / (miss*miss + 1 + doubt*x*x)
			xx, xy = xx+wx*x, xy+wx*y
		}
	}
	for j, x := range feature {
		trial[j] = misses[j] - slope*x
	}
	return slope
}

// refine fits all the weights together, by reweighted least squares.
func (f *fitter) refine() {
	n := len(f.terms)
	for range 6 {
		f.findMisses()
		floor := max(math.Exp2(2*logCost(f.misses)/float64(len(f.misses)))/4, 16)
		var system [fitTerms][fitTerms + 1]float64
		for j, miss := range f.misses {
			w := 1 / (miss*miss + floor)
			for a := range n {
				wx := w * f.values[a][j]
				for b := range n {
					system[a][b] += wx * f.values[b][j]
				}
				system[a][n] += wx * f.target[j]
			}
		}
		if !solve(&system, n) {
			break
		}
		for a := range n {
			f.weights[a] = system[a][n] / system[a][a]
		}
	}
	f.findMisses()
}

func (f *fitter) findMisses() {
	copy(f.misses, f.target)
	for k := range f.terms {
		for j, x := range f.values[k] {
			f.misses[j] -= f.weights[k] * x
		}
	}
}

// solve reduces n normal equations to a diagonal, unless they are singular.
func solve(system *[fitTerms][fitTerms + 1]float64, n int) bool {
	for a := range n {
		if !(system[a][a] > 1e-12) {
			return false
		}
		for b := range n {
			if b != a {
				factor := system[b][a] / system[a][a]
				for c := range n + 1 {
					system[b][c] -= factor * system[a][c]
				}
			}
		}
	}
	return true
}

// saving returns the bits that other misses would save. In a shared plan, a term
// that suits only a few entities saves nothing: its weight would tell how they move.
func (f *fitter) saving(s *study, misses []float64) float64 {
	if !s.shared {
		return float64(f.costs.total(false)-totalCost(misses)) / costUnit
	}
	saved := f.costs.less(f.costsOf(s, misses))
	return float64(saved.total(s.shared)) / costUnit
}

func (f *fitter) costsOf(s *study, misses []float64) (costs votes) {
	for j, miss := range misses {
		costs[s.reservoir.group(f.samples[j])] += missCost(miss)
	}
	return costs
}

// costUnit is the missCost of one bit.
const costUnit = 1 << 20

// missCost returns about log2(1+|miss|). A float's bits, read as an integer, are a
// close enough logarithm.
func missCost(miss float64) int64 {
	return int64((math.Float64bits(1+math.Abs(miss)) - math.Float64bits(1)) >> 32)
}

// logCost returns about the bits that the misses take.
func logCost(misses []float64) float64 { return float64(totalCost(misses)) / costUnit }

func totalCost(misses []float64) (total int64) {
	for _, miss := range misses {
		total += missCost(miss)
	}
	return total
}
