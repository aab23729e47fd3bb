package replicate

// A learner first studies after firstRest steps, then waits longer each time.
const firstRest, longestRest = 16, 2048

// A learner makes plans from samples of public rows. It works a few columns in
// each step, so that no tick takes long.
//
// Each Sender has one for the rows that it sent, and its World a shared one for the
// rows of all. A shared learner learns only what a quorum of entities bear out.
// Nothing here is part of the format: a client is told the outcome.
type learner struct {
	reservoirs []reservoir // by kind and mode
	plans      []*plan     // likewise; each is held
	study      study
	size       reservoirSize
	store      *store

	backers []backers // likewise, if it is shared

	sampled bool // whether it has had a row

	rest, waited int // steps between rounds of study, and since the last
	rounds       int // that have ended

	studying  bool
	reservoir int // that is being studied, and so stands still
}

func newLearner(l *layout, parts *store, size reservoirSize) *learner {
	t := &learner{size: size, rest: firstRest, store: parts}
	for _, k := range l.kinds {
		for m := range modes {
			t.reservoirs = append(t.reservoirs, newReservoir(&k.public, m, size))
			t.plans = append(t.plans, k.public.plain.hold())
		}
	}
	return t
}

func newSharedLearner(l *layout, parts *store) *learner {
	t := newLearner(l, parts, fullReservoir)
	t.study.shared = true
	t.backers = make([]backers, len(t.reservoirs))
	for i := range t.backers {
		t.backers[i].ofPlan = make([]uint64, 0, groups)
	}
	return t
}

func (t *learner) resize(size reservoirSize) {
	t.size = size
	for i := range t.reservoirs {
		t.reservoirs[i].size = size
	}
}

// young reports whether the plans are likely to grow.
func (t *learner) young() bool { return t.rest < longestRest }

// due reports whether the next step begins a round of study.
func (t *learner) due() bool { return !t.studying && t.waited+1 >= t.rest }

// wants reports whether to add the next row of a plan to its reservoir.
func (t *learner) wants(plan int) bool {
	standsStill := t.studying && plan == t.reservoir
	return !standsStill && t.reservoirs[plan].wants()
}

func (t *learner) add(plan int, group uint8, row []uint64, b *basis) {
	t.reservoirs[plan].add(group, row, b)
	t.sampled = true
}

// step does one tick's share of the work, and reports whether that ended a round.
func (t *learner) step() (ended bool) {
	if !t.studying && !t.due() {
		if t.waited++; t.waited%min(restockTicks, t.rest/2) == 0 {
			t.reserve()
		}
		return false
	}
	t.study.workspace = borrowWorkspace(t.store)
	t.advance()
	t.study.release()
	t.study.workspace = nil
	return !t.studying
}

// advance begins a round of study, or takes it a step further.
func (t *learner) advance() {
	switch {
	case !t.studying:
		t.studying = true
		t.reservoir = -1
		t.waited = 0
		t.rest = min(t.size.patience*t.rest, longestRest)
	case !t.study.step():
		return
	case t.study.changed:
		old := t.plans[t.reservoir]
		t.plans[t.reservoir] = t.store.plan(&t.study.plan).hold()
		t.plans[t.reservoir].compile(t.reservoirs[t.reservoir].shape)
		t.store.releasePlan(old)
	}
	if t.study.shared && t.reservoir >= 0 {
		t.backers[t.reservoir].settle(&t.reservoirs[t.reservoir])
	}
	if t.studying = t.nextReservoir(); !t.studying {
		t.rounds++
	}
}

// nextReservoir begins to study the next reservoir that has enough new samples, if any has.
func (t *learner) nextReservoir() bool {
	for t.reservoir++; t.reservoir < len(t.reservoirs); t.reservoir++ {
		p := &t.reservoirs[t.reservoir]
		if p.news == nil || p.news.total(t.study.shared) < int64(max(minSamples, p.len/4)) {
			continue
		}
		if p.age(); t.study.shared {
			t.study.screen(p)
		}
		t.study.begin(p, t.plans[t.reservoir])
		return true
	}
	return false
}

// reserve makes room to gather and study the samples that are likely to come.
func (t *learner) reserve() {
	for i := range t.reservoirs {
		p := &t.reservoirs[i]
		p.reserve()
		t.study.reserve(p, t.plans[i])
	}
}
