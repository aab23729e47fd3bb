package replicate

// codeChanges lists the changes, and codes them until they take more than room bits. It returns the bits of those.
func (e *encoder) codeChanges(room int) (bits int) {
	e.listChanges()
	s := e.sender
	e.warmedTo = 0
	for at := 0; at < len(e.changes) && bits <= room; at++ {
		if e.header.age <= maxAge && s.modeler == nil { // which must see each row
			var more int
			at, more = e.codeUpdates(at, room-bits)
			if bits += more; at == len(e.changes) || bits > room {
				break
			}
		} else {
			e.warmFrom(at)
		}
		r := &e.changes[at]
		if s.world.layout.lists {
			e.prepareChange(r)
		} else {
			e.code(r, &s.slots.all[r.slot])
		}
		bits += r.bits()
	}
	return bits
}

// listChanges makes a record for each slot that is not settled.
func (e *encoder) listChanges() {
	slots := e.sender.slots.all
	changes := resize(e.changes, len(slots))
	n := 0
	for i := range slots {
		if !slots[i].settled() {
			changes[n] = record{slot: int32(i)}
			n++
		}
	}
	e.changes = changes[:n]
}

// codeUpdates is a faster code, for the changes from some index on that are no more than an
// update of a public row. It returns the index at which it stopped, and the bits of those before.
func (e *encoder) codeUpdates(first, room int) (end, bits int) {
	slots, changes := e.sender.slots.all, e.changes
	baseTick := e.tick - e.header.age
	var k *kind // and the next four: of the last record, since the next is likely to match
	var p *plan
	var v variant
	var baseGap, gap uint8
	lastCoded := first - 2
	for i := first; i < len(changes); i++ {
		r := &changes[i]
		s := &slots[r.slot]
		of := s.entity
		if s.base.tick != baseTick || of == nil || baseTick < s.born || s.owned || s.base.private != nil || !e.held(s) {
			return i, bits
		}
		if of.kind != k || s.base.gap != baseGap {
			if of.kind.form.lists {
				return i, bits
			}
			k, baseGap = of.kind, s.base.gap
			p = e.model.plans[planIndex(k, modeUpdate)]
			v, gap = updateVariant(p, uint8(e.header.age), baseGap)
		}
		key := codingKey{of.life, v}
		c := e.codings.find(key)
		if c == nil {
			if bits > room {
				return i, bits
			}
			if lastCoded == i-1 { // so no other client seems to have had these baselines
				e.warmFrom(i)
			}
			lastCoded = i
			c = e.codings.add(key, e.writeRow(of, p, modeUpdate, &s.base))
		}
		r.kind = int32(k.index)
		r.op = opUpdate
		r.mode = modeUpdate
		r.ready = true
		r.gap = gap
		r.body = c.body
		bits += int(c.body.n)
	}
	return len(changes), bits
}
