package replicate

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	// maxModel bounds the bytes of a change from one model to another.
	maxModel = 1 << 20

	maxFlatColumns = 32
)

// A mode says what a row is coded against. Each has its own statistics.
type mode uint8

const (
	modeFresh  mode = iota // a spawn, against the defaults
	modeReturn             // a spawn, against a state that its slot had before
	modeUpdate             // against the entity's own earlier states
	modes
)

// A model is all that has been learned for a client. It does not change while it is held,
// and a later model shares those of its parts that are still good.
type model struct {
	runs  [ops]*table // by the op before; opEnd for the first
	ids   *table
	plans []*plan // by kind and mode
	refs  int     // see store
}

// A plan says how to code the rows of one shape in one mode.
type plan struct {
	rules []*rule  // by column
	lists []*table // for the next quiet column that changed, by the one before plus 1
	order []int    // in which the columns are coded
	noise uint8    // see clock.pace; zero for no pacing
	refs  int

	program // in a World

	// serial tells the plan from all others of its shape that its World has had. A plain plan has 0.
	serial uint64

	// For the encoder's sake. A plan that has been learned promises neither.
	bare bool // it has no terms and no tables
	flat bool // it is bare and all dense, so that the older row does not matter
}

// plainModel and its parts begin with a hold that is never released.
func plainModel(l *layout) *model {
	m := &model{refs: 1}
	for _, k := range l.kinds {
		for range modes {
			m.plans = append(m.plans, k.public.plain)
		}
	}
	return m
}

func plainPlan(s *shape) *plan {
	n := len(s.columns)
	p := &plan{rules: slices.Repeat([]*rule{{refs: 1}}, n), lists: make([]*table, n+1), refs: 1, bare: true}
	p.arrange()
	return p
}

// flatModel is the one model of a Plain World. It spends a bit on each column of an
// update, unless there are many, so that clients need only one baseline in common
// to share it.
func flatModel(l *layout, plain *model) *model {
	m := &model{refs: 1}
	m.copy(plain)
	for _, k := range l.kinds {
		if n := len(k.public.columns); n <= maxFlatColumns {
			p := plainPlan(&k.public)
			p.rules, p.flat = slices.Repeat([]*rule{{dense: true, refs: 1}}, n), true
			p.serial = 1
			m.plans[planIndex(k, modeUpdate)] = p
		}
	}
	return m
}

func planIndex(k *kind, m mode) int { return k.index*int(modes) + int(m) }

// copy gives m the parts of another model, without holding them.
func (m *model) copy(from *model) {
	m.runs, m.ids, m.plans = from.runs, from.ids, append(m.plans[:0], from.plans...)
}

func newPlan(columns int) *plan {
	return &plan{rules: make([]*rule, 0, columns), lists: make([]*table, 0, columns+1), order: make([]int, 0, columns)}
}

// copy gives p the parts of another plan, without holding them.
func (p *plan) copy(from *plan) {
	p.rules = append(p.rules[:0], from.rules...)
	p.lists = append(p.lists[:0], from.lists...)
	p.order = append(p.order[:0], from.order...)
	p.noise = from.noise
}

// arrange puts positions after the velocities that predict them.
func (p *plan) arrange() {
	p.order = p.order[:0]
	for _, late := range [...]bool{false, true} {
		for i, r := range p.rules {
			if r.late() == late {
				p.order = append(p.order, i)
			}
		}
	}
}

// describe writes what a client that has the model old needs to make m.
func (m *model) describe(w *buffer, old *model) {
	describeTables(w, m.runs[:], old.runs[:])
	describeTables(w, []*table{m.ids}, []*table{old.ids})
	for i, p := range m.plans {
		if w.writeBool(p != old.plans[i]); p == old.plans[i] {
			continue
		}
		writeIndex(w, int(p.noise), noises)
		for j, r := range p.rules {
			if w.writeBool(r != old.plans[i].rules[j]); r != old.plans[i].rules[j] {
				r.describe(w, len(p.rules))
			}
		}
		describeTables(w, p.lists, old.plans[i].lists)
	}
}

func describeTables(w *buffer, tables, old []*table) {
	for i, t := range tables {
		if w.writeBool(t != old[i]); t != old[i] {
			t.describe(w)
		}
	}
}

// readModel returns a model that is held once, even if r fails.
func (s *store) readModel(r *bitstream.Reader, l *layout, old *model) *model {
	m, p := &s.draftModel, &s.draftPlan
	m.copy(old)
	s.readTables(r, m.runs[:], runSymbols)
	if r.ReadBool() {
		m.ids = s.readTable(r, idSymbols)
	}
	for i := range m.plans {
		if !r.ReadBool() {
			continue
		}
		p.copy(old.plans[i])
		p.noise = uint8(readIndex(r, noises))
		for j := range p.rules {
			if r.ReadBool() {
				p.rules[j] = s.readRule(r, &l.kinds[i/int(modes)].public, j)
			}
		}
		s.readTables(r, p.lists, len(p.lists))
		p.arrange()
		m.plans[i] = s.plan(p)
	}
	return s.model(m).hold()
}

func (s *store) readTables(r *bitstream.Reader, tables []*table, size int) {
	for i := range tables {
		if r.ReadBool() {
			tables[i] = s.readTable(r, size)
		}
	}
}
