package replicate

// codeChanges lists the changes, and codes them until they take more than room bits. It returns the bits of those.
func (e *encoder) codeChanges(room int) (bits int) {
	e.listChanges()
	s := e.sender
	lists := s.world.layout.lists
	reuses := e.header.age <= maxAge && s.modeler == nil // which must see each row
	fresh := 0                                           // rows on end that no other client had
	for rest := e.changes; len(rest) > 0 && bits <= room; rest = rest[1:] {
		if reuses && fresh == 0 {
			n, more := e.reuseUpdates(rest)
			if bits += more; n == len(rest) {
				break
			}
			rest = rest[n:]
		}
		r, coded := &rest[0], e.shared.n
		if lists {
			e.prepareChange(r)
		} else {
			e.code(r, &s.slots.all[r.slot])
		}
		bits += r.bits()
		if fresh++; e.shared.n == coded {
			fresh = 0
		}
		if fresh%warmedRows == 2 {
			s.warmRows(rest[1:min(len(rest), 1+warmedRows)])
		}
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

// reuseUpdates fills in changes for as long as each is an update of no more than a public row
// that another client has had. It returns how many were, and their bits.
func (e *encoder) reuseUpdates(changes []record) (n, bits int) {
	slots := e.sender.slots.all
	baseTick := e.tick - e.header.age
	var k *kind // and the next three: of the last record, since the next is likely to match
	var v variant
	var baseGap, gap uint8
	for i := range changes {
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
			v, gap = updateVariant(e.model.plans[planIndex(k, modeUpdate)], uint8(e.header.age), baseGap)
		}
		c := e.codings.find(codingKey{of.life, v})
		if c == nil {
			return i, bits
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
