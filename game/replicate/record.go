package replicate

// A record is what a message will say of one slot. Its bits are in three spans,
// so that the middle one can be shared with other clients.
type record struct {
	slot, kind int32
	op         op
	mode       mode
	ready      bool  // whether it has been coded
	gap        uint8 // the age of its baseline, if a later record may be predicted from the two; or else 0
	head, tail span  // in the encoder's own
	body       span  // in the encoder's shared
}

func (r *record) bits() int { return int(r.head.n + r.body.n + r.tail.n) }

// code fills in the record of a slot.
func (e *encoder) code(r *record, s *slot) {
	r.ready = true
	of := s.entity
	if of == nil {
		r.op = opLeave
		return
	}
	base, m := &s.base, modeUpdate
	switch {
	case base.tick < s.born || !e.held(s):
		r.op = opSpawn
		m, base = e.writeSpawn(s, r.slot)
		r.head = e.own.cut()
	case e.tick-base.tick == e.header.age && (s.owned && of.private != nil) == (base.private != nil):
		r.op = opUpdate
	default:
		r.op = opRebase
		e.writeAge(s)
		r.head = e.own.cut()
	}
	k := of.kind
	p := e.model.plans[planIndex(k, m)]
	var c *coding
	if age := e.tick - base.tick; m == modeUpdate && age <= maxAge {
		key := codingKey{life: of.life}
		key.variant, r.gap = updateVariant(p, uint8(age), base.gap)
		if c = e.codings.find(key); c == nil {
			c = e.codings.add(key, e.writeRow(of, p, m, base))
		}
	} else {
		c = e.codeWithoutTrend(of, m, base)
	}
	r.mode = m
	r.body = c.body
	r.kind = int32(k.index)
	if e.sender.modeler != nil {
		e.observe(s, m, base, c)
	}
	if k.tail && (k.form.lists || s.owned || r.op != opUpdate) {
		e.writeTail(r, base)
		r.tail = e.own.cut()
	}
}

// held reports whether the client still has a slot's baseline. A Replica holds the
// newest History states of a slot.
func (e *encoder) held(s *slot) bool {
	return s.base.public != nil && s.sends-s.base.sends < e.history
}

// writeTail writes what follows the public row.
func (e *encoder) writeTail(r *record, base *baseline) {
	slot := r.slot
	s := &e.sender.slots.all[slot]
	k := s.entity.kind
	e.writeLists(slot, &k.public, s.entity.public, base.public)
	if !k.form.private {
		return
	}
	if r.op != opUpdate { // which keeps its baseline's
		e.own.writeBool(s.owned)
	}
	if s.owned {
		row := k.private.defaults
		if base.private != nil {
			row = base.private.row
		}
		e.rows.set(row, nil, 1, 0)
		e.rows.write(&e.own, &k.private, k.private.plain, s.entity.private.row)
		e.writeLists(slot, &k.private, s.entity.private, base.private)
	}
}

// noBaseline is that of modeFresh. It never changes.
var noBaseline baseline

// writeSpawn writes what precedes a spawn's public row, and returns how to code the rest.
func (e *encoder) writeSpawn(s *slot, at int32) (mode, *baseline) {
	sameID := e.sender.slots.baseHasID(at)
	if e.held(s) && s.resembles(s.base.public, sameID) {
		e.writeOrigin(s, modeReturn, sameID)
		return modeReturn, &s.base
	}
	e.writeOrigin(s, modeFresh, sameID)
	return modeFresh, &noBaseline
}

func (e *encoder) writeOrigin(s *slot, m mode, sameID bool) {
	w := &e.own
	writeGamma(w, e.tick-s.born+1)
	if w.writeBool(m == modeReturn); m == modeReturn {
		e.writeAge(s)
		if w.writeBool(sameID); sameID {
			return
		}
	} else {
		writeIndex(w, s.entity.kind.index, len(e.sender.world.layout.kinds))
	}
	e.model.ids.write(w, classOf(s.entity.id), idSymbols)
	writeExtra(w, s.entity.id)
	if m := e.sender.modeler; m != nil {
		m.ids[classOf(s.entity.id)]++
	}
}

// writeAge names a slot's baseline. The last state sent needs no age.
func (e *encoder) writeAge(s *slot) {
	age := e.tick - s.base.tick
	if s.sends == s.base.sends {
		age = 0
	}
	writeGamma(&e.own, age+1)
}

// resembles guesses whether a slot's new entity is nearer to an earlier state than
// to the defaults.
func (s *slot) resembles(last *state, sameID bool) bool {
	if last.lists.pool != s.entity.public.lists.pool { // of another kind
		return false
	}
	if s.entity.kind.form.lists && sameID {
		return true
	}
	shape, saved := &s.entity.kind.public, 0
	for i, n := range s.entity.public.row {
		saved += roughBits(shape.columns[i].distance(n, shape.defaults[i])) - roughBits(shape.columns[i].distance(n, last.row[i]))
	}
	return saved > 0
}

func roughBits(distance uint8) int {
	if distance == 0 {
		return 0
	}
	return int(distance) + 4
}
