package replicate

import (
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	maxTerms     = 7
	weightShift  = 16 // weights are in units of 2^-16
	weightLength = 32 // a weight's zigzag form is shorter than this
	contexts     = 16

	// maxAge is the most ticks over which anything is extrapolated.
	maxAge = 32
)

// A rule says how to predict one column, and how to code what that misses by.
// It does not change while it is held. The zero rule predicts no change, and uses
// the plain code.
type rule struct {
	dense   bool // the column is coded even when it has been quiet
	role    role
	period  int64 // of an angle
	terms   []term
	signals [2]int           // which together choose the context
	tables  [contexts]*table // nil to use general
	general *table
	refs    int
}

// A term is one part of a prediction: a feature of a column, times a weight.
type term struct {
	feature feature
	column  int
	weight  int64
}

type feature uint8

const (
	featureTrend  feature = iota // how the column moved between the baselines, carried on
	featureChange                // how it has moved since the baseline
	featureRate                  // its integral since the baseline, as if it were a velocity
	featureAge                   // the time since the baseline
	featureTurn                  // and the next two: how a part of a rotation turns; see term.turn
	features      = featureTurn + 3
)

// A basis is what a row is coded against: a baseline, and the older row that the
// baseline was itself coded against. The two are about a round trip apart, as far
// as the prediction has to reach, so rounding in them is not magnified.
type basis struct {
	base, older []uint64 // the same if there is only one
	age, gap    int64    // ticks from base to now and from older to base, in 1..maxAge
	clock
}

// newBasis takes a gap of 0 if there is no older row.
func newBasis(base, older []uint64, age, gap uint64) (b basis) {
	b.set(base, older, age, gap)
	return b
}

func (b *basis) set(base, older []uint64, age, gap uint64) {
	if !hasTrend(age, gap) {
		older, gap = base, 1
	}
	b.base = base
	b.older = older
	b.age = int64(min(age, maxAge))
	b.gap = int64(gap)
	b.clock = clockOf(b.age)
}

func hasTrend(age, gap uint64) bool { return gap > 0 && gap <= maxAge && age <= maxAge }

// still returns the basis of a row alone.
func still(row []uint64) basis { return basis{row, row, 1, 1, clockOf(1)} }

// value returns a term's feature. Arithmetic wraps at 64 bits.
func (t *term) value(s *shape, b *basis, row []uint64) int64 {
	switch i := t.column; t.feature {
	case featureTrend:
		return b.carry(s.columns[i].diff(b.base[i], b.older[i]))
	case featureChange:
		return s.columns[i].diff(row[i], b.base[i])
	case featureRate:
		return b.rate(s, row, i)
	default:
		return b.age
	}
}

func (b *basis) carry(change int64) int64 { return carry(change, b.age, b.gap) }

// carry scales a change over the gap to one over the age.
func carry(change, age, gap int64) int64 {
	if age == gap && change == int64(int32(change)) { // as on a steady link
		return change
	}
	return change * age / gap
}

func (b *basis) rate(s *shape, row []uint64, i int) int64 {
	return b.rateOf(row[i], b.base[i], s.defaults[i])
}

func (c clock) rateOf(now, base, byDefault uint64) int64 {
	return int64(now+base-2*byDefault) * c.elapsed >> elapsedShift
}

// feature returns a term's feature as the rule of column i sees it. A turn's has its weight in it.
func (r *rule) feature(t *term, s *shape, b *basis, row []uint64, i int) int64 {
	switch {
	case t.feature >= featureTurn:
		return t.turn(s, b, row, i)
	case r.role == roleReal:
		return t.realValue(s, b, row)
	case r.role == roleAngle && t.feature == featureTrend && t.column == i:
		return r.fold(int64(b.base[i]-b.older[i])) * b.age / b.gap
	}
	return t.value(s, b, row)
}

// predict returns the expected number of column i, not yet wrapped.
func (r *rule) predict(s *shape, b *basis, row []uint64, i int) uint64 {
	sum := int64(1) << (weightShift - 1)
	for j := range r.terms {
		switch t := &r.terms[j]; {
		case t.feature >= featureTurn:
			sum += t.turn(s, b, row, i) << weightShift
		case r.role != roleNumber:
			sum += t.weight * r.feature(t, s, b, row, i)
		case t.feature == featureTrend: // these two are t.value, which is too long to inline
			sum += t.weight * b.carry(s.columns[t.column].diff(b.base[t.column], b.older[t.column]))
		case t.feature == featureChange:
			sum += t.weight * s.columns[t.column].diff(row[t.column], b.base[t.column])
		default:
			sum += t.weight * t.value(s, b, row)
		}
	}
	step := sum >> weightShift
	if r.role == roleReal && step != 0 {
		return s.columns[i].fromReal(toReal(b.base[i]) + step)
	}
	return b.base[i] + uint64(step)
}

// late reports whether the rule needs a velocity, and so comes after those that need none.
func (r *rule) late() bool {
	return slices.ContainsFunc(r.terms, func(t term) bool { return t.feature == featureRate || t.feature >= featureTurn })
}

// paces reports whether the rule's column is a position, whose miss tells the time.
func (r *rule) paces() bool {
	return r.role == roleNumber && slices.ContainsFunc(r.terms, func(t term) bool { return t.feature == featureRate })
}

// needs reports whether a term looks at a column of the row itself, and not only of its basis.
func (t *term) needs(column int) bool {
	if t.feature >= featureTurn {
		return column >= t.column && column < t.column+3
	}
	return column == t.column && (t.feature == featureChange || t.feature == featureRate)
}

// A signal is a small number that hints at how far a prediction will miss.
// Signal 0 is always zero and signal 1 tells the baseline's age. Then each column
// has two: how far it moved between the baselines, and how far its own
// prediction missed, which is zero until it has been coded.
func signalCount(columns int) int { return 2 + 2*columns }
func trendSignal(column int) int  { return 2 + 2*column }
func missSignal(column int) int   { return 3 + 2*column }

func (b *basis) ageSignal() uint8 { return uint8(2 * bits.Len64(uint64(b.age))) }

// contextOf divides by 3. For sums so small, 43/128 is near enough to a third.
func contextOf(a, b uint8) int {
	return int(min(uint(a)+uint(b)+2, 3*(contexts-1)) * 43 / 128 % contexts)
}

func (r *rule) denseBit() uint8 {
	if r.dense {
		return 1
	}
	return 0
}

func (r *rule) table(context int) *table {
	if t := r.tables[context]; t != nil {
		return t
	}
	return r.general
}

func (r *rule) describe(w *buffer, columns int) {
	w.writeBool(r.dense)
	if writeCount(w, int(r.role)); r.role == roleAngle {
		writeGamma(w, uint64(r.period))
	}
	writeCount(w, len(r.terms))
	for _, t := range r.terms {
		writeIndex(w, int(t.feature), int(features))
		writeIndex(w, t.column, columns)
		z := zigzag(t.weight)
		writeIndex(w, bits.Len64(z), weightLength)
		w.write(z, bits.Len64(z))
	}
	for _, signal := range r.signals {
		writeIndex(w, signal, signalCount(columns))
	}
	r.general.describe(w)
	for _, t := range r.tables {
		t.describe(w)
	}
}

func (s *store) readRule(r *bitstream.Reader, of *shape, column int) *rule {
	columns, symbols := len(of.columns), of.columns[column].symbols()
	u := s.rule()
	u.dense = r.ReadBool()
	if u.role = role(readCount(r, int(roles)-1)); u.role == roleAngle {
		u.period = int64(min(readGamma(r), maxPeriod+1))
	}
	u.terms = resize(u.terms, readCount(r, maxTerms))
	for i := range u.terms {
		t := &u.terms[i]
		t.feature = feature(readIndex(r, int(features)))
		t.column = readIndex(r, columns)
		t.weight = unzigzag(r.ReadBits(readIndex(r, weightLength)))
	}
	if !u.suits(of, column) {
		r.Fail(bitstream.ErrRange)
	}
	for i := range u.signals {
		u.signals[i] = readIndex(r, signalCount(columns))
	}
	u.general = s.readTable(r, symbols)
	for i := range u.tables {
		u.tables[i] = s.readTable(r, symbols)
	}
	u.holdTables()
	return u
}

// suits reports whether the columns that a rule speaks of exist, and are of the right sort.
func (r *rule) suits(s *shape, column int) bool {
	for _, t := range r.terms {
		if t.feature >= featureTurn && (t.column+3 > len(s.columns) || !s.mayBeRotation(column-int(t.feature-featureTurn)-1)) {
			return false
		}
	}
	switch r.role {
	case roleReal:
		return s.columns[column].float
	case roleRotation:
		return s.mayBeRotation(column)
	}
	return r.period <= maxPeriod
}
