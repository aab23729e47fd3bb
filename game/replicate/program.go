package replicate

import (
	"cmp"
	"slices"
)

// A sheetCell is what a [rowWriter] has worked out about one column of the row in hand.
type sheetCell struct {
	features    [featureAge]int64 // a rate is kept only if the program lists it
	trendSignal uint8
	missSignal  uint8
	coded       bool

	unused    uint8 // as in the column
	indexBits uint8 // of one of its symbols
	byDefault uint64

	now, base, older uint64
	spent            uint64 // the bits of all its values so far
}

// A sheet is a World's scratch for writing rows of one shape.
type sheet struct {
	cells     []sheetCell
	plain     []*table // by column; see plainTable
	age       int64
	ageSignal uint8
	noSignal  uint8 // always zero
}

func newSheet(s *shape) *sheet {
	t := &sheet{cells: make([]sheetCell, len(s.columns))}
	var bySize [maxSymbols + 1]*table
	for i, c := range s.columns {
		if bySize[c.symbols()] == nil {
			bySize[c.symbols()] = plainTable(c.symbols())
		}
		t.plain = append(t.plain, bySize[c.symbols()])
		t.cells[i] = sheetCell{unused: c.unused, indexBits: uint8(indexBits(c.symbols())), byDefault: s.defaults[i]}
	}
	return t
}

// A program is a plan in the form that a rowWriter runs fastest. Its steps point into
// the shape's sheet, so the usual prediction is a sum of products, with no branch and no index.
type program struct {
	steps []step       // in the plan's order, and linked in it
	rates []*sheetCell // whose rates its terms read
	dense []bool       // by column

	emptyList struct { // what says that no quiet column has changed
		bits   uint64
		length int
	}
}

// A step codes one column.
type step struct {
	next     *step
	cell     *sheetCell
	rule     *rule
	fallback *table           // for a context that has none; it is never nil
	inputs   [fitTerms]*int64 // the features of its terms
	weights  [fitTerms]int32  // zero for those that the rule lacks
	signals  [2]*uint8
	period   int64 // of an angle, or else 0
	column   int32

	general bool // whether the rule itself must code the column: it is no sum of products, or reframes a rotation
	paces   bool // whether its miss corrects the clock
	early   bool // whether it reads a column that is coded later, and so sees the baseline's
}

func newProgram(columns int) program {
	return program{steps: make([]step, 0, columns), rates: make([]*sheetCell, 0, columns), dense: make([]bool, 0, columns)}
}

// compile makes a plan's program, once its rules are final and arranged.
func (p *plan) compile(s *shape) {
	p.steps = resize(p.steps, len(p.order))
	p.dense = resize(p.dense, len(p.order))
	p.rates = p.rates[:0]
	p.emptyList.bits, p.emptyList.length = p.lists[0].lookup(0, len(p.lists))
	for at, i := range p.order {
		r, c, next := p.rules[i], &s.sheet.cells[i], &p.steps[at]
		*next = step{cell: c, rule: r, column: int32(i)}
		next.fallback = cmp.Or(r.general, s.sheet.plain[i])
		if r.role == roleAngle {
			next.period = r.period
		}
		if at > 0 {
			p.steps[at-1].next = next
		}
		p.dense[i] = r.dense
		next.signals = [2]*uint8{s.sheet.signal(r.signals[0]), s.sheet.signal(r.signals[1])}
		overflows := next.period > 0 && (next.period-1)>>s.columns[i].width() > 0
		next.general = r.role == roleReal || r.role == roleRotation || overflows
		next.paces = p.noise > 0 && r.paces()
		for _, t := range r.terms {
			next.early = next.early || slices.ContainsFunc(p.order[at:], t.needs)
			next.general = next.general || next.early || t.feature >= featureTurn
		}
		for j := range next.inputs {
			next.inputs[j] = &s.sheet.age
			if j < len(r.terms) && !next.general {
				next.inputs[j] = p.input(s.sheet, r.terms[j])
				next.weights[j] = int32(r.terms[j].weight)
			}
		}
	}
}

// input returns where a term's feature is.
func (p *program) input(s *sheet, t term) *int64 {
	if t.feature == featureAge {
		return &s.age
	}
	c := &s.cells[t.column]
	if t.feature == featureRate && !slices.Contains(p.rates, c) {
		p.rates = append(p.rates, c)
	}
	return &c.features[t.feature]
}

func (s *sheet) signal(signal int) *uint8 {
	switch column := signal/2 - 1; signal {
	case 0:
		return &s.noSignal
	case 1:
		return &s.ageSignal
	case trendSignal(column):
		return &s.cells[column].trendSignal
	default:
		return &s.cells[column].missSignal
	}
}
