package replicate

import "slices"

// A program is a plan in the form that a [rowWriter] runs fastest. Whatever a rule reads
// is in one array of inputs, so the usual prediction is a sum of products with no branch.
type program struct {
	steps []step // in the plan's order
	rates []int  // the columns whose rates are inputs
}

// A step codes one column.
type step struct {
	rule    *rule
	terms   [fitTerms]product // those that the rule lacks have no weight
	signals [2]int32          // inputs
	column  int32
	field   int32
	unused  uint8 // as in the column

	general bool // whether the rule must make the prediction, in place of terms
	early   bool // whether it reads a column that is coded later, and so sees the baseline's
	follows bool // whether the column bears on the basis of later ones
}

// A product is a weight times an input.
type product struct{ input, weight int32 }

// The row has these inputs, and then each column has the others.
const (
	zeroInput = iota
	ageInput
	ageSignalInput
	rowInputs
)

const (
	trendInput = iota
	changeInput
	rateInput
	trendSignalInput
	missSignalInput
	codedInput // zero if the column is left out of the row
	columnInputs
)

func firstInput(column int) int { return rowInputs + columnInputs*column }

// compile makes a plan's program, once its rules are final and arranged.
func (p *plan) compile(s *shape) {
	p.steps = p.steps[:0]
	p.rates = p.rates[:0]
	for at, i := range p.order {
		r, c := p.rules[i], &s.columns[i]
		next := step{rule: r, column: int32(i), field: int32(c.field), unused: c.unused}
		next.signals = [2]int32{signalInput(r.signals[0]), signalInput(r.signals[1])}
		next.follows = r.role == roleRotation || p.noise > 0 && r.paces()
		for _, t := range r.terms {
			next.early = next.early || slices.ContainsFunc(p.order[at:], t.needs)
			next.general = next.general || t.feature >= featureTurn
		}
		next.general = next.general || next.early || r.role == roleReal || r.role == roleAngle
		if !next.general {
			for j, t := range r.terms {
				next.terms[j] = product{p.input(t), int32(t.weight)}
			}
		}
		p.steps = append(p.steps, next)
	}
}

// input returns where a term's feature is.
func (p *program) input(t term) int32 {
	first := int32(firstInput(t.column))
	switch t.feature {
	case featureTrend:
		return first + trendInput
	case featureChange:
		return first + changeInput
	case featureRate:
		if !slices.Contains(p.rates, t.column) {
			p.rates = append(p.rates, t.column)
		}
		return first + rateInput
	}
	return ageInput
}

func signalInput(signal int) int32 {
	switch column := signal/2 - 1; signal {
	case 0:
		return zeroInput
	case 1:
		return ageSignalInput
	case trendSignal(column):
		return int32(firstInput(column) + trendSignalInput)
	default:
		return int32(firstInput(column) + missSignalInput)
	}
}
