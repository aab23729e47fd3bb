package replicate

// A store recycles the parts of models, so that taking up a new one allocates
// nothing. Each part counts what holds it: a table is held by rules, plans and
// models, a rule by plans, a plan by models and learners, and a model by those who use it. What a
// dropped Sender holds never returns, and is left to the garbage collector.
type store struct {
	reading bool // its tables are for a Replica, and not for a World
	plans   int  // in a model
	columns int  // in the widest plan
	symbols int  // in the largest alphabet

	spareModels stock[model]
	sparePlans  []stock[plan] // by the sizeClass of their columns; one that no kind is of makes none
	spareRules  stock[rule]
	spareTables [2]stock[table] // for up to fewCodes, and for more

	serial     uint64 // of the last plan
	lessonRoom int    // bytes to set aside for a change of model

	// What a Replica is reading.
	draftModel model
	draftPlan  plan
}

// A stock is the spare parts of one sort.
type stock[T any] struct {
	free []*T
	dry  bool // since the last fill
	make func() *T
}

func (s *stock[T]) take() *T {
	if len(s.free) == 0 {
		s.dry = true
		return s.make()
	}
	return take(&s.free)
}

func (s *stock[T]) put(part *T) { s.free = append(s.free, part) }

// fill sets aside some parts, and room for as many again to come back.
func (s *stock[T]) fill(need int, anyway bool) {
	if anyway || s.dry {
		for s.free = reserve(s.free, 2*need); len(s.free) < need; {
			s.put(s.make())
		}
	}
	s.dry = false
}

func newStore(l *layout, reading bool) *store {
	s := &store{reading: reading, plans: len(l.kinds) * int(modes), symbols: max(maxSymbols, runSymbols)}
	for _, k := range l.kinds {
		s.columns = max(s.columns, len(k.public.columns))
	}
	s.symbols = max(s.symbols, s.columns+1)
	s.draftPlan = *newPlan(s.columns)
	s.spareModels.make = func() *model { return &model{plans: make([]*plan, 0, s.plans)} }
	s.stockPlans(l)
	s.spareRules.make = func() *rule { return &rule{terms: make([]term, 0, fitTerms)} }
	s.spareTables[0].make = func() *table { return s.makeTable(fewCodes) }
	s.spareTables[1].make = func() *table { return s.makeTable(min(s.symbols, maxCodes) + 1) }
	return s
}

// stockPlans has each stock make plans for the widest of its kinds.
func (s *store) stockPlans(l *layout) {
	s.sparePlans = make([]stock[plan], sizeClass(s.columns)+1)
	widest := make([]int, len(s.sparePlans))
	for _, k := range l.kinds {
		class := sizeClass(len(k.public.columns))
		widest[class] = max(widest[class], len(k.public.columns))
		s.sparePlans[class].make = func() *plan { return s.makePlan(widest[class]) }
	}
}

func (s *store) makePlan(columns int) *plan {
	p := newPlan(columns)
	if !s.reading {
		p.program = newProgram(columns)
	}
	return p
}

func (s *store) makeTable(codes int) *table {
	t := new(table)
	if s.reading {
		t.sorted = make([]int32, 0, codes)
	} else {
		t.codes = make([]code, 0, codes)
	}
	return t
}

// tableSize returns an index in spareTables.
func tableSize(codes int) int {
	if codes <= fewCodes {
		return 0
	}
	return 1
}

func (s *store) tablesFor(codes int) *stock[table] { return &s.spareTables[tableSize(codes)] }

// table returns a table of codes, which have their lengths, for an alphabet of some size.
func (s *store) table(codes []code, size int) *table {
	t := s.tablesFor(len(codes)).take()
	if s.reading {
		t.prepareToRead(codes)
	} else {
		t.prepareToWrite(codes, size)
	}
	return t
}

// rule returns a zero rule. Call its holdTables once it is filled in.
func (s *store) rule() *rule {
	r := s.spareRules.take()
	*r = rule{terms: r.terms[:0]}
	return r
}

func (r *rule) holdTables() {
	holdTables(r.general)
	holdTables(r.tables[:]...)
}

// plan returns a copy of a draft, which holds its parts and is not yet held itself.
func (s *store) plan(draft *plan) *plan {
	p := s.sparePlans[sizeClass(len(draft.rules))].take()
	p.copy(draft)
	s.serial++
	p.serial = s.serial
	for _, r := range p.rules {
		r.refs++
	}
	holdTables(p.lists...)
	return p
}

// model does the same for a model.
func (s *store) model(draft *model) *model {
	m := s.spareModels.take()
	m.copy(draft)
	for _, p := range m.plans {
		p.refs++
	}
	holdTables(m.ids)
	holdTables(m.runs[:]...)
	return m
}

func holdTables(tables ...*table) {
	for _, t := range tables {
		if t != nil {
			t.refs++
		}
	}
}

func (m *model) hold() *model {
	m.refs++
	return m
}

func (p *plan) hold() *plan {
	p.refs++
	return p
}

func (s *store) release(m *model) {
	if m.refs--; m.refs > 0 {
		return
	}
	for _, p := range m.plans {
		s.releasePlan(p)
	}
	s.releaseTables(m.ids)
	s.releaseTables(m.runs[:]...)
	s.spareModels.put(m)
}

func (s *store) releasePlan(p *plan) {
	if p.refs--; p.refs > 0 {
		return
	}
	for _, r := range p.rules {
		if r.refs--; r.refs == 0 {
			s.releaseTables(r.general)
			s.releaseTables(r.tables[:]...)
			s.spareRules.put(r)
		}
	}
	s.releaseTables(p.lists...)
	s.sparePlans[sizeClass(len(p.rules))].put(p)
}

func (s *store) releaseTables(tables ...*table) {
	for _, t := range tables {
		if t == nil {
			continue
		}
		if t.refs--; t.refs == 0 {
			s.tablesFor(t.len()).put(t)
		}
	}
}

// planClasses covers maxEntityCodes, and the life that may follow them.
const planClasses = 22

// needs counts the parts of some models.
type needs struct {
	models, rules int
	plans         [planClasses]int32 // as in sparePlans
	tables        [2]int             // as in spareTables
	lesson        int                // about the bytes that describe them
}

func (n *needs) add(more needs) {
	n.models += more.models
	for class, plans := range more.plans {
		n.plans[class] += plans
	}
	n.rules += more.rules
	n.tables[0] += more.tables[0]
	n.tables[1] += more.tables[1]
}

// measure returns what it would take to replace the whole of a model.
func measure(m *model) needs {
	n := needs{models: 2} // one that is being taught, and one that is newer still
	count := func(tables ...*table) {
		for _, t := range tables {
			if t != nil {
				n.tables[tableSize(t.len())]++
				n.lesson += 1 + t.len()
			}
		}
	}
	count(m.ids)
	count(m.runs[:]...)
	for _, p := range m.plans {
		if p.bare {
			continue
		}
		n.plans[sizeClass(len(p.rules))]++
		n.rules += len(p.rules)
		count(p.lists...)
		for _, r := range p.rules {
			n.lesson += 8 + len(r.terms)*termBits/8
			count(r.general)
			count(r.tables[:]...)
		}
	}
	return n
}

// restock fills the stocks that have run dry, with enough to replace some parts and
// to learn a little more. It fills them all if the models are likely to grow, or
// Senders may have been dropped.
func (s *store) restock(n needs, all bool) {
	n.add(needs{rules: 8, tables: [2]int{contexts, contexts / 4}})
	s.spareModels.fill(n.models, all)
	for class := range s.sparePlans {
		if plans := &s.sparePlans[class]; plans.make != nil {
			plans.fill(int(n.plans[class])+2, all)
		}
	}
	s.spareRules.fill(n.rules, all)
	for size, tables := range n.tables {
		s.spareTables[size].fill(2*tables, all) // a plan has one rule for a column, but may gain many tables
	}
	if all {
		s.lessonRoom = min(2*n.lesson, maxModel)
	}
}
