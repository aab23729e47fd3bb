package replicate

import "slices"

const (
	// A client does not study rows that take less than one part in minorShare of its bits.
	minorShare = 64

	// Clients that join together begin their studies over stagger ticks, a few at a time.
	stagger = 32

	// maxCounted is about how many runs or ids a table is made from, so that old ones give way.
	maxCounted = 2048
)

// A modeler makes one client's model, and keeps out of it what the client may not know.
//
// The model is learned from the client's own messages, so it depends on nothing
// hidden. The one exception is for rows of which the client sees a crowd. Those may use
// the World's shared plan, so that they are studied and coded once for everyone, if a
// quorum that the client cannot see stand behind the plan.
// Those that it can see are no cover, since it could take their part away.
type modeler struct {
	model *model // the newest; it is held
	needs needs  // to replace the parts of it that are the client's own
	draft model

	own     *learner
	sources []source // by kind and mode
	runs    [ops][runSymbols]uint32
	ids     [idSymbols]uint32

	// A stand-in takes no shared plan, since what is hidden from it may not be from its cohort.
	standsIn bool

	steps        int
	reported     uint64 // one more than the tick of the last roll that it is on
	sharedRounds int    // of the World's learner, that the model has seen
	stale        bool   // whether the sources are due a review
}

// A source says where a client's plan comes from.
type source struct {
	crowd  bool // its rows go to the shared reservoir
	shared bool // it follows the shared plan; if not, it keeps its last until its own is ready
	minor  bool // its rows are too few for its own reservoir

	bits   int64   // of its rows, halved in each round of study
	census *census // nil until it has had a row, as most never do
}

func newModeler(w *World, from *model) *modeler {
	m := &modeler{
		model:   from.hold(),
		own:     newLearner(w.layout, w.store, ownReservoir(w.clients)),
		sources: make([]source, len(w.plain.plans)),
	}
	m.own.waited = -(w.clients / minSharers * minSharers % stagger)
	return m
}

// standIn makes a new modeler that of a cohort. Its work is for several clients, so it may do more.
func (m *modeler) standIn() {
	m.standsIn = true
	m.own.waited = 0
	m.own.resize(fullReservoir)
}

// sawRow counts a row that was coded for the client.
func (m *modeler) sawRow(w *World, plan int, group uint8, body span) *source {
	s := &m.sources[plan]
	bits := int64(body.n) + 1 // so that an empty row counts
	s.bits += bits
	if s.census == nil {
		s.census = new(census)
	}
	s.census.add(w.tick, group, bits)
	if !s.crowd && !m.standsIn && w.clients >= minSharers && s.census.crowdBegins() {
		s.crowd = true
		m.stale = true
	}
	return s
}

func (m *modeler) sawRuns(runs []run) {
	last := opEnd
	for _, u := range runs {
		m.runs[last][u.symbol()]++
		if last = u.op; last == opStop {
			last = opEnd
		}
	}
}

// step does a tick's share of the learning, and returns the newest model.
func (m *modeler) step(w *World, v *View) *model {
	if m.steps++; m.steps%censusTicks == 0 {
		for i := range m.sources {
			if s := &m.sources[i]; s.census != nil {
				s.crowd = s.crowd && !s.census.crowdEnds()
				*s.census = census{}
			}
		}
		m.stale = true
	}
	if m.own.due() {
		if !m.standsIn {
			m.own.resize(ownReservoir(w.clients))
		}
		m.review()
	}
	ended := m.own.step()
	if ended || m.stale || m.sharedRounds != w.shared.rounds {
		m.draft.copy(m.model)
		m.takeShared(w, v)
		if ended {
			m.endRound()
		}
		m.publish(w)
	}
	if m.reported <= w.roll.since {
		m.reported = w.roll.since + 1
		w.roll.clients++
		w.roll.needs.add(m.needs)
		w.roll.growing = w.roll.growing || m.own.young()
	}
	return m.model
}

// review chooses which rows are worth the client's own study.
func (m *modeler) review() {
	var total int64
	for i := range m.sources {
		total += m.sources[i].bits
	}
	for i := range m.sources {
		s := &m.sources[i]
		s.minor = s.bits > 0 && s.bits*minorShare < total
		s.bits /= 2
		if s.shared {
			m.own.reservoirs[i].free()
		}
	}
}

// endRound gives the draft what the client's own study has found.
func (m *modeler) endRound() {
	b := borrowWorkspace(m.own.store)
	defer b.release()
	for i := range m.runs {
		m.draft.runs[i] = b.improveAndFade(m.draft.runs[i], m.runs[i][:])
	}
	m.draft.ids = b.improveAndFade(m.draft.ids, m.ids[:])
	for i := range m.sources {
		if !m.sources[i].shared && m.own.reservoirs[i].len >= minSamples {
			m.draft.plans[i] = m.own.plans[i]
		}
	}
}

// takeShared gives the draft those shared plans that the client may have. One that
// it has already tells it nothing new.
func (m *modeler) takeShared(w *World, v *View) {
	m.stale = false
	m.sharedRounds = w.shared.rounds
	for i, p := range w.shared.plans {
		s := &m.sources[i]
		taken := !p.bare && p == m.draft.plans[i]
		s.shared = s.crowd && (taken || w.hidesQuorum(w.shared.backers[i].ofPlan, v))
		if s.shared && !p.bare {
			m.draft.plans[i] = p
		}
	}
}

// publish makes the draft the model, if it differs.
func (m *modeler) publish(w *World) {
	old := m.model
	if m.draft.runs == old.runs && m.draft.ids == old.ids && slices.Equal(m.draft.plans, old.plans) {
		return
	}
	m.model = w.store.model(&m.draft).hold()
	w.store.release(old)
	m.needs = measure(&model{runs: m.model.runs, ids: m.model.ids, plans: m.own.plans})
	w.longestLesson = max(w.longestLesson, measure(m.model).lesson)
}

// improveAndFade is improve for the counts of runs or ids, which it then halves down to maxCounted.
func (b *builder) improveAndFade(old *table, counts []uint32) *table {
	var room [max(runSymbols, idSymbols)]int
	wide := room[:len(counts)]
	for i, n := range counts {
		wide[i] = int(n)
	}
	better := b.improve(old, wide)
	for sum(wide) > maxCounted {
		for i := range counts {
			wide[i] /= 2
			counts[i] /= 2
		}
	}
	return better
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
