package replicate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	testRotation = 0 // the first of its columns
	testAngle    = 4
	testFloat    = 5
	testPeriod   = 629
)

var everyColumn = []Field{
	{Bits: 2}, {Bits: 10}, {Bits: 10}, {Bits: 10},
	{Bits: 10, Levels: testPeriod}, {Bits: 32, Float: true},
	{Bits: 1}, {Bits: 20, Default: 1 << 19}, {Bits: 20}, {Bits: 40, Default: 77}, {Bits: 64},
}

// A rowMaker makes plans that no learner would, and rows with steps of every size.
type rowMaker struct {
	*rand.Rand
	shape *shape
	builder
}

func (m *rowMaker) table(symbols int) *table {
	counts := make([]int, symbols)
	for i := range counts {
		counts[i] = m.IntN(20)
	}
	if _, ok := m.draft(counts); !ok || m.IntN(8) == 0 {
		return nil
	}
	return m.builder.table()
}

func (m *rowMaker) plan() *plan {
	n := len(m.shape.columns)
	p := &plan{noise: uint8(m.IntN(2) * 8)}
	roles := map[int]role{testRotation: roleRotation, testAngle: roleAngle, testFloat: roleReal}
	for i, c := range m.shape.columns {
		r := &rule{dense: m.IntN(2) == 0, role: roles[i] * role(m.IntN(2)), period: testPeriod}
		for range m.IntN(fitTerms + 1) {
			t := term{feature(m.IntN(int(featureTurn))), m.IntN(n), m.Int64N(4<<weightShift) - 2<<weightShift}
			if i > testRotation && i < rotationColumns && m.IntN(4) == 0 {
				t.feature, t.column = featureTurn+feature(i-1), n-4
			}
			r.terms = append(r.terms, t)
		}
		r.signals = [2]int{m.IntN(signalCount(n)), m.IntN(signalCount(n))}
		r.general = m.table(c.symbols())
		for context := range r.tables {
			r.tables[context] = m.table(c.symbols())
		}
		p.rules = append(p.rules, r)
	}
	p.lists = make([]*table, n+1)
	p.arrange()
	p.compile(m.shape)
	return p
}

func (m *rowMaker) rowNear(rows ...[]uint64) (row []uint64) {
	for i, c := range m.shape.columns {
		n := rows[m.IntN(len(rows))][i]
		if m.IntN(3) > 0 {
			n = c.wrap(n + uint64(unzigzag(m.Uint64()>>(64-m.IntN(c.width()+1)))))
		}
		switch {
		case i == testAngle:
			n %= testPeriod
		case !c.valid(n):
			n = c.number(uint64(math.Float32bits(float32(m.NormFloat64()))))
		}
		row = append(row, n)
	}
	return row
}

func TestAReaderReadsWhatAnyPlanWrites(t *testing.T) {
	w, err := NewWorld(Config{Fields: everyColumn})
	require.NoError(t, err)
	s := &w.layout.kinds[0].public
	m := rowMaker{rand.New(rand.NewPCG(1, 1)), s, builder{store: w.store}}
	var writer rowWriter
	var reader rowReader
	var out buffer
	for range 300 {
		p := m.plan()
		for _, r := range p.rules {
			for _, table := range append(r.tables[:], r.general) {
				if table != nil {
					table.prepareToRead(table.codes)
				}
			}
		}
		for range 50 {
			older := m.rowNear(s.defaults)
			base := m.rowNear(older)
			row := m.rowNear(base, base, base, older, s.defaults)
			age, gap := 1+m.Uint64N(maxAge), m.Uint64N(maxAge+1)
			writer.set(base, older, age, gap)
			writer.write(&out, s, p, row)
			bits := out.n

			var r bitstream.Reader
			r.Reset(out.drain(nil))
			all, b := r.Remaining(), newBasis(base, older, age, gap)
			require.Equal(t, row, reader.read(&r, s, p, &b, nil))
			require.NoError(t, r.Err())
			require.Equal(t, bits, all-r.Remaining())
		}
	}
}

func TestABufferPacksBitsAsABitstreamDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var spans, out buffer
	for range 200 {
		var want bitstream.Writer
		spans.reset()
		for range random.IntN(8) {
			for range random.IntN(5) {
				n := random.IntN(65)
				v := random.Uint64() >> (64 - n)
				want.WriteBits(v, n)
				spans.write(v, n)
			}
			out.writeSpan(&spans, spans.cut())
		}
		require.Equal(t, string(want.Bytes()), string(out.drain(nil)))
	}
}
