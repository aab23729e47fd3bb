package replicate

// A record is what a message will say of one slot. Its bits are in three spans,
// so that the middle one can be shared with other clients.
type record struct {
	slot, kind int32
	op         op
	mode       mode
	ready      bool // whether it has been coded
	flat       bool // whether by a plan that will never need the older row
	head, tail span // in the encoder's own
	body       span // in the encoder's shared
}

func (r *record) bits() int { return int(r.head.n + r.body.n + r.tail.n) }

// prepare codes a record, unless that has been done.
func (e *encoder) prepare(r *record) {
	if r.ready {
		return
	}
	s := &e.sender.slots.all[r.slot]
	if r.ready = true; s.entity == nil {
		r.op = opLeave
		return
	}
	base, m := &s.base, modeUpdate
	switch {
	case base.tick < s.born || !e.held(s):
		r.op = opSpawn
		m, base = e.writeSpawn(s)
	case e.tick-base.tick == e.header.age && (s.want().private == nil) == (base.private == nil):
		r.op = opUpdate
	default:
		r.op = opRebase
		e.writeAge(s)
	}
	if r.op != opUpdate {
		r.head = e.own.cut()
	}
	c := e.share(s.entity, m, base)
	r.mode, r.body = m, c.body
	r.kind = int32(s.entity.kind.index)
	if e.sender.modeler != nil {
		e.observe(s, m, base, c)
	}
	r.flat = e.model.plans[planIndex(s.entity.kind, m)].flat
	if s.entity.kind.tail {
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
		e.own.w.WriteBool(s.owned)
	}
	if s.owned {
		b := still(k.private.defaults)
		if base.private != nil {
			b = still(base.private.row)
		}
		e.rows.write(&e.own.w, &k.private, k.private.plain, &b, s.entity.private.row, e.spent[k.index].fields)
		e.writeLists(slot, &k.private, s.entity.private, base.private)
	}
}

// noBaseline is that of modeFresh. It never changes.
var noBaseline baseline

// writeSpawn writes what precedes a spawn's public row, and returns how to code the rest.
func (e *encoder) writeSpawn(s *slot) (mode, *baseline) {
	if e.held(s) && s.resembles(s.base.public) {
		e.writeOrigin(s, modeReturn)
		return modeReturn, &s.base
	}
	e.writeOrigin(s, modeFresh)
	return modeFresh, &noBaseline
}

func (e *encoder) writeOrigin(s *slot, m mode) {
	w := &e.own.w
	writeGamma(w, e.tick-s.born+1)
	if w.WriteBool(m == modeReturn); m == modeReturn {
		e.writeAge(s)
		if w.WriteBool(s.base.isOf(s.id)); s.base.isOf(s.id) {
			return
		}
	} else {
		writeIndex(w, s.entity.kind.index, len(e.sender.world.layout.kinds))
	}
	e.model.ids.write(w, classOf(s.id), idSymbols)
	writeExtra(w, s.id)
	if m := e.sender.modeler; m != nil {
		m.ids[classOf(s.id)]++
	}
}

// writeAge names a slot's baseline. The last state sent needs no age.
func (e *encoder) writeAge(s *slot) {
	age := e.tick - s.base.tick
	if s.sends == s.base.sends {
		age = 0
	}
	writeGamma(&e.own.w, age+1)
}

// resembles guesses whether a slot's new entity is nearer to an earlier state than
// to the defaults.
func (s *slot) resembles(last *state) bool {
	if last.lists.pool != s.entity.public.lists.pool { // of another kind
		return false
	}
	if s.entity.kind.form.lists && s.base.isOf(s.id) {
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
