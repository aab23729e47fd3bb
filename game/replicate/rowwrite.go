package replicate

import "math/bits"

// A rowWriter writes what a [rowReader] reads. Most of a server's time goes here, so all
// that is rare is kept out of its loops. It is scratch.
type rowWriter struct {
	out   *buffer
	shape *shape
	plan  *plan
	row   []uint64
	basis

	original []uint64 // the base, before any reframing

	inputs []int64 // see program
	scale  int64   // age / gap, in units of 2^-32 and rounded up

	reframed [2][]uint64 // the base and older rows, once a rotation in them is reframed
	known    []uint64    // what a reader has of the row so far
}

// write writes a row against the writer's basis, and adds the bits of each value to spent, by field.
func (w *rowWriter) write(out *buffer, s *shape, p *plan, row, spent []uint64) {
	w.out = out
	w.shape = s
	w.plan = p
	w.row = row
	w.start()
	w.loadRates()
	w.writeValues(spent)
}

// start loads the inputs, and lists the quiet columns that have changed.
func (w *rowWriter) start() {
	w.inputs = resize(w.inputs, firstInput(len(w.row)))
	w.inputs[ageInput] = w.age
	w.inputs[ageSignalInput] = int64(w.ageSignal())
	w.scale = (w.age<<32 + w.gap - 1) / w.gap

	quiet, rare := w.loadColumns()
	after := 0
	if rare {
		after = w.loadRareColumns()
	}
	if quiet {
		w.plan.lists[after].write(w.out, 0, len(w.plan.lists))
	}
}

// maxScaled bounds the trends for which multiplying by a scale gives what dividing would.
const maxScaled = 1 << 25

// loadColumns reports whether any column is quiet, and whether any needs loadRareColumns.
func (w *rowWriter) loadColumns() (quiet, rare bool) {
	n := len(w.row)
	bases, olders, columns, inputs := w.base[:n], w.older[:n], w.shape.columns[:n], w.inputs[rowInputs:]
	var largest uint64
	for i, now := range w.row {
		in := (*[columnInputs]int64)(inputs[i*columnInputs:])
		c, base, older := &columns[i], bases[i], olders[i]
		change := c.diff(now, base)
		in[changeInput] = change
		in[missSignalInput] = 0
		if base == older {
			in[trendInput] = 0
			in[trendSignalInput] = 0
			in[codedInput] = 1
			if !w.plan.rules[i].dense {
				in[codedInput] = 0
				quiet = true
				rare = rare || change != 0
			}
			continue
		}
		trend := c.diff(base, older)
		size := zigzag(trend)
		largest |= size
		in[trendInput] = (trend*w.scale + trend>>63&(1<<32-1)) >> 32 // toward zero
		in[trendSignalInput] = int64(bits.Len64(size | 1))
		in[codedInput] = 1
	}
	return quiet, rare || largest >= 2*maxScaled
}

// loadRareColumns works out the trends that are too large to scale, and lists the quiet columns
// that have changed. It returns 1 more than the last of those, or 0.
func (w *rowWriter) loadRareColumns() (after int) {
	for i := range w.row {
		in := w.inputsOf(i)
		switch {
		case in[trendSignalInput] >= int64(bits.Len(2*maxScaled)):
			w.loadTrend(i)
		case in[codedInput] == 0 && in[changeInput] != 0:
			w.plan.lists[after].write(w.out, i+1-after, len(w.plan.lists))
			in[codedInput] = 1
			after = i + 1
		}
	}
	return after
}

func (w *rowWriter) inputsOf(column int) *[columnInputs]int64 {
	return (*[columnInputs]int64)(w.inputs[firstInput(column):])
}

func (w *rowWriter) loadTrend(column int) {
	in, trend := w.inputsOf(column), w.shape.columns[column].diff(w.base[column], w.older[column])
	in[trendInput] = w.carry(trend)
	in[trendSignalInput] = int64(lengthOf(trend))
}

func (w *rowWriter) loadRates() {
	for _, column := range w.plan.rates {
		w.inputs[firstInput(column)+rateInput] = w.rate(w.shape, w.row, column)
	}
}

// exactLengths has the length in bits of each number below exactClasses, in a hex digit each.
const exactLengths = 0x33332210

func (w *rowWriter) writeValues(spent []uint64) {
	var pending uint64 // bits that are not yet in out
	used := 0
	steps, inputs := w.plan.steps, w.inputs
	for k := range steps {
		s := &steps[k]
		in := (*[columnInputs]int64)(inputs[firstInput(int(s.column)):])
		if in[codedInput] == 0 {
			continue
		}
		sum := 1<<(weightShift-1) +
			int64(s.terms[0].weight)*inputs[s.terms[0].input] +
			int64(s.terms[1].weight)*inputs[s.terms[1].input] +
			int64(s.terms[2].weight)*inputs[s.terms[2].input] +
			int64(s.terms[3].weight)*inputs[s.terms[3].input]
		miss := zigzag((in[changeInput] - sum>>weightShift) << (s.unused & 63) >> (s.unused & 63))
		t := s.rule.table(contextOf(uint8(inputs[s.signals[0]]), uint8(inputs[s.signals[1]])))
		if s.general || s.follows {
			miss = w.generalMiss(k, sum>>weightShift, miss)
		}

		var entry, extra uint64
		more := 0
		if miss < exactClasses {
			in[missSignalInput] = exactLengths >> (4 * miss) & 15
			entry = t.nearEntry(int(miss))
		} else {
			more = bits.Len64(miss) - 1
			in[missSignalInput] = int64(more + 1)
			extra = miss &^ (1 << (more & 63))
			if i := s.column; !hasShortcut(w.row[i], w.base[i], w.older[i], w.shape.defaults[i], miss, s.unused) {
				entry = t.nearEntry(more + 5)
			}
		}
		length := int(entry & maxLength)
		if entry == 0 || used+length+more >= 64 {
			w.out.write(pending, used)
			pending, used = 0, 0
			if entry == 0 {
				spent[s.field] += writeValue(w.out, w.shape, t, &w.basis, int(s.column), w.row[s.column], miss)
				continue
			}
		}
		pending |= (entry>>lengthBits | extra<<(length&63)) << (used & 63) // a near class has at most 36 more
		used += length + more
		spent[s.field] += uint64(length + more)
	}
	w.out.write(pending, used)
}

// generalMiss returns the zigzag form of a step's miss, given the change that its terms predict and
// their miss. It also does what the column means for those after it.
func (w *rowWriter) generalMiss(step int, change int64, miss uint64) uint64 {
	s := &w.plan.steps[step]
	i, r := int(s.column), s.rule
	if s.general {
		known := w.row
		if s.early {
			known = w.rowBefore(step)
		}
		predicted := r.predict(w.shape, &w.basis, known, i)
		change = int64(predicted - w.base[i])
		miss = zigzag(r.miss(&w.shape.columns[i], w.row[i], predicted))
	}
	switch {
	case !s.follows:
	case r.role != roleRotation:
		w.pace(w.shape.columns[i].diff(uint64(change), 0), unzigzag(miss), w.plan.noise)
		w.loadRates()
	case w.reframe(w.shape, i, w.row[i], &w.reframed):
		for j := i + 1; j < i+rotationColumns; j++ {
			w.inputsOf(j)[changeInput] = w.shape.columns[j].diff(w.row[j], w.base[j])
			w.loadTrend(j)
		}
		w.loadRates()
	}
	return miss
}

// rowBefore returns the row as a reader has it before some step.
func (w *rowWriter) rowBefore(step int) []uint64 {
	w.known = append(w.known[:0], w.row...)
	for _, i := range w.plan.order[step:] {
		w.known[i] = w.original[i]
	}
	return w.known
}

// setBasis must come before each write.
func (w *rowWriter) setBasis(base, older []uint64, age, gap uint64) {
	w.basis.set(base, older, age, gap)
	w.original = base
}

// writeFlat writes every column against the baseline, in the plain code.
func writeFlat(out *buffer, s *shape, bases, row, spent []uint64) {
	var pending uint64 // bits that are not yet in out
	used := 0
	bases, columns, defaults := bases[:len(row)], s.columns[:len(row)], s.defaults[:len(row)]
	for i, n := range row {
		c, base := &columns[i], bases[i]
		var code uint64
		length := 1
		if n != base {
			miss := zigzag(c.diff(n, base))
			length = 1 + int(c.indexBits)
			code = miss<<1 | 1
			if miss >= exactClasses {
				more := bits.Len64(miss) - 1
				code = uint64(more+5)<<1 | 1 | miss&^(1<<(more&63))<<(length&63)
				if length += more; more+5 >= nearSymbols || hasShortcut(n, base, base, defaults[i], miss, c.unused) {
					out.write(pending, used)
					pending, used = 0, 0
					b := still(bases)
					spent[c.field] += writeValue(out, s, nil, &b, i, n, miss)
					continue
				}
			}
		}
		if used+length >= 64 {
			out.write(pending, used)
			pending, used = 0, 0
		}
		pending |= code << (used & 63)
		used += length
		spent[c.field] += uint64(length)
	}
	out.write(pending, used)
}

// hasShortcut reports whether [shape.symbol] would choose something else than the class of
// a miss that is not small, for a number n of a column with some unused bits.
func hasShortcut(n, base, older, byDefault, miss uint64, unused uint8) bool {
	far := zigzag(int64(n-byDefault) << (unused & 63) >> (unused & 63))
	return n == base || n == older || far == 0 || far < miss>>fromDefaultCost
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
