package replicate

// A part is one message of a tick.
type part struct {
	end     int // in the Sender's data
	records int
}

// A cursor is how far the packing of a tick has come.
type cursor struct {
	slot    int
	chosen  []record // from slot on
	changes []record // from slot on, chosen or not
	last    op
}

// pack writes the chosen records as messages, and returns their size in bytes.
// It changes nothing that lasts, so it can be tried again with fewer.
func (e *encoder) pack() int {
	s := e.sender
	s.data, e.parts, e.runs = s.data[:0], e.parts[:0], e.runs[:0]
	c := cursor{chosen: e.chosen, changes: e.changes}
	for done := false; !done; {
		h, before := e.header, len(c.chosen)
		if h.part, h.first = len(e.parts), c.slot; h.part == 0 {
			h.offset, h.size = s.lessons.learned, len(e.piece)
		}
		h.chained = h.chained || h.part > 0 && s.chain.active
		h.write(&e.w, s.world.layout)
		e.w.writeBytes(e.piece[:h.size])
		done = e.fill(&c, h.size == 0)
		e.endPart(before - len(c.chosen))
	}
	return len(s.data)
}

// endPart makes what has been written a message.
func (e *encoder) endPart(records int) {
	e.sender.data = e.w.drain(e.sender.data)
	e.parts = append(e.parts, part{len(e.sender.data), records})
}

// copyRecords writes records, which take some bits in all.
func (e *encoder) copyRecords(records []record, bits int) {
	e.w.reserve(bits)
	words, at, shared := e.w.words, e.w.n, e.shared.words
	for i := range records {
		r := &records[i]
		if r.head.n > 0 {
			at = putSpan(words, at, e.own.words, r.head)
		}
		at = putSpan(words, at, shared, r.body)
		if r.tail.n > 0 {
			at = putSpan(words, at, e.own.words, r.tail)
		}
	}
	e.w.n = at
}

// fill writes runs until the message is full, and reports whether they were the
// last. An empty message takes its first run whatever the size.
func (e *encoder) fill(c *cursor, empty bool) (done bool) {
	limit := 8*min(e.sender.maxMessage, 1<<24) - 2*maxRunBits // leaves room for a run and the end
	for c.last = opEnd; ; empty = false {
		if len(c.chosen) == 0 && (len(c.changes) == 0 || e.vague) {
			end := opStop
			if len(c.changes) == 0 {
				end = opEnd
			}
			e.writeRun(c, run{op: end})
			return true
		}
		u, end, bits := e.nextRun(c, limit-e.w.n, empty)
		if u.n == 0 {
			e.writeRun(c, run{op: opStop})
			return false
		}
		e.writeRun(c, u)
		c.slot = end
		c.changes = recordsFrom(c.changes, end)
		if u.op >= opUpdate { // it has a record for each slot
			e.copyRecords(c.chosen[:u.n], bits)
			c.chosen = c.chosen[u.n:]
		}
	}
}

// recordsFrom returns the records of a slot and those after it.
func recordsFrom(records []record, slot int) []record {
	if len(records) == 0 || int(records[len(records)-1].slot) < slot {
		return nil
	}
	i := 0
	for int(records[i].slot) < slot {
		i++
	}
	return records[i:]
}

// nextRun returns the longest run at the cursor whose records fit in room bits,
// the slot after it, and the bits of those records.
func (e *encoder) nextRun(c *cursor, room int, force bool) (u run, end, bits int) {
	if room < 0 && !force {
		return u, c.slot, 0
	}
	end = c.slot
	chosen := c.chosen
	for i := range chosen {
		r := &chosen[i]
		if r.op != chosen[0].op || int(r.slot) != end && !e.reaches(end, r) {
			break
		}
		if bits+r.bits() > room && (i > 0 || !force) {
			return u, end, bits
		}
		bits += r.bits()
		u = run{r.op, i + 1}
		end = int(r.slot) + 1
	}
	if u.n > 0 {
		return u, end, bits
	}

	next := maxMaxEntities // slot with a record
	if len(c.chosen) > 0 {
		next = int(c.chosen[0].slot)
	}
	switch changed := int(c.changes[0].slot); { // a tick's last record is always a change
	case changed < next && e.vague:
		u.op, end = opUnknown, next
	case changed > c.slot:
		u.op, end = opSame, min(changed, next)
	default:
		for _, r := range c.changes {
			if int(r.slot) != end || end == next {
				break
			}
			u.op, end = opUnknown, end+1
		}
	}
	u.n = end - c.slot
	return u, end, bits
}

// reaches reports whether a run that has come to some slot can go on with r.
func (e *encoder) reaches(slot int, r *record) bool {
	for r.op.updates() && slot < int(r.slot) && e.sender.slots.all[slot].vacant() {
		slot++
	}
	return slot == int(r.slot)
}

func (e *encoder) writeRun(c *cursor, u run) {
	u.write(&e.w, e.model.runs[c.last])
	c.last, e.runs = u.op, append(e.runs, u)
}
