package replicate

import (
	"math"
	"math/bits"
)

// A rowWriter writes what a [rowReader] reads. Most of a server's time goes here. Its
// two main loops call nothing, so that they keep to registers, and leave to others all that is rare.
type rowWriter struct {
	basis // which must be set before each write

	reframed [2][]uint64 // see basis.reframe
	known    []uint64    // what a reader has of the row so far
}

// maxColumnBits is more than a column takes, in the list and in its value together.
const maxColumnBits = 160

func (w *rowWriter) write(out *buffer, s *shape, p *plan, row []uint64) {
	if len(row) == 0 {
		return
	}
	out.reserve(maxColumnBits * len(row))
	s.sheet.age = w.age
	s.sheet.ageSignal = w.ageSignal()
	found := w.load(s.sheet.cells, p.dense, row)
	for i := 0; found >= largeTrend && i < len(row); i++ {
		w.loadTrend(s, i)
	}
	switch {
	case found&quietChanged != 0:
		writeList(out, s, p)
	case found&quietColumn != 0:
		out.writeReserved(p.emptyList.bits, p.emptyList.length)
	}
	w.loadRates(p.rates)

	base := w.base // before any reframing
	for next := &p.steps[0]; ; next = next.next {
		var miss int64
		var written bool
		if next, miss, written = writeSteps(out, next); next == nil {
			return
		}
		if !written {
			miss = w.writeByRule(out, s, next, base, row)
		}
		w.follow(s, p, next, row, miss)
	}
}

// writeByRule writes any column, and returns its miss.
func (w *rowWriter) writeByRule(out *buffer, s *shape, at *step, base, row []uint64) int64 {
	i, known := int(at.column), row
	if at.early {
		known = w.rowBefore(at, base, row)
	}
	miss := at.rule.miss(&s.columns[i], row[i], at.rule.predict(s, &w.basis, known, i))
	at.cell.spent += writeValue(out, s, at.rule.table(at.context()), &w.basis, i, row[i], zigzag(miss))
	at.cell.missSignal = lengthOf(miss)
	return miss
}

// A trend of up to scaledBits, in zigzag form, is carried on exactly by multiplying.
const scaledBits = 26

// What load may find in a row. Any higher bit counts as largeTrend.
const (
	quietColumn = 1 << iota
	quietChanged
	largeTrend // for which it leaves a cell wrong
)

// load fills the cells, but for their rates.
func (w *rowWriter) load(cells []sheetCell, dense []bool, row []uint64) (found uint64) {
	scale := int64(1) << 32 // age / gap in units of 2^-32, rounded up
	if w.age != w.gap {
		scale = (w.age<<32 + w.gap - 1) / w.gap
	}
	n := len(cells)
	bases, olders := w.base[:n], w.older[:n]
	row, dense = row[:n], dense[:n]
	for i := range cells {
		c, base, older := &cells[i], bases[i], olders[i]
		unused := c.unused & 63
		c.now = row[i]
		c.base = base
		c.older = older
		c.features[featureChange] = int64(c.now-base) << unused >> unused
		c.missSignal = 0
		c.coded = true
		if base != older {
			trend := int64(base-older) << unused >> unused
			size := zigzag(trend)
			c.features[featureTrend] = (trend*scale + int64(uint32(trend>>63))) >> 32 // toward zero
			c.trendSignal = smallLength(size)
			found |= size >> scaledBits * largeTrend
			continue
		}
		c.features[featureTrend] = 0
		c.trendSignal = 0
		if !dense[i] {
			c.coded = false
			found |= quietColumn
			if c.now != base {
				found |= quietChanged
			}
		}
	}
	return found
}

// smallLength returns the length of a number that is not 0, if that is at most scaledBits. It takes it
// from a float's exponent, since the instruction that counts bits is slow on some processors.
func smallLength(v uint64) uint8 {
	const exponentOfOne = 1023
	return uint8(math.Float64bits(float64(int32(v)))>>52 - exponentOfOne + 1)
}

// writeList lists the quiet columns that have changed.
func writeList(out *buffer, s *shape, p *plan) {
	after := 0
	for i := range s.sheet.cells {
		if c := &s.sheet.cells[i]; !c.coded && c.now != c.base {
			p.lists[after].write(out, i+1-after, len(p.lists))
			c.coded = true
			after = i + 1
		}
	}
	p.lists[after].write(out, 0, len(p.lists))
}

func (w *rowWriter) loadTrend(s *shape, column int) {
	c, trend := &s.sheet.cells[column], s.columns[column].diff(w.base[column], w.older[column])
	c.features[featureTrend] = w.carry(trend)
	c.trendSignal = lengthOf(trend)
}

func (w *rowWriter) loadRates(cells []*sheetCell) {
	for _, c := range cells {
		c.features[featureRate] = w.rateOf(c.now, c.base, c.byDefault)
	}
}

// exactLengths has the length in bits of each number below exactClasses, in a hex digit each.
const exactLengths = 0x33332210

// writeSteps writes the coded columns from a step on. It returns nil at the end of the row. Or else it
// stops at a step that needs writeByRule, or at one that it has written, whose miss corrects the clock.
func writeSteps(out *buffer, s *step) (last *step, miss int64, written bool) {
	var pending uint64 // bits that are not yet in out
	used := 0
	for ; s != nil; s = s.next {
		c := s.cell
		if !c.coded {
			continue
		}
		if s.general {
			break
		}
		sum := int64(s.weights[0])**s.inputs[0] + int64(s.weights[1])**s.inputs[1] +
			int64(s.weights[2])**s.inputs[2] + int64(s.weights[3])**s.inputs[3]
		d := int64(c.now-c.base) - (sum+1<<(weightShift-1))>>weightShift
		if s.period != 0 && (s.wraps(d) || s.wraps(int64(c.base-c.older))) {
			break
		}
		size := zigzag(d << (c.unused & 63) >> (c.unused & 63))
		t := s.rule.tables[s.context()]
		if t == nil {
			t = s.fallback
		}

		var code uint64
		var length int
		if size < exactClasses {
			entry := uint64(t.near[size])
			if entry == 0 {
				break
			}
			c.missSignal = uint8(uint32(exactLengths)>>(4*size)) & 15
			code, length = entry>>lengthBits, int(entry&maxLength)
		} else {
			more := bits.Len64(size|1) - 1
			entry := t.nearEntry(more + 5)
			if entry == 0 || c.now == c.base || c.now == c.older || c.nearDefault(c.now, size) {
				break
			}
			c.missSignal = uint8(more + 1)
			code = entry>>lengthBits | size&^(1<<(more&63))<<(entry&maxLength) // a near class has at most 36 more
			length = int(entry&maxLength) + more
		}
		c.spent += uint64(length)
		if used+length >= 64 {
			out.writeReserved(pending, used)
			pending, used = 0, 0
		}
		pending |= code << (used & 63)
		used += length
		if s.paces {
			out.writeReserved(pending, used)
			return s, unzigzag(size), true
		}
	}
	out.writeReserved(pending, used)
	return s, 0, false
}

// wraps reports whether a difference of angles is not the shortest way round.
func (s *step) wraps(d int64) bool { return uint64(d+s.period>>1) >= uint64(s.period) }

func (s *step) context() int { return contextOf(*s.signals[0], *s.signals[1]) }

// nearDefault reports whether [shape.symbol] would code n from the default, given a miss that is not small.
func (c *sheetCell) nearDefault(n, miss uint64) bool {
	const least = 1 << fromDefaultCost // a smaller miss is always the better way
	return n == c.byDefault || miss >= least && zigzag(int64(n-c.byDefault)<<(c.unused&63)>>(c.unused&63)) < miss/least
}

// follow does what a column that has been written means for those after it.
func (w *rowWriter) follow(s *shape, p *plan, done *step, row []uint64, miss int64) {
	i, cells := int(done.column), s.sheet.cells
	switch {
	case done.paces:
		w.pace(s.columns[i].diff(row[i]-uint64(miss), w.base[i]), miss, p.noise)
	case done.rule.role == roleRotation && w.reframe(s, i, row[i], &w.reframed):
		for j := i + 1; j < i+rotationColumns; j++ {
			cells[j].features[featureChange] = s.columns[j].diff(row[j], w.base[j])
			cells[j].base = w.base[j]
			cells[j].older = w.older[j]
			w.loadTrend(s, j)
		}
	default:
		return
	}
	w.loadRates(p.rates)
}

// rowBefore returns the row as a reader has it before some step.
func (w *rowWriter) rowBefore(s *step, base, row []uint64) []uint64 {
	w.known = append(w.known[:0], row...)
	for ; s != nil; s = s.next {
		w.known[s.column] = base[s.column]
	}
	return w.known
}

// writeFlat writes every column against the baseline, in the plain code.
func writeFlat(out *buffer, s *shape, base, row []uint64) {
	out.reserve(maxColumnBits * len(row))
	cells := s.sheet.cells
	for i := writeFlatFrom(out, 0, cells, base, row); i < len(row); i = writeFlatFrom(out, i+1, cells, base, row) {
		b := still(base)
		cells[i].spent += writeValue(out, s, nil, &b, i, row[i], zigzag(s.columns[i].diff(row[i], base[i])))
	}
}

// writeFlatFrom writes the columns from i on. It stops at one that needs writeValue, and returns its index.
func writeFlatFrom(out *buffer, i int, cells []sheetCell, base, row []uint64) int {
	var pending uint64 // bits that are not yet in out
	used := 0
	base, row = base[:len(cells)], row[:len(cells)]
	for ; uint(i) < uint(len(cells)); i++ {
		c, n := &cells[i], row[i]
		code, length := uint64(0), 1
		if n != base[i] {
			miss := zigzag(int64(n-base[i]) << (c.unused & 63) >> (c.unused & 63))
			length += int(c.indexBits)
			if miss < exactClasses {
				code = miss<<1 | 1
			} else {
				more := bits.Len64(miss|1) - 1
				if more+5 >= nearSymbols || c.nearDefault(n, miss) {
					break
				}
				code = uint64(more+5)<<1 | 1 | miss&^(1<<(more&63))<<(length&63)
				length += more
			}
		}
		c.spent += uint64(length)
		if used+length >= 64 {
			out.writeReserved(pending, used)
			pending, used = 0, 0
		}
		pending |= code << (used & 63)
		used += length
	}
	out.writeReserved(pending, used)
	return i
}

// writeValue writes any value, and returns its bits.
func writeValue(w *buffer, s *shape, t *table, b *basis, i int, n, miss uint64) uint64 {
	column, start := &s.columns[i], w.n
	symbol, extra := s.symbol(b, i, n, miss)
	t.write(w, symbol, column.symbols())
	if symbol == column.classes+fromDefault {
		writeIndex(w, classOf(extra), column.classes)
	}
	writeExtra(w, extra)
	return uint64(w.n - start)
}
