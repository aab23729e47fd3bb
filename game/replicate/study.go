package replicate

import (
	"math"
	"slices"
)

const (
	// minSamples is the fewest rows from which anything is learned.
	minSamples = 24

	maxSymbols = idSymbols + shortcuts

	// codeBits is about what a symbol adds to a table's description.
	codeBits = 6
)

// A study improves one plan from its reservoir. It keeps a part of the old plan unless
// a new one saves more bits on the reservoir than it takes to describe.
type study struct {
	*workspace // only within a step

	shared bool // whether the plan is for clients that may not see every sample

	reservoir *reservoir
	shape     *shape // the reservoir's
	plan      plan
	changed   bool
	queue     []int   // the columns that are still to do
	signals   []uint8 // of each sample, by signal; a column's miss is zero until it is done
	clocks    []clock // of each sample, after the columns that are done; none if the plan has no pacing
	rotations []int   // the first column of each
}

// reserve makes room to study a reservoir, and improve on a plan, once the reservoir has grown.
func (s *study) reserve(p *reservoir, old *plan) {
	columns, n := len(p.shape.columns), p.room
	s.signals = reserve(s.signals, n*signalCount(columns))
	if old.mayPace() {
		s.clocks = reserve(s.clocks, n)
	}
	s.rotations = reserve(s.rotations, columns/rotationColumns)
}

func (s *study) begin(p *reservoir, old *plan) {
	s.reservoir = p
	s.shape = p.shape
	s.clocks = s.clocks[:0]
	s.plan.copy(old)
	s.findRotations()
	s.plan.noise = s.choosePace()
	s.resetClocks(s.plan.noise)
	s.changed = s.plan.noise != old.noise
	s.queue = append(s.queue[:0], old.order...)
	s.signals = resize(s.signals, p.len*signalCount(len(old.rules)))
	clear(s.signals)
	ages := s.signal(1)
	for i := range ages {
		s.setTimes(i)
		ages[i] = s.basis.ageSignal()
	}
	for column := range old.rules {
		trends, m := s.signal(trendSignal(column)), s.movesOf(column)
		for i := 0; i < len(trends) && !m.never(); i++ {
			_, trend := m.at(i)
			trends[i] = lengthOf(trend)
		}
	}
}

// signal returns the values of a signal, by sample.
func (s *study) signal(signal int) []uint8 {
	return s.signals[signal*s.reservoir.len:][:s.reservoir.len]
}

// step does a tick's share of the study, and reports whether that was the last.
func (s *study) step() (done bool) {
	if len(s.queue) == 0 {
		s.improveLists()
		return true
	}
	for work := 0; work < s.reservoir.size.samples/2 && len(s.queue) > 0; s.queue = slices.Delete(s.queue, 0, 1) {
		s.improveRule(s.queue[0])
		work += len(s.coded) + s.reservoir.len/8
	}
	return false
}

func (s *study) improveRule(column int) {
	s.column = column
	old, next := s.plan.rules[column], rule{dense: s.dense()}
	if s.selectCoded(next.dense); s.shared {
		s.limitCoded()
	}
	reframes := slices.Contains(s.rotations, column)
	if len(s.coded) >= minSamples/4 || reframes != (old.role == roleRotation) {
		s.findKnown(old.late())
		oldBits := math.MaxInt / 2
		if s.sound(old) && old.dense == next.dense && reframes == (old.role == roleRotation) {
			oldBits = s.symbolize(old)
			s.countForTables(old.signals)
			for context := range s.counts {
				oldBits += old.table(context).cost(s.countsOf(context))
			}
		}
		bits := s.fitRule(&next)
		next.signals = s.chooseSignals()
		s.countForTables(next.signals)
		if worthwhile(bits+s.draftTables(nil), oldBits) {
			r := s.store.rule()
			r.dense, r.terms, r.signals = next.dense, append(r.terms, next.terms...), next.signals
			r.role, r.period = next.role, next.period
			s.draftTables(r)
			r.holdTables()
			s.plan.rules[column], s.changed = r, true
			s.plan.arrange()
		}
	}
	if s.shared {
		s.selectCoded(next.dense) // all of them again
	}
	r, c := s.plan.rules[column], &s.shape.columns[column]
	misses, paces := s.signal(missSignal(column)), s.plan.noise > 0 && r.paces()
	s.focus(column, 1)
	s.focusOnTerms(r.terms...)
	for _, i := range s.coded {
		row, b := s.sample(i)
		predicted := r.predict(s.shape, b, row, column)
		miss := r.miss(c, row[column], predicted)
		misses[i] = lengthOf(miss)
		if paces {
			b.pace(c.diff(predicted, b.base[column]), miss, s.plan.noise)
			s.clocks[i] = b.clock
		}
	}
}

// dense reports whether the column changes too often to be worth listing. The
// list is better at a spawn's columns, since they change in groups.
func (s *study) dense() bool {
	var quiet, woke votes
	m := s.movesOf(s.column)
	for i := range s.reservoir.len {
		if change, trend := m.at(i); trend == 0 {
			group := s.reservoir.group(i)
			if quiet[group]++; change != 0 {
				woke[group]++
			}
		}
	}
	share := 0.3
	if s.reservoir.mode != modeUpdate {
		share = 0.9
	}
	if s.plan.rules[s.column].dense { // so that it does not flap
		share *= 0.8
	}
	return float64(woke.total(s.shared)) >= share*float64(quiet.total(s.shared))
}

func (s *study) selectCoded(dense bool) {
	s.coded = s.coded[:0]
	m := s.movesOf(s.column)
	for i := range s.reservoir.len {
		if change, trend := m.at(i); dense || change|trend != 0 {
			s.coded = append(s.coded, i)
		}
	}
}

// limitCoded keeps no more of an entity's coded samples than a quorum have.
func (s *study) limitCoded() {
	var given, taken votes
	for _, i := range s.coded {
		given[s.reservoir.group(i)]++
	}
	limit := given.limit()
	s.coded = slices.DeleteFunc(s.coded, func(i int) bool { return !taken.admit(s.reservoir.group(i), limit) })
}

func (s *study) findKnown(late bool) {
	s.known = resize(s.known, len(s.plan.rules))
	for i, r := range s.plan.rules {
		s.known[i] = i != s.column && (late && !r.late() || i < s.column && late == r.late())
	}
}

// sound reports whether all that a rule looks at is still coded before it.
func (s *study) sound(r *rule) bool {
	for _, t := range r.terms {
		for column := t.column; t.needs(column); column++ {
			if !s.known[column] {
				return false
			}
		}
	}
	return s.available(r.signals[0]) && s.available(r.signals[1])
}

func (s *study) available(signal int) bool {
	column := signal/2 - 1
	return column < 0 || signal == trendSignal(column) || s.known[column]
}

// symbolize finds the column's symbols under a rule, and returns the number of
// bits that follow them.
func (s *study) symbolize(r *rule) (bits int) {
	shape := s.shape
	n := shape.columns[s.column].classes
	s.symbols = s.symbols[:0]
	s.focus(s.column, 1)
	s.focusOnTerms(r.terms...)
	for _, i := range s.coded {
		row, b := s.sample(i)
		miss := r.miss(&shape.columns[s.column], row[s.column], r.predict(shape, b, row, s.column))
		symbol, extra := shape.symbol(b, s.column, row[s.column], zigzag(miss))
		if bits += extraBits(classOf(extra)); symbol == n+fromDefault {
			bits += indexBits(n)
		}
		s.symbols = append(s.symbols, uint8(symbol))
	}
	return bits
}

func (s *study) count(signals [2]int) {
	clear(s.counts[:])
	a, b, symbols := s.signal(signals[0]), s.signal(signals[1]), s.symbols[:len(s.coded)]
	counts := &s.counts
	for j, i := range s.coded {
		counts[contextOf(a[i], b[i])][symbols[j]]++
	}
}

// countForTables is count, but a shared table counts what a quorum bear out.
func (s *study) countForTables(signals [2]int) {
	if s.count(signals); !s.shared {
		return
	}
	a, b := s.signal(signals[0]), s.signal(signals[1])
	for context := range s.counts {
		counts := s.countsOf(context)
		if sum(counts) == 0 {
			continue
		}
		s.clearVotes(len(counts))
		for j, i := range s.coded {
			if contextOf(a[i], b[i]) == context {
				s.votes[s.symbols[j]][s.reservoir.group(i)]++
			}
		}
		s.countVotes(counts)
	}
}

func (s *study) clearVotes(symbols int) {
	s.votes = resize(s.votes, symbols)
	clear(s.votes)
}

// countVotes lowers each count to what the symbol's votes bear out.
func (s *study) countVotes(counts []int) {
	for symbol, count := range counts {
		if count > 0 {
			counts[symbol] = int(s.votes[symbol].total(s.shared))
		}
	}
}

func (s *study) countsOf(context int) []int {
	return s.counts[context][:s.shape.columns[s.column].symbols()]
}

// chooseSignals returns the pair that tells most about the symbols: first the best
// signal by itself, then its best partner.
func (s *study) chooseSignals() (best [2]int) {
	least := math.Inf(1)
	for round := range 2 {
		first := best[0]
		for signal := range signalCount(len(s.plan.rules)) {
			if !s.available(signal) || signal > 0 && s.silent(signal) {
				continue
			}
			pair := [2]int{signal, signal}
			if round > 0 {
				pair[0] = first
			}
			if bits := s.entropy(pair); bits < least {
				best, least = pair, bits
			}
		}
	}
	return best
}

// silent reports whether a signal is zero in all the coded samples, as signal 0 is.
func (s *study) silent(signal int) bool {
	values := s.signal(signal)
	return !slices.ContainsFunc(s.coded, func(i int) bool { return values[i] != 0 })
}

// entropy estimates the bits that the symbols and their tables take with some signals.
func (s *study) entropy(signals [2]int) (bits float64) {
	s.count(signals)
	for context := range s.counts {
		total := 0
		for _, count := range s.countsOf(context) {
			if count > 0 {
				bits += codeBits - s.timesLog(count)
				total += count
			}
		}
		if total > 0 {
			bits += 2*codeBits + s.timesLog(total)
		}
	}
	return bits
}

func (w *workspace) timesLog(n int) float64 {
	if n < len(w.nLogN) {
		return w.nLogN[n]
	}
	return float64(n) * math.Log2(float64(n))
}

// draftTables returns the bits that the counted symbols and their tables take, and
// gives those tables to r unless it is nil. Contexts that are too rare for a table
// of their own share the general one.
func (s *study) draftTables(r *rule) (bits int) {
	var pooled [maxSymbols]int
	rare := pooled[:len(s.countsOf(0))]
	for context := range s.counts {
		counts := s.countsOf(context)
		if n, ok := s.draft(counts); ok && sum(counts) >= minSamples/2 {
			if bits += n; r != nil {
				r.tables[context] = s.table()
			}
			continue
		}
		for symbol, count := range counts {
			rare[symbol] += count
		}
	}
	bits += contexts + 2*indexBits(signalCount(len(s.plan.rules)))
	plain := (*table)(nil).cost(rare)
	n, ok := s.draft(rare)
	if !ok || n >= plain {
		return bits + plain
	}
	if r != nil {
		r.general = s.table()
	}
	return bits + n
}

func (s *study) improveLists() {
	// In each sample, the column after the last that its list has named.
	listed := resize(s.coded, s.reservoir.len)
	clear(listed)
	s.coded = listed[:0]
	s.list = resize(s.list, len(s.plan.lists))
	for after, old := range s.plan.lists {
		if !slices.Contains(listed, after) {
			continue
		}
		clear(s.list)
		s.clearVotes(len(s.list))
		s.countListed(listed, after)
		s.countVotes(s.list)
		if better := s.improve(old, s.list); better != old {
			s.plan.lists[after], s.changed = better, true
		}
	}
}

// countListed counts the next symbol of each list that has come to some column, and moves
// that list on. A row with no quiet column has no list.
func (s *study) countListed(listed []int, after int) {
	count := func(sample, symbol int) {
		s.list[symbol]++
		s.votes[symbol][s.reservoir.group(sample)]++
		listed[sample] += symbol
	}
	hasList := resize(s.kept, len(listed))
	s.kept = hasList
	clear(hasList)
	for column := after; column < len(s.plan.rules); column++ {
		if s.plan.rules[column].dense {
			continue
		}
		m := s.movesOf(column)
		for i, at := range listed {
			if at != after {
				continue
			}
			if change, trend := m.at(i); trend == 0 {
				if hasList[i] = true; change != 0 {
					count(i, column+1-after)
				}
			}
		}
	}
	for i, at := range listed {
		if at == after && (hasList[i] || after > 0) {
			count(i, 0)
		}
	}
}
