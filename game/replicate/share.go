package replicate

import "slices"

// A coding is one way in which an entity has been coded in this tick. Clients
// whose baselines of it are equally old have the same ones, and get the same bits.
type coding struct {
	plan    *plan
	ages    uint16 // the baseline's, and above it the gap; each is zero if there is no such row
	offered bool   // whether the shared learner has had it
	before  int32  // the entity's previous coding, or -1
	body    span
}

// reserve makes room for four times what the last tick took, since a tick in which
// everything changes at once is far from the usual. Call nextTick after it.
func (e *encoder) reserve() {
	data := e.shared.w.Bytes()
	e.shared.w.Reset(slices.Grow(data, 3*len(data)))
	e.codings = slices.Grow(e.codings, 3*len(e.codings))
}

func (e *encoder) nextTick() {
	e.shared.reset()
	e.codings = e.codings[:0]
	e.forgetPatches()
}

// share codes an entity's public row, or finds that another Sender has. The result
// is valid until the next call.
func (e *encoder) share(of *entity, m mode, base *baseline) *coding {
	plan, age := e.model.plans[planIndex(of.kind, m)], e.tick-base.tick
	if m == modeReturn || m == modeUpdate && age > maxAge { // few clients have that baseline
		e.unshared = coding{body: e.code(of, m, base)}
		return &e.unshared
	}
	var ages uint16
	if m == modeUpdate {
		if ages = uint16(age); !plan.flat {
			ages |= uint16(base.gap) << 8
		}
	}
	last := int32(-1)
	if of.codedAt == e.tick {
		last = of.coding
	}
	for i := last; i >= 0; i = e.codings[i].before {
		if c := &e.codings[i]; c.ages == ages && c.plan == plan {
			return c
		}
	}
	of.codedAt = e.tick
	of.coding = int32(len(e.codings))
	e.codings = resize(e.codings, len(e.codings)+1)
	c := &e.codings[of.coding]
	c.plan = plan
	c.ages = ages
	c.offered = false
	c.before = last
	c.body = e.code(of, m, base)
	return c
}

func (e *encoder) code(of *entity, m mode, base *baseline) span {
	k := of.kind
	plan, b := e.model.plans[planIndex(k, m)], e.basis(k, m, base)
	spent := &e.spent[k.index]
	e.rows.write(&e.shared.w, &k.public, plan, &b, of.public.row, spent.fields)
	body := e.shared.cut()
	spent.coded += uint64(body.n)
	return body
}

func (e *encoder) basis(k *kind, m mode, base *baseline) basis {
	switch {
	case m == modeFresh:
		return still(k.public.defaults)
	case m == modeReturn || e.model.plans[planIndex(k, m)].flat:
		return still(base.public.row)
	}
	older := base.public
	if base.older != nil {
		older = base.older
	}
	return newBasis(base.public.row, older.row, e.tick-base.tick, uint64(base.gap))
}

// observe shows a row to the learners that its client's plan may come from.
//
// An owner is also sent a row when only a private field has changed. So such rows
// stay out of the shared pile, and all of them count as one entity of a crowd.
func (e *encoder) observe(s *slot, m mode, base *baseline, c *coding) {
	k := s.entity.kind
	plan := planIndex(k, m)
	private := s.owned && k.form.private
	group := groupOf(s.id)
	if private {
		group = 0
	}
	offer := func(to *learner) bool {
		wanted := to.wants(plan)
		if wanted {
			b := e.basis(k, m, base)
			to.add(plan, group, s.entity.public.row, &b)
		}
		return wanted
	}
	w, modeler := e.sender.world, e.sender.modeler
	source := modeler.sawRow(w, plan, group, c.body)
	if source.crowd && !private && !c.offered {
		c.offered = true
		if offer(w.shared) {
			w.shared.backers[plan].latest[group] = s.id
		}
	}
	if !source.shared && !source.minor {
		offer(modeler.own)
	}
}

// A tally counts the bits of one kind's rows.
type tally struct {
	fields      []uint64 // as coded
	coded, sent uint64   // in public rows
}

// FieldBits returns the bits that all Senders have spent on the values of each
// field of a kind, which is an index in [Config.Kinds] or else 0. The rest went
// on headers, ids, the model, and saying what had changed. It is an estimate once
// clients have shared rows, or a budget has held some back. The slice is the
// caller's. FieldBits panics if there is no such kind.
func (w *World) FieldBits(kind int) []uint64 {
	t := &w.encoder.spent[kind]
	bits := slices.Clone(t.fields)
	for _, c := range w.layout.kinds[kind].public.columns {
		if t.coded != t.sent {
			bits[c.field] = uint64(float64(bits[c.field]) * float64(t.sent) / float64(t.coded))
		}
	}
	return bits
}
