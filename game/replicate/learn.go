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
	piles []pile  // by kind and mode
	plans []*plan // likewise; each is held
	study study
	size  pileSize

	backers []backers // likewise, if it is shared

	sampled bool // whether it has had a row

	rest, waited int // steps between rounds of study, and since the last
	rounds       int // that have ended

	studying bool
	pile     int // that is being studied, and so stands still
}

func newLearner(l *layout, w *workspace, size pileSize) *learner {
	t := &learner{size: size, rest: firstRest, study: study{workspace: w}}
	for _, k := range l.kinds {
		for m := range modes {
			t.piles = append(t.piles, newPile(&k.public, m, size))
			t.plans = append(t.plans, k.public.plain.hold())
		}
	}
	return t
}

func newSharedLearner(l *layout, parts *store) *learner {
	t := newLearner(l, newWorkspace(parts), sharedPile)
	t.study.shared = true
	t.backers = make([]backers, len(t.piles))
	for i := range t.backers {
		t.backers[i].ofPlan = make([]uint64, 0, groups)
	}
	return t
}

func (t *learner) resize(size pileSize) {
	t.size = size
	for i := range t.piles {
		t.piles[i].size = size
	}
}

// young reports whether the plans are likely to grow.
func (t *learner) young() bool { return t.rest < longestRest }

// due reports whether the next step begins a round of study.
func (t *learner) due() bool { return !t.studying && t.waited+1 >= t.rest }

// wants reports whether to add the next row of a plan to its pile.
func (t *learner) wants(plan int) bool {
	standsStill := t.studying && plan == t.pile
	return !standsStill && t.piles[plan].wants()
}

func (t *learner) add(plan int, group uint8, row []uint64, b *basis) {
	t.piles[plan].add(group, row, b)
	t.sampled = true
}

// step does one tick's share of the work, and reports whether that ended a round.
func (t *learner) step() (ended bool) {
	switch {
	case t.due():
		t.studying = true
		t.pile = -1
		t.waited = 0
		t.rest = min(t.size.patience*t.rest, longestRest)
	case !t.studying:
		if t.waited++; t.waited%min(restockTicks, t.rest/2) == 0 {
			t.reserve()
		}
		return false
	case !t.study.step():
		return false
	case t.study.changed:
		old := t.plans[t.pile]
		t.plans[t.pile] = t.study.store.plan(&t.study.plan).hold()
		t.plans[t.pile].compile(t.piles[t.pile].shape)
		t.study.store.releasePlan(old)
	}
	if t.study.shared && t.pile >= 0 {
		t.backers[t.pile].settle(&t.piles[t.pile])
	}
	if t.studying = t.nextPile(); !t.studying {
		t.rounds++
	}
	return !t.studying
}

// nextPile begins to study the next pile that has enough new samples, if any has.
func (t *learner) nextPile() bool {
	for t.pile++; t.pile < len(t.piles); t.pile++ {
		p := &t.piles[t.pile]
		if p.news.total(t.study.shared) < int64(max(minSamples, p.len/4)) {
			continue
		}
		if p.age(); t.study.shared {
			t.study.screen(p)
		}
		t.study.begin(p, t.plans[t.pile])
		return true
	}
	return false
}

// reserve makes room to gather and study the samples that are likely to come.
func (t *learner) reserve() {
	for i := range t.piles {
		p := &t.piles[i]
		p.reserve()
		t.study.reserve(p, t.plans[i])
	}
}
