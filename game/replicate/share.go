package replicate

import "slices"

// reserve makes room for four times what the last tick took, since a tick in which
// everything changes at once is far from the usual. Call nextTick after it.
func (e *encoder) reserve() {
	e.shared.reserve(3 * e.shared.n)
	e.codings.reserve(4 * len(e.codings.all))
}

func (e *encoder) nextTick() {
	e.shared.reset()
	e.codings.reset()
	e.forgetPatches()
}

// codeWithoutTrend codes the public row of a spawn, or of an update whose baseline is
// over maxAge old. The result is valid until the next row is coded.
func (e *encoder) codeWithoutTrend(of *entity, m mode, base *baseline) *coding {
	p := e.model.plans[planIndex(of.kind, m)]
	if m != modeFresh { // few clients have that baseline
		e.unshared = coding{body: e.writeRow(of, p, m, base)}
		return &e.unshared
	}
	key := codingKey{of.life, variantOf(p, 0, 0)}
	if c := e.codings.find(key); c != nil {
		return c
	}
	return e.codings.add(key, e.writeRow(of, p, m, base))
}

func (e *encoder) writeRow(of *entity, p *plan, m mode, base *baseline) span {
	k := of.kind
	if p.flat {
		writeFlat(&e.shared, &k.public, base.public.row, of.public.row)
	} else {
		e.setBasis(k, m, base)
		e.rows.write(&e.shared, &k.public, p, of.public.row)
	}
	body := e.shared.cut()
	e.spent[k.index].coded += uint64(body.n)
	return body
}

// setBasis gives the row writer what a public row is coded against.
func (e *encoder) setBasis(k *kind, m mode, base *baseline) {
	switch {
	case m == modeFresh:
		e.rows.set(k.public.defaults, nil, 1, 0)
	case m == modeReturn:
		e.rows.set(base.public.row, nil, 1, 0)
	case base.older == nil:
		e.rows.set(base.public.row, nil, e.tick-base.tick, 0)
	default:
		e.rows.set(base.public.row, base.older.row, e.tick-base.tick, uint64(base.gap))
	}
}

// observe shows a row to the learners that its client's plan may come from.
//
// An owner is also sent a row when only a private field has changed. So such rows
// stay out of the shared reservoir, and all of them count as one entity of a crowd.
func (e *encoder) observe(s *slot, m mode, base *baseline, c *coding) {
	k := s.entity.kind
	plan := planIndex(k, m)
	private := s.owned && k.form.private
	group := groupOf(s.entity.id)
	if private {
		group = 0
	}
	offer := func(to *learner) bool {
		wanted := to.wants(plan)
		if wanted {
			e.setBasis(k, m, base)
			to.add(plan, group, s.entity.public.row, &e.rows.basis)
		}
		return wanted
	}
	w, modeler := e.sender.world, e.sender.modeler
	source := modeler.sawRow(w, plan, group, c.body)
	if source.crowd && !private && !c.offered && !e.sender.awaitsCohort() {
		c.offered = true
		if offer(w.shared) {
			w.shared.backers[plan].latest[group] = s.entity.id
		}
	}
	if !source.shared && !source.minor {
		offer(modeler.own)
	}
}

// A tally counts the bits of one kind's rows.
type tally struct {
	fields      []uint64 // of its lists, as coded; a sheet has those of a number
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
	k := w.layout.kinds[kind]
	for i, c := range k.private.columns {
		bits[c.field] = k.private.sheet.cells[i].spent
	}
	for i, c := range k.public.columns {
		bits[c.field] = k.public.sheet.cells[i].spent
		if t.coded != t.sent {
			bits[c.field] = uint64(float64(bits[c.field]) * float64(t.sent) / float64(t.coded))
		}
	}
	return bits
}
