package replicate

import (
	"math/bits"

	"github.com/gamewire/gamewire/bitstream"
)

// Most of a server's time goes here. Whether a miss is small cannot be guessed, so
// that is decided without a branch, and all that is rare shares one.

// write also adds the bits of each value to spent, by field.
func (c *rowCoder) write(w *bitstream.Writer, s *shape, p *plan, b *basis, row, spent []uint64) {
	if p.flat {
		writeFlat(w, s, b, row, spent)
		return
	}
	if c.start(s, p, b) {
		c.writeList(w, p, b, row)
	}
	c.known = append(c.known[:0], b.base...)
	for _, i := range p.order {
		if !c.coded[i] {
			continue
		}
		column, r, n := &s.columns[i], p.rules[i], row[i]
		predicted := b.base[i]
		if len(r.terms) > 0 {
			predicted = r.predict(s, b, c.known, i)
		}
		miss := zigzag(r.miss(column, n, predicted))
		t := c.table(r)
		c.known[i] = n
		c.signals[missSignal(i)] = uint8(bits.Len64(miss))
		if r.role == roleRotation || p.noise > 0 {
			c.follow(s, p, b, i, n, predicted)
		}

		class, extra, more := classify(miss)
		entry := t.nearEntry(class)
		length := int(entry & maxLength)
		if entry == 0 || s.hasShortcut(b, i, n, miss) {
			spent[column.field] += writeValue(w, s, t, b, i, n, miss)
			continue
		}
		w.WriteBits(entry>>lengthBits|extra<<(length&63), length+more) // a near class has at most 36 more
		spent[column.field] += uint64(length + more)
	}
}

func (c *rowCoder) writeList(w *bitstream.Writer, p *plan, b *basis, row []uint64) {
	after := 0
	for i, n := range row {
		if !c.coded[i] && n != b.base[i] {
			p.lists[after].write(w, i+1-after, len(p.lists))
			c.coded[i] = true
			after = i + 1
		}
	}
	p.lists[after].write(w, 0, len(p.lists))
}

// writeFlat writes every column against the baseline, in the plain code.
func writeFlat(w *bitstream.Writer, s *shape, b *basis, row, spent []uint64) {
	base, columns := b.base[:len(row)], s.columns[:len(row)]
	for i, n := range row {
		column := &columns[i]
		miss := zigzag(column.diff(n, base[i]))
		class, extra, more := classify(miss)
		if class >= nearSymbols || s.hasShortcut(b, i, n, miss) {
			spent[column.field] += writeValue(w, s, nil, b, i, n, miss)
			continue
		}
		code, length := uint64(class)<<1|1, 1+indexBits(column.symbols())
		if miss == 0 {
			code, length = 0, 1
		}
		w.WriteBits(code|extra<<(length&63), length+more)
		spent[column.field] += uint64(length + more)
	}
}

// classify returns a number's class, and the bits that follow that.
func classify(v uint64) (class int, extra uint64, more int) {
	more = bits.Len64(v) - 1
	class, extra = more+5, v&^(1<<(more&63))
	if v < exactClasses {
		class, extra, more = int(v), 0, 0
	}
	return class, extra, more
}

// hasShortcut reports whether symbol would choose something else than the class of the miss.
func (s *shape) hasShortcut(b *basis, i int, n, miss uint64) bool {
	// The least of these is 0 if n is one of them, or is far nearer to the default than to the prediction.
	far := zigzag(s.columns[i].diff(n, s.defaults[i]))
	nearest := min(n^b.base[i], n^b.older[i], far-min(far, max(miss>>fromDefaultCost, 1)-1))
	small := max(miss, exactClasses) - miss
	return nearest|small == 0
}

// writeValue writes any value, and returns its bits.
func writeValue(w *bitstream.Writer, s *shape, t *table, b *basis, i int, n, miss uint64) uint64 {
	column, start := &s.columns[i], w.Len()
	symbol, extra := s.symbol(b, i, n, miss)
	t.write(w, symbol, column.symbols())
	if symbol == column.classes+fromDefault {
		writeIndex(w, classOf(extra), column.classes)
	}
	writeExtra(w, extra)
	return uint64(w.Len() - start)
}
